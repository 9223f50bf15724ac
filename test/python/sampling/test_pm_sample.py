"""`pm.sample` on tgraph's code, and `tgraph.pymc.sample` in its place."""

import copy

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pymc import sample
from pytensor.compile.mode import get_default_mode, get_mode
from pytensor.link.numba.linker import NumbaLinker

import tgraph
import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

QUICK = {"draws": 60, "tune": 100, "chains": 1, "progressbar": False, "random_seed": 0}
SAMPLERS = pytest.mark.parametrize(
    "run",
    [lambda **options: sample(backend="tgraph", **options), tgraph.pymc.sample],
    ids=["pm", "tgraph"],
)


class NumbaCompiledError(BaseException):
    """PyTensor's rewriter would swallow an Exception."""


@pytest.fixture(autouse=True)
def no_numba(monkeypatch):
    def refuse(*_, **__):
        raise NumbaCompiledError

    monkeypatch.setattr(NumbaLinker, "make_all", refuse)


@pytest.fixture
def model():
    with pm.Model() as model:
        mean = pm.Normal("slope", 0, 10) * pm.Data("x", [1.0, 2.0])
        pm.HalfNormal("unused")
        pm.Normal("y", mean, 0.1, observed=[3.0, 6.0])
        yield model


def check(trace, library):
    assert trace.posterior.attrs["inference_library"] == library
    assert abs(trace.posterior["slope"].mean() - 3) < 0.1


@pytest.mark.parametrize("asked", [None, "nutpie"])
def test_the_default_reaches_nutpie(model, default_mode, asked):
    check(sample(nuts_sampler=asked, **QUICK), "nutpie")


@pytest.mark.parametrize("asked", [None, "nutpie", "pymc"])
@SAMPLERS
def test_without_the_default(model, run, asked):
    check(run(nuts_sampler=asked, **QUICK), asked or "nutpie")


@SAMPLERS
def test_a_discrete_model_takes_the_usual_route(model, run):
    pm.Bernoulli("coin", 0.5)
    check(run(**QUICK), "pymc")


@SAMPLERS
def test_a_model_that_draws_takes_the_usual_route(model, run):
    pm.Deterministic("noisy", model["slope"] + pm.Normal.dist())
    with pytest.warns(UserWarning, match="noisy makes random draws"):
        trace = run(target_accept=0.9, **QUICK)
    check(trace, "pymc")
    assert 0.5 < trace.posterior["noisy"].std() < 1.5


def test_a_variant_of_the_mode_is_carried_through(model, monkeypatch):
    compiled, run = [], nutpie.sample
    monkeypatch.setattr(nutpie, "sample", lambda own, **k: compiled.append(own) or run(own, **k))
    sample(compile_kwargs={"mode": tgraph.mode(exclude=["tile"]), "freeze_model": True}, **QUICK)
    assert "tile" not in [phase.name for phase in tgraph.explain(compiled[0].logp_func).phases]
    assert not compiled[0].shared_data


def test_other_modes_are_left_alone(model):
    with pytest.raises(NumbaCompiledError):
        sample(**QUICK)
    with pytest.raises(NumbaCompiledError):
        nutpie.compile_pymc_model(model)


def test_numba_can_still_be_asked_for(model, default_mode):
    assert tgraph.explain(nutpie.compile_pymc_model(model).logp_func)
    with pytest.raises(NumbaCompiledError):
        sample(backend="numba", **QUICK)
    with pytest.raises(NumbaCompiledError):
        nutpie.compile_pymc_model(model, backend="numba")


def test_any_order_of_imports(python):
    script = """
import sys
{}
from pytensor.link.numba.linker import NumbaLinker
NumbaLinker.make_all = None
with pm.Model():
    pm.Normal("x")
    print(pm.sample(5, tune=5, chains=1, quiet=True).posterior.attrs["inference_library"])
"""
    orders = [
        "import tgraph; tgraph.set_default(); assert 'pymc' not in sys.modules; import pymc as pm",
        "import nutpie, pymc as pm, tgraph; tgraph.set_default()",
    ]
    assert python(*map(script.format, orders), register=False) == ["nutpie"] * 2


def test_a_version_that_does_not_fit_is_named(monkeypatch, default_mode):
    monkeypatch.setattr(pm.sampling.mcmc, "_sample_external_nuts", lambda sampler: None)
    with pytest.warns(UserWarning, match=f"PyMC {pm.__version__}.* does not use compile_kwargs"):
        tgraph.set_default()


@pytest.mark.parametrize("configured", ["NUMBA", get_mode("FAST_COMPILE")], ids=["name", "mode"])
def test_set_default_wins_over_the_configuration(default_mode, configured):
    with pytensor.config.change_flags(mode=configured):
        tgraph.set_default()
        assert get_default_mode() is get_mode("TGRAPH")


def test_the_configuration_can_name_the_mode():
    with pytensor.config.change_flags(mode="TGRAPH"):
        assert tgraph.explain(pytensor.function([], pt.constant(1.0) + 1))


def test_both_give_the_same_result(model):
    options = QUICK | {"initvals": {"slope": 1.0}, "nuts": {"max_treedepth": 3}}
    options |= {"target_accept": 0.9, "idata_kwargs": {"include_transformed": True}}
    del options["draws"]
    ours = tgraph.pymc.sample(60, **copy.deepcopy(options))
    theirs = sample(60, backend="tgraph", **options)
    assert set(ours.children) == set(theirs.children) >= {"observed_data", "constant_data"}
    for name, group in theirs.children.items():
        assert ours[name].to_dataset().equals(group.to_dataset())
        assert ours[name].attrs.keys() == group.attrs.keys()


def test_the_model_may_come_first_and_nutpie_may_adapt_otherwise(model):
    trace = tgraph.pymc.sample(model, adaptation="low_rank", **QUICK)
    check(trace, "nutpie")
    assert "low_rank" in trace.sample_stats.attrs["inference_library_settings"]


def test_a_complex_variable_is_recorded(model):
    pm.Deterministic("wave", pt.exp(1j * model["slope"]))
    with pytest.warns(UserWarning, match="wave is complex"):
        draws = sample(backend="tgraph", **QUICK).posterior
    np.testing.assert_allclose(draws["wave"], np.exp(1j * draws["slope"]))


@SAMPLERS
def test_initial_points_run_no_cxx(model, monkeypatch, run):
    def refuse(*_, **__):
        raise NumbaCompiledError

    level = pm.AR("level", [0.5], init_dist=pm.Normal.dist(), steps=9, initval="prior")
    pm.Normal("z", level + pm.Bernoulli("jump", 0.5), 1, observed=np.zeros(10))
    monkeypatch.setattr("pytensor.link.c.op.COp.make_c_thunk", refuse)
    with pytensor.config.change_flags(cxx="g++"):
        check(run(**QUICK), "pymc")


def test_the_workers_of_smc_keep_the_mode(python):
    script = """
    import os, pathlib, sys
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={sys.argv[1]}"
    import pymc as pm, tgraph
    tgraph.set_default()
    with pm.Model():
        pm.Normal("y", pm.Normal("mean"), 1, observed=[1.0, 2.0, 3.0])
        trace = pm.sample_smc(300, chains=2, cores=2, mp_ctx="spawn", progressbar=False)
    assert abs(trace.posterior["mean"].mean() - 1.5) < 0.3
    print([*pathlib.Path(sys.argv[1]).rglob("*.nbc")])
    """
    assert python(script, register=False) == ["[]"]


def test_compile_model_runs_no_cxx(model, monkeypatch):
    started = []
    monkeypatch.setattr("pytensor.link.c.op.COp.make_c_thunk", lambda *a, **k: started.append(a))
    pm.Dirichlet("shares", pt.ones(3) * pt.exp(pt.constant(2.0)))
    with pytensor.config.change_flags(cxx="g++"):
        tgraph.pymc.compile_model(model)
    assert not started
