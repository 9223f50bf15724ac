"""Derivatives take ops in proportion to their function, and memory in proportion to its arrays."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from matrix_derivatives import differentiate
from numpy.testing import assert_allclose
from peak_memory import call_within

import tgraph


def choose(xp, condition, first, second):
    return (np.where if xp is np else pytensor.ifelse)(condition, first, second)


LINKS = {
    "in the first arm": lambda xp, x, y, k: choose(
        xp, x[0] < k, xp.sin(y) + x / (k + 1), x * (k + 2)
    ),
    "in the second arm": lambda xp, x, y, k: choose(xp, x[0] > k, xp.cos(x * k), y),
    "in both arms": lambda xp, x, y, k: choose(xp, x[0] < k, xp.sin(y), y * 0.9 + x),
}


def chain(xp, x, link, arms):
    y = x
    for k in range(arms):
        y = LINKS[link](xp, x, y, k)
    return y.sum()


@pytest.mark.parametrize("link", LINKS)
def test_the_gradient_of_a_chain_of_branches_grows_linearly(link):
    x = pt.tensor("x", shape=(3,))

    def count_ops(arms):
        slope = tgraph.grad(chain(pt, x, link, arms), x)
        return tgraph.to_mlir([x], slope, after="differentiate").count("\n")

    few, more, many = map(count_ops, (12, 48, 480))
    assert more < 5 * few
    assert many < 14 * more


@pytest.mark.parametrize("shape", [(3,), (None,)])
@pytest.mark.parametrize("link", LINKS)
def test_a_chain_of_branches_has_the_derivatives_of_the_arms_that_run(link, shape):
    x = pt.tensor("x", shape=shape)
    cost = chain(pt, x, link, 11)
    function = tgraph.function([x], [tgraph.grad(cost, x), tgraph.hessian(cost, x)])
    gradient = differentiate(lambda x: chain(np, x, link, 11))
    for first in -0.5, 4.5, 20:
        point = np.array([first, 0.3, -1])
        slope, curvature = function(point)
        assert_allclose(slope, gradient(point), atol=1e-7)
        assert_allclose(curvature, differentiate(gradient)(point), atol=1e-6)


def test_an_arm_that_is_not_taken_does_not_raise_in_a_gradient():
    x = pt.dvector("x")
    y = x[0]
    for k in reversed(range(1, 10)):
        y = pytensor.ifelse(x.shape[0] > k, x[k] * pt.sin(y), x[0] ** 2)
    slope = tgraph.function([x], tgraph.grad(y, x))([1.0, 2.0])
    assert_allclose(slope, [4 * np.cos(1), np.sin(1)])


def kernel_cost(xp, x):
    kernel = xp.exp(-((x[:, None] - x) ** 2))
    return xp.log(kernel.sum(1)).sum() + ((kernel / kernel.sum(0)).sum(1) ** 2).sum()


def in_a_loop(x):
    step = lambda total: total + kernel_cost(pt, x * (1 + pt.tanh(total / 1e4)))  # noqa: E731
    return pytensor.scan(step, None, np.zeros(()), n_steps=2, return_updates=False)[-1]


COSTS = {
    "plain": lambda x: kernel_cost(pt, x),
    "in a branch": lambda x: pytensor.ifelse(x[0] < 1, kernel_cost(pt, x), x.sum()),
    "in a loop": in_a_loop,
}


@pytest.mark.parametrize("name", COSTS)
def test_a_hessian_of_unknown_size_takes_the_memory_of_one_of_known_size(name):
    """Its arrays take 1 MB each, and it would take over 100 MB with 64 directions at a time."""
    x, point = pt.dvector("x"), np.linspace(0, 1, 360)
    cost = COSTS[name](x)
    hessian = call_within(70, tgraph.function([x], tgraph.hessian(cost, x)), point)
    product = tgraph.function([x], tgraph.hvp(cost, x, pt.cos(x)))(point)
    assert_allclose(hessian @ np.cos(point), product, atol=1e-8)
