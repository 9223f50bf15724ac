"""The formulas. Each takes a Speller. A new rewrite of arithmetic adds one that it fires on."""

import numpy as np

from .spelling import SHAPE

FORMULAS = {}


def formula(build):
    FORMULAS[build.__name__] = build
    return build


def one_of(s, *spellings):
    return s.pick(*spellings)()


def cluster(s):
    return s.pick("real", "high", "low")


@formula
def near_one(s):
    x = s.input("small")
    return one_of(
        s,
        lambda: s.log(s.view(s.add(1, x))),
        lambda: s.log(s.sub(1, s.view(x))),
        lambda: s.log(s.add(1, *(s.square(x) * (k + 1) for k in range(s.count())))),
        lambda: s.sub(s.view(s.exp(x)), 1),
        lambda: s.sub(2, s.mul(2, s.view(s.exp(x)))),
        lambda: s.log(s.view(s.sqrt(s.add(1, x)))),
        lambda: s.sub(1, s.view(s.erfc(x))),
    )


@formula
def tails(s):
    x, p = s.input("tail"), s.input("positive")
    nearer, farther = s.log1mexp(s.neg(p)), s.log1mexp(s.mul(-2, p))
    return one_of(
        s,
        lambda: s.log(s.view(s.gammainc(3, p))),
        lambda: s.log(s.sub(1, s.view(s.gammainc(3, p)))),
        lambda: s.log(s.view(s.erfc(x))),
        lambda: s.log1mexp(s.view(s.switch(s.lt(1, p), nearer, -1))),
        lambda: s.log(s.view(s.sub(s.erfc(x), s.erfc(x + 1)))),
        lambda: s.log(s.view(s.sub(s.erf(x + 1), s.erf(x)))),
        lambda: s.add(farther, s.log1mexp(nearer - farther)),
    )


@formula
def growing_functions(s):
    x = s.input("real")
    tanh = s.view(s.tanh(x))
    return one_of(
        s,
        lambda: s.log(s.view(s.weighted(s.cosh(x)))),
        lambda: s.log(abs(s.view(s.sinh(x)))),
        lambda: s.log(s.view(s.weighted(s.i0(x)))),
        lambda: s.log(s.view(s.sub(1, s.square(tanh)))),
        lambda: s.log(s.view(s.add(1, tanh))),
    )


@formula
def running_sums(s):
    terms = s.view(s.exp(s.matrix(cluster(s))))
    terms = one_of(s, lambda: s.weighted(terms), lambda: s.mul(terms, s.input("weight")))
    return s.log(s.view(s.cumsum(terms, axis=s.pick(0, 1))))


@formula
def inverse_pairs(s):
    x, y = s.real(), s.input("positive")
    return one_of(
        s,
        lambda: s.log(s.view(s.exp(x))),
        lambda: s.log1p(s.view(s.expm1(x))),
        lambda: s.arcsinh(s.view(s.sinh(x))),
        lambda: s.exp(s.log(y)),
        lambda: s.expm1(s.log1p(y)),
        lambda: s.softplus(s.log(y)),
        lambda: s.square(s.sqrt(y)),
        lambda: s.sqrt(s.view(s.square(s.input("huge")))),
        lambda: s.log(s.view(s.square(s.input("huge")))),
        lambda: abs(-y) ** s.pick(3, -2, 0.5) / 4,
    )


@formula
def softplus(s):
    x, y = s.real(), s.input("negative")
    return one_of(
        s,
        lambda: s.log(s.view(s.add(1, s.view(s.exp(x))))),
        lambda: s.log1p(s.view(s.weighted(s.exp(x)))),
        lambda: s.log(s.view(s.sub(1, s.view(s.exp(y))))),
        lambda: s.log1p(s.neg(s.view(s.exp(y)))),
        lambda: s.log(s.neg(s.view(s.expm1(y)))),
        lambda: s.log(s.sub(s.view(s.exp(-y)), 1)),
    )


@formula
def logistic(s):
    x = s.real()
    p = s.view(s.logistic(x))
    y = s.input("weight")
    return one_of(
        s,
        lambda: p,
        lambda: s.sub(1, p),
        lambda: s.log(p),
        lambda: s.log(s.view(s.sub(1, p))),
        lambda: s.log1p(s.neg(p)),
        lambda: s.add(s.mul(y, s.log(p)), s.mul(1 - y, s.log(s.sub(1, p)))),
        lambda: s.add(*(s.log(p) * (y + k) for k in range(s.count()))),
        lambda: s.div(p, s.sub(1, p)),
        lambda: s.log(s.div(p, s.sub(1, p))),
        lambda: s.log(s.mul(y, p)),
        lambda: s.sub(y, s.mul(y, p)),
        lambda: s.log(s.sub(s.view(s.logistic(x + y)), s.view(s.logistic(x - 9)))),
        lambda: s.sub(s.mul(y, p), s.mul(y, s.sub(1, p))),
        lambda: s.sub(p, s.sub(1, p)),
    )


@formula
def exponential_and_sigmoid(s):
    x, view = s.real(), s.viewer()
    others = [s.input("weight") + k / 64 for k in range(s.count() - 2)] if s.pick(0, 1) else []
    return s.mul(view(s.exp(x)), view(s.sigmoid(s.neg(x))), *others[:4], *others[:1] * len(others))


@formula
def products_of_exponentials(s):
    a, b = s.view(s.exp(s.input("high"))), s.view(s.exp(s.input(s.pick("high", "low"))))
    y = s.input("weight")
    product = one_of(
        s,
        lambda: s.div(a, b),
        lambda: s.mul(a, b),
        lambda: s.mul(a, b, *(y + k / 64 for k in range(s.count()))),
        lambda: s.div(s.mul(y, a), b),
    )
    return one_of(s, lambda: product, lambda: s.log(s.view(product)), lambda: s.log(abs(product)))


@formula
def sums_of_exponentials(s):
    weigh = s.pick(s.weighted, lambda x: x)
    terms = [weigh(s.view(s.exp(x))) for x in s.many(cluster(s))]
    total = s.add(*terms, *s.pick([], [], [], [1], [3]))
    return one_of(
        s,
        lambda: s.log(s.view(total)),
        lambda: s.log(s.view(total)),
        lambda: s.div(terms[0], total),
        lambda: s.log(s.view(s.div(terms[-1], total))),
        lambda: s.div(s.add(*(s.mul(s.pick(-1, 2, 5), term) for term in terms)), total),
    )


@formula
def differences_of_exponentials(s):
    x, gap = s.input(cluster(s)), s.input("weight")
    top, bottom = s.exp(x + gap), s.exp(x)
    difference = one_of(s, lambda: s.sub(top, bottom), lambda: top - bottom + s.exp(x - 1))
    return one_of(s, lambda: s.log(s.view(difference)), lambda: s.div(top, difference))


@formula
def logaddexp(s):
    return s.logaddexp(*s.many(cluster(s))[:5])


@formula
def softmax(s):
    x, axis = s.matrix(cluster(s)), s.pick(0, 1, None)
    shift = one_of(
        s, lambda: 0, lambda: 0, lambda: s.max(x, axis=axis, keepdims=True), lambda: s.max(x)
    )
    terms = s.exp(x - shift) if s.pick(0, 1) else s.view(s.exp(x - shift))
    total = s.sum(terms, axis=axis, keepdims=True)
    shares = one_of(
        s,
        lambda: s.div(terms, total),
        lambda: s.softmax(x, axis=axis),
        lambda: s.exp(x - s.logsumexp(x, axis=axis, keepdims=True)),
        lambda: s.exp(s.log_softmax(x, axis=axis)),
    )
    return one_of(
        s,
        lambda: shares,
        lambda: s.log(s.view(shares)),
        lambda: s.log(shares[[0, 1], [1, 0]]),
        lambda: s.log(s.view(s.weighted(total))),
        lambda: s.log(total) + shift,
        lambda: x[0] - s.logsumexp(x, axis=axis, keepdims=True),
        lambda: s.div(s.sum(terms * s.input("weight"), axis=axis, keepdims=True), total),
    )


@formula
def normal_tails(s):
    x = one_of(s, lambda: s.input("tail"), lambda: s.input("tail") / s.input("weight"))
    tail = one_of(
        s,
        lambda: s.view(s.erfc(x)),
        lambda: s.sub(1, s.view(s.erf(x))),
        lambda: s.add(1, s.view(s.erf(x))),
    )
    return one_of(
        s, lambda: tail, lambda: s.log(s.view(tail)), lambda: s.log(s.mul(0.5, s.view(tail)))
    )


@formula
def products_along_axes(s):
    x = one_of(
        s, lambda: s.matrix("huge"), lambda: s.input("huge", ()) * s.ones_like(s.matrix("real"))
    )
    axis = s.pick(0, 1, None, "determinant")
    product = (
        s.det(x * np.int8([[4, 1], [-1, 2]])) if axis == "determinant" else s.prod(x, axis=axis)
    )
    return one_of(
        s,
        lambda: s.log(product),
        lambda: s.log(abs(product)),
        lambda: s.sign(product),
        lambda: product,
    )


@formula
def cancellation(s):
    x, y, view = s.input("zeros"), s.input("weight"), s.viewer()
    others = [y + k / 64 for k in range(s.count() - 1)]
    large = s.input("positive")
    return one_of(
        s,
        lambda: s.div(view(s.mul(x, *others)), view(x)),
        lambda: s.sub(view(s.add(large, *others)), view(large)),
        lambda: s.mul(s.add(s.div(y, x), *others), x),
        lambda: s.mul(
            s.sum(s.div(s.matrix("weight"), row := s.input("zeros", SHAPE[1:])), axis=0), row
        ),
        lambda: s.mul(0, s.log(x)) + y,
    )


def singular(s, x):
    return one_of(
        s,
        lambda: s.log(x),
        lambda: s.sqrt(x),
        lambda: s.div(s.input("weight"), x),
        lambda: x ** s.pick(1.5, -2, 3),
        lambda: s.mul(x, s.log(x)),
        lambda: s.exp(x),
    )


@formula
def masks(s):
    x, view = s.input("edge"), s.viewer()
    is_safe = s.lt(1.5, view(s.lt(0, x) * 1 + s.lt(x, 100) * 1))
    other = one_of(s, lambda: 0, lambda: 0, lambda: view(s.square(x)), lambda: s.input("weight"))
    y = view(singular(s, x))
    for k in range(s.pick(0, 0, 0, 1, 6)):
        y = s.switch(s.lt(k - 3.5, s.input("edge")), y * s.input("weight", ()), 0)
    return one_of(
        s,
        lambda: s.switch(is_safe, y, other),
        lambda: s.switch(~is_safe, other, y),
        lambda: s.mul(s.switch(is_safe, 1.0, 0.0), y),
        lambda: s.switch(is_safe, y, 0) + s.switch(is_safe & s.lt(1, view(x)), s.square(y), 0),
    )


@formula
def masked_rows(s):
    x = s.matrix("edge")
    is_safe = s.lt(3.5, s.sum(s.lt(0, x) * 1 + s.lt(x, 100) * 1, axis=1))
    y = singular(s, x)
    rows = one_of(s, lambda: s.sum(y, axis=1), lambda: s.dot(y, s.input("weight", SHAPE[1:])))
    return one_of(s, lambda: s.switch(is_safe, rows, 0), lambda: s.switch(is_safe[:, None], y, 0))


@formula
def constant_mask(s):
    keeps = np.array([[True, False], [False, True]])
    return s.switch(keeps, singular(s, s.matrix("weight") * s.as_tensor(keeps.astype("int8"))), 0)


@formula
def clipped(s):
    return s.mul(s.clip(s.real(), 0, 1), s.view(s.log(s.input("positive"))))


@formula
def diagonals(s):
    a, b = s.view(s.matrix("real")), s.view(s.matrix("weight"))
    return one_of(
        s,
        lambda: s.diag(s.dot(a, b)),
        lambda: s.diag(s.sub(s.square(b), s.dot(a, b))),
        lambda: s.log(s.diag(s.diag(b[0]))),
    )


@formula
def chains(s):
    column, other = s.input("real", (2, 1)), s.input("weight", (2, 1))
    return s.dot(s.dot(column, s.transpose(other)), s.view(s.exp(other)))


@formula
def composites(s):
    a, b = (m + 9 * s.diag(m[0]) for m in (s.matrix("weight"), s.matrix("weight")))
    join, y = s.pick(s.kron, s.block_diag), s.reshape(s.matrix("weight"), (-1,))
    whole = join(a, b)
    vector = one_of(
        s,
        lambda: s.dot(whole, y),
        lambda: s.dot(y, whole),
        lambda: s.solve(whole, y),
        lambda: s.inv(whole)[1],
        lambda: y * s.log(s.det(whole)),
        lambda: s.cholesky(join(a + s.transpose(a), b + s.transpose(b)))[-1],
    )
    return s.reshape(vector, SHAPE)


@formula
def fixed_rows(s):
    rows = np.arange(256)
    few, x, y = (s.as_tensor(data.astype("int16")) for data in (rows % 3, rows - 99, rows**2 % 251))
    a, b = s.input("real", ()), s.input("weight", ())
    return one_of(
        s,
        lambda: s.sum(s.log(s.add(1, s.exp(a + b * few)))),
        lambda: s.sum(s.square(s.div(s.sub(y, s.add(a, s.mul(b, x))), s.input("weight", ())))),
        lambda: s.sum(s.mul(s.log(s.erfc(b * few)), a, y)),
        lambda: s.sum(s.mul(s.log(s.specify_shape(s.input("positive", (2,)), (2,))[rows % 2]), y)),
    )


def narrow_products(s):
    tall, v = s.specify_shape(s.matrix("real"), (None, 2)), s.input("weight", (2,))
    return one_of(
        s,
        lambda: s.dot(tall, v),
        lambda: s.dot(v, s.transpose(tall)),
        lambda: s.dot(s.exp(s.dot(tall, v)), tall),
    )


# For the rewrites that only a GPU gets.
DEVICE_FORMULAS = {narrow_products.__name__: narrow_products}


def compose(s, formulas):
    """The name of a formula, and the formula, sometimes inside or beside something else."""
    name = s.pick(*formulas)
    y = formulas[name](s)
    return name, one_of(
        s,
        *[lambda: y] * 5,
        lambda: s.mul(y, s.input("weight")),
        lambda: s.switch(s.lt(0, s.input("edge")), y, 0),
        lambda: s.add(y, FORMULAS[s.pick(*FORMULAS)](s)),
    )
