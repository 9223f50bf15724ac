"""`tgraph.function` takes what `pytensor.function` takes, and does the same."""

import functools
import io
import operator
import pickle
import signal
import sys
import threading

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import workloads
from pytensor import In
from pytensor.compile.maker import UnusedInputError
from pytensor.compile.mode import Mode
from pytensor.graph.basic import Apply
from pytensor.graph.utils import MissingInputError

import tgraph

x, v = pt.dscalar("x"), pt.dvector("v")


def test_updates_givens_and_names(monkeypatch):
    total, step, scale = pytensor.shared(1.0), pytensor.shared(0), pt.dscalar()
    step.default_update = step + 1
    monkeypatch.setattr(Apply, "clone", None)
    fn = tgraph.function(
        [v, In(x, name="shift")],
        (v * scale + x + step).sum(),
        updates={total: total * 2},
        givens={scale: total + 1},
        name="f",
    )
    assert (fn([1.0], 10.0), fn([1.0], shift=0.0), fn.name) == (12, 4, "f")
    assert (total.get_value(), step.get_value()) == (4, 2)


def test_copies_and_pickles_keep_givens_and_have_their_own_state():
    total, scale = pytensor.shared(1.0), pt.dscalar()
    fn = tgraph.function([x], total * scale, updates={total: total + x}, givens={scale: 2 * x})
    loaded, frozen = pickle.loads(pickle.dumps(fn)), fn.copy(delete_updates=True)
    assert [loaded(1.0), loaded(1.0), frozen(3.0), frozen(3.0), total.get_value()] == [
        2,
        4,
        6,
        6,
        1,
    ]


def test_an_input_may_be_the_middle_of_a_graph():
    middle = pt.exp(x)
    fn = tgraph.function([middle], [middle + 1, middle])
    assert fn(2.0) == fn.copy()(2.0) == [3, 2]


@pytest.mark.parametrize(
    "make", [tgraph.function, functools.partial(pytensor.function, mode="TGRAPH")]
)
@pytest.mark.parametrize(
    ("arguments", "options", "exception"),
    [
        (([x], v), {"on_unused_input": "ignore"}, MissingInputError),
        (([x, v], v), {}, UnusedInputError),
        (([x, x], x), {}, UnusedInputError),
        ((x, x), {}, TypeError),
        (([pt.constant(1.0)], x), {}, TypeError),
        (([x], x), {"updates": {x: x}}, TypeError),
        (([x], x), {"updates": {pytensor.shared(np.ones(2)): x}}, TypeError),
        (([x], x), {"givens": {x: x + 1}}, RuntimeError),
    ],
)
def test_bad_definitions(make, arguments, options, exception):
    with pytest.raises(exception):
        make(*arguments, **options)


def test_bad_arguments():
    three = pt.fvector(shape=(3,))
    fn = tgraph.function([three], three * 2)
    for bad in np.ones(3), np.ones(2, "float32"), np.ones((3, 1), "float32"), "text":
        with pytest.raises((TypeError, ValueError)):
            fn(bad)
    with pytest.raises(TypeError, match="Missing"):
        fn()
    assert tgraph.function([three], three * 2, allow_input_downcast=True)(np.ones(3)).sum() == 6


def test_a_deep_chain_needs_no_recursion():
    y = x
    for k in range(3 * sys.getrecursionlimit()):
        y = pt.sin(y) + k
    expected = functools.reduce(lambda y, k: np.sin(y) + k, range(3 * sys.getrecursionlimit()), 0.5)
    np.testing.assert_allclose(tgraph.function([x], y)(0.5), expected)


def test_a_large_likelihood_and_its_gradient_are_rolled():
    model = workloads.build("large_likelihood", 0.012)
    [logp] = model.outputs
    outputs = [logp, *pt.grad(logp, model.inputs[:30], disconnected_inputs="ignore")]
    rolled, plain = (
        tgraph.function(
            model.inputs,
            outputs,
            tgraph.mode(exclude=left_out, verify=True),
            on_unused_input="ignore",
        )
        for left_out in ([], ["reroll"])
    )
    phases = {phase.name: phase for phase in tgraph.explain(rolled).phases}
    assert phases["reroll"].ops < phases["scalarize"].ops
    reference = pytensor.function(model.inputs, logp, Mode("py", None), on_unused_input="ignore")
    np.testing.assert_allclose(rolled(*model.args)[0], reference(*model.args), rtol=1e-12)
    np.testing.assert_allclose(rolled(*model.args), plain(*model.args), rtol=1e-9)


def test_a_long_sum_rounds_as_written():
    weights = np.random.default_rng(0).normal(size=3000)
    fn = tgraph.function(
        [x], functools.reduce(operator.add, [pt.sqrt(x + abs(w)) * w for w in weights])
    )
    assert "rolled-chain" in repr(tgraph.explain(fn))
    assert fn(1.0) == functools.reduce(operator.add, np.sqrt(1 + abs(weights)) * weights)


def test_an_error_in_a_split_function_names_its_line():
    y, i = v, pt.lscalar()
    for k in range(400):
        y = pt.tanh(y[k % 3].inc(y.sum()))
    fn = tgraph.function([v, i], y[i])
    assert abs(fn(np.ones(3), 0)) <= 1
    with pytest.raises(IndexError, match=r"index 7(.|\n)*y\[i\]"):
        fn(np.ones(3), 7)


def test_a_slow_compilation_shows_progress_on_a_terminal(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    tgraph.function([x], x + 1)
    assert terminal.getvalue() == ""
    monkeypatch.setattr(tgraph._compile, "_SECONDS_BEFORE_PROGRESS", 0)
    tgraph.function([x], x + 1)
    assert "done with fusion" in terminal.getvalue()


@pytest.fixture
def ctrl_c():
    """A shell starts a background job with SIGINT ignored, and Python then installs no handler."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_a_compilation(monkeypatch):
    reached = []

    def interrupt(_, phase):
        reached.append(phase)
        if phase == "merge":
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(tgraph._compile._Progress, "__call__", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tgraph.function([x], x + 1)
    assert reached[-1] == "merge"


@pytest.mark.usefixtures("ctrl_c")
def test_an_endless_loop_lets_other_threads_run_and_ctrl_c_stops_it():
    steps = pt.lscalar()
    fn = tgraph.function(
        [x, steps], pytensor.scan(pt.cos, None, x, n_steps=steps, return_updates=False)[-1]
    )
    threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fn(1.0, 10**18)
    assert fn(0.0, 1) == 1


@pytest.mark.parametrize(
    "make", [tgraph.function, functools.partial(pytensor.function, mode="TGRAPH")]
)
@pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")
def test_named_dimensions(make):
    from pytensor.xtensor import as_xtensor

    table = as_xtensor(v, dims=["row"]) * as_xtensor(v, dims=["column"])
    assert make([v], table.sum("row").values)([1.0, 2.0]).tolist() == [3, 6]


def test_a_given_on_a_constant_does_not_copy_the_graph(monkeypatch):
    counts, toy, rate = pt.constant(np.array([1.0, 2.0, 3.0])), pt.dvector(), pt.dscalar()
    looped = pytensor.scan(lambda count: count * rate, counts, return_updates=False)
    cost = (counts * pt.log(rate)).sum() + looped.sum() + pt.sort(counts)[0] * pt.max(counts * rate)
    outputs = [cost, tgraph.grad(cost, rate), tgraph.hessian(cost, rate)]
    monkeypatch.setattr(pytensor, "function", None)
    fn = tgraph.function([rate, toy], outputs, givens={counts: toy})
    expected = [15 * np.log(2) + 30 + 48, 15 / 2 + 15 + 24, -15 / 4]
    np.testing.assert_allclose(fn(2, np.array([6.0, 4.0, 5.0])), expected)
