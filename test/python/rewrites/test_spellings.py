"""Stabilisation does not depend on views, broadcasts, casts, scalars or the number of terms."""

import functools
import operator

import numpy as np
import pytensor.tensor as pt
import pytest
from scipy import special

import tgraph

X = np.array([[800.0, 1.0], [-800.0, 2.0]])
B = np.array([801.0, 3.0])
V = np.array([1.0, 2.0, 3.0])
LENGTHS = pytest.mark.parametrize("length", [18, 40, 300])


def product(factors):
    return functools.reduce(operator.mul, factors)


@pytest.mark.parametrize("offset", [0, 800])
def test_weighted_scalar_and_vector_exponentials(check, offset):
    def graph(s, v):
        y = pt.log(2 * pt.exp(s) + pt.exp(v))
        return [y, *pt.grad(y.sum(), [s, v])]

    total = 2 * np.exp(0.5) + np.exp(V)
    want = np.log(total) + offset, (2 * np.exp(0.5) / total).sum(), np.exp(V) / total
    check(graph, [0.5 + offset, V + offset], want)


def test_logaddexp_with_a_broadcast_operand(check):
    def graph(x, b):
        y = pt.log(pt.exp(x) + pt.exp(b))
        return [y, *pt.grad(y.sum(), [x, b])]

    check(graph, [X, B], (np.logaddexp(X, B), special.expit(X - B), special.expit(B - X).sum(0)))


def test_quotient_of_exponentials_with_a_broadcast_operand(check):
    check(lambda x, b: pt.exp(x) / pt.exp(b), [X, B], np.exp(X - B))


def test_product_of_a_scalar_exponential_and_a_shared_one(check):
    def graph(s, v):
        return [pt.exp(s) * pt.exp(v), pt.exp(v)]

    check(graph, [800.0, V - 800], (np.exp(V), np.zeros(3)))


def test_cross_entropy_of_ravelled_probabilities(check):
    def graph(z, y):
        p = pt.sigmoid(z).ravel()
        terms = y * pt.log(p) + (1 - y) * pt.log(1 - p)
        return [terms, pt.grad(terms.sum(), z)]

    want = [-np.log1p(np.exp(-40)), -40], [[special.expit(-40)], [-1]]
    check(graph, [[[40.0], [40.0]], [1.0, 0.0]], want)


def test_logarithm_behind_many_views(check):
    def views(x):
        for _ in range(10):
            x = x.T[::-1].ravel().reshape((2, 2))
        return x

    check(lambda x: pt.log(views(pt.sigmoid(x))), [X], views(special.log_expit(X)))


def test_logarithm_behind_a_widening_cast(check):
    x = np.float32([-200, 200])
    check(lambda x: pt.log(1 + pt.exp(x).astype("float64")), [x], np.logaddexp(0, [-200, 200.0]))


def test_row_logsumexp_after_subtracting_the_overall_maximum(check):
    check(lambda x: pt.log(pt.exp(x - x.max()).sum(1)), [X], [0, -798])


def test_softmax_after_subtracting_the_maximum_of_something_else(check):
    def graph(x, y):
        terms = pt.exp(x - y.max())
        return terms / terms.sum()

    check(graph, [V, V + 900], special.softmax(V))


def test_shares_with_a_reference_category(check):
    def graph(a, b):
        total = 1 + pt.exp(a) + pt.exp(b)
        return [pt.log(total), pt.exp(a) / total]

    check(graph, [800.0, 801.0], (np.logaddexp(800, 801), special.expit(-1)))


@LENGTHS
def test_log_of_a_sum_of_many_exponentials(check, length):
    def graph(x):
        y = pt.log(sum(pt.exp(x[k]) for k in range(length)))
        return [y, pt.grad(y, x)]

    x = 800.0 + np.arange(length) / 8
    check(graph, [x], (np.logaddexp.reduce(x), special.softmax(x)))


@LENGTHS
def test_log_of_a_product_of_many_sigmoids(check, length):
    x = np.full(length, -800.0)
    check(lambda x: pt.log(product(pt.sigmoid(x[k]) for k in range(length))), [x], x.sum())


@LENGTHS
def test_log_of_one_plus_many_terms(check, length):
    x = np.full(length, 1e-20)
    check(lambda x: pt.log(sum((x[k] for k in range(length)), 1)), [x], x.sum())


@LENGTHS
def test_distant_terms_and_factors_cancel(check, length):
    def graph(large, zero, x):
        parts = [x[k] for k in range(length)]
        return [sum(parts, large) - large, product([zero, *parts]) / zero]

    check(graph, [1e30, 0.0, np.ones(length)], (length, 1))


@LENGTHS
def test_distant_factors_form_a_stable_pair(check, length):
    def graph(z, x):
        parts = [x[k] for k in range(length)]
        return [product([pt.exp(z), *parts, last]) for last in (pt.sigmoid(-z), pt.exp(1 - z))]

    check(graph, [800.0, np.ones(length)], (1, np.e))


@LENGTHS
def test_gradient_of_many_logarithms_of_one_sigmoid(check, length):
    def slope(z, w):
        p = pt.sigmoid(z)
        return pt.grad(sum(pt.log(p) * w[k] + p * w[k] for k in range(length)), z)

    check(slope, [-800.0, np.ones(length)], length)


def test_leaving_one_term_out_does_not_repeat_the_sum():
    xs = pt.dscalars(256)
    total = sum(xs)
    listing = tgraph.to_mlir(xs, [total - x for x in xs], after="stabilize")
    assert listing.count("%") < 60 * len(xs)


def test_log_of_the_product_of_a_fill(check):
    check(lambda s, x: pt.log(pt.prod(s * pt.ones_like(x))), [2.0, V], np.log(8))


def test_a_product_is_taken_from_left_to_right(check):
    check(lambda x, y: pt.mul(1e-200, x, y), [1e200, 1e200], 1e200)


@pytest.mark.parametrize(
    ("op", "graph"),
    [
        ("logaddexp", lambda x: pt.log(pt.exp(x) + pt.exp(x.T))),
        ("logaddexp", lambda x: pt.logaddexp(x, x.T)),
        ("logsumexp", lambda x: pt.log(pt.exp(x).sum(1))),
        ("logsumexp", lambda x: pt.logsumexp(x, 1)),
        ("softmax", lambda x: pt.exp(x) / pt.exp(x).sum(0)),
        ("softmax", lambda x: pt.special.softmax(x, axis=1)),
        ("log_softmax", lambda x: pt.log(pt.special.softmax(x, axis=1))),
        ("log_softmax", lambda x: pt.special.log_softmax(x, axis=0)),
        ("log_ndtr", lambda x: pt.log(0.5 + 0.5 * pt.erf(x))),
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_stabilize_leaves_whole_ops(op, graph, dtype):
    x = pt.matrix(dtype=dtype)
    listing = tgraph.to_mlir([x], graph(x), after="stabilize")
    assert f"tgraph.{op} " in listing
    assert not any(part in listing for part in ("tgraph.exp ", "tgraph.log ", "maximum")), listing
