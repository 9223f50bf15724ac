"""Choosing phases, looking at a compilation, errors and fallbacks."""

import inspect
import pickle

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import workloads
from pytensor.compile.mode import get_mode
from pytensor.compile.ops import wrap_py
from random_graphs.compare import OPTIONAL_PHASES
from scipy import stats

import tgraph


def phases_of(mode):
    x = pt.dvector()
    fn = pytensor.function([x], x + 1, mode=mode)
    return [phase.name for phase in tgraph.explain(fn).phases]


def test_tags_choose_phases():
    default = get_mode("TGRAPH")
    assert set(phases_of(default)) - set(phases_of(default.excluding("inplace", "scan"))) == {
        "in-place",
        "scan",
    }
    assert "scan" not in phases_of(tgraph.mode(include="fast_compile"))
    assert "scan" in phases_of(tgraph.mode(include="fast_compile").including("scan"))
    assert phases_of(tgraph.mode(include=[])) == [
        "import",
        "partition",
        "solvers",
        "differentiate",
        "legalize",
        "legality",
        "lowering",
        "codegen",
        "link",
    ]


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"unknown tag 'fusoin'.*fusion"):
        tgraph.mode(exclude=["fusoin"])
    with pytest.raises(ValueError, match=r"unknown phase 'x'.*stabilize"):
        tgraph.to_mlir([], pt.ones(2), after="x")
    with pytest.raises(ValueError, match="unknown processor 'z80'"):
        phases_of(tgraph.mode(cpu="z80"))


def test_chosen_phases_survive_pickling_and_copying():
    x = pt.dvector()
    fn = pytensor.function([x], x + 1, mode=tgraph.mode(exclude="fusion"))
    for clone in pickle.loads(pickle.dumps(fn)), fn.copy():
        assert "fusion" not in repr(tgraph.explain(clone)).replace("post-fusion", "")
        assert clone([1.0]) == 2


@pytest.mark.parametrize(
    "excluded", [*([phase] for phase in OPTIONAL_PHASES), ["fast_run"]], ids=str
)
@pytest.mark.parametrize("name", ["radon", "garch11", "hmm_forward"])
def test_results_hold_with_phases_left_out(name, excluded):
    model = workloads.build(name)
    modes = tgraph.mode(exclude=excluded, verify=True), "TGRAPH"
    actual, expected = (
        pytensor.function(model.inputs, model.outputs, mode=mode)(*model.args) for mode in modes
    )
    for got, want in zip(actual, expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-9, atol=1e-10)


def test_explain_counts_rewrites_inside_nested_loops():
    def step(s):
        return pytensor.scan(lambda t: pt.log(1 + t), None, s, n_steps=2, return_updates=False)[-1]

    x = pt.dscalar()
    fn = pytensor.function(
        [x], pytensor.scan(step, None, x, n_steps=2, return_updates=False), mode="TGRAPH"
    )
    phases = {phase.name: phase for phase in tgraph.explain(fn).phases}
    assert phases["stabilize"].rewrites["log-of-one-plus"] == 1
    assert phases["scan"].ops < phases["import"].ops
    with pytest.raises(TypeError, match="TGRAPH"):
        tgraph.explain(len)


def test_to_mlir_shows_the_graph_as_written_or_after_a_phase():
    x = pt.dscalar()
    y = pt.log(pytensor.shared(2.0) * 0 + 1 + x)
    assert "tgraph.log " in tgraph.to_mlir([x], y)
    assert "tgraph.log1p %arg0" in tgraph.to_mlir([x], y, after="stabilize")


@pytest.mark.parametrize(
    ("graph", "exception"),
    [
        (lambda x, n: x[n], IndexError),
        (lambda x, n: x + x[1:], ValueError),
        (lambda x, n: x.reshape((n,)), ValueError),
        (lambda x, n: x[:: n - 9], ValueError),
        (lambda x, n: pt.zeros(-n), ValueError),
        (lambda x, n: pt.zeros((n**16, 5)), MemoryError),
        (lambda x, n: pt.specify_shape(x, [n]), AssertionError),
        (lambda x, n: x[:0].max(), ValueError),
        (lambda x, n: n**-n, ValueError),
    ],
)
def test_errors_have_numpys_type_and_the_users_line(native, graph, exception):
    with pytest.raises(exception, match=rf'test_mode.py", line {inspect.getsourcelines(graph)[1]}'):
        native(graph, [1.0], 1)([1.0, 2.0, 3.0], 9)


@wrap_py([pt.dvector], [pt.dvector])
def ranks(row):
    if len(row) == 0:
        raise LookupError("nothing to rank")
    return stats.rankdata(row)


def test_a_fallback_warns_once_and_runs_inside_a_loop(trace):
    def graph(rows):
        return pytensor.scan(lambda row: ranks(row) + ranks(2 * row), rows, return_updates=False)

    with pytest.warns(tgraph.PythonFallbackWarning, match="ranks") as caught:
        fn = trace(graph, [[1.0]])
    assert len(caught) == len(tgraph.explain(fn).fallbacks) == 1
    assert fn([[2.0, 1.0], [3.0, 4.0]]).tolist() == [[4, 2], [2, 4]]


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
def test_a_fallbacks_exception_passes_through(trace):
    fn = trace(lambda a: ranks(a + 1), [1.0])
    with pytest.raises(LookupError, match="nothing to rank"):
        fn([])
    assert fn([5.0]) == 1


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
def test_a_fallback_may_not_drop_an_imaginary_part(trace):
    with pytest.raises(TypeError, match="complex"):
        trace(wrap_py([pt.dvector], [pt.dvector])(np.emath.sqrt), [1.0])([-1.0])


def test_an_axis_that_is_one_only_at_run_time_gets_a_hint(native):
    with pytest.raises(ValueError, match="Runtime broadcasting not allowed"):
        native(pt.add, [1.0], [1.0])([1.0], [1.0, 2.0])
