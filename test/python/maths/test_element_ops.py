"""Every element op against NumPy or SciPy: as a vector loop, as a scalar, and folded."""

import itertools

import numpy as np
import processors
import pytensor.tensor as pt
import pytest
from scipy import special

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MAGNITUDES = [0.0, 1e-30, 1e-9, 0.3, 0.5, 1.0, 1.5, 2.5, 7.25, 30.5, 80.25, 750.5, 1e30, np.inf]
REALS = [*MAGNITUDES, *(-x for x in MAGNITUDES), np.nan]
INTEGER_DTYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]

SAME_NAME = """abs sign floor ceil trunc sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin
    arccos arctan sinh cosh tanh arcsinh arccosh arctanh isnan isinf"""
UNARY = {name: getattr(np, name) for name in SAME_NAME.split()}
UNARY |= {name: getattr(special, name) for name in ("erf", "erfc", "erfcx", "gammaln", "digamma")}
UNARY |= {
    "sigmoid": lambda x: np.exp(special.log_expit(x)),
    "softplus": lambda x: np.logaddexp(0, x),
    "log1mexp": lambda x: np.where(x < -1, np.log1p(-np.exp(x)), np.log(-np.expm1(x))),
    "round_half_to_even": np.round,
    "round_half_away_from_zero": lambda x: np.trunc(x + np.copysign(0.5, x)),
}
ON_ALL_NUMBERS = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "int_div": np.floor_divide,
    "mod": np.mod, "maximum": np.maximum, "minimum": np.minimum, "lt": np.less,
    "ge": np.greater_equal, "eq": np.equal, "neq": np.not_equal,
}  # fmt: skip


def assert_close(actual, expected, dtype):
    info = np.finfo(dtype)
    np.testing.assert_allclose(
        actual,
        np.asarray(expected).astype(actual.dtype),
        rtol=400 * info.eps if dtype == "float64" else 8 * info.eps,
        atol=info.tiny,
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", UNARY)
def test_unary_op_is_accurate_and_rounds_one_way(native, name, dtype):
    op, x = getattr(pt.math, name), np.array(REALS, dtype)
    vector, folded = native(lambda v: [op(v), op(pt.constant(x))], x)(x)
    assert_close(vector, UNARY[name](x.astype("float64")), dtype)
    np.testing.assert_array_equal(folded, vector)
    np.testing.assert_array_equal(list(map(native(op, x[0]), x)), vector)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", [*ON_ALL_NUMBERS, "true_div", "pow", "arctan2"])
def test_binary_op_on_floats(native, name, dtype):
    reference = {**ON_ALL_NUMBERS, "true_div": np.divide, "pow": np.power, "arctan2": np.arctan2}[
        name
    ]
    op, (a, b) = getattr(pt, name), np.array(list(itertools.product(REALS, REALS)), dtype).T
    vector, folded = native(lambda x, y: [op(x, y), op(pt.constant(a), pt.constant(b))], a, b)(a, b)
    assert_close(vector, reference(a, b), dtype)
    np.testing.assert_array_equal(folded, vector)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integers_wrap_and_never_trap(native, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = {low, low + 1, max(low, -7), max(low, -1), 0, 1, 3, high - 1, high}
    a, b = np.array(list(itertools.product(values, values)), dtype).T
    table = ON_ALL_NUMBERS | {"and_": np.bitwise_and, "or_": np.bitwise_or, "xor": np.bitwise_xor}

    def graph(x, y):
        return [getattr(pt, name)(x, y) for name in table]

    for results in (
        native(graph, a, b)(a, b),
        native(lambda: graph(pt.constant(a), pt.constant(b)))(),
    ):
        for (name, reference), result in zip(table.items(), results, strict=True):
            np.testing.assert_array_equal(result, reference(a, b), strict=True, err_msg=name)


@pytest.mark.parametrize("source", [*INTEGER_DTYPES, "bool", "float32", "float64"])
def test_casts(native, source):
    x = np.array(
        [0, 1, 100.75, 127] if "float" in source else [0, 1, -1, 200, 2**40 + 1, -(2**63)]
    ).astype(source)
    targets = [*INTEGER_DTYPES, "bool", "float32", "float64"]
    for target, result in zip(
        targets, native(lambda v: [v.astype(t) for t in targets], x)(x), strict=True
    ):
        np.testing.assert_array_equal(result, x.astype(target), strict=True)


def test_signed_and_unsigned_compare_exactly(native):
    a, b = np.array([-1, 2**63 - 1, 5]), np.array([2**64 - 1, 2**63, 5], "uint64")
    np.testing.assert_array_equal(
        native(lambda a, b: [a < b, pt.eq(a, b)], a, b)(a, b), [a < b, a == b]
    )


@pytest.mark.parametrize("cpu", processors.ALL)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_every_tail_length(native, cpu, dtype):
    def graph(lib, x):
        y = lib.exp(x) * lib.log1p(x * x)
        return [y, y.sum(), (x - 9).max(), (x > 0).all(), x[::-2] + 1, (1 + x / 9).prod()]

    fn = native(lambda x: graph(pt, x), np.ones(1, dtype), cpu=cpu)
    for length in range(1, 70):
        x = np.linspace(0.5, 2, length, dtype=dtype)
        for actual, expected in zip(fn(x), graph(np, x), strict=True):
            np.testing.assert_allclose(actual, expected, rtol=100 * np.finfo(dtype).eps)


def test_complex_infinities_are_close_to_themselves(native):
    x, y = np.array([np.inf, 1, -np.inf], complex), np.array([np.inf, 1, np.inf], complex)
    assert native(pt.isclose, x, y)(x, y).tolist() == [True, True, False]
