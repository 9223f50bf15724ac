"""Where a call's time goes. Nothing here depends on how long anything takes."""

import io
import pickle
import sys

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.debug.profiling import ProfileStats
from pytensor.compile.mode import Mode, get_mode

import tgraph
import tgraph.pymc

x, ROWS = pt.dmatrix("x"), np.full((200, 200), 0.01)
LINE = sys._getframe().f_lineno + 1
square = x @ x
square.name = "<b>square</b>"
cost = pt.exp(square).sum()
cost.name = "cost"


def plain_mode():
    own = get_mode("TGRAPH")
    return Mode(own.linker, own.provided_optimizer)


@pytest.mark.parametrize(
    "make",
    [
        lambda: tgraph.function([x], cost, profile=True),
        lambda: pytensor.function([x], cost, "TGRAPH", profile="named"),
        lambda: pytensor.function([x], cost, plain_mode(), profile=ProfileStats(False)),
        lambda: tgraph.function([x], cost).copy(profile=True),
        lambda: pickle.loads(pickle.dumps(tgraph.function([x], cost, profile=True))),
    ],
)
def test_each_part_has_its_variable_and_line(make):
    fn = make()
    for _ in range(3):
        np.testing.assert_allclose(fn(ROWS), np.exp(ROWS @ ROWS).sum())
    [product] = [part for part in fn.profile.parts if part.work.startswith("gemm")]
    assert (product.variables, product.place, product.runs) == (
        square.name,
        f"{__file__}:{LINE}",
        1,
    )
    assert any("exp" in part.work and part.variables == "cost" for part in fn.profile.parts)
    assert 0 < sum(part.seconds for part in fn.profile.parts) * 3 <= fn.profile.vm_call_time


def test_the_table_is_text_and_html():
    fn, text = tgraph.function([x], cost, profile="<i>"), io.StringIO()
    fn(ROWS)
    fn.profile.summary(file=text)
    assert text.getvalue() == f"{fn.profile!r}\n"
    assert f"test_profile.py:{LINE}" in text.getvalue() and square.name in text.getvalue()
    page = fn.profile._repr_html_()
    assert "&lt;b&gt;square" in page and "<b>" not in page and "<i>" not in page
    fn.profile.reset()
    assert not fn.profile.parts


def test_parts_in_a_loop_count_their_runs_and_a_failure_loses_none():
    steps, row = pt.lscalars("steps", "row")
    last = pytensor.scan(lambda a: pt.tanh(a @ x), None, [x], n_steps=steps, return_updates=False)
    fn = tgraph.function([x, steps, row], last[-1][row], profile=True)
    with pytest.raises(IndexError):
        fn(ROWS, 7, 200)
    fn(ROWS, 5, 0)
    assert [part.runs for part in fn.profile.parts if part.work.startswith("gemm")] == [12]


def test_other_functions_have_no_marks():
    assert "profile" not in [p.name for p in tgraph.explain(tgraph.function([x], cost)).phases]


def test_a_cache_keeps_each_profile_to_its_own_names(monkeypatch, tmp_path):
    monkeypatch.setenv("TGRAPH_CACHE_MB", "64")
    monkeypatch.setattr(type(pytensor.config), "base_compiledir", tmp_path)
    for name in "first", "second":
        y = pt.exp(x)
        y.name = name
        fn = tgraph.function([x], y, profile=True)
        fn(ROWS)
        assert name in [part.variables for part in fn.profile.parts]


def test_a_model_is_profiled_by_its_terms():
    with pm.Model() as model:
        times = pm.Data("times", np.linspace(0.1, 9, 2000))
        pm.StudentT("y", 4, pm.Normal("level") * times, observed=pt.sin(times).eval(mode="TGRAPH"))
    asked = model.profile(model.logp(), n=4, mode="TGRAPH")
    for profile in asked, tgraph.pymc.profile(model, calls=4):
        assert profile.fct_callcount == 4
        assert any("y_logprob" in p.variables and "log1p" in p.work for p in profile.parts)
    with pytest.raises(ValueError, match="at least one call"):
        tgraph.pymc.profile(model, calls=0)
