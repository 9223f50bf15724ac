"""Shared variables are updated in place only where nobody could tell."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest


def address_of(shared):
    return shared.get_value(borrow=True).ctypes.data


@pytest.mark.parametrize("length", [3, 5000])
def test_an_update_reuses_its_memory(build, length):
    table, i = pytensor.shared(np.zeros(length)), pt.lvector()
    fn = build([i], [], updates={table: table[i].inc(1)})
    before = address_of(table)
    fn([1, 1])
    assert (address_of(table), table.get_value()[1]) == (before, 2)


@pytest.mark.parametrize("length", [3, 5000])
def test_an_array_that_someone_holds_is_not_written(build, length):
    state = pytensor.shared(np.zeros(length))
    fn = build([], state + 1, updates={state: state * 2 + 1})
    held = []
    for _ in range(3):
        held += [state.get_value(borrow=True)[1:], fn()]
    assert [array[0] for array in held] == [0, 1, 1, 2, 3, 4]


def test_a_failed_call_changes_no_shared_value(build):
    a, b, i = pytensor.shared(np.zeros(3)), pytensor.shared(np.zeros(3)), pt.lvector()
    fn = build([i], [], updates={a: a + 1, b: b[i].inc(1)})
    with pytest.raises(IndexError):
        fn([0, 7])
    assert not a.get_value().any() and not b.get_value().any()


def test_the_old_value_can_become_a_result(build):
    state, x = pytensor.shared(np.ones(5000)), pt.dvector()
    fn = build([x], state * 2, updates={state: x})
    results = [fn(np.full(5000, value)) for value in (5.0, 7.0, 9.0)]
    assert [result[0] for result in results] == [2, 10, 14]
