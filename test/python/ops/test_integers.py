"""Integers wrap where NumPy's do, and are widened where NumPy widens them."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.mode import Mode
from pytensor.ifelse import ifelse

import tgraph

MASK = np.arange(300) % 7 != 1
LOWEST, HIGHEST = -(2**63), 2**63 - 1


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "int32", "uint32"])
def test_running_totals_count_in_64_bits(compare, dtype):
    x = np.full((2, 3), 1 if dtype == "bool" else np.iinfo(dtype).max, dtype)
    compare(lambda x: [x.cumsum(), x.cumsum(0), x.cumsum(1), x.cumprod(0)], x, tolerance=0)


def test_a_running_count_indexes(native):
    mask, x = np.array([True, False, True, True]), np.arange(4.0)
    assert native(lambda m, x: x[m.cumsum() - 1], mask, x)(mask, x).tolist() == [0, 0, 1, 2]


def _through_inner_graph(count):
    inner = count.type()
    return OpFromGraph([inner], [inner[::-1]])(count)


READERS = {
    "last": lambda count: count[-1],
    "views": lambda count: count.reshape((3, -1)).T[::2],
    "reductions": lambda count: [count.max(), count.sum(), count.argmax(), count.mean()],
    "cast": lambda count: count.astype("float64"),
    "arithmetic": lambda count: [count / 2, count * np.int32(1000), count // 3, count > 200],
    "again": lambda count: count.cumsum(),
    "sort": lambda count: count[::-1].sort(),
    "join": lambda count: pt.concatenate([count, count]),
    "product": lambda count: count @ pt.ones(300, "int64"),
    "write": lambda count: pt.zeros(300)[:].inc(count),
    "inner graph": _through_inner_graph,
    "branch": lambda count: ifelse(count[0], count, count[::-1]),
    "sequence": lambda count: pytensor.scan(
        lambda n: n * np.int32(1000), count, return_updates=False
    ),
}


@pytest.mark.parametrize("name", READERS)
def test_other_ops_see_the_counts(native, name):
    mask = pt.vector(dtype="bool")
    counts = mask.astype("int64").cumsum()
    expected = pytensor.function([mask], READERS[name](counts), Mode("py", None))(MASK)
    actual = native(lambda mask: READERS[name](mask.cumsum()), MASK)(MASK)
    np.testing.assert_equal(actual, expected)


def test_arithmetic_on_counts_does_not_wrap(native):
    mask = np.ones(300, bool)
    assert native(lambda m: m.cumsum() - 1, mask)(mask).tolist() == list(range(300))


@pytest.mark.parametrize("is_update", [False, True])
def test_counts_must_fit_where_a_dtype_is_fixed(is_update):
    state = pytensor.shared(np.array([100, 27], "int8"))
    rows = pytensor.scan(pt.cumsum, state[None], return_updates=False)
    function = (
        tgraph.function([], state.cumsum(), updates={state: state.cumsum()})
        if is_update
        else tgraph.function([], rows[0])
    )
    assert function().tolist() == [100, 127]
    state.set_value(np.array([100, 28], "int8"))
    with pytest.raises(ValueError, match="does not fit in int8"):
        function()
    assert state.get_value().tolist() == [100, 28]


WRAPPING = {
    "affine": lambda lib, n, length: lib.maximum(n, 0) * 1103515245 + 12345,
    "successor": lambda lib, n, length: lib.maximum(n, 0) + 1,
    "square": lambda lib, n, length: lib.maximum(n, 0) * lib.maximum(n, 0),
    "with a length": lambda lib, n, length: lib.maximum(n, length) + length,
    "scaled length": lambda lib, n, length: length * 1103515245 * 1103515245,
    "power of a length": lambda lib, n, length: length * length * length * length,
    "quotient": lambda lib, n, length: lib.maximum(n, 0) // 2 * 3,
}


@pytest.mark.parametrize("name", WRAPPING)
def test_the_sign_of_a_wrapped_integer(native, name):
    def signs(lib, value):
        return [value < 0, value >= 0, abs(value), lib.maximum(value, 0), lib.minimum(value, 0)]

    formula, x = WRAPPING[name], np.zeros(60_001)
    function = native(lambda n, x: signs(pt, formula(pt, n, x.shape[0])), 0, x)
    wraps = False
    for n in 5, 10**10, 3_100_000_000, HIGHEST:
        for length in 10, 60_001:
            with np.errstate(over="ignore"):
                value = formula(np, np.int64(n), np.int64(length))
                assert function(n, x[:length]) == signs(np, value)
            wraps |= value < 0
    assert wraps


RANGES = [
    (-(2**62) - 5, 2**62 + 5, 2**61 + 10),
    (2**62 + 5, -(2**62) - 5, -(2**61) - 10),
    (LOWEST, HIGHEST, HIGHEST),
    (HIGHEST, LOWEST, LOWEST),
    (0, LOWEST, -(2**61)),
    (5, LOWEST, 1),
    (-5, HIGHEST, -1),
    (HIGHEST - 2, HIGHEST, 1),
    (-3, 4, 2),
    (3, -4, -2),
]


def test_ranges_that_are_wider_than_int64(native):
    arange = native(pt.arange, 0, 0, 0)
    for bounds in RANGES:
        assert arange(*bounds).tolist() == list(range(*bounds))
    folded = native(lambda: [pt.arange(*map(np.int64, bounds)) for bounds in RANGES[:5]])()
    assert [array.tolist() for array in folded] == [list(range(*b)) for b in RANGES[:5]]
    with pytest.raises((ValueError, MemoryError)):
        arange(LOWEST, HIGHEST, 1)


def test_ranges_of_uint64(native):
    zero = np.uint64(0)
    arange = native(lambda *bounds: pt.arange(*bounds, dtype="uint64"), zero, zero, 0)
    for start, stop, step in (2**63 - 2, 2**63 + 2, 1), (2**64 - 1, 0, -(2**62)), (2**63, 3, 1):
        actual = arange(np.uint64(start), np.uint64(stop), step)
        assert actual.tolist() == list(range(start, stop, step))


INCREMENTS = {
    "float32 by float64": (np.ones((3, 2), "float32"), -1 + 1e-9),
    "float32 by int64": (np.full((3, 2), -(2**24), "float32"), 2**24 + 1),
    "int64 by float64": (np.full((3, 2), 2), -0.5),
    "uint8 by float32": (np.full((3, 2), 9, "uint8"), np.float32(-1.25)),
    "bool by int64": (np.ones((3, 2), bool), -1),
    "int8 by int64": (np.full((3, 2), 100, "int8"), 1000),
}
PLACES = [
    np.s_[1, 0],
    np.s_[:2],
    np.s_[[0, 0, -1]],
    np.s_[:, [1, 1]],
    np.s_[[[0, 1], [0, 0]], [1, 1]],
    np.array([True, False, True]),
]


@pytest.mark.parametrize("name", INCREMENTS)
def test_an_increment_is_added_before_it_is_narrowed(native, name):
    x, term = INCREMENTS[name]

    def graph(x, term):
        full = [x[place].inc(pt.full_like(x[place], term, term.dtype)) for place in PLACES]
        once = pt.inc_subtensor(x[[0, 0, -1]], term, ignore_duplicates=True)
        return [*(x[place].inc(term) for place in PLACES), *full, once]

    places = [*PLACES, *PLACES, [0, -1]]
    for place, actual in zip(places, native(graph, x, term)(x, term), strict=True):
        expected = x.copy()
        np.add.at(expected, place, np.asarray(term))
        np.testing.assert_array_equal(actual, expected, strict=True)


def test_a_wider_increment_checks_its_indices(native):
    add = native(lambda x, i: x[i].inc(0.5), [1], [0])
    assert add([1, 2], np.zeros(0, int)).tolist() == [1, 2]
    with pytest.raises(IndexError):
        add([1, 2], [2])


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32"])
def test_sorting_and_searching_narrow_integers(native, dtype):
    x = np.random.default_rng(0).integers(0, 2**32, (5, 40)).astype(dtype)
    x[:, ::3] = 0

    def graph(lib, x):
        found = lib.searchsorted(lib.sort(x[0]), x[1], side="right")
        order = lib.argsort(x, 0, kind="stable")
        return [
            x.argmax(),
            x.argmax(0),
            x.argmin(1),
            lib.sort(x),
            order,
            found,
            lib.unique(x),
            *x.nonzero(),
        ]

    for actual, expected in zip(native(lambda x: graph(pt, x), x)(x), graph(np, x), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)
