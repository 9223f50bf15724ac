"""What the user says of a matrix is kept. Each factor here would lose its digits if squared."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.linalg
import scipy.special
from numpy.testing import assert_allclose
from pytensor.assumptions import assume

import tgraph

LOWER = np.array([[1, 0], [1, 1e-9]])
STACK = np.stack([LOWER, 3 * LOWER, 5 * LOWER])
MODE = tgraph.mode(verify=True)
cholesky = pt.linalg.cholesky


def tag(matrix, **tags):
    for name, value in tags.items():
        setattr(matrix.tag, name, value)
    return matrix


def square(factor):
    return factor @ factor.mT


def evaluate(graph, value, is_static=False):
    matrix = pt.tensor(shape=value.shape if is_static else (None,) * value.ndim)
    return pytensor.function([matrix], graph(matrix), mode=MODE)(value)


def far_from(matrix):
    for _ in range(100):
        matrix = abs(-matrix * 2) / 2 + 0 * matrix
    return matrix


# A formula of the promised matrix, that matrix, and the result.
FORMULAS = {
    "plain": (lambda m: cholesky(square(m)), LOWER, LOWER),
    "upper factor": (lambda m: cholesky(square(m), lower=False), LOWER, LOWER.T),
    "negative diagonal": (lambda m: cholesky(square(m)), LOWER * [1, -1], LOWER),
    "scaled factor": (lambda m: cholesky(square(3 * m)), LOWER, 3 * LOWER),
    "scaled rows": (lambda m: cholesky(square(m[:, :1].sum(1)[:, None] * m)), LOWER, LOWER),
    "scaled on one side": (lambda m: cholesky(4 * m @ m.T), LOWER, 2 * LOWER),
    "scaled square": (lambda m: cholesky(square(m) / (4 * m[0, 0])), LOWER, LOWER / 2),
    "negative square": (lambda m: cholesky(-2 * square(m)), LOWER, LOWER * np.nan),
    "scaled batch": (
        lambda m: cholesky(np.array([1.0, 9, 25])[:, None, None] * square(m)),
        LOWER,
        STACK,
    ),
    "broadcast": (lambda m: cholesky(pt.broadcast_to(square(m), (3, 2, 2))), LOWER, [LOWER] * 3),
    "new axis": (lambda m: cholesky(square(m[None])), LOWER, LOWER[None]),
    "batch": (lambda m: cholesky(square(m)), STACK, STACK),
    "one of a batch": (lambda m: cholesky(square(m[1])), STACK, STACK[1]),
    "one of the squares": (lambda m: cholesky(square(m)[1]), STACK, STACK[1]),
    "some of a batch": (lambda m: cholesky(square(m[[2, 0]])), STACK, STACK[[2, 0]]),
    "some of the squares": (lambda m: cholesky(square(m)[[2, 0]]), STACK, STACK[[2, 0]]),
    "in a loop": (
        lambda m: pytensor.map(lambda row: cholesky(square(row)), m, return_updates=False),
        STACK,
        STACK,
    ),
    "block": (lambda m: cholesky(square(m[1:, 1:])), scipy.linalg.block_diag(7, LOWER), LOWER),
    "wide": (lambda m: cholesky(square(m)), np.pad(LOWER, [(0, 0), (0, 2)]), LOWER),
    "tall": (lambda m: cholesky(square(m)), np.ones((2, 1)), LOWER * np.nan),
    "far": (lambda m: cholesky(square(far_from(m))), LOWER, LOWER),
    "determinant": (lambda m: pt.linalg.slogdet(square(m))[1], LOWER, np.log(1e-18)),
    "solve": (
        lambda m: pt.linalg.solve(square(m), np.array([0.0, 1]), assume_a="pos"),
        LOWER,
        [-1e18, 1e18],
    ),
    "general solve": (
        lambda m: pt.linalg.solve(square(m), np.array([0.0, 1])),
        LOWER,
        [-1e18, 1e18],
    ),
    "inverse": (lambda m: pt.linalg.inv(square(m)), LOWER, [[1e18, -1e18], [-1e18, 1e18]]),
}


@pytest.mark.parametrize("is_static", [False, True], ids=["unknown", "static"])
@pytest.mark.parametrize("promise", [tag, assume])
@pytest.mark.parametrize("formula", FORMULAS)
def test_a_triangular_factor_is_not_factored_again(formula, promise, is_static):
    graph, value, expected = FORMULAS[formula]
    result = evaluate(lambda m: graph(promise(m, lower_triangular=True)), value, is_static)
    assert_allclose(result, expected, rtol=1e-14)


@pytest.mark.parametrize("promise", [tag, assume])
def test_an_upper_factor(promise):
    graph = lambda m: cholesky(square(promise(m, upper_triangular=True).T))  # noqa: E731
    assert_allclose(evaluate(graph, LOWER.T), LOWER, rtol=1e-14)


@pytest.mark.parametrize(
    "graph",
    [
        lambda m: square(m.T),
        lambda m: square(m[::-1]),
        lambda m: square(m[1:, :-1]),
        lambda m: square(m + 1),
        lambda m: square(m) * (1 + np.eye(3)),
        lambda m: m @ (m * [1.0, 2, 3]).T,
    ],
)
def test_other_products_are_factored(graph):
    value = np.tril(np.arange(1.0, 10).reshape(3, 3))
    result = evaluate(lambda m: cholesky(graph(tag(m, lower_triangular=True))), value)
    assert_allclose(result, np.linalg.cholesky(graph(value)), rtol=1e-11)


def test_a_false_tag_promises_nothing():
    value = np.array([[2.0, 1], [1, 3]])
    result = evaluate(lambda m: cholesky(square(tag(m, lower_triangular=False))), value)
    assert_allclose(result, np.linalg.cholesky(square(value)))


def test_a_large_constant_mask_shows_a_factor():
    value = scipy.linalg.block_diag(np.eye(70), LOWER)
    assert_allclose(evaluate(lambda m: cholesky(square(m * np.tri(72))), value), value, rtol=1e-14)


def test_a_matrix_tagged_as_semidefinite():
    matrix, value = tag(pt.dmatrix(), psd=True), np.array([[2.0, 1], [1, 3]])
    outputs = [pt.linalg.solve(matrix, np.ones(2)), pt.linalg.det(matrix)]
    assert "lu_factor" not in tgraph.to_mlir([matrix], outputs, after="structure")
    fn = pytensor.function([matrix], outputs, mode=MODE)
    assert_allclose(np.hstack(fn(value)), [0.4, 0.2, 5])
    assert fn(np.ones((2, 2)))[1] == 0
    assert np.isnan(fn(value * np.nan)[1])


@pytest.mark.parametrize("shape", [(3, 3), (2, 3), (3, 2)])
def test_products_with_a_diagonal_of_unknown_shape(shape):
    d, left, right = pt.dmatrices(3)
    diagonal = assume(d, diagonal=True)
    outputs = [left @ diagonal, diagonal @ right]
    assert "tgraph.dot" not in tgraph.to_mlir([d, left, right], outputs, after="structure")
    fn = pytensor.function([d, left, right], outputs, mode=MODE)
    value = np.eye(*shape) * np.arange(2, 2 + shape[1])
    a, b = (np.random.default_rng(0).normal(size=size) for size in [(4, shape[0]), (shape[1], 4)])
    for result, expected in zip(fn(value, a, b), [a @ value, value @ b], strict=True):
        assert_allclose(result, expected)
    with pytest.raises(ValueError, match="mismatch"):
        fn(value, a, np.ones((5, 4)))


def normal(z):
    return -z @ z / 2 - len(z) * np.log(2 * np.pi) / 2


def student(z):
    gammas = scipy.special.gammaln([(4 + len(z)) / 2, 2]) @ [1, -1]
    return gammas - len(z) * np.log(4 * np.pi) / 2 - (4 + len(z)) / 2 * np.log1p(z @ z / 4)


# A likelihood, the density of its whitened data, and the derivative of that in log(z @ z) / 2.
LIKELIHOODS = {
    "MvNormal": (lambda c, y: pm.MvNormal("y", 0, chol=c, observed=y), normal, lambda z: -z @ z),
    "batch of data": (
        lambda c, y: pm.MvNormal("y", 0, chol=c, observed=y[None, None]),
        normal,
        lambda z: -z @ z,
    ),
    "MvStudentT": (
        lambda c, y: pm.MvStudentT("y", 4, mu=0 * y, chol=c, observed=y),
        student,
        lambda z: -(4 + len(z)) * (z @ z) / (4 + z @ z),
    ),
    "MatrixNormal": (
        lambda c, y: pm.MatrixNormal(
            "y", 0 * y[:, None], rowchol=c, colchol=np.eye(1), observed=y[:, None]
        ),
        normal,
        lambda z: -z @ z,
    ),
}


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_a_model_uses_a_factor_from_data(likelihood):
    declare, density, slope = LIKELIHOODS[likelihood]
    z = np.array([0.5, -2])
    factor = np.array([[1, 0], [1, 2.0**-30]])
    with pm.Model() as model:
        declare(pt.exp(pm.Flat("s")) * pm.Data("factor", factor), factor @ z)
    logp, dlogp = model.compile_logp(mode=MODE), model.compile_dlogp(mode=MODE)
    assert_allclose(logp({"s": 0.0}), density(z) + 30 * np.log(2), rtol=1e-12)
    assert_allclose(dlogp({"s": 0.0}), -slope(z) - 2, rtol=1e-6)


@pytest.mark.parametrize("log_diagonal", [-15.0, -20.0])
def test_a_model_uses_an_lkj_factor(log_diagonal):
    with pm.Model() as model:
        chol, _, _ = pm.LKJCholeskyCov("c", n=2, eta=2, sd_dist=pm.HalfNormal.dist(1))
        y = pm.MvNormal("y", 0, chol=chol, observed=np.ones((1, 2)))
    point = {"c_cholesky-cov-packed__": np.array([0, 1, log_diagonal])}
    fn = model.compile_logp([y], mode=MODE)
    assert_allclose(fn(point), normal(np.array([1.0, 0])) - log_diagonal, rtol=1e-12)
    gradient = model.compile_fn(
        pt.grad(pm.pytensorf.rewrite_pregrad(model.logp([y])), model.value_vars[0]), mode=MODE
    )
    assert_allclose(gradient(point), [0, 0, -1], atol=1e-9)
