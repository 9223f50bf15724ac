"""Elementary functions on every binade, against the C library's long doubles."""

import numpy as np
import processors
import pytensor.tensor as pt
import pytest

UNARY = {
    name: getattr(np, name)
    for name in (
        "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh",
        "arccosh", "arctanh", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt",
    )
} | {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(0, x),
    "log1mexp": lambda x: np.where(x < -1, np.log1p(-np.exp(x)), np.log(-np.expm1(x))),
}  # fmt: skip
BINARY = {"pow": np.power, "arctan2": np.arctan2}

pytestmark = [
    pytest.mark.parametrize("dtype", ["float64", "float32"]),
    pytest.mark.parametrize("cpu", processors.ENDS),
]


def spread(dtype, per_binade, stride=1):
    limits, rng = np.finfo(dtype), np.random.default_rng(0)
    exponents = np.arange(limits.minexp - limits.nmant, limits.maxexp, stride).repeat(per_binade)
    # Where exponentials overflow, become subnormal and vanish.
    ends = np.array([limits.maxexp, limits.minexp, limits.minexp - limits.nmant], "float64")
    near_ends = abs(np.outer([1, np.log(2)], ends))[..., None] + [-1, -0.4, -0.01, 0.01, 0.4, 1]
    sizes = np.concatenate(
        [
            np.ldexp(rng.uniform(1, 1.99, exponents.size), exponents),
            near_ends.ravel(),
            [0, 0.5, 1, 2, 3, np.pi / 2, np.pi, 1 - limits.epsneg, 1 + limits.eps],
            [limits.max, np.inf, np.nan],
        ]
    ).astype(dtype)
    return np.concatenate([sizes, -sizes])


def check(native, functions, columns, cpu):
    def graph(*operands):
        return [getattr(pt, name)(*operands) for name in functions]

    together = native(graph, *columns, cpu=cpu)(*columns)
    wrong = {}
    for (name, reference), values in zip(functions.items(), together, strict=True):
        with np.errstate(all="ignore"):
            exact = reference(*(column.astype(np.longdouble) for column in columns))
            nearest = exact.astype(values.dtype)
            is_close = abs(values - exact) <= 4 * np.spacing(abs(nearest))
        is_right = is_close | (values == nearest) | (np.isnan(values) & np.isnan(nearest))
        if not is_right.all():
            wrong[name] = np.column_stack([*columns, values, nearest])[~is_right][:4].tolist()
    assert not wrong

    rows = list(zip(*columns, strict=True))[::13]
    alone = native(graph, *rows[0], cpu=cpu)
    np.testing.assert_array_equal([alone(*row) for row in rows], np.transpose(together)[::13])


def test_functions_of_one_number(native, cpu, dtype):
    check(native, UNARY, [spread(dtype, per_binade=8)], cpu)


def test_functions_of_two_numbers(native, cpu, dtype):
    axis = spread(dtype, per_binade=1, stride=np.finfo(dtype).maxexp // 32)
    # `pow` overflows within a millionth of the largest number.
    axis[abs(axis) == np.finfo(dtype).max] *= 1 - 2e-6
    check(native, BINARY, [column.ravel() for column in np.meshgrid(axis, axis)], cpu)
