"""Loops of every length up to a few vectors: each instruction set has its own kind of tail."""

import numpy as np
import processors
import pytensor.tensor as pt
import pytest

import tgraph

BINS = 5
CPUS = processors.ALL


def compile_loops(length, dtype, cpu):
    x, bins = pt.vector(shape=(length,), dtype=dtype), pt.vector(shape=(length,), dtype="int64")
    rows = pt.matrix(shape=(3, length), dtype=dtype)
    outputs = [
        pt.exp(x),
        pt.log(x).sum(),
        x[::-1] * 2,
        pt.zeros(BINS, dtype)[bins].inc(x),
        (rows / x).prod(axis=1),
        (rows * x).sum(),
    ]
    return tgraph.function([x, bins, rows], outputs, tgraph.mode(cpu=cpu))


def check(function, length, dtype):
    rng = np.random.default_rng(length)
    x, rows = (rng.uniform(1.5, 2, shape).astype(dtype) for shape in (length, (3, length)))
    bins = np.sort(rng.integers(BINS, size=length))
    expected = [
        np.exp(x),
        np.log(x).sum(),
        x[::-1] * 2,
        np.bincount(bins, x, BINS),
        (rows / x).prod(axis=1),
        (rows * x).sum(),
    ]
    for got, want in zip(function(x, bins, rows), expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=50 * np.finfo(dtype).eps)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_lengths_known_at_run_time(dtype, cpu):
    function = compile_loops(None, dtype, cpu)
    for length in range(50):
        check(function, length, dtype)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("length", [1, 3, 9, 32, 35, 131])
def test_static_lengths(length, cpu):
    check(compile_loops(length, "float64", cpu), length, "float64")


def list_edges(dtype):
    """The ends of the type, and both sides of where a quotient stops being found in floats."""
    limits = np.iinfo(dtype)
    near = [sign * (2**bits + k) for sign in (1, -1) for bits in (2, 24, 49, 53) for k in (-1, 0)]
    values = [limits.min, limits.min + 1, limits.max - 1, limits.max, -7, -1, 0, 1, 49, *near]
    return np.array([value for value in values if limits.min <= value <= limits.max], dtype)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"])
def test_integer_division(dtype, cpu):
    x, y, scalar = pt.vector(dtype=dtype), pt.vector(dtype=dtype), pt.scalar(dtype=dtype)
    outputs = [x // y, x % y, x // scalar, x // np.array(7, dtype)]
    function = tgraph.function([x, y, scalar], outputs, tgraph.mode(cpu=cpu))
    edges = list_edges(dtype)
    for divisor in edges[edges != 0]:
        multiples = np.arange(-40, 41).astype(dtype) * divisor
        a = np.concatenate([edges.repeat(17), multiples, multiples - 1, multiples + 1])
        b = np.full_like(a, divisor)
        with np.errstate(over="ignore"):
            expected = [a // b, a % b, a // divisor, a // 7]
        np.testing.assert_array_equal(function(a, b, divisor), expected)


@pytest.mark.parametrize("cpu", CPUS)
def test_a_search_finds_one_element_anywhere(cpu):
    flags, rows = pt.vector(dtype="bool"), pt.matrix(dtype="bool")
    outputs = [flags.any(), (~flags).all(), rows.any(axis=1), (~rows).all(axis=1), rows.any()]
    function = tgraph.function([flags, rows], outputs, tgraph.mode(cpu=cpu))
    for length in 0, 1, 31, 64, 65, 200:
        for one in np.eye(length + 1, length, dtype=bool):
            both, found = np.stack([one, np.zeros_like(one)]), one.any()
            expected = [found, not found, found, False, not found, True, found]
            assert np.hstack(function(one, both)).tolist() == expected


@pytest.mark.parametrize(
    "dtype", ["float64", "float32", "int64", "uint32", "int16", "int8", "uint8"]
)
def test_the_first_extreme_or_nan_is_found(dtype):
    x = pt.vector(dtype=dtype)
    function = tgraph.function([x], [x.argmax(), x.argmin(), x.max(), x[::-3].argmax()])
    rng = np.random.default_rng(0)
    for length in rng.integers(1, 3000, 200):
        values = rng.integers(1, 100, length).astype(dtype)
        for special in [0, 101, np.nan][: rng.integers(4 if "float" in dtype else 3)]:
            values[rng.integers(length, size=2)] = special
        expected = [values.argmax(), values.argmin(), values.max(), values[::-3].argmax()]
        np.testing.assert_array_equal(function(values), expected)


@pytest.mark.parametrize("cpu", processors.ENDS)
@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "float32", "float64"])
def test_every_second_element(native, cpu, dtype):
    def formula(x):
        return [x[::2] * x[::2], x[1::2] > x[:-1:2]]

    values = np.random.default_rng(0).integers(0, 5, 140).astype(dtype)
    function = native(formula, values, cpu=cpu)
    for x in (values[:length] for length in range(len(values))):
        for got, want in zip(function(x), formula(x), strict=True):
            np.testing.assert_array_equal(got, want)
