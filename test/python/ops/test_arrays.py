"""Sorting, searching, masks, complex numbers and float16, against PyTensor's Python linker."""

import numpy as np
import pytensor
import pytensor.scalar as ps
import pytensor.tensor as pt
import pytest
from pytensor.tensor import extra_ops
from pytensor.tensor.elemwise import Elemwise

VALUES = np.array([[3, -1, 3, 0], [0, 7, -1, 2], [3, -1, 3, 0]])
FORMULAS = {
    "sort": lambda x: [pt.sort(x, 0), pt.argsort(x, -1, kind="stable"), pt.sort(x, None)],
    "argmax": lambda x: [x.argmax(), x.argmax(0), x.argmin(1), x[None].argmax((0, 2))],
    "unique": lambda x: [*pt.unique(x, True, True, True), *pt.unique(x, True, True, True, axis=0)],
    "searchsorted": lambda x: [
        pt.searchsorted(pt.sort(x[1]), x),
        pt.searchsorted(x[1], x, "right", x[1].argsort()),
    ],
    "nonzero": lambda x: [*x.nonzero(), *x[:0].nonzero()],
    "masks": lambda x: [x[x > 0], x[x[:, 0] > 0, 1:], x[:, x[0] > 0].set(5), x[x < 3].inc(1)],
    "repeat": lambda x: [pt.repeat(x, [2, 0, 1], 0), pt.repeat(x, 2, 1), pt.tile(x, 2)],
    "diagonals": lambda x: [
        pt.fill_diagonal(x, np.int8(9)),
        pt.fill_diagonal_offset(x, np.int8(9), -1),
        pt.diag(x[0], 1),
    ],
    "raveling": lambda x: [
        *pt.unravel_index(x.argsort(None, kind="stable"), (2, 6), "F"),
        pt.ravel_multi_index((x.astype(int), x[0].astype(int)), (2, 3), mode="wrap"),
    ],
    "choose": lambda x: [
        pt.choose(x[0].astype(int), x, "clip"),
        pt.choose((x > 0).astype(int), pt.stack([x, -x])),
    ],
    "permute": lambda x: pt.permute_row_elements(x, [2, 0, 3, 1], inverse=True),
    "pad": lambda x: [pt.pad(x, 2, mode) for mode in ("constant", "edge", "wrap", "symmetric")],
    "others": lambda x: [
        extra_ops.bartlett(x.shape[1]),
        (x / 2).cumprod(1),
        pt.einsum("ij,kj->ik", x, x),
        pt.roll(x, 1, 1),
    ],
    "vectorize": lambda x: pt.vectorize(lambda row: pt.concatenate([row[::2], row]), "(n)->(m)")(
        x[None] + x[:2, None]
    ),
}


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32", "float64"])
@pytest.mark.parametrize("name", FORMULAS)
def test_matches_the_python_linker(compare, name, dtype):
    compare(FORMULAS[name], VALUES.astype(dtype))


@pytest.mark.parametrize("name", ["sort", "argmax", "unique", "searchsorted", "nonzero"])
def test_nan_comes_last(compare, name):
    compare(FORMULAS[name], np.where(VALUES == -1, np.nan, VALUES))


@pytest.mark.parametrize(
    ("graph", "exception"),
    [
        (lambda x: x[x[0] > 0], IndexError),
        (lambda x: x[:0].argmax(0), ValueError),
        (lambda x: x[[0, 1]].set(x[: x[0, 0] - 2]), ValueError),
        (lambda x: pt.repeat(x, x[0], 1), ValueError),
        (lambda x: pt.choose(x[0], x), ValueError),
        (lambda x: pt.unravel_index(x, (2, 2)), ValueError),
    ],
)
def test_errors_are_numpys(native, graph, exception):
    with pytest.raises(exception):
        native(graph, VALUES)(VALUES)


def test_composites_and_products_without_zeros(compare):
    a, b = ps.float64(), ps.float64()
    fused = Elemwise(ps.Composite([a, b], [ps.exp(a) * b, a - b]))
    compare(
        lambda x: [*fused(x, x[:1].sum(0, keepdims=True)), pt.grad(x.prod(1).sum(), x)], VALUES / 2
    )


COMPLEX = {
    "arithmetic": lambda z: [
        z + 1,
        z * z[::-1],
        2 / z,
        -z.conj(),
        z**2,
        z**z,
        abs(z),
        z.real,
        z.imag,
    ],
    "functions": lambda z: [
        f(z) for f in (pt.exp, pt.log, pt.sqrt, pt.sin, pt.tanh, pt.arccos, pt.expm1, pt.log1p)
    ],
    "layout": lambda z: [
        z.T,
        z[1],
        z.reshape([-1]),
        z[[0, 0]].inc(1j),
        pt.stack([z, z.real]),
        z[0, 0],
        z.shape,
    ],
    "reductions": lambda z: [
        z.sum(),
        z.cumsum(1),
        z @ z.T,
        pt.eq(z, z[::-1]),
        pt.switch(z.real > 0, z, 0),
    ],
}


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("name", COMPLEX)
def test_complex(compare, name, dtype):
    z = (VALUES[:2] / 4 + 1j * (VALUES[1:] / 8 + 0.1)).astype(dtype)
    compare(COMPLEX[name], z, tolerance=1e-12 if dtype == "complex128" else 1e-5)


def test_complex_state_in_a_loop(native):
    powers = native(
        lambda z: pytensor.scan(lambda s: s * z, None, z, n_steps=3, return_updates=False), 1j
    )
    assert powers(1j).tolist() == [-1, -1j, 1]


def test_float16_rounds_after_each_op(native):
    x = np.array([1e-7, 0.1, 1.0009765625, 300, 65504], "float16")
    wide = np.array([1 + 2.0**-11 + 2.0**-40, 65520, 2.0**-25])
    results = native(lambda x, wide: [x * x + x, x[::-1], wide.astype("float16")], x, wide)(x, wide)
    with np.errstate(over="ignore"):
        for actual, expected in zip(
            results, [x * x + x, x[::-1], wide.astype("float16")], strict=True
        ):
            np.testing.assert_array_equal(actual, expected, strict=True)
