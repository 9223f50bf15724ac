"""PyMC models: their densities against PyTensor's Python linker, and sampling from them."""

import ctypes
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pymc.distributions.dist_math import SplineWrapper
from pymc.logprob.utils import dirac_delta
from pymc_models import MODELS
from pytensor.compile.mode import Mode
from pytensor.graph.rewriting.db import RewriteDatabaseQuery
from scipy import interpolate, sparse, stats

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

REFERENCE = Mode("py", RewriteDatabaseQuery(include=["fast_compile", "canonicalize", "stabilize"]))
OBSERVED = np.random.default_rng(0).normal(3.0, 1.0, size=40)
QUIET = {"progressbar": False, "random_seed": 1}


@pytest.fixture
def model():
    with pm.Model() as model:
        mean, scale = pm.Normal("mean", 0, 10), pm.HalfNormal("scale", 2)
        pm.Deterministic("variance", scale**2)
        data = pm.Data("data", OBSERVED)
        pm.Normal("y", mean, scale, observed=data, shape=data.shape)
        yield model


@pytest.mark.parametrize("name", MODELS)
def test_density_and_gradient(name):
    with pm.Model() as model:
        MODELS[name](np.random.default_rng(1))
        rng, point = np.random.default_rng(2), model.initial_point(random_seed=1)
        for variable in model.continuous_value_vars:
            start = point[variable.name]
            point[variable.name] = start + rng.uniform(-0.2, 0.2, start.shape)
        logp = model.logp()
        # PyMC's own gradient is of a rewritten graph, and `tgraph.pymc` takes it of the raw one.
        outputs = [logp, model.dlogp(), *pt.grad(logp, model.continuous_value_vars)]
        native, reference = (
            pm.compile(model.value_vars, chosen, mode=mode, on_unused_input="ignore")(**point)
            for chosen, mode in ((outputs, tgraph.mode(verify=True)), (outputs[:2], REFERENCE))
        )
    assert np.isfinite(reference[0])
    np.testing.assert_allclose(native[0], reference[0], rtol=1e-8)
    for gradient in native[1], np.concatenate([np.ravel(part) for part in native[2:]]):
        np.testing.assert_allclose(gradient, reference[1], rtol=1e-8, atol=1e-8)


def test_a_failed_parameter_check_gives_minus_infinity():
    with pm.Model() as model:
        pm.Normal("y", 0, pm.Normal("scale"), observed=1.0)
    assert model.compile_logp(mode="TGRAPH")({"scale": -1.0}) == -np.inf


@pytest.mark.parametrize(("cores", "method"), [(1, None), (2, "fork"), (2, "spawn")])
def test_sample(default_mode, model, cores, method):
    trace = pm.sample(
        200,
        tune=200,
        chains=2,
        cores=cores,
        mp_ctx=method,
        nuts_sampler="pymc",
        compute_convergence_checks=False,
        **QUIET,
    )
    assert abs(trace.posterior["mean"].mean() - OBSERVED.mean()) < 0.1
    predicted = pm.sample_posterior_predictive(trace, **QUIET).posterior_predictive["y"]
    assert abs(predicted.mean() - OBSERVED.mean()) < 0.1


def test_prior_predictive_map_and_advi(default_mode, model):
    assert 8 < pm.sample_prior_predictive(500, random_seed=1).prior["mean"].std() < 12
    assert abs(pm.find_MAP(progressbar=False)["mean"] - OBSERVED.mean()) < 0.01
    fitted = pm.fit(4000, obj_optimizer=pm.adam(learning_rate=0.02), **QUIET)
    assert abs(fitted.mean.eval()[0] - OBSERVED.mean()) < 0.2


def test_new_data_needs_no_new_function(model):
    logp = model.compile_logp(model["y"], mode="TGRAPH")
    pm.set_data({"data": [1.0, 2.0]})
    np.testing.assert_allclose(
        logp({"mean": 0.0, "scale_log__": 0.0}), stats.norm.logpdf([1, 2]).sum()
    )


def test_nutpie_samples_with_new_data(model):
    options = {"draws": 200, "chains": 2, "seed": 1, "progress_bar": False}
    posterior = nutpie.sample(tgraph.pymc.compile_model(model), **options).posterior
    assert abs(posterior["mean"].mean() - OBSERVED.mean()) < 0.1
    np.testing.assert_allclose(posterior["variance"], posterior["scale"] ** 2)

    compiled = tgraph.pymc.compile_model(model, var_names=["scale"])
    moved = nutpie.sample(compiled.with_data(data=OBSERVED[:25] - 10), **options).posterior
    assert abs(moved["mean"].mean() - (OBSERVED[:25].mean() - 10)) < 0.2
    assert "variance" not in moved
    with pytest.raises(KeyError, match="datum"):
        compiled.with_data(datum=[1.0])


def test_the_callback_is_reentrant_and_reports_bad_points(model):
    compiled = tgraph.pymc.compile_model(model)
    signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, *[ctypes.c_void_p] * 4)
    callback = signature(compiled.compiled_logp_func.address)

    def evaluate(mean):
        arrays = np.array([mean, 0.0]), np.empty(2), np.empty(()), compiled.user_data
        return callback(2, *(array.ctypes.data for array in arrays)), arrays[1][0]

    means = np.linspace(-1, 1, 2000)
    with ThreadPoolExecutor(4) as pool:
        statuses, slopes = zip(*pool.map(evaluate, means), strict=True)
    assert set(statuses) == {0}
    np.testing.assert_allclose(slopes, OBSERVED.sum() - means * (len(OBSERVED) + 0.01))
    assert evaluate(np.nan)[0] == 3


def test_a_prior_on_a_correlation():
    with pm.Model() as model:
        pm.Normal("y", pm.Uniform("correlation", -1, 1), 1, observed=[0.3])
    share = stats.logistic.cdf(0.4)
    np.testing.assert_allclose(
        tgraph.pymc.compile_model(model).logp_func(np.array([0.4]))[0],
        stats.norm.logpdf(0.3, 2 * share - 1) + np.log(share * (1 - share)),
    )


@pytest.mark.parametrize("source", [lambda rng: rng, lambda rng: rng.spawn(1)[0]])
def test_a_draw_in_python_follows_the_stream_of_the_python_linker(source):
    noise = pm.CustomDist.dist(random=lambda rng, size: source(rng).normal(size=size), size=3)
    streams = []
    for mode in "TGRAPH", Mode("py", "fast_run"):
        with warnings.catch_warnings(action="ignore", category=tgraph.PythonFallbackWarning):
            function = pm.compile([], noise, random_seed=1, mode=mode)
        streams.append([function() for _ in range(4)])
    np.testing.assert_array_equal(*streams)
    assert len(np.unique(streams)) == 12


KNOTS = np.array([0.0, 1.0, 3.0])
LAWS = {
    "moyal": (lambda: pm.Moyal.dist(1, 2), stats.moyal(1, 2)),
    "rice": (lambda: pm.Rice.dist(b=1.5, sigma=2), stats.rice(1.5, scale=2)),
    "skew_normal": (lambda: pm.SkewNormal.dist(mu=1, sigma=2, alpha=-3), stats.skewnorm(-3, 1, 2)),
    "skew_t": (lambda: pm.SkewStudentT.dist(a=2, b=5, mu=1, sigma=2), stats.jf_skew_t(2, 5, 1, 2)),
    "truncated": (
        lambda: pm.TruncatedNormal.dist(1, 2, lower=0, upper=5),
        stats.truncnorm(-0.5, 2, 1, 2),
    ),
    "far_tail": (lambda: pm.TruncatedNormal.dist(0, 1, lower=50), stats.truncnorm(50, np.inf)),
    "beta": (lambda: pm.Beta.dist(0.5, 2), stats.beta(0.5, 2)),
    "wald": (lambda: pm.Wald.dist(mu=2, lam=3, alpha=1), stats.invgauss(2 / 3, 1, 3)),
    "discrete_uniform": (lambda: pm.DiscreteUniform.dist(-2, 7), stats.randint(-2, 8)),
    "interpolated": (
        lambda: pm.Interpolated.dist(KNOTS, np.array([0.0, 1.0, 0.0])),
        stats.triang(1 / 3, 0, 3),
    ),
    "stick": (lambda: pm.StickBreakingWeights.dist(2.0, 3)[0], stats.beta(1, 2)),
    "matrix": (
        lambda: pm.MatrixNormal.dist(np.ones((2, 3)), rowcov=4 * np.eye(2), colcov=np.eye(3))[1, 2],
        stats.norm(1, 2),
    ),
    "lkj": (lambda: pm.LKJCorr.dist(n=2, eta=2).ravel()[2], stats.beta(2, 2, -1, 2)),
    "half_t": (lambda: pm.HalfCauchy.dist(2), stats.halfcauchy(0, 2)),
}


@pytest.mark.parametrize("name", LAWS)
def test_draws_follow_their_law(name):
    make, law = LAWS[name]
    with pytensor.config.change_flags(mode=tgraph.mode()):
        draws = pm.draw(make(), 4000, random_seed=1)
    grid = law.ppf(np.linspace(0.02, 0.98, 25))
    assert np.abs((draws[:, None] <= grid).mean(0) - law.cdf(grid)).max() < 2.7 / np.sqrt(4000)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_car_draws_follow_its_density(store):
    links = np.zeros((7, 7))
    links[[0, 5, 2, 2, 1, 4], [5, 2, 6, 0, 4, 3]] = 1
    links += links.T
    mean, precision = np.arange(7.0), 3 * (np.diag(links.sum(0)) - 0.9 * links)
    field = pm.CAR.dist(mean, store(links), 0.9, 3.0, size=(2, 10_000))
    white = (
        pm.draw(field, random_seed=1, mode="TGRAPH").reshape(-1, 7) - mean
    ) @ np.linalg.cholesky(precision)
    np.testing.assert_allclose(white.T @ white / len(white), np.eye(7), atol=0.04)

    field = pm.CAR.dist(mean, store(links), 0.9, 3.0)
    density = tgraph.function([], pm.logp(field, mean + np.eye(7)) - pm.logp(field, mean))
    np.testing.assert_allclose(density(), -np.diag(precision) / 2)
    with pytest.raises(ValueError, match="domain of alpha"):
        pm.draw(pm.CAR.dist(mean, store(links), 1.0, 3.0), mode="TGRAPH")


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
@pytest.mark.parametrize("ext", ["extrapolate", "zeros", "const", "raise"])
def test_splines_and_their_slopes(native, degree, ext):
    knots = np.linspace(0, 3, 12) ** 2
    spline = interpolate.InterpolatedUnivariateSpline(knots, np.sin(knots), k=degree, ext=ext)
    points = np.append(knots, np.linspace(-1, 10, 30))

    def evaluate(x):
        return [value := SplineWrapper(spline)(x), pt.grad(value.sum(), x)]

    function = native(evaluate, points)
    if ext == "raise":
        with pytest.raises(ValueError, match="outside the knots"):
            function(points)
        points = points.clip(0, 9)
    expected = spline(points), spline.derivative()(points)
    np.testing.assert_allclose(function(points), expected, rtol=1e-10, atol=1e-12)


def test_a_point_mass_among_random_parts(native):
    assert native(dirac_delta, 2.0)(2.0) == 2
    joined = pt.concatenate([pm.Normal.dist(shape=1), [3.0]])
    density = native(lambda x: pm.logp(joined, x), [0.0, 0.0])
    np.testing.assert_allclose(density([0.5, 3]), [stats.norm.logpdf(0.5), 0])
    assert density([0.5, 4])[1] == -np.inf
