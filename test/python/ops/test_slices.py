"""Slices against NumPy, exhaustively on small bounds."""

import itertools

import numpy as np
import pytensor.tensor as pt
import pytest

import tgraph

BOUNDS = [None, *range(-4, 5)]
STEPS = [None, -2, -1, 1, 2]
SLICES = list(itertools.starmap(slice, itertools.product(BOUNDS, BOUNDS, STEPS)))


def assert_all_equal(actual, expected, labels):
    for got, want, label in zip(actual, expected, labels, strict=True):
        assert got.tolist() == want.tolist(), label


@pytest.mark.parametrize("step", STEPS)
def test_constant_bounds_read_and_write(native, step):
    cuts = [cut for cut in SLICES if cut.step == step]
    fn = native(lambda x: [y for cut in cuts for y in (x[cut], x[cut].inc(2 * x[cut]))], [1])
    for x in (np.arange(1, n) for n in range(1, 8)):
        expected = [y for cut in cuts for y in (x[cut], np.where(np.isin(x, x[cut]), 3 * x, x))]
        assert_all_equal(fn(x), expected, np.repeat(cuts, 2))


@pytest.mark.parametrize("given", list(itertools.product([False, True], repeat=3)))
def test_run_time_bounds(native, given):
    def cut(x, *bounds):
        return x[
            slice(
                *(
                    bound if is_given else None
                    for bound, is_given in zip(bounds, given, strict=True)
                )
            )
        ]

    fn, limits = native(cut, [1], 0, 0, 1), [-(2**63), *range(-6, 7), 2**63 - 1]
    for length, start, stop, step in itertools.product(
        range(5), limits, limits, [-(2**63), -3, -1, 1, 2, 2**63 - 1]
    ):
        arguments = np.arange(length), start, stop, step
        assert fn(*arguments).tolist() == cut(*arguments).tolist(), arguments


@pytest.mark.parametrize("length", [None, 0, 1, 4])
def test_pairs_of_constant_slices(native, length):
    """With a static length every pair merges, and without one only trims and reversals do."""
    bounds = [None, -2, 1, 3] if length is None else [None, -5, -1, 1, 3]
    cuts = list(
        itertools.starmap(
            slice, itertools.product(bounds, bounds, [None, -1] if length is None else [None, -2])
        )
    )
    for first in cuts:
        fn = native(
            lambda x, first=first: [
                pt.specify_shape(x, [length])[first][second] for second in cuts
            ],
            [1],
        )
        for x in map(np.arange, range(7) if length is None else [length]):
            assert_all_equal(
                fn(x), [x[first][second] for second in cuts], [(first, second) for second in cuts]
            )


@pytest.mark.parametrize(
    "cut", [slice(1, None), slice(None, -2), slice(2, -1), slice(None, None, -1)]
)
@pytest.mark.parametrize("index", [-3, -1, 0, 2])
def test_index_of_a_slice_keeps_its_range_check(native, cut, index):
    fn = native(lambda x: x[cut][index], [1])
    for x in map(np.arange, range(8)):
        if -len(x[cut]) <= index < len(x[cut]):
            assert fn(x) == x[cut][index]
        else:
            with pytest.raises(IndexError):
                fn(x)


def test_a_chain_of_run_time_slices_grows_linearly(native):
    def count_ops(depth):
        def chain(x, a, b):
            for _ in range(depth):
                x = x[a:b]
            return [x, x.shape]

        fn = native(chain, [1], 0, 0)
        assert fn(np.arange(200), 1, -1)[0].tolist() == list(range(depth, 200 - depth))
        return max(phase.ops for phase in tgraph.explain(fn).phases)

    assert count_ops(80) <= 10 * count_ops(8)
