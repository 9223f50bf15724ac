"""Models as Bambi, PyMC-Marketing and pymc-extras build them, on simulated data."""

from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from registry import library_model
from statespaces import series, statespace


def survey(n: int = 2000, groups: int = 40) -> pd.DataFrame:
    r = np.random.default_rng(0)
    d = pd.DataFrame(
        {
            "x": r.normal(size=n),
            "z": r.uniform(0, 10, n),
            "g": r.integers(groups, size=n).astype(str),
            "h": r.integers(8, size=n).astype(str),
        }
    )
    eta = 0.5 * d.x + r.normal(0, 0.5, groups)[d.g.astype(int)] + np.sin(d.z)
    d["yes"] = r.binomial(1, 1 / (1 + np.exp(-eta)))
    d["grade"] = pd.Categorical(np.digitize(eta + r.logistic(size=n), [-1, 0, 1.5]), ordered=True)
    return d


def _bambi(formula: str, family: str) -> pm.Model:
    import bambi as bmb

    m = bmb.Model(formula, survey(), family=family)
    m.build()
    return m.backend.model


@library_model
def bambi_glmm() -> pm.Model:
    return _bambi("yes ~ x + z + (1 + x | g) + (1 | h)", "bernoulli")


@library_model
def bambi_ordinal() -> pm.Model:
    return _bambi("grade ~ x + (1 | g)", "cumulative")


@library_model
def mmm() -> pm.Model:
    from pymc_marketing.mmm import MMM, GeometricAdstock, LogisticSaturation

    r, shape, names = np.random.default_rng(1), (156, 6), [f"c{i}" for i in range(6)]
    d = pd.DataFrame(r.gamma(2, 50, shape) * (r.uniform(size=shape) > 0.2), columns=names)
    d["date"] = pd.date_range("2022-01-03", periods=len(d), freq="W-MON")
    d["price"] = r.normal(size=len(d))
    effect = 60 * np.tanh(d[names].ewm(alpha=0.6).mean() / 150).sum(axis=1)
    sales = 500 + effect - 10 * d.price + r.normal(0, 15, len(d))
    m = MMM(
        date_column="date",
        channel_columns=names,
        control_columns=["price"],
        target_column="y",
        adstock=GeometricAdstock(l_max=8),
        saturation=LogisticSaturation(),
        yearly_seasonality=2,
    )
    m.build_model(d, sales.rename("y"))
    return m.model


def customers(n: int = 2000) -> pd.DataFrame:
    r = np.random.default_rng(2)
    T, rate, life = (
        r.uniform(26, 40, n),
        r.gamma(0.55, 1 / 10.6, n),
        r.exponential(1 / r.gamma(0.6, 1 / 11.7, n)),
    )
    end = np.minimum(T, life)
    x = r.poisson(rate * end)
    last = np.where(x > 0, end * r.beta(np.maximum(x, 1), 1), 0)
    return pd.DataFrame({"customer_id": np.arange(n), "frequency": x, "recency": last, "T": T})


@library_model
def clv_pareto() -> pm.Model:
    from pymc_marketing.clv import ParetoNBDModel

    m = ParetoNBDModel()
    m.build_model(customers())
    return m.model


def structural_object() -> Any:
    from pymc_extras.statespace import structural as st

    parts = (
        st.LevelTrend(order=2, innovations_order=[1, 1])
        + st.TimeSeasonality(season_length=12, name="month")
        + st.Autoregressive(order=1)
        + st.MeasurementError(name="noise")
    )
    return parts.build(verbose=False)


@library_model
def ss_structural() -> pm.Model:
    return statespace(structural_object(), series())


def hmm_with_states(n: int = 300) -> pm.Model:
    from pymc_extras.distributions import DiscreteMarkovChain

    r = np.random.default_rng(4)
    y = np.repeat(r.integers(3, size=n // 10), 10) * 2.0 + r.normal(size=n)
    with pm.Model() as m:
        P = pm.Dirichlet("P", np.ones((3, 3)))
        mu = pm.Normal("mu", [0, 2, 4], 1)
        s = DiscreteMarkovChain("s", P=P, init_dist=pm.Categorical.dist(np.ones(3) / 3), shape=n)
        pm.Normal("y", mu[s], pm.HalfNormal("sd"), observed=y)
    return m


@library_model
def marginal_hmm() -> pm.Model:
    from pymc_extras.marginal import marginalize

    return marginalize(hmm_with_states(), ["s"])


@library_model
def dims_hierarchy() -> pm.Model:
    import pymc.dims as pmd

    r = np.random.default_rng(6)
    with pm.Model(coords={"obs": range(1000), "g": range(30), "k": list("abcd")}) as m:
        X = pmd.Data("X", r.normal(size=(1000, 4)), dims=("obs", "k"))
        at = pmd.Data("at", r.integers(30, size=1000), dims=("obs",))
        b = pmd.Deterministic(
            "b",
            pmd.Normal("mu", dims=("k",))
            + pmd.HalfNormal("tau", dims=("k",))
            * pmd.ZeroSumNormal("z", core_dims=("g",), dims=("k", "g")),
        )
        pmd.Normal(
            "y",
            (X * b.isel(g=at)).sum("k"),
            pmd.HalfNormal("sd"),
            observed=pmd.Data("seen", r.normal(size=1000), dims=("obs",)),
        )
    return m


@library_model
def gp_latent() -> pm.Model:
    r = np.random.default_rng(8)
    x = np.sort(r.uniform(0, 10, 150))[:, None]
    with pm.Model() as m:
        cov = pm.HalfNormal("eta") ** 2 * pm.gp.cov.Matern52(1, pm.Gamma("ell", 4, 2))
        pm.Poisson(
            "y",
            pt.exp(pm.gp.Latent(cov_func=cov).prior("f", x)),
            observed=r.poisson(np.exp(np.sin(x[:, 0]))),
        )
    return m
