"""No rewrite multiplies the work of compiling, or the memory of a call."""

import functools
import itertools
import re

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from peak_memory import call_within
from pytensor.compile.mode import Mode

import tgraph

x, n = pt.dvector("x"), pt.lscalar("n")
scan = functools.partial(pytensor.scan, return_updates=False)
build = functools.partial(pytensor.function, mode=tgraph.mode(verify=True))


LINKS = {
    "trim": lambda xp, y, k: (xp.sin(y) + (k + 0.5))[1:],
    "head": lambda xp, y, k: (xp.sin(y) + (k + 0.5))[: 900 - k],
    "product": lambda xp, y, k: xp.sin(y @ np.array([[0.5, 0.25], [-0.25, 0.5]]))[1:],
    "transpose": lambda xp, y, k: (xp.sin(y.T) + (k + 0.5)).T[1:],
}


@pytest.mark.parametrize("link", LINKS)
def test_a_chain_of_slices_takes_linearly_many_rewrites(link):
    m, data = pt.dmatrix(), np.linspace(0, 1, 2000).reshape(-1, 2)

    def count_rewrites(length):
        chain = lambda xp, y: functools.reduce(  # noqa: E731
            functools.partial(LINKS[link], xp), range(length), y
        )
        fn = build([m], chain(pt, m))
        assert_allclose(fn(data), chain(np, data), rtol=1e-9)
        return sum(sum(phase.rewrites.values()) for phase in tgraph.explain(fn).phases)

    assert count_rewrites(320) < 6 * count_rewrites(80)


def terms(xp, x, count=250):
    return (xp.tanh(x * (k + 0.5) - (k * 0.1 + 0.3)) for k in np.arange(float(count)))


def fold(step, values):
    """A term with one user would be a part of the recurrence, which cannot be rolled."""
    return functools.reduce(lambda y, t: step(y, t) - t / 1024, values)


USES = {
    "maximum": lambda xp, x: fold(xp.maximum, terms(xp, x)),
    "recurrence": lambda xp, x: fold(lambda y, t: y * 0.5 + t, terms(xp, x)),
    "sums": lambda xp, x: xp.stack([t.sum() for t in terms(xp, x)]),
    "maxima": lambda xp, x: xp.stack([(t - x * x).max() for t in terms(xp, x)]),
    "late weights": lambda xp, x: fold(
        xp.minimum, (t * w for w in [x - xp.exp(x).mean()] for t in terms(xp, x))
    ),
}


@pytest.mark.parametrize("use", USES)
def test_reroll_does_not_stack_long_vectors(fired, use):
    fn = build([x], USES[use](pt, x))
    assert fired(fn, "rolled-loop")
    for length in 1, 263, 200_000:
        data = np.linspace(0, 1, length)
        assert_allclose(call_within(20, fn, data), USES[use](np, data), rtol=1e-10, atol=1e-13)


def test_strips_of_stacks_keep_shape_errors(fired):
    y = pt.dvector()
    fn = build([x, y], fold(pt.maximum, (t * y for t in terms(pt, x))))
    assert fired(fn, "stacks-in-strips")
    assert fn([], []).shape == (0,)
    with pytest.raises(ValueError, match="mismatch"):
        fn(np.ones(262), np.ones(300))


@pytest.mark.parametrize(
    ("shape", "limit"),
    [((None, None), "several unknown extents"), ((2, 2048), "would stack more than")],
)
def test_reroll_leaves_what_it_cannot_bound(shape, limit):
    m, data = pt.matrix(shape=shape), np.linspace(0, 1, 4096).reshape(2, -1)
    fn = build([m], sum(terms(pt, m, 300)))
    assert limit in repr(tgraph.explain(fn))
    assert_allclose(fn(data), sum(terms(np, data, 300)))


def test_a_scan_that_adds_up_outer_products_takes_constant_memory(fired):
    def step(v, total):
        v = -v[::-1]
        return v, total + pt.dot(v[:, None], (v + 1)[None, :])

    start = pt.dmatrix()
    fn = build([x, start, n], scan(step, None, [x, start], n_steps=n)[1][-1])
    assert fired(fn, "push-out-accumulated-dot")
    even = np.arange(8.0)
    odd = -even[::-1]
    for steps in 1, 255, 256, 257, 512, 1_000_001:
        expected = 1 + steps // 2 * np.outer(even, even + 1)
        expected += (steps + 1) // 2 * np.outer(odd, odd + 1)
        assert_allclose(call_within(20, fn, even, np.ones((8, 8)), steps), expected, rtol=0)


@pytest.mark.parametrize("rows", [-1, slice(-3, None), slice(None)], ids=["last", "tail", "all"])
def test_work_pushed_out_of_a_scan_takes_bounded_memory(fired, rows):
    def step(xp, row, state):
        return functools.reduce(lambda y, t: y * 0.5 + t, terms(xp, row, 40), state)

    fn = build([x], scan(functools.partial(step, pt), x, np.float64(1))[rows])
    assert fired(fn, "push-out-sequence-work")
    for length in 1, 102, 103, 500_000:
        data = np.linspace(0, 1, length)
        pushes = step(np, data, 0.0)
        expected = list(itertools.accumulate(pushes, lambda y, p: y / 2**40 + p, initial=1.0))
        assert_allclose(call_within(20, fn, data), expected[1:][rows], rtol=1e-12)


@pytest.mark.parametrize("steps", [2**31 + 5, 2**40])
@pytest.mark.parametrize("rows", [-1, slice(-2, None)], ids=["last", "tail"])
def test_the_last_states_of_very_many_steps_need_no_trace(steps, rows):
    s = pt.dscalar()
    text = tgraph.to_mlir(
        [s], scan(lambda h: h / 2 + 1, None, s, n_steps=steps)[rows], after="in-place"
    )
    assert "tgraph.scan" in text
    assert all(int(length) <= 2 for length in re.findall(r"tensor<(\d+)x", text))
    assert "outputs(tensor<?" not in text


def test_a_slice_of_a_long_formula_is_stabilised():
    y, expected = x, np.array([1.0, 800])
    for _ in range(100):
        y, expected = (abs(y) + 0.5)[1:], expected + 0.5
    fn = build([x], pt.log1p(pt.exp(y)[1:]))
    assert_allclose(fn(np.r_[np.zeros(101), 1, 800]), np.logaddexp(0, expected))


def test_a_read_of_a_long_join_is_stabilised():
    v = pt.vector(shape=(2,))
    joined = pt.concatenate([pt.exp(v + (k + 0.5)) for k in range(100)])
    assert build([v], pt.log(joined[141]))([0, 800]) == 870.5


def test_the_gradient_of_a_scan_that_runs_in_blocks(fired):
    def step(row, earlier, state):
        return state * pt.sigmoid(row) / 2 + earlier * pt.cos(row) / 4 + pt.exp(row)

    trace = scan(step, x, [{"initial": pt.ones(2, "float64"), "taps": [-2, -1]}])
    outputs = [trace, pt.grad(trace.sum(), x)]
    fn, data = build([x], outputs), np.random.default_rng(0).normal(size=5000)
    assert fired(fn, "push-out-sequence-work")
    reference = pytensor.function([x], outputs, Mode("py", None))
    for actual, expected in zip(fn(data), reference(data), strict=True):
        assert_allclose(actual, expected, rtol=1e-9)
