"""A mask survives whatever moves, converts, spreads, adds up or multiplies its elements."""

import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph

X = np.array([[0.0, 0.0], [3.0, 4.0]])
KEEP = np.array([False, True])
SLOPE = np.array([[0, 0], [1 / 3, 1 / 4]])

VIEWS = {
    "transpose": lambda x: x.T,
    "ravel": lambda x: x.ravel(),
    "reverse": lambda x: x[::-1],
    "gather": lambda x: x[[1, 0]],
    "cast": lambda x: x.astype("float32"),
    "many": lambda x: x.T[::-1].ravel().reshape((2, 2)).T[None][0, :, ::-1].T[::-1],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_gradient_through_a_view(check, view):
    def slope(x):
        return pt.grad(pt.switch(view(x) > 0, view(pt.log(x)), 0).sum(), x)

    check(slope, [X], SLOPE)


def test_gradient_with_a_broadcast_condition(check):
    check(lambda x, m: pt.grad(pt.switch(m[:, None], pt.log(x), 0).sum(), x), [X, KEEP], SLOPE)


def test_gradient_with_a_constant_condition(check):
    check(lambda x: pt.grad(pt.switch(X > 0, pt.log(x), 0).sum(), x), [X], SLOPE)


def test_gradient_of_masked_row_sums(check):
    want = [[0, 0], 0.5 / np.sqrt([3, 4])]
    check(lambda x, m: pt.grad(pt.switch(m, pt.sqrt(x).sum(1), 0).sum(), x), [X, KEEP], want)


def test_gradient_of_a_parameter_whose_column_is_masked(check):
    def slope(x, b):
        return pt.grad(pt.switch(x > 0, x * pt.sqrt(b), 0).sum(), b)

    check(slope, [X.T, [-1.0, 4.0]], [0, 7 / 4])


def test_gradients_of_a_masked_matrix_product(check):
    def slopes(x, w, m):
        return pt.grad(pt.switch(m, pt.log(x) @ w, 0).sum(), [x, w])

    check(slopes, [X, [2.0, 5.0], KEEP], (SLOPE * [2, 5], np.log([3, 4])))


def test_gradient_of_a_value_under_two_masks(check):
    def slope(x):
        y = pt.exp(x)
        return pt.grad((pt.switch(x < 1, y, 0) + pt.switch(x < 3, y * y, 0)).sum(), x)

    check(slope, [[0.0, 2.0, 5000.0]], [3, 2 * np.exp(4), 0])


def test_gradient_under_many_masks(check):
    def slope(x):
        first = second = pt.log(x)
        for k in range(9):
            first, second = pt.switch(x > k / 9, first, 0), pt.switch(x > (8 - k) / 9, second, 0)
        return pt.grad((first + 2 * second).sum(), x)

    check(slope, [[0.0, 3.0]], [0, 1])


@pytest.mark.parametrize("arms", [(1.0, 0.0), (1, 0)], ids=["floats", "integers"])
def test_mask_of_python_numbers(check, arms):
    check(lambda y, m: pt.switch(m, *arms) * pt.log(y), [X[:, 0], KEEP], [0, np.log(3)])


@pytest.mark.parametrize("bounds", [(0, 1), (-2, 0)])
def test_clip_does_not_hide_nan(check, bounds):
    x, y = np.array([-1.0, 0.5]), np.full(2, np.nan)
    check(lambda x, y: pt.clip(x, *bounds) * y, [x, y], y)


def test_an_empty_sum_does_not_hide_nan(check):
    check(lambda x, y: pt.ones_like(x).sum() * y, [np.zeros(0), np.nan], np.nan)


@pytest.mark.parametrize("layout", ["flat", "column"])
def test_hessian_of_a_normalised_tail(build, layout):
    events, peak, height, power = pt.dvector("events"), *pt.dscalars("peak", "height", "power")

    def shape(points):
        t = (points[:, None] if layout == "column" else points) - peak
        return pt.switch(t < -1, height * (1 - t) ** -power, pt.exp(-(t**2) / 2))

    grid = pt.constant([-4.0, 0.3, 4.0], dtype="float64")
    logp = pt.log(shape(events) / shape(grid).sum(axis=0)).sum()
    slope = sum(pt.grad(logp, [peak, height]))
    f = build([events, peak, height, power], [slope, pt.stack(pt.grad(slope, [peak, height]))])

    data, point = np.array([-3.0, 0.5, 3.0]), np.array([0.1, 0.7])
    expected = [
        (f(data, *point + step, 2.5)[0] - f(data, *point - step, 2.5)[0]) / 2e-6
        for step in 1e-6 * np.eye(2)
    ]
    assert np.isfinite(expected).all()
    assert_allclose(f(data, *point, 2.5)[1], expected, rtol=1e-6)


def test_work_on_a_chain_of_masks_grows_with_its_length():
    def count_rewrites(length):
        h = x = pt.dvector()
        w = pt.dvector()
        for k in range(length):
            z = h * w + (k * 0.01 + 0.5)
            h = pt.switch(z > 0, z, 0)
        phases = tgraph.explain(tgraph.function([x, w], pt.grad(h.sum(), [x, w]))).phases
        [phase] = (phase for phase in phases if phase.name == "canonicalize")
        return sum(phase.rewrites.values()) + phase.ops

    assert count_rewrites(80) < 4.5 * count_rewrites(20)
