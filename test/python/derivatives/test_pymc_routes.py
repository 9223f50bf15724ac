"""Each way in which PyMC takes a derivative gets tgraph's, if the mode is tgraph's.

The model has a gamma quantile in its shape, of which PyTensor has no derivative.
"""

from pathlib import Path

import numpy as np
import pymc as pm
import pymc.dims as pmd
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pymc.model.transform.optimization import freeze_model
from pytensor.compile.ops import wrap_py
from pytensor.gradient import NullTypeGradError
from pytensor.graph.traversal import applys_between, explicit_graph_inputs
from scipy import optimize, special, stats

import tgraph
import tgraph.pymc
from tgraph._derivatives import availability
from tgraph._types import is_real

pytestmark = pytest.mark.filterwarnings("ignore")

LEVELS = np.array([0.2, 0.5, 0.8])
Y = stats.gamma.ppf(LEVELS, 3.0)
QUICK = {"draws": 150, "tune": 100, "chains": 1, "progressbar": False, "random_seed": 0}
QUICK["compute_convergence_checks"] = False
NO_GRADIENT = NotImplementedError, NullTypeGradError


def density(x):
    return stats.norm.logpdf(Y, stats.gamma.ppf(LEVELS, np.exp(x)), 0.3).sum() - (x - 1) ** 2 / 2


def slope(x):
    return (density(x + 1e-5) - density(x - 1e-5)) / 2e-5


def curvature(x):
    return (slope(x + 1e-3) - slope(x - 1e-3)) / 2e-3


MODE = optimize.brentq(slope, 0, 2)


@pytest.fixture
def model():
    with pm.Model() as model:
        quantiles = pm.icdf(pm.Gamma.dist(pt.exp(pm.Normal("x", 1)), 1), LEVELS)
        pm.Normal("y", quantiles, 0.3, observed=Y)
        yield model


@pytest.fixture(params=["by default", "by argument"])
def chosen(request):
    """What to pass as the mode or the backend."""
    if request.param == "by argument":
        return "TGRAPH"
    request.getfixturevalue("default_mode")
    return None


@pytest.fixture
def no_symbolic_gradient(monkeypatch):
    monkeypatch.setattr(pytensor.gradient, "_populate_grad_dict", None)


def test_the_functions_of_a_model(model, chosen):
    for each in model, freeze_model(model):
        assert_allclose(each.compile_dlogp(mode=chosen)({"x": 0.5}), [slope(0.5)])
        hessian = each.compile_d2logp(mode=chosen, negate_output=False)({"x": 0.5})
        assert_allclose(hessian, [[curvature(0.5)]], rtol=1e-4)
        both = each.logp_dlogp_function(ravel_inputs=True, mode=chosen)
        assert_allclose(both(np.array([0.5]))[1], [slope(0.5)])


def test_the_functions_that_take_no_mode(model, default_mode):
    with pytest.warns(FutureWarning, match="negating"):
        assert_allclose(pm.find_hessian({"x": 0.5}), [[-curvature(0.5)]], rtol=1e-4)
    diagonal = pm.tuning.scaling.find_hessian_diag({"x": 0.5})
    assert_allclose(diagonal, [-curvature(0.5)], rtol=1e-4)


def test_a_hessian_of_several_variables_is_laid_out_as_pymcs():
    with pm.Model() as model:
        a, b = pm.Normal("a", shape=(2, 2)), pm.HalfNormal("b")
        pm.Poisson("y", b * pt.exp(a.sum(0) * pm.Bernoulli("k", 0.5)), observed=[1, 4])
    point = {"a": np.eye(2), "b_log__": 0.3, "k": 1}
    for compile_function in model.compile_dlogp, model.compile_d2logp:
        ours, theirs = (compile_function([b, a], mode=m)(point) for m in ("TGRAPH", "FAST_COMPILE"))
        assert_allclose(ours, theirs, atol=1e-12, strict=True)


def test_a_named_variable_that_the_density_does_not_depend_on(default_mode):
    with pm.Model(coords={"shop": range(2)}) as model:
        pmd.Flat("idle", dims="shop")
        pmd.Normal("effect", 1, 1, dims="shop")
    _, gradient = model.logp_dlogp_function(ravel_inputs=True)(np.zeros(4))
    assert_allclose(gradient, [0, 0, 1, 1])
    assert_allclose(model.compile_d2logp()(model.initial_point()), np.diag([0, 0, 1, 1]))


@pytest.mark.parametrize("method", ["L-BFGS-B", "trust-exact", "trust-ncg"])
def test_find_map(model, chosen, method):
    if not hasattr(pm.tuning, "scipy_interface") and (chosen or method != "L-BFGS-B"):
        pytest.skip("this find_MAP takes no backend, and makes no Hessian")
    options = {"backend": chosen} if chosen else {}
    found, result = pm.find_MAP(method=method, progressbar=False, return_raw=True, **options)
    assert_allclose(found["x"], MODE, rtol=1e-4)
    assert "jac" in result, "a method without gradients ran"


@pytest.mark.parametrize("method", ["advi", "fullrank_advi", "svgd"])
def test_variational_fits(model, chosen, method):
    options = {"inf_kwargs": {"n_particles": 10}} if method == "svgd" else {}
    options |= {"obj_optimizer": pm.adam(learning_rate=0.02), "total_grad_norm_constraint": 20}
    approximation = pm.fit(800, method, random_seed=0, backend=chosen, progressbar=False, **options)
    assert abs(approximation.mean.eval(mode="TGRAPH") - MODE) < 0.1


@pytest.mark.parametrize("method", ["advi", "svgd", "asvgd"])
def test_a_variational_fit_takes_the_steps_that_pytensor_does(method):
    def step(mode):
        with pm.Model():
            pm.Normal("y", pm.Normal("mean"), pm.HalfNormal("scale"), observed=np.arange(20.0))
            inference = {"advi": pm.ADVI, "svgd": pm.SVGD, "asvgd": pm.ASVGD}[method]()
            function = inference.objective.step_function(
                obj_n_mc=3, obj_optimizer=pm.sgd(learning_rate=1e-4), compile_kwargs={"mode": mode}
            )
        for generator in pm.pytensorf.find_rng_nodes(function.maker.fgraph.outputs):
            generator.set_value(np.random.default_rng(0))
        for parameter in inference.approx.params:
            parameter.set_value(np.random.default_rng(1).uniform(size=parameter.get_value().shape))
        for _ in range(3):
            function()
        return np.hstack([parameter.get_value() for parameter in inference.approx.params])

    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        assert_allclose(step("TGRAPH"), step(None))


@pytest.mark.parametrize(
    "options", [{}, {"nuts_sampler": "pymc"}, {"init": "map"}, {"init": "advi", "n_init": 50}]
)
def test_nuts_runs(model, chosen, options, no_symbolic_gradient):
    trace = pm.sample(backend=chosen, **QUICK, **options)
    assert trace.posterior.attrs["inference_library"] == ("pymc" if options else "nutpie")
    assert "energy" in trace.sample_stats
    assert abs(trace.posterior["x"].mean() - MODE) < 0.05


def test_nuts_runs_beside_another_step_method(model, chosen, no_symbolic_gradient):
    pm.Bernoulli("coin", 0.5)
    assert "energy" in pm.sample(backend=chosen, **QUICK).sample_stats


def test_an_ordinary_model_is_differentiated_only_for_nutpie(monkeypatch, no_symbolic_gradient):
    monkeypatch.setattr(availability, "to_mlir", None)
    with pm.Model(coords={"shop": range(3)}):
        effect = pmd.Normal("effect", 0, 1, dims="shop")
        pmd.Potential("pull", -((effect - 2) ** 2).sum() / 2)
        pm.MvNormal("y", np.zeros(2), np.eye(2) + pm.HalfNormal("shared"), observed=[1, 2])
        trace = pm.sample(backend="tgraph", **QUICK)
    assert trace.posterior.attrs["inference_library"] == "nutpie"
    assert abs(trace.posterior["effect"].mean() - 1) < 0.25


@wrap_py([pt.dscalar], [pt.dscalar])
def opaque(x):
    return np.asarray(-(x**2) / 2)


WITHOUT_GRADIENT = {
    "an Op with no rule": opaque,
    "undefined_grad": pytensor.gradient.undefined_grad,
    "a routine": lambda v: pt.linalg.schur(v * np.eye(2))[0].sum(),
    "in a loop": lambda v: pytensor.scan(opaque, None, v, n_steps=2, return_updates=False)[-1],
}


@pytest.mark.parametrize("name", WITHOUT_GRADIENT)
def test_only_a_variable_without_a_gradient_gets_another_sampler(model, default_mode, name):
    hard, stopped = pm.Normal("hard"), pytensor.gradient.disconnected_grad(pm.Normal("stopped"))
    pm.Potential("extra", WITHOUT_GRADIENT[name](hard + stopped))
    _, selected = pm.sampling.mcmc.assign_step_methods(model)
    names = {method: [v.name for v in variables] for method, variables in selected.items()}
    assert names == {pm.NUTS: ["x", "stopped"], pm.Slice: ["hard"]}


def test_each_op_that_is_taken_on_trust_has_a_derivative(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "docs")
    from op_uses import list_uses

    nodes = {str(node.op): node for node in applys_between([], list_uses())}.values()
    outputs = [v for node in filter(availability.is_smooth, nodes) for v in node.outputs]
    assert len(outputs) > 100
    for output in filter(is_real, outputs):
        cost = pt.as_tensor(output, allow_xtensor_conversion=True).sum()
        inputs = list(explicit_graph_inputs([cost]))
        if all(map(availability.is_smooth, applys_between([], [cost]))):
            slopes = tgraph.grad(cost, list(filter(is_real, inputs)), disconnected_inputs="ignore")
            assert "tgraph.vjp" not in tgraph.to_mlir(inputs, slopes, after="differentiate")


def test_fits_without_a_gradient_still_run(chosen):
    with pm.Model():
        pm.Potential("extra", opaque(pm.Normal("x") - 2))
        assert "nstep_in" in pm.sample(backend=chosen, **QUICK).sample_stats
        assert "nstep_in" in tgraph.pymc.sample(**QUICK).sample_stats
        with pytensor.config.change_flags(mode="TGRAPH"):
            assert_allclose(pm.find_MAP(progressbar=False)["x"], 1, rtol=1e-3)


def test_other_modes_are_untouched(model, request):
    frozen = freeze_model(model)
    pm.sample(backend="tgraph", **QUICK)
    frozen.compile_dlogp(mode="TGRAPH")
    assert list(pm.sampling.mcmc.assign_step_methods(model)[1]) == [pm.Slice]
    for each in model, frozen:
        with pytest.raises(NO_GRADIENT):
            each.dlogp()

    request.getfixturevalue("default_mode")
    assert "nstep_in" in pm.sample(backend="FAST_COMPILE", **QUICK | {"tune": 5}).sample_stats
    with pm.Model(model=None) as plain:
        pm.Normal("x")
    function = plain.compile_dlogp(mode=pytensor.compile.Mode("py", None))
    assert "tgraph" not in pytensor.dprint(function.f, file="str")


def test_a_name_that_a_version_lacks_is_reported(monkeypatch, default_mode):
    monkeypatch.delattr(pm.model.core, "rewrite_pregrad")
    with pytest.warns(UserWarning, match="pymc.model.core has no rewrite_pregrad"):
        tgraph.set_default()


def test_nutpie_samples_the_smoothness_of_a_matern_kernel(default_mode):
    times = np.linspace(0, 3, 8)
    gaps, y = abs(times[:, None] - times), np.sin(times)

    def covariance(xp, functions, order):
        z = xp.sqrt(2 * order) * np.where(gaps == 0, 1, gaps)
        kernel = 2 ** (1 - order) / functions.gamma(order) * z**order * functions.kv(order, z)
        return xp.where(gaps == 0, 1.01, kernel)

    with pm.Model():
        pm.MvNormal("y", np.zeros(8), covariance(pt, pt, pm.Uniform("order", 0.3, 4)), observed=y)
        trace = pm.sample(**QUICK | {"draws": 1000})
    grid = np.linspace(0.3, 4, 200)
    weights = [stats.multivariate_normal.pdf(y, cov=covariance(np, special, v)) for v in grid]
    assert trace.posterior.attrs["inference_library"] == "nutpie"
    assert abs(trace.posterior["order"].mean() - np.average(grid, weights=weights)) < 0.15
