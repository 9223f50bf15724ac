"""A loop reads a dense copy of a small column, which must stand for it in every way."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode

import tgraph

COLUMNS = {
    "plain": lambda m: m[:, 1],
    "backwards": lambda m: m[::-1, 2],
    "a row, backwards": lambda m: m.T[0][::-1],
    "with a unit axis": lambda m: m[:, :1].T,
    "repeated": lambda m: pt.broadcast_to(m[:, 1], (3, 9)),
    "repeated no times": lambda m: pt.broadcast_to(m[:, 1], (0, 9)),
    "of bools": lambda m: pt.neq(pt.floor(3 * m), 1)[:, 0],
}


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("steps", [1, 4])
def test_loops_around_a_column(name, steps):
    m, count = pt.tensor(shape=(9, 3)), pt.lscalar()
    column = COLUMNS[name](m)

    def run(step, start):
        return pytensor.scan(step, outputs_info=start, n_steps=count, return_updates=False)

    def outer(state):
        return pt.cos(run(lambda y: pt.sin(y) * column + column[..., 2:3], state)[-1]) + column

    path = run(outer, pt.ones(column.type.shape))
    outputs = [path, column, pytensor.grad((path**2).sum() + m.sum(), m)]
    data = np.random.default_rng(0).uniform(size=(9, 3))
    expected = pytensor.function([m, count], outputs, Mode("py", None))(data, steps)
    actual = tgraph.function([m, count], outputs)(data, steps)
    for own, other in zip(actual, expected, strict=True):
        assert_allclose(own, other, rtol=1e-12, strict=True)
