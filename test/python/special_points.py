"""Holds a formula's derivatives, by every route, to those of a smooth twin in mpmath."""

import itertools

import mpmath as mp
import numpy as np
import pytensor.tensor as pt
from numpy.testing import assert_allclose

import tgraph


def differentiate_exactly(twin, point):
    """The gradient and the Hessian of `twin`, which takes each element as an argument."""
    size = len(point)

    def differentiate(*axes):
        with mp.workdps(60):
            orders = [axes.count(axis) for axis in range(size)]
            return float(mp.diff(twin, list(map(mp.mpf, point)), orders, h=mp.mpf(10) ** -18).real)

    curvatures = [differentiate(*pair) for pair in itertools.product(range(size), repeat=2)]
    return np.array(list(map(differentiate, range(size)))), np.reshape(curvatures, (size, size))


def differentiate(formula, point, order):
    """By name of route, the gradient or the Hessian, from each mode that can give it."""
    x, u = (pt.tensor(name, shape=(len(point),)) for name in "xu")
    cost = formula(x)
    gradient, rate = tgraph.grad(cost, x), tgraph.jvp(cost, x, u)
    routes = {"grad": gradient @ u, "jvp": rate}
    if order == 2:
        routes = {
            "hessian": tgraph.hessian(cost, x),
            "vjp of grad": tgraph.vjp(gradient, x, u),
            "grad of jvp": tgraph.grad(rate, x),
        }
    whole = "grad" if order == 1 else "hessian"
    routes[whole] = gradient if order == 1 else routes[whole]
    function = tgraph.function([x, u], list(routes.values()))
    rows = [function(np.array(point, float), unit) for unit in np.eye(len(point))]
    stacked = dict(zip(routes, map(np.array, zip(*rows, strict=True)), strict=True))
    return stacked | {whole: stacked[whole][0]}


def check(formula, twin, point, right_to_order):
    """Beyond that order, NaN or an infinity will do."""
    for order, wanted in enumerate(differentiate_exactly(twin, point), 1):
        for route, got in differentiate(formula, point, order).items():
            if order > right_to_order:
                got = np.where(np.isfinite(got), got, wanted)
            assert_allclose(got, wanted, rtol=1e-9, atol=1e-11, err_msg=route)
