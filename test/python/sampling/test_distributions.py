"""PyMC's distributions: wherever nutpie's own graph has a finite gradient, ours is the same."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from pytensor.compile.mode import Mode
from pytensor.gradient import NullTypeGradError
from pytensor.graph.rewriting.utils import rewrite_graph

import tgraph.pymc

REFERENCE = Mode("py", "fast_run").excluding("fusion", "inplace")

# The lowest point of the support, a point inside it, and an upper bound for truncation.
REAL, POSITIVE, UNIT, COUNT = (-np.inf, 0.7, 4.0), (0.0, 1.5, 5.0), (0.0, 0.3, 1.0), (0, 2, 6)

# Each takes a real `a` and a positive `b`.
FAMILIES = {
    "AsymmetricLaplace": (REAL, lambda a, b: {"kappa": b, "mu": a, "b": 1.5}),
    "Cauchy": (REAL, lambda a, b: {"alpha": a, "beta": b}),
    "ExGaussian": (REAL, lambda a, b: {"mu": a, "sigma": b, "nu": 1.5}),
    "Gumbel": (REAL, lambda a, b: {"mu": a, "beta": b}),
    "Laplace": (REAL, lambda a, b: {"mu": a, "b": b}),
    "Logistic": (REAL, lambda a, b: {"mu": a, "s": b}),
    "Moyal": (REAL, lambda a, b: {"mu": a, "sigma": b}),
    "Normal": (REAL, lambda a, b: {"mu": a, "sigma": b}),
    "SkewNormal": (REAL, lambda a, b: {"mu": a, "sigma": b, "alpha": 2.0}),
    "StudentT": (REAL, lambda a, b: {"nu": 4.0, "mu": a, "sigma": b}),
    "TruncatedNormal": (POSITIVE, lambda a, b: {"mu": a, "sigma": b, "lower": 0.0}),
    "VonMises": ((-np.pi, 0.7, np.pi), lambda a, b: {"mu": a, "kappa": b}),
    "ChiSquared": (POSITIVE, lambda a, b: {"nu": 2 + b}),
    "Exponential": (POSITIVE, lambda a, b: {"lam": b}),
    "Gamma": (POSITIVE, lambda a, b: {"alpha": 1 + pt.exp(a), "beta": b}),
    "HalfCauchy": (POSITIVE, lambda a, b: {"beta": b}),
    "HalfNormal": (POSITIVE, lambda a, b: {"sigma": b}),
    "HalfStudentT": (POSITIVE, lambda a, b: {"nu": 4.0, "sigma": b}),
    "InverseGamma": (POSITIVE, lambda a, b: {"alpha": 3.0, "beta": b}),
    "LogNormal": (POSITIVE, lambda a, b: {"mu": a, "sigma": b}),
    "Pareto": ((1.0, 1.5, 5.0), lambda a, b: {"alpha": b, "m": 1.0}),
    "Rice": (POSITIVE, lambda a, b: {"nu": pt.exp(a), "sigma": b}),
    "Wald": (POSITIVE, lambda a, b: {"mu": pt.exp(a), "lam": b}),
    "Weibull": (POSITIVE, lambda a, b: {"alpha": 1 + pt.exp(a), "beta": b}),
    "Beta": (UNIT, lambda a, b: {"alpha": 1 + pt.exp(a), "beta": b}),
    "Kumaraswamy": (UNIT, lambda a, b: {"a": 1 + pt.exp(a), "b": b}),
    "LogitNormal": (UNIT, lambda a, b: {"mu": a, "sigma": b}),
    "Triangular": (UNIT, lambda a, b: {"lower": 0.0, "c": pt.sigmoid(a), "upper": 1.0}),
    "Uniform": (UNIT, lambda a, b: {"lower": 0.0, "upper": 1 + b}),
    "Bernoulli": ((0, 1, 1), lambda a, b: {"logit_p": a}),
    "BetaBinomial": (COUNT, lambda a, b: {"alpha": pt.exp(a), "beta": b, "n": 8}),
    "Binomial": (COUNT, lambda a, b: {"n": 8, "logit_p": a}),
    "DiscreteWeibull": (COUNT, lambda a, b: {"q": pt.sigmoid(a), "beta": b}),
    "Geometric": ((1, 2, 6), lambda a, b: {"p": pt.sigmoid(a)}),
    "NegativeBinomial": (COUNT, lambda a, b: {"mu": pt.exp(a), "alpha": b}),
    "Poisson": (COUNT, lambda a, b: {"mu": pt.exp(a)}),
}


def density(make, low, inside, high):
    pm.Potential("y", pm.logp(make(), np.array([inside, high])))


def log_cdf(make, low, inside, high):
    pm.Potential("y", pm.logcdf(make(), inside) + pt.exp(pm.logcdf(make(), low)))


def truncated(make, low, inside, high):
    pm.Truncated("y", make(), lower=low, upper=high, observed=[inside, inside])


def censored(make, low, inside, high):
    pm.Censored(
        "y", make(), lower=low, upper=inside, observed=[inside, (inside + max(low, 0)) // 2]
    )


def mixed(make, low, inside, high):
    pm.Mixture("y", [0.25, 0.75], [make(), make(0.5)], observed=[inside, high])


POINTS = [(0.3, -0.2), (-1.1, 0.9), (0.0, 0.0), (12.0, -2.0), (-45.0, 0.5), (1.0, 7.0)]
# At the origin, nutpie's graph drops the slope in a shape of 1, or takes another side of a kink.
SPECIAL_AT_ORIGIN = [("Beta", density), ("Beta", mixed), ("Beta", truncated), ("Laplace", censored)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("use", [density, log_cdf, truncated, censored, mixed])
@pytest.mark.parametrize("family", FAMILIES)
def test_gradient_is_nutpies(family, use):
    support, get_parameters = FAMILIES[family]
    with pm.Model() as model:
        # `pm.logp` of a derived distribution would clone the random variables themselves.
        a, log_b = (model.rvs_to_values[pm.Flat(name)] for name in ("a", "log_b"))

        def make(scale=1):
            return getattr(pm, family).dist(**get_parameters(a * scale, pt.exp(log_b * scale)))

        try:
            use(make, *support)
            logp = rewrite_graph(model.logp(), include=["canonicalize", "stabilize"])
            slope = pt.stack(pt.grad(logp, model.value_vars, disconnected_inputs="ignore"))
        except (NotImplementedError, NullTypeGradError, TypeError) as error:
            pytest.skip(f"PyMC cannot differentiate this: {error}")
        reference = pm.compile(
            model.value_vars, [logp, slope], mode=REFERENCE, on_unused_input="ignore"
        )
    ours = tgraph.pymc.compile_model(model).logp_func

    compared = 0
    for point in POINTS:
        expected = np.hstack(reference(*point))
        if np.isfinite(expected).all() and (any(point) or (family, use) not in SPECIAL_AT_ORIGIN):
            actual = np.hstack(ours(np.array(point)))
            np.testing.assert_allclose(actual, expected, 1e-6, 1e-9, err_msg=f"at {point}")
            compared += 1
    if not compared:
        pytest.skip("nutpie's graph is not finite at any point")


def test_a_truncated_beta_keeps_its_slope_in_a_shape_of_1():
    with pm.Model() as model:
        a, log_b = pm.Flat("a"), pm.Flat("log_b")
        truncated(lambda: pm.Beta.dist(1 + pt.exp(a), pt.exp(log_b)), *UNIT)
    actual = np.hstack(tgraph.pymc.compile_model(model).logp_func(np.zeros(2)))
    # A density is b (b + 1) x (1 - x)^(b - 1) if alpha is 2, and alpha x^(alpha - 1) if b is 1.
    each = np.array([np.log(0.6), 0.5 + np.log(0.3), 1.5 + np.log(0.7)])
    np.testing.assert_allclose(actual, 2 * each, rtol=1e-12)
