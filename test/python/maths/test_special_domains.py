"""Special functions across their domains. Where tgraph and SciPy differ, mpmath decides."""

import itertools

import mpmath as mp
import numpy as np
import pytensor.tensor as pt
import pytest
from exact_functions import FUNCTIONS, INVERSES
from scipy import special


def signed(values):
    return [*values, *(-value for value in values)]


TINY = [5e-324, 1e-310, 1e-155, 1e-17, 1e-8]
MODERATE = [1e-3, 0.3, 0.5, 1, 2, 3.7, 19.3, 99.9, 171.6, 250.25, 688.5, 712.5]
HUGE = [2500, 31000.5, 1e6, 1e9 + 0.5, 1e12 + 0.25, 1e17, 1e40, 1e155, 1.7e308]
POSITIVE = TINY + MODERATE + HUGE
BETWEEN_POLES = [*POSITIVE, *(-x for x in POSITIVE if x % 1), -1 + 1e-16, -3 - 1e-12, -183.5]
SHARES = [1e-300, 1e-100, 1e-20, 1e-8, 1e-3, 0.3, 0.5001, 0.9, 1 - 1e-8, 1 - 2**-53]
SHAPES = [1e-300, 1e-8, 1e-3, 0.5, 1, 3.7, 60, 2500, 1e6, 1e9, 1e17]
ORDERS = signed([0, *TINY[1:], *MODERATE])
PARAMETERS = [-60, -20.5, -3, -1.5, 1e-8, 0.5, 2, 12, 60]


def grid(*axes):
    return list(itertools.product(*axes))


SIGMAS = [-30, -5, -1, -1e-5, 0, 0.3, 2, 8, 30]
GAMMA_PEAKS = [(a, a + k * a**0.5) for a, k in grid([1e3, 99999, 1e5, 1e8, 1e12, 1e17], SIGMAS)]
BETA_PEAKS = [
    (a, b, (a + k * (a * b / (a + b)) ** 0.5) / (a + b))
    for a, b, k in grid([2e3, 1e6, 1e8, 1e12], [5e3, 9e7, 1e9, 1e15], SIGMAS)
]
# I and K are in range near x = 0.66 v, and once scaled, from about x = v² / 1400 on.
LARGE_ORDERS = [
    (v, x)
    for v in (2500, -31000.5, 1e9 + 0.5, 1e40)
    for x in (1, 0.66 * abs(v), v * v / 900, v * v * 9)
] + [(1e155, 1.7e308)]

POINTS = {
    "erfinv": grid(signed([5e-324, *SHARES])),
    "erfcinv": grid([1e-310, *SHARES, 1.1, 1.9, 2 - 2**-52]),
    "erfcx": grid(signed([*POSITIVE, 26.6])),
    "ndtri_exp": grid([-x for x in POSITIVE]),
    "owens_t": grid(signed([*POSITIVE, 37]), signed(POSITIVE)),
    "gamma": grid(BETWEEN_POLES),
    "gammaln": grid(BETWEEN_POLES),
    "psi": grid(BETWEEN_POLES),
    "polygamma": [*grid([1, 2, 5, 21, 50, 171, 300], BETWEEN_POLES), (88, 3938.25)],
    "gammainc": grid(POSITIVE, POSITIVE) + GAMMA_PEAKS,
    "gammaincc": grid(POSITIVE, POSITIVE) + GAMMA_PEAKS,
    "gammaincinv": grid([*SHAPES, 1e12, 1e300], SHARES),
    "gammainccinv": grid([*SHAPES, 1e12, 1e300], SHARES),
    "betainc": grid(SHAPES, SHAPES, SHARES) + BETA_PEAKS,
    "betaincinv": grid(SHAPES[1:], SHAPES[1:], SHARES[::2]),
    "j0": grid(signed(POSITIVE)),
    "j1": grid(signed(POSITIVE)),
    "i0": grid(signed(POSITIVE)),
    "i1": grid(signed(POSITIVE)),
    "jv": grid(ORDERS, POSITIVE) + grid(signed(HUGE), [1, 712.5]) + grid([3, -4], [-3.7, -900]),
    "ive": grid(ORDERS, POSITIVE) + LARGE_ORDERS + grid([3, -4], [-3.7, -900]),
    "kve": grid([5e-324, *ORDERS[::3]], POSITIVE) + LARGE_ORDERS,
    "hyp2f1": [
        (a, b, c, z)
        for a, b in itertools.combinations_with_replacement(PARAMETERS, 2)
        for c, z in grid([-20.5, 0.3, 2, 150.5], [-1e6, -5, -0.9, 0.3, 0.9, 1 - 1e-9, 1])
    ],
}


def get_function(name):
    return getattr(pt, name, None) or getattr(pt.special, name)


def ask_scipy(name, *columns):
    if name == "polygamma":
        # SciPy takes a step for each whole number between a negative argument and 0.
        columns = columns[0], np.where(columns[1] < -1e5, np.nan, columns[1])
    return getattr(special, name)(*columns)


def is_exact(name, point, value, tolerance, smallest):
    *parameters, last = map(mp.mpf, point)
    if name in FUNCTIONS:
        with np.errstate(over="ignore"):
            exact = value.dtype.type(float(mp.re(FUNCTIONS[name](*parameters, last))))
        return np.isclose(value, exact, rtol=tolerance, atol=smallest)
    if not np.isfinite(value):
        return False
    margin = max(abs(float(value)) * tolerance, smallest)
    ends = [float(value) - margin, float(value) + margin]
    if parameters:
        ends = np.clip(ends, 0, 1 if name == "betaincinv" else None).tolist()
    low, high = sorted(INVERSES[name](*parameters, mp.mpf(end)) for end in ends)
    return low <= last <= high


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-10), ("float32", 2e-7)])
@pytest.mark.parametrize("name", POINTS)
def test_values_across_the_domain(native, name, dtype, tolerance):
    wanted, limits = np.array(POINTS[name], "float64"), np.finfo(dtype)
    points = wanted[(abs(wanted) <= limits.max).all(1)]
    # A point that rounding moves onto a whole number may have become a pole or an end.
    rounded = points.astype(dtype)
    points = rounded[((rounded % 1 == 0) == (points % 1 == 0)).all(1)]
    columns = list(points.T.copy())
    if name == "polygamma":
        columns[0] = columns[0].astype("int16")
    values = native(get_function(name), *columns)(*columns)
    assert values.dtype == dtype

    smallest = 1e3 * float(limits.tiny) if dtype == "float64" else float(limits.smallest_subnormal)
    with np.errstate(all="ignore"), mp.workdps(40):
        from_scipy = ask_scipy(name, *points.T.astype("float64")).astype(dtype)
        disputed = ~np.isclose(values, from_scipy, rtol=tolerance, atol=smallest)
        wrong = [
            (point, value)
            for point, value in zip(points[disputed].tolist(), values[disputed], strict=True)
            if not is_exact(name, point, value, tolerance, smallest)
        ]
    assert not wrong

    rows = list(zip(*columns, strict=True))[::7]
    alone = native(get_function(name), *rows[0])
    np.testing.assert_array_equal([alone(*row) for row in rows], values[::7])


@pytest.mark.parametrize("x", [99_990.0, 100_031.0, 100_900.0, 150_000.0, 200_010.0])
def test_bessel_j_of_a_large_order_continues_the_recurrence(native, x):
    """mpmath gives up here, and SciPy loses digits. Long doubles carry the recurrence."""
    order, wide = 100_001.5, np.longdouble(x)
    sine, cosine = (f(wide) * np.sqrt(2 / (np.pi * wide)) for f in (np.sin, np.cos))
    expected = []
    for before, value, sign in (cosine, sine, 1), (sine, cosine, -1):
        for k in range(int(order)):
            before, value = value, sign * (2 * k + 1) / wide * value - before
        expected.append(float(value))
    orders = np.array([order, -order])
    np.testing.assert_allclose(native(pt.jv, orders, x)(orders, x), expected, rtol=1e-11)


@pytest.mark.parametrize(
    "point",
    [
        (1e-30, 150, 2, 0.8),
        (33.8125, 107.5625, -182.28125, 0.15625),
        (-7, 2.5, -7, -1),
        (-1e7 - 0.5, 1, 2, 1e-6),
    ],
)
def test_hypergeometric_terms_that_shrink_and_grow_again(native, point):
    with mp.workdps(80):
        a, b, c, z = map(mp.mpf, point)
        terms = [mp.mpf(1)]
        for n in itertools.takewhile(lambda n: a + n != 0, range(3000)):
            terms.append(terms[-1] * (a + n) * (b + n) / (c + n) / (n + 1) * z)
        expected = float(mp.fsum(terms))
    point = np.array(point, "float64")
    np.testing.assert_allclose(native(pt.hyp2f1, *point)(*point), expected, rtol=1e-13)


def test_a_rational_hypergeometric_function_continues_beyond_one(native):
    z = np.array([1.5, 3.0, 40.0])
    values = native(lambda z: pt.hyp2f1(2.0, 2.0, 1.0, z), z)(z)
    np.testing.assert_allclose(values, (1 + z) / (1 - z) ** 3, rtol=1e-14)
