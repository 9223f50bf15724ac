"""`pytensor.xtensor` and `pymc.dims`, against xarray and SciPy."""

import pickle

import numpy as np
import pymc as pm
import pymc.dims as pmd
import pytensor
import pytensor.xtensor as px
import pytensor.xtensor.random
import pytest
import xarray as xr
from scipy import stats

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

A = xr.DataArray(np.arange(6.0).reshape(2, 3), dims=("i", "j"))
B = xr.DataArray(np.arange(12.0).reshape(4, 3) - 5, dims=("k", "j"))
AT = xr.DataArray([2, 0, 2], dims="picked")
a, b = px.xtensor("a", dims=A.dims), px.xtensor("b", dims=B.dims)
FORMULAS = {
    "unchanged": lambda a, b: a,
    "broadcast": lambda a, b: a * b + 1,
    "constant": lambda a, b: a - B,
    "reduced": lambda a, b: (a * b).mean(("i", "k")).cumsum("j"),
    "product": lambda a, b: a.dot(b, dim="j"),
    "renamed": lambda a, b: a.rename(i="m").transpose("j", "m") * a,
    "indexed": lambda a, b: b.isel(j=AT, k=slice(1, None)),
    "stacked": lambda a, b: a.stack({"both": ("i", "j")}),
    "length": lambda a, b: a * b.sizes["k"],
    "counted": lambda a, b: (b > 0).sum("k"),
    "complex": lambda a, b: (a + 2j) * b,
}


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("make", [tgraph.function, pytensor.function])
def test_against_xarray(make, name):
    result, expected = FORMULAS[name](a, b), FORMULAS[name](A, B)
    function = make([a, b], result, "TGRAPH", on_unused_input="ignore")
    for arguments in (A.values, B.values), (A.T, B):
        np.testing.assert_allclose(function(*arguments), expected.transpose(*result.dims))


def test_the_graph_is_not_copied():
    assert tgraph.function([a], (a * 2).sum("i")).maker.is_direct


def test_shared_variables_updates_givens_and_pickles():
    total = pytensor.shared(A)
    function = tgraph.function(
        [b], total.sum("i"), updates={total: total + a}, givens={a: b.max() * A}
    )
    function(B)
    loaded = pickle.loads(pickle.dumps(function))
    np.testing.assert_allclose(loaded(B), (7 * A).sum("i"))
    np.testing.assert_allclose(total.get_value(), 7 * A)


def test_lengths_of_one_name_must_match():
    with pytest.raises(ValueError):
        tgraph.function([a, b], a + b)(A, B[:, :2])


def test_draws():
    rng = px.random.shared_rng(np.random.default_rng(3))
    next_rng, draws = px.random.normal(a, 2, rng=rng, return_next_rng=True)
    function, expected = (
        tgraph.function([a], draws, updates={rng: next_rng}),
        np.random.default_rng(3),
    )
    for _ in range(2):
        np.testing.assert_allclose(function(A), expected.normal(A, 2))


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_model(is_frozen):
    spend, sales = np.arange(10.0).reshape(5, 2), np.arange(5.0)
    with pm.Model(coords={"week": range(5), "channel": ["tv", "radio"]}) as model:
        effect = pmd.Data("spend", spend, dims=("week", "channel")) * pmd.Normal(
            "slope", dims="channel"
        )
        mean = pmd.Deterministic("mean", effect.sum("channel"))
        pmd.Normal("y", mean, 1.0, observed=pmd.Data("sales", sales, dims=("week",)))
    compiled, slope = (
        tgraph.pymc.compile_model(model, freeze_model=is_frozen),
        np.array([0.3, -0.1]),
    )
    logp, gradient = compiled.logp_func(slope)
    misses = sales - spend @ slope
    np.testing.assert_allclose(logp, stats.norm.logpdf([*slope, *misses]).sum())
    np.testing.assert_allclose(gradient, misses @ spend - slope)
    np.testing.assert_allclose(compiled.expand_func(slope)[0], [*slope, *spend @ slope])
    prior = pm.sample_prior_predictive(5, model, backend="tgraph").prior
    np.testing.assert_allclose(prior["mean"], prior["slope"].values @ spend.T)
