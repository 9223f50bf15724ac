"""Libraries that call `pm.sample` for their users, after the one line. See `./dev ecosystem`."""

import bambi
import numpy as np
import nutpie
import pandas as pd
import pymc as pm
import pytest
from numba.core import event
from pymc_extras.statespace import BayesianSARIMAX
from pymc_marketing import clv, mmm

import tgraph

tgraph.set_default()

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

OPTIONS = {"draws": 200, "tune": 300, "chains": 2, "random_seed": 1, "progressbar": False}


@pytest.fixture(autouse=True)
def only_tgraph(monkeypatch):
    """Checks that nutpie ran on tgraph's code alone, and that Numba compiled nothing."""
    sampled, sample = [], nutpie.sample
    monkeypatch.setattr(nutpie, "sample", lambda own, **k: sampled.append(own) or sample(own, **k))
    # Code that Numba finds in its cache raises no event.
    monkeypatch.setattr("pytensor.link.numba.linker.NumbaLinker.make_all", None)
    with event.install_recorder("numba:compile") as compilations:
        yield
    assert not compilations.buffer
    [compiled] = sampled
    for function in compiled.logp_func, compiled.expand_func:
        assert tgraph.explain(function).fallbacks == ()


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_bambi(random):
    data = pd.DataFrame({"x": random.normal(size=400), "g": random.integers(8, size=400)})
    mean = 2 * data.x + random.normal(size=8)[data.g]
    data["y"] = mean + random.normal(0, 0.5, 400)
    model = bambi.Model("y ~ x + (1 | g)", data)
    # Unless it is told otherwise, Bambi asks for PyMC's own NUTS by name.
    for method in "pymc", "nutpie":
        trace = model.fit(inference_method=method, **OPTIONS)
        assert abs(trace.posterior["x"].mean() - 2) < 0.1
    predicted = model.predict(trace, data=data[:50], kind="response", inplace=False)
    group = "predictions" if "predictions" in predicted.children else "posterior_predictive"
    np.testing.assert_allclose(predicted[group]["y"].mean(("chain", "draw")), mean[:50], atol=0.4)


def test_a_marketing_mix_model(random):
    weeks = pd.DataFrame(random.gamma(2, 50, (104, 2)), columns=["tv", "radio"])
    mean = 500 + 100 * np.tanh(weeks.ewm(alpha=0.6).mean() / 150).sum(axis=1)
    sales = (mean + random.normal(0, 5, 104)).rename("y")
    weeks["date"] = pd.date_range("2022-01-03", periods=104, freq="W-MON")
    model = mmm.MMM(
        date_column="date",
        channel_columns=["tv", "radio"],
        target_column="y",
        adstock=mmm.GeometricAdstock(l_max=6),
        saturation=mmm.LogisticSaturation(),
    )
    model.fit(weeks, sales, **OPTIONS)
    draws = model.sample_posterior_predictive(weeks, extend_idata=False, progressbar=False)
    assert np.corrcoef(draws["y"].mean("sample")[6:], mean[6:])[0, 1] > 0.95


def test_a_customer_value_model(random):
    age, rate = random.uniform(26, 40, 500), random.gamma(2, 0.1, 500)
    active = np.minimum(age, random.exponential(60, 500))
    count = random.poisson(rate * active)
    last = np.where(count > 0, active * random.beta(np.maximum(count, 1), 1), 0)
    data = pd.DataFrame({"customer_id": range(500), "frequency": count, "recency": last, "T": age})
    model = clv.BetaGeoModel()
    model.fit(data, **OPTIONS)
    expected = model.expected_purchases(data, future_t=10).mean(("chain", "draw"))
    assert abs(expected.mean() / (10 * rate * (active == age)).mean() - 1) < 0.3


@pytest.mark.parametrize("sample", [pm.sample, tgraph.pymc.sample], ids=["pm", "tgraph"])
def test_a_state_space_model(random, sample):
    series = np.zeros(150)
    for month in range(1, 150):
        series[month] = 0.7 * series[month - 1] + random.normal()
    series[-1] = 3
    months = pd.date_range("2010-01-01", periods=150, freq="MS")
    model = BayesianSARIMAX(order=(1, 0, 0), verbose=False)
    with pm.Model(coords=model.coords):
        pm.Uniform("ar_params", -0.95, 0.95, dims=model.param_dims["ar_params"])
        pm.HalfNormal("sigma_state")
        model.build_statespace_graph(pd.DataFrame({"y": series}, index=months))
        trace = sample(**OPTIONS)
    carried = float(trace.posterior["ar_params"].mean())
    assert abs(carried - 0.7) < 0.15
    forecast = model.forecast(trace, periods=2, progressbar=False, verbose=False, random_seed=1)
    means = forecast["forecast_observed"].mean(("chain", "draw")).squeeze()
    np.testing.assert_allclose(means, [3 * carried, 3 * carried**2], atol=0.3)
