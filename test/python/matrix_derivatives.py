"""Derivatives of a function of a few numbers, in every mode, beside differences of NumPy's."""

import functools
import itertools

import numpy as np
import pytensor
import pytensor.tensor as pt
from numpy.testing import assert_allclose

import tgraph

STENCIL = {1: 4 / 5, 2: -1 / 5, 3: 4 / 105, 4: -1 / 280}


def differentiate(function, step=4e-3):
    """The gradient by differences of order 8, which are exact for a polynomial up to that."""

    def gradient(point):
        return (
            np.array(
                [
                    sum(
                        c * (function(point + k * h) - function(point - k * h))
                        for k, c in STENCIL.items()
                    )
                    for h in step * np.eye(len(point))
                ]
            )
            / step
        )

    return gradient


def forward(y, x):
    direction = pt.tensor(shape=x.type.shape)
    rate = tgraph.jvp(y, x, direction)
    return tgraph.vectorize(rate, {direction: pt.eye(x.shape[0])})


def reverse(y, x):
    return tgraph.grad(y, x)


FIRST = [reverse, forward]
USUAL = [*FIRST, tgraph.hessian]
OTHER_SECOND = [
    lambda y, x: forward(forward(y, x), x),
    lambda y, x: reverse(forward(y, x)[0], x)[None],
    lambda y, x: reverse(reverse(y, x)[0], x)[None],
]


def compile_derivatives(build, size, takes):
    x = pt.tensor("x", shape=(size,))
    y = build(x)
    return tgraph.function([x], [take(y, x) for take in takes])


def check(function, bases, points, takes=USUAL, tolerance=1e-6, may_be_loud=False):
    """`function(xp, base, x)` at each base and point, compiled once.

    `tolerance` is relative to the largest element, if that is over 1.
    """
    base = pytensor.shared(bases[0], shape=bases[0].shape)
    compiled = compile_derivatives(lambda x: function(pt, base, x), len(points[0]), takes)
    for matrix, point in itertools.product(bases, np.array(points, float)):
        base.set_value(matrix)
        gradient = differentiate(functools.partial(function, np, matrix))
        truths = {1: gradient(point)}
        for got in compiled(point):
            if got.ndim not in truths:
                truths[2] = differentiate(gradient)(point)
            want = truths[got.ndim][: len(got)]
            got = np.where(np.isfinite(got) | (not may_be_loud), got, want)
            limit = tolerance * max(1, abs(want).max())
            assert_allclose(got, want, rtol=0, atol=limit, equal_nan=False, err_msg=f"at {point}")
