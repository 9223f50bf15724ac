"""Reverse mode through loops that are long, empty, ragged or random."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from pytensor.scan import until

import tgraph


def scan(*arguments, **options):
    return pytensor.scan(*arguments, **options, return_updates=False)


def last_state(x, inflow):
    return scan(lambda u, h: pt.sin(h * x + u), [inflow], [x])[-1]


def last_states(x, inflow):
    return scan(lambda u, h: pt.sin(h * x + u), [inflow], [x])[-3:]


def with_a_total(x, inflow):
    step = lambda u, h, total: (pt.sin(h * x + u), total + h @ h)  # noqa: E731
    return scan(step, [inflow], [x, pt.zeros(())])[1][-1]


def with_rows(x, inflow):
    return scan(lambda u, h: (pt.sin(h * x + u), h.sum() * u), [inflow], [x, None])[1]


def with_a_stop(x, inflow):
    step = lambda u, k, h: (pt.sin(h * x + u), until(k >= 36))  # noqa: E731
    return scan(step, [inflow, pt.arange(inflow.size)], [x])[-1]


@pytest.mark.parametrize("build", [last_state, last_states, with_a_total, with_rows, with_a_stop])
def test_checkpoints_change_no_value(build):
    x, inflow = pt.dvectors(2)
    cost = (build(x, inflow) ** 2).sum()

    def differentiate(grad):
        slopes = grad(cost, [x, inflow])
        return [*slopes, grad(slopes[0].sum(), inflow)]

    ours = tgraph.function([x, inflow], differentiate(tgraph.grad))
    [phase] = [p for p in tgraph.explain(ours).phases if p.name == "differentiate"]
    assert phase.rewrites["checkpoint-loop"] > 0
    theirs = pytensor.function([x, inflow], differentiate(pt.grad), Mode("py", None))
    rng = np.random.default_rng(0)
    for steps in 1, 2, 49, 50, 53:
        point = rng.uniform(0.5, 1, 3000), rng.normal(size=steps)
        for actual, expected in zip(ours(*point), theirs(*point), strict=True):
            assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)


def test_a_loop_of_no_steps():
    x, rows = pt.dvector(), pt.dmatrix()
    cost = scan(lambda row, h: pt.exp(h * row), [rows], [x]).sum() + x @ x
    outputs = [*tgraph.grad(cost, [x, rows]), tgraph.hessian(cost, x)]
    slope, empty, hessian = tgraph.function([x, rows], outputs)([1, 2], np.ones((0, 2)))
    assert_allclose(slope, [2, 4])
    assert empty.shape == (0, 2)
    assert_allclose(hessian, 2 * np.eye(2))


@pytest.mark.parametrize("is_nested", [False, True])
def test_the_draws_of_a_loop_are_not_made_anew(is_nested):
    def walk(rate, start, rng, steps):
        def step(y, rng):
            rng, noise = pt.random.normal(rng=rng, return_next_rng=True)
            return pt.sin(y * rate) + rate * noise, rng

        path, rng = scan(step, None, [start, rng], n_steps=steps)
        return path[-1], rng

    rate, rng = pt.dscalar(), pytensor.shared(np.random.default_rng(3))
    if is_nested:
        end = scan(lambda y, rng: walk(rate, y, rng, 3), None, [rate, rng], n_steps=4)[0][-1]
    else:
        end, _ = walk(rate, rate, rng, 12)
    y, slope = 0.7, 1.0
    for noise in np.random.default_rng(3).normal(size=12):
        y, slope = np.sin(y * 0.7) + 0.7 * noise, np.cos(y * 0.7) * (slope * 0.7 + y) + noise
    outputs = [end, tgraph.grad(end, rate), tgraph.jvp(end, rate, 1)]
    assert_allclose(tgraph.function([rate], outputs)(0.7), [y, slope, slope])
