"""Long sums of logarithms, which take one logarithm of a product."""

import math

import mpmath as mp
import numpy as np
import processors
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode

import tgraph

RNG = np.random.default_rng(0)
LENGTH = 1003
FACTORS = {
    "ordinary": RNG.uniform(0.1, 0.9, LENGTH),
    "near 1": 1 + RNG.uniform(0, 1e-12, LENGTH),
    "tiny": 10 ** RNG.uniform(-320, -1, LENGTH),
    "huge": 10 ** RNG.uniform(1, 308, LENGTH),
    "rarely tiny": np.where(RNG.random(LENGTH) < 0.01, 1e-305, 0.999),
    "all 1": np.ones(LENGTH),
}


@pytest.mark.parametrize("cpu", processors.ALL)
def test_a_sum_keeps_its_digits(cpu):
    x = pt.dvector("x")
    for own, exact in (pt.log, mp.log), (pt.log1p, mp.log1p):
        total = tgraph.function([x], own(x).sum(), tgraph.mode(cpu=cpu))
        for name, factors in FACTORS.items():
            with mp.workprec(200):
                truth = float(mp.fsum(map(exact, factors)))
            assert math.isclose(total(factors), truth, rel_tol=4e-15), name


TERMS = {
    "plain": lambda x, k, y: pt.log(x),
    "scaled": lambda x, k, y: k * pt.log1p(x) - x,
    "divided": lambda x, k, y: (x - pt.log(x)) / k,
    "two arms": lambda x, k, y: pt.switch(y, pt.log(x), pt.log1p(-x / 2)),
    "one arm": lambda x, k, y: pt.switch(y, -1, k * pt.log(x)),
    "twice": lambda x, k, y: pt.switch(y, -pt.softplus(-x), -pt.softplus(x)),
    "opposite": lambda x, k, y: pt.switch(y, pt.log(x), -pt.log(x)) + 3,
    "many": lambda x, k, y: sum(pt.log(x + n) for n in range(6)),
    "weighted": lambda x, k, y: (y + 1) * pt.log(x),
}


@pytest.mark.parametrize("cpu", processors.ALL)
@pytest.mark.parametrize("name", TERMS)
def test_odd_numbers_give_what_the_terms_would(name, cpu):
    x, k, y = pt.dvector("x"), pt.dscalar("k"), pt.vector("y", dtype="bool")
    own, plain = (
        pytensor.function([x, k, y], TERMS[name](x, k, y).sum(), mode, on_unused_input="ignore")
        for mode in (tgraph.mode(cpu=cpu), Mode("py", "stabilize"))
    )
    rng = np.random.default_rng(0)
    for length in 0, 1, 7, 40, 131:
        for odd in [], [0], [-1, -3], [np.inf], [0, np.inf], [np.nan], [1e-200] * 2, [2]:
            values, flags = rng.uniform(0.1, 1.9, length), rng.random(length) < 0.5
            # Such neighbours share a lane, at any width.
            places = values[rng.integers(8) :: 16]
            places[: len(odd)] = odd[: len(places)]
            for scale in 2.5, 0, np.inf:
                with np.errstate(all="ignore"):
                    expected = plain(values, scale, flags)
                assert_allclose(own(values, scale, flags), expected, rtol=1e-13, atol=1e-13)


@pytest.mark.parametrize("shape", [(50, 30), (3, 200), (200, 4), (None, None)])
def test_sums_along_several_axes_share_a_logarithm(shape):
    x = pt.tensor("x", shape=shape)
    build = lambda xp, x: [xp.log(x).sum(), (2 * xp.log(x) + x).sum(axis=1), (1 / x).sum(axis=0)]  # noqa: E731
    values = RNG.uniform(1e-9, 1e-8, [extent or 37 for extent in shape])
    for got, want in zip(
        tgraph.function([x], build(pt, x))(values), build(np, values), strict=True
    ):
        assert_allclose(got, want, rtol=1e-14)
