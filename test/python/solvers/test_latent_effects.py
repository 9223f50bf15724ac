"""PyMC's densities, with a normal effect integrated out."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.raise_op import Assert

import tgraph

LOADS = np.array([0, 0.5, -1, 0.8])
OFFSETS = np.random.default_rng(0).normal(size=(10, 4))


def shares(z):
    return pt.special.softmax(z * LOADS + OFFSETS[0], axis=-1)


# The first four test that probabilities add up to 1. The others fail a check far out.
OBSERVED = {
    "categorical": lambda z: (pm.Categorical.dist(logit_p=OFFSETS + z * LOADS), np.arange(10) % 4),
    "multinomial": lambda z: (pm.Multinomial.dist(6, shares(z)), [1, 2, 0, 3]),
    "mixture": lambda z: (pm.NormalMixture.dist(shares(z), LOADS * z, 1.0), OFFSETS[0]),
    "ordered": lambda z: (pm.OrderedLogistic.dist(z, np.array([-1, 0, 1.5])), [0, 3, 1]),
    "counts": lambda z: (pm.NegativeBinomial.dist(mu=pt.exp(z / 3), alpha=2), [0, 3, 1]),
    "scale": lambda z: (pm.Normal.dist(0, pt.exp(z / 3)), OFFSETS[0]),
}


@pytest.mark.parametrize("reach", [12, np.inf])
@pytest.mark.parametrize("name", OBSERVED)
def test_a_marginal_likelihood_and_its_slope(name, reach):
    scale, z = pt.dscalars("scale", "z")
    joint = lambda z: pt.exp(pm.logp(*OBSERVED[name](scale * z)).sum() - z * z / 2)  # noqa: E731
    at = pytensor.function([scale, z], joint(z), mode="FAST_COMPILE")
    # The trapezoid rule converges faster than any power here.
    add_up = lambda scale: sum(at(scale, z) for z in np.arange(-9, 9, 0.125)) / 8  # noqa: E731
    area = tgraph.integrate(joint, -reach, reach)
    found = tgraph.function([scale], [area, tgraph.grad(area, scale)])(0.9)
    assert_allclose(found, [add_up(0.9), (add_up(0.9001) - add_up(0.8999)) / 2e-4], rtol=1e-6)


@pytest.mark.parametrize("end", [1001, np.inf])
def test_a_check_holds_wherever_the_function_counts(end):
    tail = lambda t: Assert("beyond the table")(1 / (1 + t * t), t < 1000)  # noqa: E731
    with pytest.raises(AssertionError, match="beyond the table"):
        tgraph.function([], tgraph.integrate(tail, 0, end))()


def test_a_weight_of_0_in_logarithms_keeps_its_slope():
    weight = pt.dscalar()
    area = tgraph.integrate(lambda t: pt.exp(pt.log(weight * t * t) - t * t), -np.inf, np.inf)
    assert_allclose(tgraph.function([weight], tgraph.grad(area, weight))(0), np.sqrt(np.pi) / 2)


def test_so_it_does_beside_large_terms_that_cancel():
    weight, peak, scale = pt.dscalars(3)
    joint = lambda t: pt.exp(pt.log(weight * t * t) + (peak - t * t) - scale)  # noqa: E731
    slope = tgraph.grad(tgraph.integrate(joint, -np.inf, np.inf), weight)
    assert_allclose(tgraph.function([weight, peak, scale], slope)(0, 800, 800), np.sqrt(np.pi) / 2)
