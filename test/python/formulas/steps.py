"""A formula as a graph of scalar steps, each of which knows its first two derivatives in mpmath."""

import functools
import itertools
import operator
import types

import mpmath
import numpy as np

from .matrices import block_diag, cholesky, det, inv, solve

mp = mpmath.mp.clone()
mp.prec = 2000
NAN = mp.nan


class Step:
    """An operation on other steps, or a leaf: a "number", or an "input" with its position."""

    def __init__(self, name, *operands, leaf=None):
        self.name, self.operands, self.leaf = name, [to_step(x) for x in operands], leaf

    def __repr__(self):
        if not self.operands:
            return f"x{self.leaf}" if self.name == "input" else f"{float(self.leaf):g}"
        return f"{self.name}({', '.join(map(repr, self.operands))})"

    def __neg__(self):
        return Step("mul", -1, self)

    def __abs__(self):
        return Step("abs", self)

    def __invert__(self):
        return Step("sub", 1, self)

    def __and__(self, other):
        return self * other


def to_step(x):
    if isinstance(x, np.ndarray):
        x = x.item()
    return x if isinstance(x, Step) else Step("number", leaf=mp.mpf(float(x)))


def elementwise(name, arity=1):
    return np.frompyfunc(functools.partial(Step, name), arity, 1)


def define_operator(name):
    def forwards(a, b):
        return NotImplemented if isinstance(b, np.ndarray) else Step(name, a, b)

    setattr(Step, f"__{name}__", forwards)
    setattr(Step, f"__r{name}__", lambda b, a: Step(name, a, b))


for name in "add", "sub", "mul", "truediv", "pow":
    define_operator(name)


class OutOfReachError(Exception):
    """mpmath would take too long."""


def invert(x):
    return 1 / x if x else mp.inf


def exp(x):
    if mp.isfinite(x) and mp.mag(x) > 4000:
        raise OutOfReachError
    return mp.exp(x)


def log(x):
    return mp.log(x) if x >= 0 else NAN


def root(x):
    return mp.sqrt(x) if x >= 0 else NAN


def power(x, y):
    if not y or x == 1:
        return mp.one
    if not x:
        return mp.zero if y > 0 else mp.inf
    if mp.isint(y) and abs(y) < 100:
        return x ** int(y)
    if mp.isint(4 * y) and abs(y) < 100:
        return root(root(x)) ** int(4 * y)
    return exp(y * log(x))


def limited(function):
    """For what mpmath is slow at, or has no digits of, far from 0."""

    def call(x):
        if mp.isfinite(x) and abs(x) > 1e6:
            raise OutOfReachError
        return function(x) if mp.isfinite(x) else NAN

    return call


def sigmoid(x):
    return 1 / (1 + exp(-x))


def hurry(function, *x):
    """Far from 0 these series are long, and no formula cancels their digits."""
    with mp.workprec(mp.prec if abs(x[-1]) < 5 else 200):
        return function(*x)


def erfc(x):
    if abs(x) < 1e9:
        return hurry(mp.erfc, x) if x >= 0 else 2 - hurry(mp.erfc, -x)
    return 2 - erfc(-x) if x < 0 else exp(-x * x) / (x * mp.sqrt(mp.pi)) * (1 - 1 / (2 * x * x))


def normal(x):
    return 2 * exp(-x * x) / mp.sqrt(mp.pi)


def bessel_series(order):
    return (
        limited(lambda x: hurry(mp.hyp0f1, order, x)),
        lambda x, _: hurry(mp.hyp0f1, order + 1, x) / order,
        lambda x, *_: hurry(mp.hyp0f1, order + 2, x) / (order * (order + 1)),
    )


# The value y of x, the slope s of x and y, and the curvature of x, y and s.
UNARY = {
    "abs": (abs, lambda x, y: mp.sign(x), lambda x, y, s: 0),
    # Marks what a routine computes from a factorisation, and so not by the steps before it.
    "factorised": (lambda x: x, lambda x, y: 1, lambda x, y, s: 0),
    "sign": (mp.sign, lambda x, y: 0, lambda x, y, s: 0),
    "sqrt": (root, lambda x, y: invert(2 * y), lambda x, y, s: -2 * s**3),
    "exp": (exp, lambda x, y: y, lambda x, y, s: y),
    "expm1": (lambda x: exp(x) - 1, lambda x, y: exp(x), lambda x, y, s: s),
    "log": (log, lambda x, y: invert(x), lambda x, y, s: -s * s),
    "log1p": (lambda x: log(1 + x), lambda x, y: invert(1 + x), lambda x, y, s: -s * s),
    "sigmoid": (sigmoid, lambda x, y: y * sigmoid(-x), lambda x, y, s: s * (1 - 2 * y)),
    "softplus": (
        lambda x: mp.log1p(exp(x)), lambda x, y: sigmoid(x), lambda x, y, s: s * sigmoid(-x)
    ),
    "sin": (limited(mp.sin), lambda x, y: mp.cos(x), lambda x, y, s: -y),
    "cos": (limited(mp.cos), lambda x, y: -mp.sin(x), lambda x, y, s: -y),
    "sinh": (limited(mp.sinh), lambda x, y: mp.cosh(x), lambda x, y, s: y),
    "cosh": (limited(mp.cosh), lambda x, y: mp.sinh(x), lambda x, y, s: y),
    "tanh": (
        lambda x: 2 * sigmoid(2 * x) - 1,
        lambda x, y: 4 * sigmoid(2 * x) * sigmoid(-2 * x),
        lambda x, y, s: -2 * y * s,
    ),
    "arctan": (mp.atan, lambda x, y: 1 / (1 + x * x), lambda x, y, s: -2 * x * s * s),
    "arcsinh": (mp.asinh, lambda x, y: 1 / root(1 + x * x), lambda x, y, s: -x * s**3),
    "arccos": (
        lambda x: mp.acos(x) if abs(x) <= 1 else NAN,
        lambda x, y: -invert(root(1 - x * x)),
        lambda x, y, s: x * s**3,
    ),
    "erf": (lambda x: 1 - erfc(x), lambda x, y: normal(x), lambda x, y, s: -2 * x * s),
    "erfc": (erfc, lambda x, y: -normal(x), lambda x, y, s: -2 * x * s),
    "series0": bessel_series(1),
    "series1": bessel_series(2),
}  # fmt: skip

# Slow functions, which are differentiated numerically and to fewer digits. A rest is what is left
# of a distribution function without its power of x, and is smooth at 0.
SMOOTH = {
    "gammaln": mp.loggamma,
    "gamma_rest": lambda a, x: mp.hyp1f1(a, a + 1, -x) * mp.rgamma(a + 1),
    "beta_rest": lambda a, b, x: mp.hyp2f1(a, 1 - b, a + 1, x) / (a * mp.beta(a, b)),
}


@functools.cache
def expand_smooth(name, point):
    def partial(*axes):
        return mp.diff(SMOOTH[name], point, [axes.count(axis) for axis in range(len(point))])

    if not all(abs(x) < 1e4 for x in point):
        raise OutOfReachError
    with mp.workprec(80):
        pairs = itertools.combinations_with_replacement(range(len(point)), 2)
        return partial(), [*map(partial, range(len(point)))], {own: partial(*own) for own in pairs}


def expand_power(x, y, varies):
    value = power(x, y)
    if not x or mp.isnan(value):
        return value, [NAN, 0], {}
    slope = y * value / x
    curvatures = {(0, 0): (y - 1) * slope / x}
    if not varies[1]:
        return value, [slope, 0], curvatures
    size = log(x)
    curvatures |= {(0, 1): value / x + slope * size, (1, 1): value * size**2}
    return value, [slope, value * size], curvatures


def expand(name, x, varies):
    """A step's value, its slopes in its operands `x`, and its curvatures by pairs of them."""
    match name:
        case "add":
            return x[0] + x[1], [1, 1], {}
        case "sub":
            return x[0] - x[1], [1, -1], {}
        case "mul":
            return x[0] * x[1], x[::-1], {(0, 1): 1}
        case "truediv":
            inverse = invert(x[1])
            y = x[0] / x[1] if x[1] else x[0] * inverse
            return y, [inverse, -y * inverse], {(0, 1): -(inverse**2), (1, 1): 2 * y * inverse**2}
        case "pow":
            return expand_power(*x, varies)
        case "lt" | "le" | "eq":
            return mp.mpf(getattr(operator, name)(*x)), [0, 0], {}
    if name in SMOOTH:
        return expand_smooth(name, tuple(round(float(own), 30) for own in x))
    value, slope, curvature = UNARY[name]
    y = value(*x)
    if not varies[0] or mp.isnan(y):
        return y, [0], {}
    s = slope(*x, y)
    return y, [s], {(0, 0): curvature(*x, y, s)}


def make_library():
    """PyTensor's functions, on NumPy arrays of steps."""
    s = types.SimpleNamespace(**{name: elementwise(name) for name in [*UNARY, "gammaln"]})
    s.lt, s.le, s.eq = (elementwise(name, 2) for name in ("lt", "le", "eq"))
    choose = s.ifelse = elementwise("switch", 3)
    s.switch = np.frompyfunc(functools.partial(Step, "switch", leaf="mask"), 3, 1)
    gamma_rest, beta_rest = elementwise("gamma_rest", 2), elementwise("beta_rest", 3)
    maximum = np.frompyfunc(lambda a, b: choose(s.lt(a, b), b, a), 2, 1, identity=None)

    def lower_beta(a, b, x):
        return to_step(x) ** a * beta_rest(a, b, x)

    vars(s).update(
        sum=np.sum, prod=np.prod, cumsum=np.cumsum, cumprod=np.cumprod, dot=np.dot, diag=np.diag,
        tril=np.tril, outer=np.outer, maximum=maximum,
        block_diag=block_diag, kron=np.kron, reshape=np.reshape,
        transpose=np.transpose, broadcast_to=np.broadcast_to, as_tensor=np.asarray,
        ones_like=lambda x: np.ones(np.shape(x), object),
        specify_shape=lambda x, _: x,
        cast=lambda x, _: x,
        max=lambda x, axis=None, keepdims=False: maximum.reduce(x, axis, keepdims=keepdims),
        stack=lambda parts: np.stack([np.asarray(part, object) for part in parts]),
        add=lambda *terms: functools.reduce(operator.add, terms),
        mul=lambda *factors: functools.reduce(operator.mul, factors),
        minimum=lambda a, b: choose(s.lt(b, a), b, a),
        clip=lambda x, low, high: s.minimum(maximum(x, low), high),
        mean=lambda x: np.sum(x) / len(x),
        var=lambda x: s.mean((x - s.mean(x)) ** 2),
        std=lambda x: s.sqrt(s.var(x)),
        norm=lambda x: s.sqrt(np.sum(x * x)),
        log1mexp=lambda x: s.log(-s.expm1(x)),
        logaddexp=lambda *terms: s.log(s.add(*map(s.exp, terms))),
        logsumexp=lambda x, axis=None, **options: s.log(np.sum(s.exp(x), axis, **options)),
        log_softmax=lambda x, axis: s.log(s.softmax(x, axis)),
        softmax=lambda x, axis=None: s.exp(x) / np.sum(s.exp(x), axis, keepdims=True),
        i0=lambda x: s.series0(x * x / 4),
        j0=lambda x: s.series0(x * x / -4),
        i1=lambda x: x / 2 * s.series1(x * x / 4),
        j1=lambda x: x / 2 * s.series1(x * x / -4),
        gammainc=lambda a, x: choose(
            s.lt(x, 0), np.nan, choose(s.eq(x, np.inf), 1, x**a * gamma_rest(a, x))
        ),
        gammaincc=lambda a, x: 1 - s.gammainc(a, x),
        betainc=lambda a, b, x: choose(
            s.lt(x * (1 - x), 0),
            np.nan,
            choose(s.lt(x, 0.6), lower_beta(a, b, x), 1 - lower_beta(b, a, 1 - x)),
        ),
    )  # fmt: skip
    for routine in det, solve, inv, cholesky:
        setattr(s, routine.__name__, lambda *x, routine=routine: s.factorised(routine(*x)))
    return s


LIBRARY = make_library()
