"""NumPy arrays of numbers that carry their derivatives, in mpmath."""

import functools
import math
import types

import mpmath
import numpy as np

from .matrices import block_diag, cholesky, det, inv, solve

# Enough for 1 - sigmoid(800), squared.
mp = mpmath.mp.clone()
mp.prec = 2500


class Dual:
    """A value and its partial derivatives by key. Both may be Duals in their turn."""

    def __init__(self, value, slopes):
        self.value, self.slopes = value, slopes

    def chain(self, value, slope):
        return Dual(value, {key: slope * own for key, own in self.slopes.items()})

    def __add__(self, other):
        if isinstance(other, np.ndarray):
            return NotImplemented
        if not isinstance(other, Dual):
            return Dual(self.value + other, self.slopes)
        slopes = self.slopes | other.slopes
        for key in self.slopes.keys() & other.slopes.keys():
            slopes[key] = self.slopes[key] + other.slopes[key]
        return Dual(self.value + other.value, slopes)

    def __mul__(self, other):
        if isinstance(other, np.ndarray):
            return NotImplemented
        if not isinstance(other, Dual):
            # A written zero is a mask, whatever it meets.
            is_mask = isinstance(other, int | float) and other == 0
            return Dual(mp.zero, {}) if is_mask else self.chain(self.value * other, other)
        return self.chain(self.value * other.value, other.value) + other.chain(mp.zero, self.value)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __truediv__(self, other):
        return self * power(other, -1)

    def __rtruediv__(self, other):
        return power(self, -1) * other

    def __pow__(self, exponent):
        return power(self, exponent)

    def __abs__(self):
        return self * (sign(self) or mp.nan)

    def __lt__(self, other):
        return plain(self) < plain(other)

    def __ge__(self, other):
        return plain(self) >= plain(other)

    def __gt__(self, other):
        return plain(self) > plain(other)


def plain(x):
    if isinstance(x, np.integer):
        return mp.mpf(int(x))
    return plain(x.value) if isinstance(x, Dual) else mp.mpf(x)


def sign(x):
    return mp.sign(plain(x))


def function(value, slope):
    """NaN outside the real domain, and at a pole."""

    @functools.lru_cache(256)
    def on_number(x, *parameters):
        try:
            result = value(x, *parameters) if abs(x) < mp.mpf(10) ** 5000 else mp.nan
        except (ZeroDivisionError, OverflowError):
            return mp.nan
        return result if isinstance(result, mp.mpf) and mp.isfinite(result) else mp.nan

    def apply(x, *parameters):
        if isinstance(x, np.ndarray):
            return np.frompyfunc(lambda element: apply(element, *parameters), 1, 1)(x)
        if isinstance(x, Dual):
            return x.chain(apply(x.value, *parameters), slope(x.value, *parameters))
        return on_number(mp.mpf(x), *parameters)

    return apply


def bounded(evaluate, limit):
    """Beyond the limit, mpmath takes too long or the precision is too low."""
    return lambda x: evaluate(x) if abs(x) < limit else mp.nan


power = function(lambda x, n: x**n, lambda x, n: n * power(x, n - 1) if n else 0 * x)
exp = function(bounded(mp.exp, 1e5), lambda x: exp(x))
log = function(mp.log, lambda x: power(x, -1))
erfc = function(bounded(mp.erfc, 300), lambda x: exp(-x * x) * (-2 / mp.sqrt(mp.pi)))
bessel_i = function(
    lambda x, order: mp.besseli(abs(order), x),
    lambda x, order: (bessel_i(x, order - 1) + bessel_i(x, order + 1)) / 2,
)


def sqrt(x):
    return power(x, 0.5)


def sigmoid(x):
    return power(1 + exp(-x), -1)


def softmax(x, axis):
    return exp(x) / exp(x).sum(axis, keepdims=True)


def total(x, axis=None, keepdims=False):
    return np.sum(np.asarray(x), axis, keepdims=keepdims)


LIBRARY = types.SimpleNamespace(
    exp=exp, log=log, sqrt=sqrt, erfc=erfc, sigmoid=sigmoid, softmax=softmax, sum=total,
    erf=lambda x: 1 - erfc(x),
    gammainc=lambda a, x: 1 - exp(-x) * sum(x**k / math.factorial(k) for k in range(a)),
    expm1=lambda x: exp(x) - 1,
    log1p=lambda x: log(1 + x),
    softplus=lambda x: log(1 + exp(x)),
    log1mexp=lambda x: log(1 - exp(x)),
    sinh=lambda x: (exp(x) - exp(-x)) / 2,
    cosh=lambda x: (exp(x) + exp(-x)) / 2,
    tanh=lambda x: 2 * sigmoid(2 * x) - 1,
    i0=lambda x: bessel_i(x, 0), cumsum=np.cumsum,
    arcsinh=lambda x: log(x + sqrt(x * x + 1)),
    logaddexp=lambda *terms: log(sum(map(exp, terms))),
    logsumexp=lambda x, axis, keepdims: log(total(exp(x), axis, keepdims)),
    log_softmax=lambda x, axis: log(softmax(x, axis)),
    lt=np.less,
    sign=np.frompyfunc(sign, 1, 1),
    add=lambda *terms: sum(terms),
    mul=lambda *factors: functools.reduce(lambda a, b: a * b, factors),
    det=det, solve=solve, cholesky=cholesky, kron=np.kron, diag=np.diag,
    inv=inv, block_diag=block_diag,
    maximum=np.maximum, max=np.max, prod=np.prod, dot=np.dot, switch=np.where,
    broadcast_to=np.broadcast_to, reshape=np.reshape, transpose=np.transpose,
    clip=lambda x, low, high: np.where(x < low, low, np.where(x > high, high, x)),
    ones_like=lambda x: np.ones(np.shape(x), object),
    specify_shape=lambda x, _: x,
    cast=lambda x, _: x,
    as_tensor=np.asarray,
)  # fmt: skip


def make_variable(name, values, direction):
    """The inner derivative is along the direction, and the outer ones are by each element."""
    array = np.empty(values.shape, object)
    for index in np.ndindex(values.shape):
        along = Dual(mp.mpf(float(values[index])), {(): mp.mpf(float(direction[index]))})
        array[index] = Dual(along, {(name, index): mp.one})
    return array


def to_floats(array):
    return np.array([float(plain(x)) for x in np.ravel(array)]).reshape(np.shape(array))


def get_derivatives(cost, name, shape):
    """The gradient, and the Hessian times the direction."""
    first, second = np.zeros(shape), np.zeros(shape)
    for index in np.ndindex(shape):
        slope = getattr(cost, "slopes", {}).get((name, index), 0)
        first[index] = plain(slope)
        second[index] = plain(getattr(slope, "slopes", {}).get((), 0))
    return first, second
