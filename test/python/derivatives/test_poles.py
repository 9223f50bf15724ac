"""Functions that are smooth at a point where a step of their formula is infinite, or has an
infinite slope. Each case has the formula, a twin with no pole, and the point."""

import mpmath as mp
import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.optimize
import scipy.stats
from numpy.testing import assert_allclose
from pytensor.tensor import linalg
from special_points import check, differentiate

import tgraph

A, B = np.array([-1.0, -2, -0.5]), np.array([-2.0, -1, -3])
SPEND = np.array([0, 0, 3.0, 1])


def mixture(w):
    return sum(mp.log(w * mp.exp(a) + (1 - w) * mp.exp(b)) for a, b in zip(A, B, strict=True))


def by_logarithms(x):
    return pt.logaddexp(pt.log(x[0]) + A, pt.log1p(-x[0]) + B).sum()


def by_largest(a, b):
    return pt.maximum(a, b) + pt.log1p(pt.exp(-abs(a - b)))


def distances(x):
    return pt.sqrt((x[:, None] - x) ** 2 + (x[:, None] ** 2 - x**2) ** 2)


def distance(a, b):
    return mp.sqrt((a - b) ** 2 + (a * a - b * b) ** 2)


def carry_over(x):
    """Media mix: weeks before the first spending stay at 0, whatever the parameters are."""
    lagged = np.array([np.r_[np.zeros(lag), SPEND[: 4 - lag]] for lag in range(3)])
    stock = x[0] ** np.arange(3) @ lagged * x[1]
    return (stock ** x[2] / (1 + stock ** x[2])).sum()


def carried_over(decay, scale, power):
    stocks = [3 * scale, (1 + 3 * decay) * scale]
    return sum(stock**power / (1 + stock**power) for stock in stocks)


def loop(step, x, **options):
    return pytensor.scan(step, sequences=x, return_updates=False, **options)


def forward_algorithm(x):
    moves = pt.stack([[1 - x[0], x[0]], [x[1], 1 - x[1]]])

    def step(seen, log_shares):
        return pt.logsumexp(log_shares[:, None] + pt.log(moves), axis=0) + seen

    start = pt.constant(np.log([0.5, 0.5]))
    return pt.logsumexp(loop(step, np.c_[A, B], outputs_info=start)[-1])


def forward_products(p, q):
    a = b = mp.mpf(0.5)
    for first, second in zip(A, B, strict=True):
        a, b = (a * (1 - p) + b * q) * mp.exp(first), (a * p + b * (1 - q)) * mp.exp(second)
    return mp.log(a + b)


RIGHT = {
    "weight of 0": (by_logarithms, mixture, [0]),
    "weight of 1": (by_logarithms, mixture, [1]),
    "weight of 1e-17": (by_logarithms, mixture, [1e-17]),
    "weight as a factor": (
        lambda x: pt.log(x[0] * pt.exp(A) + (1 - x[0]) * pt.exp(B)).sum(),
        mixture,
        [0],
    ),
    "stacked yields": (
        lambda x: pt.logsumexp(pt.stack([pt.log(x[0]) + A, pt.log(x[1]) + B]), axis=0).sum(),
        lambda s, b: sum(mp.log(s * mp.exp(u) + b * mp.exp(v)) for u, v in zip(A, B, strict=True)),
        [0, 3],
    ),
    "softmax of log weights": (
        lambda x: pt.special.softmax(pt.log(x) + A)[0],
        lambda a, b, c: a / (a + b * mp.exp(-1) + c * mp.exp(0.5)),
        [0, 1, 0],
    ),
    "log softmax of log weights": (
        lambda x: pt.special.log_softmax(pt.log(x))[1],
        lambda a, b: mp.log(b / (a + b)),
        [0, 2],
    ),
    "mixture of mixtures": (
        lambda x: pt.logaddexp(pt.logsumexp(pt.log(x) + A[:2]), 0.5),
        lambda a, b: mp.log(a * mp.exp(-1) + b * mp.exp(-2) + mp.exp(0.5)),
        [0, 0],
    ),
    "tiny weights whose product underflows": (
        lambda x: pt.logaddexp(pt.log(x * 1e-200).sum() + 400 * np.log(10), 0),
        lambda a, b: mp.log(a * b + 1),
        [1, 2],
    ),
    "hidden states": (forward_algorithm, forward_products, [0, 0.25]),
    "posterior odds": (
        lambda x: pt.sigmoid(pt.log(x[0]) - pt.log1p(-x[0]) + x[1]),
        lambda w, a: w * mp.exp(a) / (w * mp.exp(a) + 1 - w),
        [1, 0.5],
    ),
    "multiple of a logarithm": (
        lambda x: pt.exp(2 * pt.log(x[0]) + x[1]),
        lambda a, b: a * a * mp.exp(b),
        [0, 1],
    ),
    "product through logarithms": (lambda x: pt.exp(pt.log(x).sum()), lambda a, b: a * b, [0, 2]),
    "logaddexp by hand": (
        lambda x: by_largest(pt.log(x[0]) + A, pt.log1p(-x[0]) + B).sum(),
        mixture,
        [0],
    ),
    "weights written into an array": (
        lambda x: pt.logsumexp(pt.zeros(2)[0].set(pt.log(x[0]))[1].set(pt.log1p(-x[0]) - 1)),
        lambda w: mp.log(w + (1 - w) / mp.e),
        [0],
    ),
    "weight that is a softplus of a logarithm": (
        lambda x: pt.logaddexp(pt.log(2 * pt.softplus(pt.log(x[0]))), 0),
        lambda w: mp.log(1 + 2 * mp.log1p(w)),
        [0],
    ),
    "tanh of a logarithm": (
        lambda x: pt.tanh(pt.log(x[0])),
        lambda v: (v * v - 1) / (v * v + 1),
        [0],
    ),
    "squared root": (lambda x: (pt.sqrt(x) ** 2).sum(), lambda v: v, [0]),
    "root of a cube root": (lambda x: (x[0] ** (1 / 3)) ** 3, lambda v: v, [0]),
    "root of a fourth power": (lambda x: pt.sqrt(x[0] ** 4), lambda v: v * v, [0]),
    "scaled deviation": (
        lambda x: pt.log(1 + (pt.sqrt(x[0]) * x[1] / 3) ** 2),
        lambda v, s: mp.log(1 + v * s * s / 9),
        [0, 2],
    ),
    "inner product of roots": (lambda x: pt.sqrt(x) @ pt.sqrt(x), lambda a, b: a + b, [0, 2]),
    "squared norm": (lambda x: linalg.norm(x) ** 2, lambda a, b: a * a + b * b, [0, 0]),
    "cubed norm": (lambda x: linalg.norm(x) ** 3, lambda a, b: 0 * a, [0, 0]),
    "squared deviation": (lambda x: x.std() ** 2, lambda a, b: (a - b) ** 2 / 4, [1, 1]),
    "squared amplitude": (
        lambda x: abs(x[0] + 1j * x[1]) ** 2,
        lambda a, b: a * a + b * b,
        [0, 0],
    ),
    "hill curve": (
        lambda x: 1 / (1 + (x[1] / x[0]) ** 2),
        lambda a, k: a * a / (a * a + k * k),
        [0, 2],
    ),
    "hill curve by a negative power": (
        lambda x: 1 / (1 + (x[0] / x[1]) ** -pytensor.shared(2.0)),
        lambda a, k: a * a / (a * a + k * k),
        [0, 2],
    ),
    "two saturations of one ratio": (
        lambda x: (lambda ratio: 1 / (1 + ratio) + 1 / (2 + ratio))(x[1] / x[0]),
        lambda a, k: a / (a + k) + a / (2 * a + k),
        [0, 2],
    ),
    "saturation": (lambda x: 3 / (1 + x[1] / x[0]), lambda a, k: 3 * a / (a + k), [0, 2]),
    "saturation at 1e-17": (lambda x: 1 / (1 + x[1] / x[0]), lambda a, k: a / (a + k), [1e-17, 2]),
    "resistors": (lambda x: 1 / (1 / x[0] + 1 / x[1]), lambda a, b: a * b / (a + b), [0, 2]),
    "vertical line": (lambda x: pt.arctan(x[1] / x[0]), lambda a, b: -mp.atan(a / b), [0, 2]),
    "flat at the origin": (lambda x: pt.exp(-x[1] / x[0]), lambda a, b: 0 * a, [0, 2]),
    "lognormal share": (lambda x: pt.erfc(-pt.log(x[0]) / x[1]), lambda a, b: 0 * a, [0, 2]),
    # The zeros here hold all around the point.
    "weeks of no spending": (carry_over, carried_over, [0.5, 2, 0.5]),
    "weight of 0 in the data": (
        lambda x: pt.log(np.array([0, 1.0]) @ pt.sqrt(x)),
        lambda a, b: mp.log(b) / 2,
        [0, 4],
    ),
    "count of 0 at a rate of 0": (
        lambda x: (
            pt.special.xlogy(np.array([0, 2.0]), x).sum()
            + pt.special.xlog1py(A * 0, x[0] - 1).sum()
        ),
        lambda a, b: 2 * mp.log(b),
        [0, 3],
    ),
    "hill curve of no dose": (
        lambda x: (1 / (1 + (x[0] / np.array([0, 2.0])) ** x[1])).sum(),
        lambda k, n: 1 / (1 + (k / 2) ** n),
        [1.5, 3],
    ),
    "unchosen arm": (
        lambda x: pt.switch(x > 0, pt.cos(pt.sqrt(x)), 0).sum() ** 2,
        lambda a, b, c: mp.cos(mp.sqrt(c)) ** 2,
        [-1, 0, 4],
    ),
    "unread element": (
        lambda x: (pt.cos(pt.sqrt(x))[[1, 1]] ** 2).sum(),
        lambda a, b: 2 * mp.cos(mp.sqrt(b)) ** 2,
        [0, 4],
    ),
    "smaller element": (
        lambda x: pt.sin(pt.sqrt(x)).max(),
        lambda a, b: mp.sin(mp.sqrt(b)),
        [0, 4],
    ),
    "distances to themselves": (
        lambda x: pt.exp(-distances(x)).sum(),
        lambda a, b: 2 * mp.exp(-distance(a, b)),
        [1, 2.5],
    ),
    "powers of distances to themselves": (
        lambda x: pt.exp(-(abs(x[:2, None] - x[:2]) ** x[2])).sum(),
        lambda a, b, p: 2 * mp.exp(-((b - a) ** p)),
        [1, 2.5, 0.75],
    ),
    "root of an underflow": (
        lambda x: pt.sin(pt.sqrt(x[0] * pt.exp(-x[1] * np.array([0, 2000.0])))).sum(),
        lambda a, b: mp.sin(mp.sqrt(a)),
        [4, 1],
    ),
    "overflow beside a pole": (
        lambda x: pt.exp(-pt.exp(800 * pt.sqrt(x[0]) / x[1])) + x[0],
        lambda a, b: a,
        [4, 1],
    ),
}
RIGHT_SLOPE = {
    "unread step": (
        lambda x: pt.exp(loop(lambda v: pt.cos(pt.sqrt(v)), x)[1]),
        lambda a, b: mp.exp(mp.cos(mp.sqrt(b))),
        [0, 4],
    ),
    "unread element of a branch": (
        lambda x: pt.exp(pytensor.ifelse(x[1] > 0, pt.cos(pt.sqrt(x)), x)[1]),
        lambda a, b: mp.exp(mp.cos(mp.sqrt(b))),
        [0, 4],
    ),
    "matern kernel": (
        lambda x: (lambda r: (1 + r + r * r / 3) * pt.exp(-r))(linalg.norm(x)),
        lambda a, b: -(a * a + b * b) / 6,
        [0, 0],
    ),
    "root of small powers": (lambda x: pt.sqrt(x[0] ** 4 + x[0] ** 6), lambda v: v * v, [0]),
    "square times a root": (lambda x: x[0] * pt.sin(pt.sqrt(x[0])) ** 2, lambda v: v * v, [0]),
}
RIGHT_OR_LOUD = {
    "cosine of a root": (
        lambda x: pt.cos(x[1] * pt.sqrt(x[0])),
        lambda v, k: mp.cos(k * mp.sqrt(v)),
        [0, 2],
    ),
    "softplus of a pole": (lambda x: 1 / (1 + pt.softplus(1 / x[0])), lambda v: v / (1 + v), [0]),
    "logsumexp of a pole": (
        lambda x: 1 / (1 + pt.logsumexp(1 / x)),
        lambda a, b: a / (1 + a),
        [0, 2],
    ),
    "log softmax of a pole": (
        lambda x: 1 / (1 - pt.special.log_softmax(-1 / x)[0]),
        lambda a, b: a / (1 + a / 2),
        [0, 2],
    ),
    "log of a normal tail at a pole": (
        lambda x: 1 / pt.log(pt.erfc(1 / pt.sqrt(x[0]))),
        lambda v: -v,
        [0],
    ),
    "root of a squared weight": (lambda x: pt.sqrt(pt.exp(2 * pt.log(x[0]))), lambda v: v, [0]),
    "terms that cancel": (
        lambda x: pt.exp(pt.sqrt(x[0])) + pt.exp(-pt.sqrt(x[0])),
        lambda v: 2 * mp.cosh(mp.sqrt(v)),
        [0],
    ),
    "cube root of a steep zero": (
        lambda x: (x[0] ** 3 + x[0] ** 4) ** (1 / 3),
        lambda v: v * mp.cbrt(1 + v),
        [0],
    ),
    "cube root of terms that cancel": (
        lambda x: (x[0] - pt.sin(x[0])) ** (1 / 3),
        lambda v: v * mp.cbrt(mp.mpf(1) / 6 - v * v / 120),
        [0],
    ),
    "cube root of three different zeros": (
        lambda x: (x[0] * pt.sin(x[0]) * pt.expm1(x[0])) ** (1 / 3),
        lambda v: v + v * v / 6,
        [0],
    ),
    "root of a cosine's peak, times a kink": (
        lambda x: abs(x[0]) * pt.sqrt(1 - pt.cos(x[0])),
        lambda v: mp.sqrt(2) * v * mp.sin(v / 2),
        [0],
    ),
    "root of squares, times a zero": (
        lambda x: x[0] * pt.sqrt(x[0] ** 2 + x[0] ** 4) + x[0] ** 2.5,
        lambda v: v * v,
        [0],
    ),
    "the larger of a line and a slower root": (
        lambda x: pt.maximum(x[0], pt.sqrt(pt.sin(x[0]) - pt.tanh(x[0]))),
        lambda v: v,
        [0],
    ),
    "the smaller of those": (
        lambda x: pt.minimum(x[0], pt.sqrt(x[0] * (pt.cosh(x[0]) - 1))) + x[0],
        lambda v: v,
        [0],
    ),
    "root of two zeros": (lambda x: pt.sqrt(x[0] * (x[0] + x[0] ** 2.5)), lambda v: v, [0]),
    "root of a zero and its size": (lambda x: pt.sqrt(4 * x[0] * abs(x[0])), lambda v: 2 * v, [0]),
    "root of two squares": (
        lambda x: pt.sqrt((3 + x[0]) * x[0] ** 2 * pt.sin(-x[0]) ** 2),
        lambda v: mp.sqrt(3 + v) * v * mp.sin(v),
        [0],
    ),
    "root of an inner product of squares": (lambda x: pt.sqrt(x**2 @ x**2), lambda v: v * v, [0]),
    "root of an exponential of a logarithm": (
        lambda x: pt.cos(pt.sqrt(pt.exp(pt.log(x[0]) + x[1]))),
        lambda a, b: mp.cos(mp.sqrt(a * mp.exp(b))),
        [0, 1],
    ),
    "product along an axis": (lambda x: pt.sqrt(x[[0, 0]]).prod(), lambda v: v, [0]),
    "determinant of roots": (
        lambda x: linalg.det(pt.sqrt(x[0]) * np.array([[2, 1.0], [1, 1]])),
        lambda v: v,
        [0],
    ),
    "square in a loop": (
        lambda x: loop(lambda r, total: total + r * r, pt.sqrt(x), outputs_info=np.float64(0))[-1],
        lambda a, b: a + b,
        [0, 2],
    ),
    "root in a loop": (lambda x: (loop(pt.sqrt, x) ** 2).sum(), lambda a, b: a + b, [0, 2]),
    "angle at its end": (lambda x: pt.cos(2 * pt.arccos(x[0])), lambda v: 2 * v * v - 1, [1]),
}


@pytest.mark.parametrize("name", RIGHT)
def test_is_right(name):
    check(*RIGHT[name], right_to_order=2)


@pytest.mark.parametrize("name", RIGHT_SLOPE)
def test_has_the_right_slope(name):
    check(*RIGHT_SLOPE[name], right_to_order=1)


@pytest.mark.parametrize("name", RIGHT_OR_LOUD)
def test_is_right_or_loud(name):
    check(*RIGHT_OR_LOUD[name], right_to_order=0)


@pytest.mark.parametrize(("power", "slope"), [(1, 0.5), (2.5, 0)])
def test_a_hill_curve_whose_power_varies(power, slope):
    found = differentiate(lambda x: 1 / (1 + (x[1] / x[0]) ** x[2]), [0, 2, power], order=1)
    for got in found.values():
        assert_allclose(got, [slope, 0, 0])


def test_a_power_of_a_power_that_is_data():
    x, n = pt.dscalars("x", "n")
    assert tgraph.function([x, n], tgraph.grad((x ** (1 / n)) ** n, x))(0, 4) == 1


def test_an_entropy_has_an_infinite_slope_at_zero():
    for got in differentiate(lambda x: pt.special.xlogy(x, x).sum(), [0], order=1).values():
        assert_allclose(got, [-np.inf])


def test_a_diagonal_determinant_whose_partial_products_underflow():
    scales = np.array([1e-200, 1e-200, 1e200, 1e200])
    check(lambda x: linalg.det(pt.diag(x * scales)), lambda *x: mp.fprod(x), [1, -2, 0, 4], 2)


def test_an_infinite_slope_stays_in_its_own_entry():
    x = pt.dvector("x")
    jacobian = tgraph.function([x], tgraph.jacobian(pt.exp(pt.sqrt(x)), x))([0, 4])
    assert_allclose(jacobian, [[np.inf, 0], [0, np.exp(2) / 4]])


def test_a_lost_slope_spares_the_curvature_in_other_elements():
    for got in differentiate(lambda x: pt.cos(pt.sqrt(x)).sum(), [0, 4], order=2).values():
        assert_allclose(got[[0, 1], [1, 0]], 0)


def fit_from_zero(parameter, misfit, upper):
    function = tgraph.function([parameter], [misfit, tgraph.grad(misfit, parameter)])
    return scipy.optimize.minimize(lambda p: function(p[0]), [0.0], jac=True, bounds=[(0, upper)]).x


def test_a_fit_leaves_a_variance_of_zero():
    residuals, variance = np.random.default_rng(0).normal(0, 2, 200), pt.dscalar("variance")
    spread = pt.sqrt(1 + pt.sqrt(variance) ** 2)
    misfit = (pt.log(spread) + (residuals / spread) ** 2 / 2).sum()
    assert_allclose(fit_from_zero(variance, misfit, None), np.mean(residuals**2) - 1, rtol=1e-3)


def test_a_fit_leaves_a_weight_of_zero():
    rng, w = np.random.default_rng(0), pt.dscalar("w")
    data = np.r_[rng.normal(0, 1, 900), rng.normal(2, 1, 100)]
    signal, background = scipy.stats.norm.logpdf(data, 2), scipy.stats.norm.logpdf(data)
    misfit = -pt.logaddexp(pt.log(w) + signal, pt.log1p(-w) + background).sum()
    ratios = np.expm1(signal - background)
    best = scipy.optimize.brentq(lambda share: (ratios / (1 + share * ratios)).sum(), 0, 0.9)
    assert_allclose(fit_from_zero(w, misfit, 1), best, rtol=1e-3)


@pytest.mark.parametrize(
    ("formula", "slope"),
    [(pt.arcsinh, 1), (lambda y: pt.arctan2(y, 2 * y + 1), 0), (lambda y: pt.arctan2(1, 1 / y), 0)],
)
def test_a_slope_whose_square_would_overflow(formula, slope):
    x = pt.fscalar("x")
    function = tgraph.function([x], tgraph.grad(formula(pt.exp(x)), x))
    assert_allclose(function(np.float32(50)), slope, atol=1e-6)
