"""Loops: every kind of input, and what the scan phase makes of them."""

import functools

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.scan import until

import tgraph

scan = functools.partial(pytensor.scan, return_updates=False)


def optimised(inputs, outputs):
    return tgraph.to_mlir(inputs, outputs, after="scan")


def test_gradient_through_several_taps_matches_differences(native):
    def cost(xs, start, w):
        taps = {"initial": start, "taps": [-3, -1]}
        sequence = {"input": xs, "taps": [-1, 0]}
        return (scan(lambda p, x, a, b: pt.tanh(w * a + p * b + x), sequence, taps) ** 2).sum()

    rng = np.random.default_rng(0)
    point = [rng.normal(size=(7, 2)), rng.normal(size=(3, 2)), np.array(0.7)]
    value = native(cost, *point)
    slopes = native(lambda *args: pt.grad(cost(*args), args), *point)(*point)
    direction = [rng.normal(size=x.shape) for x in point]
    ends = [
        value(*(x + h * d for x, d in zip(point, direction, strict=True))) for h in (1e-6, -1e-6)
    ]
    predicted = sum((slope * d).sum() for slope, d in zip(slopes, direction, strict=True))
    np.testing.assert_allclose(predicted, (ends[0] - ends[1]) / 2e-6, rtol=1e-7)


def test_the_last_state_needs_no_trace(native):
    """Either trace would take terabytes."""

    def graph(x):
        doubled = scan(lambda s: (s * 2, until(s.sum() > 1e6)), None, x, n_steps=10**12)
        return [doubled[-1][0], doubled[-2:][:, 0], doubled.shape[0]]

    last, tail, length = native(graph, np.ones(1))(np.ones(1000))
    assert (last, list(tail), length) == (2048, [1024, 2048], 11)
    x = pt.dvector()
    assert "outputs(" not in optimised([x], scan(pt.sin, None, x, n_steps=10**7)[-1])


def test_only_the_steps_that_are_read_run(native):
    fn = native(lambda x, n: scan(lambda s: s + 1, None, x, n_steps=n)[:3], 0.0, 1)
    assert (list(fn(0.0, 10**15)), list(fn(0.0, 2))) == ([1, 2, 3], [1, 2])


def test_invariant_work_does_not_raise_from_a_loop_that_does_not_run(native):
    fn = native(
        lambda x, i, n: scan(lambda s: s + x[i].sum(), None, pt.zeros(()), n_steps=n), [1.0], [0], 1
    )
    assert "hoist-guarded-invariant" in repr(tgraph.explain(fn))
    assert (list(fn([2.0], [0, 0], 2)), list(fn([2.0], [5], 0))) == ([4, 8], [])
    with pytest.raises(IndexError, match="index 5"):
        fn([2.0], [5], 1)


def test_a_short_sequence_raises_even_if_the_loop_is_gone(native):
    fn = native(lambda xs, n: scan(pt.exp, xs, n_steps=n), [1.0], 1)
    np.testing.assert_allclose(fn([0.0, 1.0, 2.0], 2), [1, np.e])
    with pytest.raises(ValueError):
        fn([0.0], 2)


def test_congruent_carries_merge_through_nested_loops():
    def inner(x):
        return scan(lambda s: pt.cos(s) + x, None, x, n_steps=3)[-1]

    x = pt.dscalar()
    a, b = scan(lambda a, b: (inner(b), inner(a)), None, [x, x], n_steps=4)
    text = optimised([x], [a[-1], b[-1]])
    assert (text.count("tgraph.scan"), text.count("tgraph.cos")) == (2, 1)


def test_each_body_is_lowered_once_however_deep():
    def nest(x, depth):
        return (
            pt.sin(x) if depth == 0 else scan(lambda s: nest(s, depth - 1), None, x, n_steps=2)[-1]
        )

    x, expected = pt.dscalar(), 1.0
    assert tgraph.to_mlir([x], nest(x, 8), after="lowering").count("llvm.call @Sleef") == 1
    for _ in range(2**8):
        expected = np.sin(expected)
    np.testing.assert_allclose(pytensor.function([x], nest(x, 8), mode="TGRAPH")(1.0), expected)


def test_gradient_of_a_recurrent_weight_is_one_product(native):
    def graph(w, xs):
        states = scan(lambda x, h: pt.tanh(w @ h + x), xs, xs[0])
        return pt.grad(states[-1].sum(), w)

    w, xs = np.random.default_rng(1).normal(size=(2, 5, 5))
    fn = native(graph, w, xs)
    assert "push-out-accumulated-dot" in repr(tgraph.explain(fn))
    np.testing.assert_allclose(fn(w, xs), native(graph, w, xs, exclude=["scan"])(w, xs))


def test_rows_of_differing_length_raise(native):
    fn = native(lambda counts: scan(pt.arange, counts), [1])
    assert fn([2, 2]).tolist() == [[0, 1], [0, 1]]
    with pytest.raises(ValueError):
        fn([2, 3])


@pytest.mark.parametrize("stops", [False, True])
def test_more_state_than_registers(compare, stops):
    def graph(v):
        def step(*states):
            nexts = [pt.sin(states[k - 1].sum()) + states[k] / (k + 2) for k in range(len(states))]
            return (nexts, until(nexts[0] > 1.2)) if stops else nexts

        starts = [v[k] if k % 5 < 4 else v[k : k + 2] for k in range(70)]
        traces = pytensor.scan(step, None, starts, n_steps=6, return_updates=False)
        return [traces[0], *(trace[-1] for trace in traces)]

    compare(graph, np.linspace(0, 1, 80))


def test_a_body_too_long_for_one_function(compare):
    """Its parts hand each other extents that are known only at run time."""

    def step(row, length):
        for shift in range(60):
            row = pt.concatenate([row[:length][::-1], pt.cos(row + shift)])[1 : 1 + length]
        return row

    def graph(rows, lengths):
        return scan(step, [rows, lengths])

    compare(graph, np.random.default_rng(0).normal(size=(3, 9)), np.array([4, 4, 4]))
