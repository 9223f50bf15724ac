"""Time and memory go only to elements that exist, and running out of memory changes nothing."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest

LONG = 2**40
# No machine has the memory for this many floats.
TOO_MANY = 2**55

ON_EMPTY_ROWS = {
    "transpose": lambda lib, x: x.T,
    "elements": lambda lib, x: lib.exp(x.T)[:, ::-1] + 1,
    "reverse": lambda lib, x: x[::-1, ::2],
    "sum": lambda lib, x: lib.tanh(x).sum() + lib.exp(x).sum(0).sum(),
    "column maxima": lambda lib, x: x.max(0),
    "three axes": lambda lib, x: lib.stack([x, x], 1).transpose(2, 1, 0),
    "join": lambda lib, x: lib.concatenate([x, x], 1),
    "product": lambda lib, x: x @ lib.ones((0, 0)),
    "inner product": lambda lib, x: x.T @ x,
    "cumsum": lambda lib, x: x.cumsum(0),
    "last running sum": lambda lib, x: x.cumsum(0)[-1],
    "sort": lambda lib, x: lib.sort(x, 1),
    "argsort": lambda lib, x: lib.argsort(x, 1),
    "gather": lambda lib, x: lib.arange(3.0)[x.astype("int64")],
    "columns": lambda lib, x: x[:, lib.arange(x.shape[1])],
    "cholesky": lambda lib, x: lib.linalg.cholesky(x[:, :, None] * x[:, None, :]),
}


@pytest.mark.parametrize("name", ON_EMPTY_ROWS)
def test_an_empty_array_may_have_a_long_axis(native, name):
    """A loop over the rows would take hours."""
    graph, x = ON_EMPTY_ROWS[name], np.ones((LONG, 0))
    # NumPy itself would loop in some of these, so it gets fewer rows.
    small = graph(np, x[:10])
    actual = native(lambda x: graph(pt, x), x)(x)
    assert actual.shape == tuple(LONG if length == 10 else length for length in small.shape)
    assert actual.ravel().tolist() == small.ravel().tolist()


def test_an_empty_array_may_have_long_rows(native):
    x = np.ones((0, LONG))
    function = native(lambda x: [x.T, x.cumsum(1), pt.arange(3.0)[x.T.astype("int64")].inc(1)], x)
    assert [result.shape for result in function(x)] == [(LONG, 0), (0, LONG), (3,)]


UPDATES = {
    "elements": lambda state: state + 1,
    "slice": lambda state: state[1:].inc(1),
    "indices": lambda state: state[[0, 2]].inc(1),
}
TOO_LARGE = {
    "computed": lambda total, n: pt.arange(n) * total,
    "returned": lambda total, n: pt.full(pt.maximum(n, 0), total),
    "broadcast": lambda total, n: pt.broadcast_to(total[None], [pt.maximum(n, 0)]),
}


@pytest.mark.parametrize("length", [5, 5000])
@pytest.mark.parametrize("output", TOO_LARGE)
@pytest.mark.parametrize("update", UPDATES)
def test_a_shared_variable_keeps_its_value_after_a_memory_error(build, update, output, length):
    state, n = pytensor.shared(np.ones(length), shape=(length,)), pt.lscalar()
    new = UPDATES[update](state)
    function = build([n], TOO_LARGE[output](new.sum(), n), updates={state: new})
    with pytest.raises(MemoryError):
        function(TOO_MANY)
    assert (state.get_value() == 1).all()
    function(2)
    assert state.get_value()[2] == 2


def test_several_updates_of_static_shape_stay_in_place(build):
    states = [pytensor.shared(np.zeros(n), shape=(n,)) for n in (5000, 6000)]
    function = build([], [], updates={state: state[1].inc(1) for state in states})
    before = [state.get_value(borrow=True).ctypes.data for state in states]
    function()
    assert [state.get_value(borrow=True).ctypes.data for state in states] == before
    assert [state.get_value().sum() for state in states] == [1, 1]


def test_searches_do_not_widen_their_input(python):
    [printed] = python("""
        import numpy as np, pytensor, pytensor.tensor as pt

        def get_peak_kilobytes():
            status = open("/proc/self/status")
            return next(int(line.split()[1]) for line in status if "VmHWM" in line)

        x, data = pt.bvector(), np.ones(20_000_000, "int8")
        outputs = [x.argmax(), x.argmin(), (x > 1).argmax(), (x > 1).nonzero()[0], x.sort()[0]]
        for output in *outputs, pt.searchsorted(x, x[:3]):
            function = pytensor.function([x], output, MODE)
            with open("/proc/self/clear_refs", "w") as peak:
                peak.write("5")
            before = get_peak_kilobytes()
            function(data)
            print(round((get_peak_kilobytes() - before) * 1024 / data.size))
    """)
    bytes_per_element = list(map(int, printed.split()))
    assert len(bytes_per_element) == 6
    assert max(bytes_per_element) <= 1, bytes_per_element
