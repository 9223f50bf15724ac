"""Derivatives of complex functions at their branch points, on their cuts and far away."""

import mpmath as mp
import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph

# Each function, what undoes it, and its branch points.
INVERSES = {
    "arcsin": (pt.sin, [1, -1]),
    "arccos": (pt.cos, [1, -1]),
    "arccosh": (pt.cosh, [1, -1]),
    "arcsinh": (pt.sinh, [1j, -1j]),
    "arctan": (pt.tan, [1j, -1j]),
    "arctanh": (pt.tanh, [1, -1]),
    "sqrt": (pt.square, [0]),
    "log": (pt.exp, [0]),
}


def compile_derivatives(function):
    """Along the real axis: the value, the slope in both modes, and the curvature in two ways."""
    x, y = pt.dscalars("x", "y")
    w = function(pt.complex(x, y))
    outputs = []
    for part in pt.real(w), pt.imag(w):
        slope, rate = tgraph.grad(part, x), tgraph.jvp(part, x, 1.0)
        curvatures = [(tgraph.grad(own, x), tgraph.jvp(own, x, 1.0)) for own in (slope, rate)]
        outputs.append(pt.stack([part, slope, rate, *curvatures[0], *curvatures[1]]))
    compiled = tgraph.function([x, y], outputs)
    return lambda z: np.array(compiled(z.real, z.imag))


@pytest.mark.parametrize("name", INVERSES)
def test_a_function_that_is_undone_is_right_or_loud_at_a_branch_point(name):
    undo, points = INVERSES[name]
    derivatives = compile_derivatives(lambda z: undo(getattr(pt, name)(z)))
    for point in map(complex, points):
        found = derivatives(point)
        truth = [[point.real, 1, 1, 0, 0, 0, 0], [point.imag, 0, 0, 0, 0, 0, 0]]
        assert_allclose(np.where(np.isfinite(found), found, truth), truth, atol=1e-14)


@pytest.mark.parametrize("name", [*INVERSES, "tan", "tanh"])
def test_derivatives_keep_their_digits_and_their_side_of_a_cut(name):
    derivatives = compile_derivatives(getattr(pt, name))
    exact = getattr(mp, name.replace("arc", "a"))
    near = 1 + 2.0**-40
    points = [complex(x, y) for x in (-30, -2.5, -near, 0.5, near, 3) for y in (0.0, -0.0, 0.7)]
    with mp.workdps(200):
        for z in points + [complex(z.imag, z.real) for z in points]:
            side = mp.mpc(*(part or np.copysign(1e-60, part) for part in (z.real, z.imag)))
            truth = [complex(mp.diff(exact, side, order, h=mp.mpf(1e-70))) for order in (1, 2)]
            real, imaginary = derivatives(z)[:, 1:]
            assert_allclose(real + 1j * imaginary, np.repeat(truth, [2, 4]), 1e-12, err_msg=str(z))
