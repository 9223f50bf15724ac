"""Diagonals, chains of products, Kronecker products and block-diagonal matrices."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from pytensor.tensor import linalg

import tgraph

RNG = np.random.default_rng(0)
COMPOSITES = {"kronecker": linalg.kron, "blocks": linalg.block_diag}


def positive_definite(order):
    root = RNG.normal(size=(order, order))
    return root @ root.T / order + np.eye(order)


def columns(matrix):
    return pt.cos(pt.arange(2.0 * matrix.shape[0])).reshape((-1, 2))


# The rewrite that each formula needs, and the formula.
OF_COMPOSITES = {
    "product": ("multiply-by-parts", lambda m: m @ columns(m)),
    "vector": ("multiply-by-parts", lambda m: columns(m)[:, 0] @ m),
    "transposed": ("multiply-by-parts", lambda m: m.T @ columns(m)),
    "solve": ("solve-by-parts", lambda m: linalg.solve(m, columns(m))),
    "solve_vector": ("solve-by-parts", lambda m: linalg.solve(m, columns(m)[:, 1])),
    "inverse": ("invert-by-parts", linalg.inv),
    "determinant": ("determinant-by-parts", linalg.det),
    "log_determinant": ("determinant-by-parts", lambda m: linalg.slogdet(m)[1]),
}
DIAGONALS = {
    "product": ("diagonal-of-product", lambda a, b: pt.diag(a @ b)),
    "wide": ("diagonal-of-product", lambda a, b: pt.diagonal(a[:2] @ b)),
    "tall": ("diagonal-of-product", lambda a, b: pt.diagonal(a @ b[:, :2])),
    "trace": ("diagonal-of-product", lambda a, b: pt.trace(b @ a)),
    "batch": (
        "diagonal-of-product",
        lambda a, b: pt.diagonal(pt.stack([a, a * a]) @ pt.stack([b, b + 1]), axis1=1, axis2=2),
    ),
    "formula": ("diagonal-of-formula", lambda a, b: pt.diag(pt.exp(a @ a.T) - b.T @ b)),
    "above": (None, lambda a, b: pt.diagonal(a @ b, 1)),
    "written": ("diagonal-of-write", lambda a, b: pt.diag(pt.diag(a[:, 0] * b[1]))),
}


@pytest.fixture
def check_rewrite(fired):
    """The value, and the gradient by both routes, against PyTensor with no rewrites."""

    def check_rewrite(rewrite, formula, *values, is_static=False):
        inputs = [pt.tensor(shape=x.shape if is_static else (None,) * x.ndim) for x in values]
        result = formula(*inputs)
        cost = (result.ravel() * pt.sin(1.0 + pt.arange(result.size))).sum()
        slopes = pt.grad(cost, inputs)
        expected = pytensor.function(inputs, [result, *slopes], Mode("py", None))(*values)
        assert not rewrite or fired(tgraph.function(inputs, result), rewrite)
        for own in slopes, tgraph.grad(cost, inputs):
            actual = tgraph.function(inputs, [result, *own])(*values)
            for got, want in zip(actual, expected, strict=True):
                assert_allclose(got, want, rtol=1e-9, atol=1e-11 * np.abs(want).max(), strict=True)

    return check_rewrite


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize("kind", COMPOSITES)
@pytest.mark.parametrize("name", OF_COMPOSITES)
def test_linear_algebra_by_parts(check_rewrite, name, kind, is_static):
    rewrite, formula = OF_COMPOSITES[name]
    parts = RNG.normal(size=(3, 3)) - 3 * np.eye(3), np.eye(13) + RNG.normal(size=(13, 13)) / 9
    check_rewrite(rewrite, lambda *p: formula(COMPOSITES[kind](*p)), *parts, is_static=is_static)


@pytest.mark.parametrize("kind", COMPOSITES)
def test_a_normal_density_by_parts(check_rewrite, kind):
    def density(a, b):
        factor = linalg.cholesky(COMPOSITES[kind](a + a.T, b + b.T))
        whitened = linalg.solve_triangular(factor, columns(factor), lower=True)
        return (whitened**2).sum() + pt.log(pt.diag(factor)).sum()

    check_rewrite("factor-by-parts", density, positive_definite(4), positive_definite(5))


def test_two_negative_definite_factors_have_a_cholesky_factor(native):
    parts = -positive_definite(3), -positive_definite(4)
    factor = native(lambda a, b: linalg.cholesky(linalg.kron(a, b)), *parts)(*parts)
    assert_allclose(factor, np.linalg.cholesky(np.kron(*parts)), atol=1e-14)


@pytest.mark.parametrize("kind", COMPOSITES)
def test_parts_need_not_be_square(compare, native, kind):
    parts = RNG.normal(size=(2, 3)), RNG.normal(size=(3, 2))
    compare(lambda *p: (m := COMPOSITES[kind](*p)) @ columns(m), *parts)
    determinant = native(lambda *p: linalg.det(COMPOSITES[kind](*p)), *parts)
    assert determinant(*parts) == 0
    with pytest.raises(ValueError, match="square"):
        determinant(parts[0], np.eye(2))


@pytest.mark.parametrize("kind", COMPOSITES)
def test_columns_of_the_wrong_length_raise(native, kind):
    values = np.eye(2), np.eye(3), np.ones(12)
    for operation in pt.dot, linalg.solve:
        function = native(lambda a, b, y, f=operation: f(COMPOSITES[kind](a, b), y), *values)
        with pytest.raises(ValueError):
            function(*values)


@pytest.mark.parametrize("is_static", [False, True])
@pytest.mark.parametrize("name", DIAGONALS)
def test_diagonals(check_rewrite, name, is_static):
    values = RNG.normal(size=(5, 3)), RNG.normal(size=(3, 5))
    check_rewrite(*DIAGONALS[name], *values, is_static=is_static)


def test_the_operands_of_a_diagonal_must_still_agree(native):
    for formula in pt.dot, pt.add:
        values = np.ones((2, 3)), np.ones((2, 4))
        with pytest.raises(ValueError):
            native(lambda a, b, f=formula: pt.diagonal(f(a, b)), *values)(*values)


def test_a_chain_is_multiplied_from_its_thin_end(check_rewrite):
    values = RNG.normal(size=(40, 3)), RNG.normal(size=40)
    check_rewrite("reorder-products", lambda u, y: u @ u.T @ y, *values, is_static=True)
    check_rewrite("reorder-products", lambda u, y: y @ (u @ u.T), *values, is_static=True)


def test_a_sum_of_products_is_multiplied_term_by_term(check_rewrite):
    values = RNG.normal(size=(9, 12)), RNG.normal(size=(12, 9)), RNG.normal(size=9)
    for formula in (
        lambda a, b, y: (a @ b - (a @ a.T).T) @ y,
        lambda a, b, y: y @ -(a @ b + b.T @ b),
    ):
        check_rewrite("distribute-product", formula, *values, is_static=True)
