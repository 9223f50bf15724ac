import likelihoods
import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode

import tgraph

SEEDS = 5


def differences(function, point, step=1e-3):
    """Central ones, of the fourth order."""
    weights = {-2: 1, -1: -8, 1: 8, 2: -1}
    return [
        sum(weight * function(point + k * step * move) for k, weight in weights.items())
        / (12 * step)
        for move in np.eye(len(point))
    ]


def build(kind, seed):
    p, random = pt.tensor("p", shape=(3,)), np.random.default_rng(seed)
    return p, kind(random, p), random.uniform(-0.5, 0.5, 3)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("kind", likelihoods.KINDS)
def test_values_and_derivatives_are_those_of_the_graph_as_written(kind, seed):
    p, cost, point = build(kind, seed)
    plain = pytensor.function([p], cost, Mode("py", None))
    slope = tgraph.grad(cost, p)
    both = tgraph.function([p], [cost, slope])
    value, gradient = both(point)
    assert_allclose([value, tgraph.function([p], cost)(point)], plain(point), rtol=1e-11)
    assert_allclose(gradient, differences(plain, point), rtol=1e-6, atol=1e-7 * abs(value))
    curvature = tgraph.function([p], tgraph.hessian(cost, p))(point)
    expected = differences(lambda x: both(x)[1], point, step=1e-5)
    assert_allclose(curvature, expected, rtol=1e-6, atol=1e-7 * abs(value))


def test_each_rewrite_for_much_data_fires_in_those():
    fired = set()
    for kind in likelihoods.KINDS:
        for p, cost, _ in (build(kind, seed) for seed in range(SEEDS)):
            phases = tgraph.explain(tgraph.function([p], tgraph.grad(cost, p))).phases
            fired.update(name for phase in phases for name in phase.rewrites)
    assert not likelihoods.REWRITES - fired


@pytest.mark.parametrize("weight", [0.0, 1.0])
def test_long_scalar_code_absorbs_what_a_zero_in_the_data_hides(weight):
    p, w, random = pt.tensor("p", shape=(3,)), pt.dscalar("w"), np.random.default_rng(0)
    values = [p[0], p[1], p[2]]
    for _ in range(300):
        a, b, c = (values[k] for k in random.integers(len(values), size=3))
        values.append(pt.tanh(a * b - c) + random.uniform())
    cost, point = sum(values[-100:]), np.array([0.3, 0.7, 0.0])
    slope = tgraph.function([p, w], tgraph.grad(cost + w * pt.sqrt(p[2]), p))
    assert any("plain-first" in phase.rewrites for phase in tgraph.explain(slope).phases)
    expected = differences(pytensor.function([p], cost, Mode("py", None)), point)
    assert_allclose(slope(point, weight), np.add(expected, [0, 0, np.inf if weight else 0]), 1e-6)
