"""Batches of Scans whose members stop at different steps, beside the members one at a time."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.raise_op import Assert
from pytensor.scan.utils import until

import tgraph

try:
    from pytensor.conditional import ifelse
except ImportError:
    from pytensor.ifelse import ifelse

TABLE = np.linspace(1.1, 2, 40)


def scan(step, start, **options):
    return pytensor.scan(step, outputs_info=[start], return_updates=False, **options)[-1]


def grow(x):
    return scan(lambda y: (y * 1.5 + x, until(y > 50)), x, n_steps=9)


LOOPS = {
    "plain": grow,
    "sequence": lambda x: scan(lambda r, y: (y * r, until(y > 50)), x, sequences=[TABLE]),
    "own sequence": lambda x: scan(lambda r, y: (y + r, until(y > 50)), x, sequences=[x * TABLE]),
    "vector": lambda x: scan(
        lambda y: (y * y[::-1] + 1, until(y.sum() > 9)), x * np.ones(3), n_steps=9
    ).sum(),
    "nested": lambda x: scan(lambda y: (y + grow(y / 9), until(y > 300)), x, n_steps=20),
    # One more step of a member that has stopped would raise.
    "check": lambda x: scan(lambda y: (2 * Assert()(y, y < 50), until(2 * y >= 50)), x, n_steps=99),
    "index": lambda x: scan(
        lambda y: (y * pt.as_tensor(TABLE)[y.astype("int64")], until(y > 19)), x, n_steps=99
    ),
    "branch": lambda x: scan(
        lambda y: (ifelse(y < 9, Assert()(y, y < 9) * 3, y + 7), until(y > 50)), x, n_steps=99
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_members_stop_by_themselves(name):
    x, xs = pt.dscalar("x"), pt.dvector("xs")
    y = LOOPS[name](x)
    one = tgraph.function([x], [y, tgraph.grad(y, x)])
    ys = tgraph.vectorize(y, {x: xs})
    text = tgraph.to_mlir([xs], [ys], after="differentiate")
    assert "<and over [0]>" in text
    batch = tgraph.function([xs], [ys, tgraph.grad(ys.sum(), xs)])
    for count in 0, 1, 70:
        points = np.geomspace(0.01, 30, count)
        assert_allclose(batch(points), np.reshape(list(map(one, points)), (-1, 2)).T, rtol=1e-12)
