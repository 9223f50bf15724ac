"""Smooth functions that are written in pieces, at the points where the pieces meet."""

import mpmath as mp
import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from special_points import check, differentiate

import tgraph

DESIGN = np.array([[1, 0.5], [-2, 1], [0.25, 3]])
LABELS = np.array([1.0, -1, 1])
Y = np.array([0.5, 3.0])
ZERO = np.float64(0)


def logistic_loss(positive_part):
    def loss(x):
        z = DESIGN @ (x + x**2)
        return (positive_part(z) + pt.log1p(pt.exp(-abs(z)))).sum()

    return (
        loss,
        lambda a, b: sum(mp.log1p(mp.exp(u * (a + a * a) + v * (b + b * b))) for u, v in DESIGN),
        [0, 0],
    )


def huber(x):
    inner = pt.minimum(abs(x), 1)
    return (inner**2 / 2 + abs(x) - inner).sum()


def ratio(top, bottom, limit):
    """For a twin, whose differences straddle the point and may land on it."""
    return top / bottom if bottom else limit


def box_cox(power):
    return sum(ratio(mp.mpf(y) ** power - 1, power, mp.log(y)) for y in Y)


def box_cox_in_a_branch(x):
    y = pytensor.shared(Y)
    return pytensor.ifelse(pt.eq(x[0], 0), pt.log(y), (y ** x[0] - 1) / x[0]).sum()


def either_zero(x):
    return pt.switch(pt.eq(x[0], 0) | pt.eq(x[1], 0), 1, pt.expm1(x[0] * x[1]) / (x[0] * x[1]))


def extreme_value(x):
    shape, z = x[0], Y / x[1]
    general = -(1 + 1 / shape) * pt.log1p(shape * z) - (1 + shape * z) ** (-1 / shape)
    return pt.switch(pt.eq(shape, 0), -z - pt.exp(-z), general).sum()


def extreme_values(shape, scale):
    logs = [ratio(mp.log1p(shape * y / scale), shape, y / scale) for y in Y]
    return sum(-(1 + shape) * log - mp.exp(-log) for log in logs)


def guarded_sinc(x):
    safe = pt.switch(pt.eq(x, 0), 1, x)
    return pt.switch(pt.eq(x, 0), 1, pt.sin(safe) / safe).sum()


def in_a_loop(x):
    def step(weight, total):
        z = weight * x[0]
        return total + pt.switch(z > 0, z, 0) + pt.log1p(pt.exp(-abs(z)))

    return pytensor.scan(step, Y, np.float64(0), return_updates=False)[-1]


SMOOTH = {
    "squared size": (lambda x: (abs(x) ** 2).sum(), lambda a: a * a, [0]),
    "huber loss": (huber, lambda a, b: a * a / 2 + b - 0.5, [0, 2]),
    "logistic loss by maximum": logistic_loss(lambda z: pt.maximum(z, 0)),
    "logistic loss by switch": logistic_loss(lambda z: pt.switch(z > 0, z, 0)),
    "logistic loss by the other switch": logistic_loss(lambda z: pt.switch(z >= 0, z, 0)),
    "logistic loss by clip": logistic_loss(lambda z: pt.clip(z, 0, np.inf)),
    "logistic loss by a mask": logistic_loss(lambda z: (z > 0) * z),
    "logistic loss with signs": (
        lambda x: (pt.switch(LABELS * x[0] < 0, -LABELS * x[0], 0) + pt.softplus(-abs(x[0]))).sum(),
        lambda a: sum(mp.log1p(mp.exp(-y * a)) for y in LABELS),
        [0],
    ),
    "logistic loss in a loop": (in_a_loop, lambda a: sum(mp.log1p(mp.exp(y * a)) for y in Y), [0]),
    "two halves of a line": (
        lambda x: pt.exp(pt.switch(x > 0, x, 0) + pt.switch(x < 0, x, 0)).sum(),
        mp.exp,
        [0],
    ),
    "logaddexp by hand": (
        lambda x: pt.maximum(x[0], x[1]) + pt.log1p(pt.exp(-abs(x[0] - x[1]))),
        lambda a, b: mp.log(mp.exp(a) + mp.exp(b)),
        [1, 1],
    ),
    "logsumexp by hand": (
        lambda x: x.max() + pt.log(pt.exp(x - x.max()).sum()),
        lambda *x: mp.log(sum(map(mp.exp, x))),
        [1, 1, 1],
    ),
    "both extremes": (lambda x: x.max() * x.min(), lambda a, b: a * b, [2, 2]),
    "a bound that only touches": (
        lambda x: pt.maximum((x**2).sum(), 0),
        lambda a, b: a * a + b * b,
        [0, 0],
    ),
    "signed sine": (lambda x: (pt.sign(x) * pt.sin(abs(x))).sum(), mp.sin, [0]),
    "size at the edge of a domain": (lambda x: abs(x[0]) + (-x[0]) ** 2.5, lambda a: -a, [0]),
    "beta's arm for a shape of 1": (
        lambda x: pt.switch(pt.eq(x[0], 1), 0, (x[0] - 1) * pt.log(Y / x[1])).sum(),
        lambda a, s: sum((a - 1) * mp.log(y / s) for y in Y),
        [1, 4],
    ),
    "an equality in the data": (
        lambda x: pt.switch(pt.eq(x[0] * np.array([0, 1.0]), 0), x[1], 3 * x[1]).sum(),
        lambda a, b: 4 * b,
        [2, 0],
    ),
    "box-cox": (
        lambda x: pt.switch(pt.eq(x[0], 0), np.log(Y), (Y ** x[0] - 1) / x[0]).sum(),
        box_cox,
        [0],
    ),
    "box-cox in a branch": (box_cox_in_a_branch, box_cox, [0]),
    "a branch for a shape of 1": (
        lambda x: pytensor.ifelse(pt.eq(x[0], 1), ZERO, (x[0] - 1) * pt.log(x[1])),
        lambda a, y: (a - 1) * mp.log(y),
        [1, 3],
    ),
    "a branch for each sign": (
        lambda x: pytensor.ifelse(
            x[0] > 0, pt.sin(x[0]), pytensor.ifelse(x[0] < 0, pt.sin(x[0]), ZERO)
        ),
        mp.sin,
        [0],
    ),
    "a branch for the origin": (
        lambda x: pytensor.ifelse(pt.eq(x, 0).all(), ZERO, pt.sin(x).sum()),
        lambda a, b: mp.sin(a) + mp.sin(b),
        [0, 0],
    ),
    "a number as a condition": (
        lambda x: pt.switch(x, pt.expm1(x) / x, 1).sum(),
        lambda a: ratio(mp.expm1(a), a, 1),
        [0],
    ),
    "either of two zeros": (either_zero, lambda a, b: ratio(mp.expm1(a * b), a * b, 1), [2, 0]),
    "sorted beside the largest": (
        lambda x: pt.exp(x.sort()[0] + x.max()),
        lambda a, b: mp.exp(a + b),
        [1, 1],
    ),
    "picked beside the smallest": (
        lambda x: pt.exp(x[x.argmax()] + x.min()),
        lambda a, b: mp.exp(a + b),
        [1, 1],
    ),
    "extreme values": (extreme_value, extreme_values, [0, 2]),
    "sinc with a safe divisor": (guarded_sinc, lambda a, b: mp.sinc(a) + mp.sinc(b), [0, 1]),
    "a zero of second order": (
        lambda x: pt.switch(abs(x) > 0, (1 - pt.cos(x)) / x**2, 0.5).sum(),
        lambda a: mp.sinc(a / 2) ** 2 / 2,
        [0],
    ),
    "a gate's rate": (
        lambda x: pt.switch(pt.neq(x, 0), x / pt.expm1(x), 1).sum(),
        lambda a: ratio(a, mp.expm1(a), 1),
        [0],
    ),
    "equal rates of a dose": (
        lambda x: pt.switch(
            pt.eq(x[0], x[1]), pt.exp(-x[0]), (pt.exp(-x[1]) - pt.exp(-x[0])) / (x[0] - x[1])
        ),
        lambda a, b: mp.exp(-a) * ratio(mp.expm1(a - b), a - b, 1),
        [1.5, 1.5],
    ),
}


@pytest.mark.parametrize("name", SMOOTH)
def test_is_right(name):
    check(*SMOOTH[name], right_to_order=2)


def test_two_limits_at_once_are_right_or_loud():
    check(either_zero, lambda a, b: ratio(mp.expm1(a * b), a * b, 1), [0, 0], right_to_order=0)


def test_an_arm_that_cannot_run_at_its_tie_is_right_or_loud():
    def formula(x):
        solved = pt.linalg.solve(np.eye(2) + x[0], x[0] * x[1] * np.ones(2)).sum()
        return pytensor.ifelse(pt.eq(x[0], 0), ZERO, solved)

    check(formula, lambda a, b: 2 * a * b / (1 + 2 * a), [0, 3], right_to_order=0)
    check(formula, lambda a, b: 2 * a * b / (1 + 2 * a), [1, 3], right_to_order=2)


def test_a_branch_at_its_tie_may_choose_a_length():
    x, short, long = pt.dscalar("x"), pt.dvector("short"), pt.dvector("long")
    cost = pytensor.ifelse(pt.eq(x, 1), x * short, x * long).sum()
    function = tgraph.function([x, short, long], [cost, tgraph.grad(cost, x)])
    assert function(1, [2, 3], [1, 1, 1])[0] == 5
    assert_allclose(function(2, [2, 3], [1, 1, 1]), [6, 3])


def test_a_signed_logarithm_has_its_slope():
    for got in differentiate(lambda x: (pt.sign(x) * pt.log1p(abs(x))).sum(), [0], 1).values():
        assert_allclose(got, [1])


@pytest.mark.parametrize(
    ("formula", "slope"),
    [
        (abs, 0),
        (lambda x: pt.maximum(x, 0), 0.5),
        (lambda x: abs(x) + pt.maximum(x, 0), 0.5),
        (lambda x: pt.clip(x, 0, 1), 1),
        (lambda x: pt.switch(x > 0, pt.sqrt(x), 0), 0),
        (lambda x: pt.switch(x >= 0, -x, -np.inf), -1),
        (lambda x: pt.switch(pt.eq(x, 0), 2 * x, 1 + x), 2),
        (lambda x: pt.switch(pt.eq(x, 0), 0, 1 / x), 0),
        (lambda x: pt.switch(pt.eq(x, 0), 5, pt.expm1(x) / x), 0),
    ],
)
def test_a_kink_or_a_jump_by_itself_keeps_its_convention(formula, slope):
    x = pt.dscalar("x")
    assert tgraph.function([x], tgraph.grad(formula(x), x))(0) == slope
