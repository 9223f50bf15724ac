"""Formulas that may be smooth where one of their steps is 0, 1, infinite or tied."""

import math
from random import Random

from . import catalogue, spelling
from .catalogue import one_of
from .spelling import Speller

# Ordinary values first, which are inside the domain, and then special ones.
DOMAINS = {
    "zero": ([0.25, 0.75, 1.5], [0]),
    "signed": ([-1.5, -0.25, 0.75, 2], [0]),
    "one": ([1.25, 1.5, 3], [1]),
    "share": ([0.25, 0.375, 0.75], [0, 1]),
    "tie": ([-0.5, 0.25, 2], [1, 1, 1, 1, 0, -1]),
    "shape": ([0.5, 1.5, 2.5], [1, 1, 2, 3]),
    "end": ([2, 3.5], [float("inf")]),
    "free": ([-1.25, -0.5, 0.75, 2], [-1.25, 0.75, 1, 0]),
    "positive": ([0.5, 0.75, 1.5], [0.5, 1, 2]),
}
WRITTEN = {}
MAX_VARIED = 5


class PointSpeller(Speller):
    """`make_input(name, domain, shape, dtype, role)` gives each scalar or short vector."""

    def __init__(self, seed, library, make_input):
        super().__init__(seed, library, make_input)
        self.dtype = self.pick(*["float64"] * 7, "float32")
        self.shape = self.pick((), (), (2,))

    def input(self, domain, shape=None, role="varied"):
        self.inputs += 1
        shape = self.shape if shape is None else shape
        return self.make_input(f"x{self.inputs}", DOMAINS[domain], shape, self.dtype, role)

    def scalar(self, domain):
        return self.input(domain, ())

    def vector(self, domain, length=2):
        return self.input(domain, (length,))

    def data(self, domain, shape=None):
        return self.input(domain, shape, self.pick("argument", "constant"))

    def either(self, domain, shape=None):
        return self.input(domain, shape, self.pick("varied", "argument", "constant"))

    def root(self, x):
        return self.pick(lambda: self.sqrt(x), lambda: self.sqrt(x), lambda: x**0.5)()

    def length(self, x):
        return self.pick(lambda: self.norm(x), lambda: self.root(self.sum(self.square(x))))()

    def size(self, x):
        return self.pick(
            *[lambda: abs(x)] * 3,
            lambda: self.maximum(x, -x),
            lambda: self.switch(self.lt(x, 0), -x, x),
        )()

    def positive_part(self, x):
        return self.pick(
            lambda: self.maximum(x, 0),
            lambda: self.maximum(0, x),
            lambda: self.switch(self.lt(0, x), x, 0),
            lambda: self.clip(x, 0, 100),
            lambda: (x + abs(x)) / 2,
        )()


def written(build):
    """A form that people write. Its derivatives must be right, and NaN will not do."""
    WRITTEN[build.__name__] = build
    return build


@written
def two_components(s):
    w, a, b = s.scalar("share"), s.either("free"), s.data("free")
    first = s.add(s.log(w), a)
    second = s.add(one_of(s, lambda: s.log1p(-w), lambda: s.log(1 - w)), b)
    return one_of(
        s,
        lambda: s.logaddexp(first, second),
        lambda: s.logsumexp(s.stack([first, second]), axis=0),
        lambda: s.log(s.add(s.exp(first), s.exp(second))),
        lambda: s.log(s.add(s.mul(w, s.exp(a)), s.mul(1 - w, s.exp(b)))),
        lambda: s.exp(first - s.logaddexp(first, second)),
        lambda: s.logaddexp(s.log(w), second),
        lambda: s.div(s.exp(first), s.add(s.exp(first), s.exp(second))),
        lambda: s.log(s.sub(s.exp(b + 4), s.exp(first))),
        lambda: b + 4 + s.log1mexp(first - (b + 4)),
        lambda: s.sigmoid(first - second),
        lambda: s.maximum(first, second) + s.log1p(s.exp(-abs(first - second))),
    )


@written
def log_weights(s):
    w, a = s.vector("zero", 3), s.data("free", (3,))
    terms = s.add(s.log(s.pick(w, w, w / s.sum(w))), a)
    return one_of(
        s,
        lambda: s.logsumexp(terms),
        lambda: s.log(s.sum(s.exp(terms))),
        lambda: s.softmax(terms, axis=0),
        lambda: s.logsumexp(s.log(w) + s.data("free", (2, 3)), axis=1),
        lambda: s.log(s.dot(w, s.exp(a))),
        lambda: s.log(s.cumsum(s.pick(s.exp(terms), s.mul(w, s.exp(a)))))[1:],
        lambda: s.div(s.exp(terms), s.sum(s.exp(terms))),
        lambda: s.log(s.sum(s.mul(w, s.exp(a)))),
    )


@written
def squared_roots(s):
    v, noise = s.input("zero"), s.data("positive")
    deviation = s.root(v)
    variance = one_of(
        s,
        lambda: s.square(deviation),
        lambda: s.square(s.mul(deviation, s.either("positive"))),
        lambda: s.square(s.div(deviation, noise)),
        lambda: s.mul(deviation, noise, deviation),
        lambda: deviation**4,
    )
    return one_of(
        s,
        lambda: variance,
        lambda: s.log(s.add(variance, noise)),
        lambda: s.div(noise, s.root(s.add(1, variance))),
    )


@written
def norms(s):
    x = s.vector("signed")
    size = one_of(
        s,
        lambda: s.length(x),
        lambda: s.length(s.mul(x, s.data("zero", (2,)))),
        lambda: s.length(s.vector("tie") - s.data("tie", (2,))),
        lambda: s.std(s.vector("tie", 3)),
        lambda: s.root(s.dot(x, x)),
        lambda: s.size(x),
    )
    return one_of(
        s,
        lambda: s.square(size),
        lambda: s.exp(-0.5 * s.square(size / s.either("positive", ()))),
        lambda: s.log1p(s.square(size)),
        lambda: size**4,
    )


@written
def pairwise_distances(s):
    x, scale = s.either("tie", (s.pick(2, 2, 3),)), s.scalar("positive")
    gaps = x[:, None] - x
    distance = one_of(
        s,
        lambda: s.root(s.square(gaps)) / scale,
        lambda: s.root(s.square(gaps / scale)),
        lambda: s.size(gaps) / scale,
    )
    return one_of(
        s,
        lambda: s.exp(-s.square(distance)),
        lambda: s.exp(-distance),
        lambda: 1 / (1 + s.square(distance)),
    )


@written
def saturating_curves(s):
    x, half, n = s.either("zero"), s.scalar("positive"), s.either("shape", ())
    return one_of(
        s,
        lambda: 1 / (1 + (half / x) ** n),
        lambda: s.div(x**n, s.add(half**n, x**n)),
        lambda: 1 - 1 / (1 + (x / half) ** n),
        lambda: 1 / (1 + half / x),
        lambda: 1 / (1 + (x / half) ** -n),
        lambda: s.sigmoid(n * (s.log(x) - s.log(half))),
        lambda: -s.expm1(-((x / half) ** n)),
        lambda: s.tanh(s.div(x, half)),
        lambda: s.mul(x, half) ** n,
    )


@written
def determinants(s):
    x = s.vector("signed", 3)
    return one_of(
        s,
        lambda: s.det(s.diag(x)),
        lambda: s.det(s.input("tie", (2, 2))),
        lambda: s.det(s.tril(s.input("signed", (2, 2)))),
        lambda: s.det(s.outer(x, x) + s.diag(s.data("zero", (3,)))),
        lambda: s.prod(x),
        lambda: s.cumprod(x),
    )


@written
def distribution_functions(s):
    a, b = s.either("shape", ()), s.either("shape", ())
    x, p, end = s.scalar("zero"), s.scalar("share"), s.data("end", ())
    return one_of(
        s,
        lambda: s.pick(s.gammainc, s.gammaincc)(a, s.pick(x, x * b)),
        lambda: s.log(s.gammaincc(a, x)),
        lambda: s.log1p(-s.gammainc(a, x)),
        lambda: s.log(s.sub(s.gammainc(a, end), s.gammainc(a, x))),
        lambda: s.log(s.sub(s.gammaincc(a, x), s.gammaincc(a, end))),
        lambda: s.log(s.gammainc(a, 2 * b) - s.gammainc(a, s.data("zero", ()) * b)),
        lambda: s.betainc(a, b, p),
        lambda: s.log(s.betainc(a, b, p)),
        lambda: s.log(1 - s.betainc(a, b, p)),
        lambda: s.log(s.betainc(a, b, 0.875) - s.betainc(a, b, x / 2)),
        lambda: s.log(s.betainc(a, b, p) - s.betainc(a, b, 0.125)),
        lambda: s.log(s.erf((end - x) / b) - s.erf(-x / b)),
        lambda: s.log(s.erfc(x - end) - s.erfc(x)),
        lambda: s.pick(s.i0, s.i1, s.j0, s.j1)(x * b),
        lambda: s.log(s.pick(s.i0, s.cosh, lambda y: 1 - s.square(s.tanh(y)))(x * b)),
        lambda: s.pick(lambda y: y, s.log1p)(s.erfc(s.log(x) / -b) / -2),
        lambda: s.log(s.erfc(-b) / 2 - s.erfc(s.log(x) / -b) / 2),
    )


@written
def smooth_losses(s):
    r = one_of(s, lambda: s.input("signed"), lambda: s.input("tie") - s.data("tie"))
    z, size = s.input("tie"), s.size(r)
    inner = s.minimum(s.size(z), 1)
    return one_of(
        s,
        lambda: s.add(s.positive_part(r), s.log1p(s.exp(-size))),
        lambda: s.minimum(r, 0) - s.softplus(-size),
        lambda: size + s.log1p(s.exp(-2 * size)),
        lambda: s.switch(s.le(s.size(z), 1), s.square(z) / 2, s.size(z) - 0.5),
        lambda: s.square(inner) / 2 + (s.size(z) - inner),
        lambda: s.clip(z, -1, 1) * (z - s.clip(z, -1, 1) / 2),
        lambda: s.positive_part(r) ** s.pick(2, 3),
        lambda: s.square(s.positive_part(r)) + s.square(s.positive_part(-r)),
        lambda: s.positive_part(r) + s.expm1(s.minimum(r, 0)),
        lambda: s.mul(r, size),
        lambda: s.sign(r) * s.log1p(size),
        lambda: r / (1 + size),
        lambda: s.maximum(z, r) + s.log1p(s.exp(-s.size(z - r))),
    )


@written
def shifted_by_the_largest(s):
    x = s.vector("tie", s.pick(2, 3))
    terms = s.exp(x - s.max(x))
    return one_of(s, lambda: s.max(x) + s.log(s.sum(terms)), lambda: s.div(terms, s.sum(terms)))


@written
def special_arms(s):
    a, y = s.scalar("one"), s.either("positive")
    return one_of(
        s,
        lambda: s.switch(s.eq(a, 1), 0, s.mul(a - 1, s.log(y))),
        lambda: s.switch(s.eq(a, 1), y, y**a),
        lambda: s.ifelse(s.eq(a, 1), y, y**a),
        lambda: s.switch(s.eq(a - 1, 0), -y, (a - 1) * s.log(y) - y**a),
    )


@written
def fixed_zeros(s):
    x, zeros, rate = s.vector("zero"), s.data("zero", (2,)), s.scalar("positive")
    steep = s.pick(s.root, s.root, s.log, lambda x: x**0.75, lambda x: 1 / x)
    return one_of(
        s,
        lambda: s.mul(zeros, s.root(x)),
        lambda: s.dot(zeros, s.root(x)),
        lambda: s.root(s.mul(zeros, rate)),
        lambda: s.root(s.mul(zeros, s.exp(rate)) + s.square(zeros)),
        lambda: s.mul(zeros, rate) ** s.scalar("shape"),
        lambda: s.exp(rate * s.log(zeros)),
        lambda: s.logaddexp(s.log(zeros) + rate, x),
        lambda: steep(x)[0],
        lambda: steep(x * rate)[1:],
        lambda: s.switch(s.lt(0, zeros), steep(zeros * rate), rate),
        lambda: s.switch(s.lt(0.5, x), steep(x), s.square(x)),
        lambda: s.maximum(s.log(x), -1),
        lambda: s.root(s.positive_part(x - 0.5)),
    )


def removable_singularities(s):
    x, y = s.input("zero"), s.either("positive")
    r = s.length(s.vector("signed"))
    return one_of(
        s,
        lambda: s.switch(s.eq(x, 0), s.log(y), (y**x - 1) / x),
        lambda: s.switch(s.eq(x, 0), 1, s.pick(s.sin, s.expm1, s.log1p)(x) / x),
        lambda: s.switch(s.eq(x, 0), y, s.log1p(x * y) / x),
        lambda: s.pick(s.cos, s.cosh, s.i0, s.j0)(s.pick(s.root(x), r)),
        lambda: s.mul(s.pick(1 + r, 1 + r + r * r / 3), s.exp(-r)),
        lambda: s.exp(s.sum(s.log(s.vector("zero")))),
        lambda: s.arctan(y / x),
        lambda: s.exp(-y / x),
        lambda: s.arccos(1 - x) ** 2,
    )


def vanish(s):
    """Something that is 0 at special points."""
    x = s.input("signed")
    return one_of(
        s,
        *[lambda: x] * 4,
        lambda: s.mul(x, s.either("free", ())),
        lambda: s.input("tie") - s.either("tie", ()),
        lambda: s.input("one") - 1,
        lambda: s.log(s.input("one")),
        lambda: s.pick(s.sin, s.expm1, s.tanh, s.square, s.erf)(x),
        lambda: s.exp(x) - 1,
        lambda: s.add(s.square(x), s.square(s.scalar("signed"))),
    )


def break_at_zero(s, u):
    """A step with a pole or a kink where `u` is 0, and what would undo it."""
    return one_of(
        s,
        lambda: (s.root(u), s.square),
        lambda: (s.root(u), s.pick(s.cos, s.cosh, lambda y: y * s.sin(y), lambda y: y**3)),
        lambda: (u**0.25, lambda y: y**4),
        lambda: (s.log(u), s.pick(s.exp, s.sigmoid, s.softplus, s.tanh, lambda y: s.exp(2 * y))),
        lambda: (s.log(s.size(u)), lambda y: s.exp(2 * y)),
        lambda: (s.div(1, u), s.pick(lambda y: 1 / (1 + y), lambda y: 1 / (2 + y * y), s.arctan)),
        lambda: (u**-2, s.pick(lambda y: s.exp(-y), lambda y: y**-1, s.tanh, s.erfc)),
        lambda: (s.size(u), s.pick(s.square, s.cos, lambda y: y * u, lambda y: y - s.log1p(y))),
        lambda: (s.positive_part(u), s.pick(s.square, lambda y: y + s.minimum(u, 0))),
        lambda: (s.sign(u), s.pick(lambda y: y * s.size(u), lambda y: y * u * u)),
        lambda: (s.log1mexp(-u), s.exp),
        lambda: (u ** s.either("shape", ()), lambda y: y),
    )


def mix(s, y):
    """Something other than an element op."""
    y = y if s.shape else s.stack([y, s.either("free", ())])
    kept = slice(None) if s.shape else 1
    return one_of(
        s,
        lambda: s.pick(s.sum, s.prod, s.max, s.logsumexp, s.length, s.var)(y) * s.data("positive"),
        lambda: s.pick(s.cumsum, s.cumprod, lambda x: s.softmax(x, axis=0))(y)[kept],
        lambda: s.dot(s.data("zero", (2, 2)), y)[kept],
        lambda: y[[1, 0]][kept],
    )


def wrap(s, y, u):
    return one_of(
        s,
        lambda: s.pick(s.exp, s.log1p, s.expm1, s.sigmoid, s.softplus, s.tanh, s.arcsinh)(y),
        lambda: s.pick(s.square, s.neg, s.root, s.size, s.log, s.sin, s.cos, s.erf)(y),
        lambda: s.pick(s.add, s.mul)(y, s.pick(1, 2, 0.5, u)),
        lambda: s.pick(s.add, s.mul, s.sub, s.div, s.logaddexp)(y, s.either("free", ())),
        lambda: s.pick(s.mul, s.sub, s.maximum, s.minimum)(y, u),
        lambda: s.pick(s.add, s.mul, s.sub)(y, break_at_zero(s, u)[0]),
        lambda: s.div(1, s.add(1, y)),
        lambda: mix(s, y),
    )


def composition(s):
    u = vanish(s)
    y, undo = break_at_zero(s, u)
    for _ in range(s.pick(0, 0, 1, 1, 2)):
        y = wrap(s, y, u)
    y = s.pick(undo, undo, undo, lambda y: y)(y)
    for _ in range(s.pick(0, 0, 1, 2)):
        y = wrap(s, y, u)
    return y


def roots_of_polynomials(s):
    """Several zeros meet, and a root may or may not undo their order."""
    s.shape = ()
    zeros = [s.scalar(s.pick("zero", "zero", "signed")) for _ in range(s.pick(1, 2, 2, 3))]

    def factor():
        x = s.pick(*zeros)
        return s.pick(x, x, x, x, s.sin(x), s.expm1(x), x + s.pick(*zeros), 2 * x, 1 + x)

    def term():
        return s.mul(*(factor() for _ in range(s.pick(2, 2, 3, 3, 4))))

    total = one_of(
        s,
        term,
        lambda: s.add(term(), term()),
        lambda: s.sum(s.stack([term(), term()])),
        lambda: s.dot(s.stack([factor(), factor()]), s.stack([factor(), term()])),
        lambda: s.prod(s.stack([factor(), factor(), factor()])),
        lambda: 1 - s.cos(factor()),
        lambda: s.expm1(zeros[0]) - zeros[0],
        lambda: s.pick(lambda x: x - s.sin(x), lambda x: s.sin(x) - s.tanh(x))(zeros[0]),
        lambda: s.mul(factor(), s.cosh(factor()) - 1),
    )
    y = s.pick(s.root, s.root, lambda u: u ** (1 / 3), lambda u: u**0.25, lambda u: u**1.5)(total)
    other = s.pick(factor, lambda: s.size(factor()))
    return one_of(s, *[lambda: y] * 2, lambda: s.mul(y, other()), lambda: wrap(s, y, zeros[0]))


def compose(seed, library, make_input):
    """The name of a formula, and the formula."""
    if seed % 15 == 14:
        return compose_from_catalogue(seed, library, make_input)
    s = PointSpeller(seed, library, make_input)
    if seed % 15 == 9:
        return roots_of_polynomials.__name__, roots_of_polynomials(s)
    build = s.pick(*WRITTEN.values(), removable_singularities, *[composition] * 11)
    return build.__name__, build(s)


def compose_from_catalogue(seed, library, make_input):
    """The same for the formulas that rewrites look for, of whose inputs only a few vary."""
    random, room = Random(f"roles {seed}"), MAX_VARIED

    def make_own(name, domain, shape, dtype):
        nonlocal room
        varies = math.prod(shape) <= room and (room == MAX_VARIED or random.random() < 0.5)
        room -= math.prod(shape) * varies
        return make_input(
            name, spelling.DOMAINS[domain], shape, dtype, "varied" if varies else "argument"
        )

    return catalogue.compose(Speller(seed, library, make_own), catalogue.FORMULAS)
