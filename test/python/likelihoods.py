"""Seeded likelihoods, large enough for the rewrites that only pay on much data.

Each takes a generator and a vector of three parameters, and is spelled in a random way.
"""

import numpy as np
import pytensor
import pytensor.tensor as pt

REWRITES = {
    "chosen-arm",
    "diagonal-of-gather",
    "distribute-product",
    "dot-of-combination",
    "expand-complex",
    "leave-log-space",
    "lower-half-only",
    "matrix-before-gather",
    "plain-first",
    "solve-by-groups",
    "sparse-data",
    "transpose-into-product",
}
KINDS = []


def kind(build):
    KINDS.append(build)
    return build


def one_of(random, *spellings):
    return spellings[random.integers(len(spellings))]()


def normal_density(random, covariance, y):
    factor = pt.linalg.cholesky(covariance)
    z = pt.linalg.solve_triangular(factor, y, lower=True, b_ndim=1)
    form = one_of(
        random,
        lambda: (z**2).sum(),
        lambda: (z * z).sum(-1).sum(),
        lambda: (y * pt.linalg.cho_solve((factor, True), y, b_ndim=1)).sum(),
    )
    return -form / 2 - pt.log(pt.diagonal(factor, axis1=-2, axis2=-1)).sum()


@kind
def censored(random, p):
    shape = one_of(random, lambda: (300,), lambda: (40, 7), lambda: (5000,))
    y, is_cut = random.gamma(2, size=shape), random.random(shape) < random.uniform(0, 0.6)
    a, x = pt.exp(p[0]), y * pt.exp(p[1] + p[2] * random.normal(size=shape))
    tail = one_of(
        random,
        lambda: pt.log(pt.gammaincc(a, x)),
        lambda: pt.log1p(-pt.gammainc(a, x / 9)),
        lambda: pt.log(pt.betainc(a, 2.5, x / (1 + x))),
    )
    seen = (a - 1) * pt.log(x) - x
    return one_of(
        random,
        lambda: pt.switch(is_cut, tail, seen),
        lambda: pt.switch(~is_cut, seen, 2 * tail) / 3,
        lambda: pt.switch(y > 9, 0, pt.switch(is_cut, tail, seen)),
    ).sum()


@kind
def grouped(random, p):
    groups, order, rows = random.integers(1, 5), random.integers(1, 8), random.integers(70, 200)
    group = random.integers(-groups, groups, size=rows)
    scales = pt.exp(p[0] * random.normal(size=(groups, order)))
    base = np.eye(order) + pt.sigmoid(p[1])
    roots = pt.tril(scales[:, :, None] * base)
    covariance = one_of(
        random,
        lambda: (scales[:, :, None] * base * scales[:, None, :])[group],
        lambda: scales[group][:, :, None] * base * scales[group][:, None, :],
        lambda: roots[group] @ roots[group].mT,
    )
    return normal_density(random, covariance, random.normal(size=(rows, order)) - p[2])


@kind
def neighbours(random, p):
    rows, columns = random.integers(70, 120, size=2)
    w = random.normal(size=(rows, columns)) * (random.random((rows, columns)) < 0.03)
    x = pt.sin(p[0] * random.normal(size=(columns, 3)) + p[1] * p[2])
    product = one_of(random, lambda: w @ x, lambda: w @ x[:, 0], lambda: x.T @ w.T)
    return pt.cos(product).sum()


@kind
def process(random, p):
    count = random.integers(96, 140)
    x = random.uniform(0, 9, (count, random.integers(1, 3)))
    scaled = x / pt.exp(p[0])
    square = one_of(
        random,
        lambda: ((x[:, None] - x) ** 2).sum(-1) / pt.exp(2 * p[0]),
        lambda: pt.clip(
            (scaled**2).sum(1)[:, None] + (scaled**2).sum(1) - 2 * scaled @ scaled.T, 0, 1e9
        ),
    )
    distance = pt.sqrt(square + 1e-6)
    kernel = one_of(random, lambda: pt.exp(-square), lambda: (1 + distance) * pt.exp(-distance))
    covariance = pt.exp(p[1]) * kernel + pt.exp(p[2]) * np.eye(count)
    y = pt.as_tensor(random.normal(size=count))
    return one_of(
        random,
        lambda: normal_density(random, covariance, y),
        lambda: normal_density(random, covariance, y - p[1]),
        lambda: pt.tanh(pt.linalg.cholesky(covariance) @ y).sum(),
    )


@kind
def regimes(random, p):
    states, steps = random.integers(2, 7), random.integers(40, 80)
    is_allowed = one_of(
        random, lambda: np.ones((states, states), bool), lambda: np.tri(states, dtype=bool).T
    )
    moves = pt.switch(is_allowed, p[0] * random.normal(size=(states, states)), -np.inf)
    # The wider spread makes some probabilities underflow.
    y = random.normal(size=(steps, 1)) * random.choice([1, 1, 90])
    fits = -((y - p[1] * np.arange(states) * 9) ** 2) / pt.exp(p[2]) / 9
    step = one_of(
        random,
        lambda: lambda fit, a: fit + pt.logsumexp(a[:, None] + moves, axis=0),
        lambda: lambda fit, a: pt.logsumexp(moves.T + a + fit[:, None], axis=1),
        lambda: lambda fit, a: pt.logsumexp((a + fit)[:, None] + moves, axis=0) - 1,
    )
    return pt.logsumexp(pytensor.scan(step, [fits[1:]], [fits[0]], return_updates=False)[-1])


@kind
def resonances(random, p):
    s = random.uniform(0.3, 2, 50)
    first, second = 1 / (1 + p[0] - s - 0.3j), pt.exp(1j * p[1]) / (2 - s * (1 + 1j * pt.exp(p[2])))
    return pt.log(abs(one_of(random, lambda: first, lambda: pt.sqrt(first)) + second) ** 2).sum()


@kind
def classes(random, p):
    x, labels = random.normal(size=(3, 90)), random.integers(3, size=90)
    scores = one_of(
        random,
        lambda: p[:, None] * x,
        lambda: (pt.sin(p[0] * x).T @ pt.cos(p[:, None] * p)).T,
    )
    shares = pt.special.softmax(scores, axis=0)
    picked = one_of(random, lambda: pt.diag(shares[labels]), lambda: pt.diag(shares.T[:, labels]))
    return pt.log(picked).sum()


@kind
def stepped(random, p):
    def step(weight, y):
        for _ in range(3):
            y = y + pt.stack([(p[0] - y[1]) * y[0], (p[1] * y[0] - weight) * y[1]]) / 50
        return y

    weights = random.random(40) * (random.random(40) < 0.7)
    path = pytensor.scan(step, [weights], [pt.ones(2) + p[2]], return_updates=False)
    return one_of(random, lambda: pt.log(path).sum(), lambda: path[-1].prod())


@kind
def votes(random, p):
    group, is_yes = random.integers(3, size=3000), random.random(3000) < 0.4
    chance = pt.sigmoid(p[group] + p[0] * random.integers(9, size=3000) / 9)
    kept = pt.switch(pt.eq(chance, 0), 1e-16, chance)
    chance = one_of(random, lambda: chance, lambda: pt.switch(pt.eq(kept, 1), 1 - 1e-16, kept))
    terms = pt.switch(is_yes, pt.log(chance), pt.log1p(-chance))
    return pt.switch((chance <= 1).all(), terms, -np.inf).sum() - (p**2).sum()


@kind
def field(random, p):
    count = random.integers(70, 100)
    w, d = random.random((count, count)) < 0.03, np.diag(random.uniform(1, 4, count))
    z = pt.sin(p[2] * random.normal(size=count))
    precision = one_of(
        random, lambda: pt.exp(p[0]) * (d - p[1] * w), lambda: (d * p[0] + w).T / (2 + p[1])
    )
    return one_of(random, lambda: z @ precision @ z, lambda: pt.cos(precision @ z).sum())


@kind
def filtered(random, p):
    states = one_of(random, lambda: random.integers(6, 14), lambda: random.integers(32, 40))
    shift = pt.as_tensor(0.8 * np.eye(states, k=1))
    moves = one_of(random, lambda: shift[0].set(p[0] / states), lambda: shift[:2, 0].set(p[:2]))
    design = pt.as_tensor(np.eye(1, states))

    def step(y, mean, spread):
        variance = design @ spread @ design.T + pt.exp(p[2])
        gain, miss = spread @ design.T / variance[0, 0], y - mean[0]
        kept = np.eye(states) - gain @ design
        spread = kept @ spread @ kept.T + pt.exp(p[2]) * gain @ gain.T
        term = pt.log(variance[0, 0]) + miss**2 / variance[0, 0]
        return moves @ (mean + gain[:, 0] * miss), moves @ spread @ moves.T + np.eye(states), term

    starts = [pt.zeros(states), pt.as_tensor(np.eye(states)), None]
    return pytensor.scan(step, [random.normal(size=6)], starts, return_updates=False)[2].sum()


@kind
def heavy_tails(random, p):
    shape = one_of(random, lambda: (900,), lambda: (70, 30), lambda: (3, 500))
    z, is_yes = random.normal(size=shape) * pt.exp(p[0]) - p[1], random.random(shape) < 0.5
    return one_of(
        random,
        lambda: -(2 + p[2]) * pt.log1p(z**2 / (3 + 2 * p[2])),
        lambda: pt.switch(is_yes, -pt.softplus(-z), -pt.softplus(z)) + p[2],
        lambda: pt.logaddexp(-(z**2), p[2] - (z - 1) ** 2),
        lambda: pt.log(pt.exp(p[2]) + z**2) - pt.log(1 + z**4),
    ).sum()
