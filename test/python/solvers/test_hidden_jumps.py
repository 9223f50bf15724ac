"""Jumps and kinks that no comparison spells, and that move with what is differentiated."""

import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pulses import by_integral, by_time
from pytensor.tensor import linalg

import tgraph


def diagonal(t, c):
    return pt.diag(pt.stack([t, c]))


# With the order of the first derivative that misses a term.
JUMPS = {
    "argsort": (1, lambda t, c: c + pt.argsort(pt.stack([t, c]))[0]),
    "eigenvector": (1, lambda t, c: c + linalg.eigh(diagonal(t, c))[1][0, 0] ** 2),
    "angle": (1, lambda t, c: pt.arctan2(t - c, -1)),
    "angle on an axis": (1, lambda t, c: pt.arctan2(0, t - c)),
    "signed zero": (1, lambda t, c: pt.arctan2(pt.round((t - c) / 300), -1)),
    "arctangent": (1, lambda t, c: pt.arctan(1 / (t - c))),
    "tamed pole": (1, lambda t, c: pt.tanh(1 + 2 / (t - c))),
    "clipped pole": (1, lambda t, c: pt.clip(1 / (t - c), -1, 1)),
    "direction": (1, lambda t, c: pt.log(t / c) / pt.sqrt(pt.log(t / c) ** 2)),
    "sign": (1, lambda t, c: pt.maximum(pt.sign(t * t - c * c), 0) + c),
    "norm": (2, lambda t, c: linalg.norm(np.arange(3) * (t - c))),
    "modulus": (2, lambda t, c: abs((t - c) / (t + 1j))),
    "complex logarithm": (1, lambda t, c: pt.log(-1 + 1j * (t - c)).imag),
    "sort": (2, lambda t, c: pt.sort(pt.stack([t, c]))[1]),
    "max": (2, lambda t, c: pt.max(pt.concatenate([[c], t - np.arange(30)]))),
    "eigenvalue": (2, lambda t, c: linalg.eigh(diagonal(t, c))[0][1]),
    "singular value": (2, lambda t, c: linalg.svd(diagonal(t - c, 200), compute_uv=False)[1]),
}


@pytest.mark.parametrize("solve", [by_time, by_integral])
@pytest.mark.parametrize("name", JUMPS)
def test_a_jump_that_moves_has_no_derivative(name, solve):
    order, function = JUMPS[name]
    c = pt.dscalar("c")
    result = solve(lambda t: function(t, c))
    for _ in range(order):
        result = tgraph.grad(result, c)
    with pytest.raises(NotImplementedError, match=r"jumps near (t = )?37\.[23]"):
        tgraph.function([c], result)(37.3)


def test_a_crossing_that_makes_no_kink_has_all_its_derivatives():
    c = pt.dscalar("c")
    area = by_integral(lambda t: (linalg.eigh(diagonal(t, c))[0] ** 3).sum())
    curvature = tgraph.grad(tgraph.grad(area, c), c)
    assert_allclose(tgraph.function([c], curvature)(37.3), 600 * 37.3, rtol=1e-6)
