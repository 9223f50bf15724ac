"""Every distribution of PyMC's at the point where a fit starts, under the usual priors.

There, shapes are 1, locations are 0, weights are equal and matrices are the identity. The reference
is a difference of PyMC's own density, computed by NumPy and SciPy.
"""

import numpy as np
import pymc as pm
import pytensor
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from scipy import optimize, stats

import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("ignore")

LINKS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
PLAIN = Mode("py", None)


class Priors:
    """Each attribute is a new variable."""

    def __getattr__(self, kind):
        name = f"{kind}{len(pm.modelcontext(None).free_RVs)}"
        match kind:
            case "real":
                return pm.Normal(name)
            case "size":
                return pm.Exponential(name, 1)
            case "share":
                return pm.Beta(name, 1, 1)
            case "sizes":
                return pm.Exponential(name, 1, shape=2)
            case "shares":
                return pm.Dirichlet(name, np.ones(2))
            case "cuts":
                return pm.Normal(name, [-1, 1], transform=pm.distributions.transforms.ordered)
            case "cov":
                chol, *_ = pm.LKJCholeskyCov(name, n=2, eta=1, sd_dist=pm.Exponential.dist(1))
                return chol @ chol.T


# The priors of the parameters, and data for those that nutpie cannot sample.
PRIORS = {
    "AsymmetricLaplace": "kappa=size mu=real b=size", "Beta": "alpha=size beta=size",
    "Cauchy": "alpha=real beta=size", "ChiSquared": "nu=size", "Exponential": "lam=size",
    "ExGaussian": "mu=real sigma=size nu=size", "Flat": "", "Gamma": "alpha=size beta=size",
    "Gumbel": "mu=real beta=size", "HalfCauchy": "beta=size", "HalfFlat": "",
    "HalfNormal": "sigma=size", "HalfStudentT": "nu=size sigma=size",
    "InverseGamma": "alpha=size beta=size", "Kumaraswamy": "a=size b=size",
    "Laplace": "mu=real b=size", "LogNormal": "mu=real sigma=size", "Logistic": "mu=real s=size",
    "LogitNormal": "mu=real sigma=size", "Moyal": "mu=real sigma=size",
    "Normal": "mu=real sigma=size", "Pareto": "alpha=size m=size", "Rice": "nu=size sigma=size",
    "SkewNormal": "alpha=real mu=real sigma=size", "SkewStudentT": "a=size b=size mu=real",
    "StudentT": "nu=size mu=real sigma=size",
    "TruncatedNormal": "mu=real sigma=size lower=real", "Uniform": "lower=real upper=size",
    "VonMises": "mu=real kappa=size", "Wald": "mu=size lam=size", "Weibull": "alpha=size beta=size",
    "Dirichlet": "a=sizes", "MvNormal": "mu=sizes cov=cov", "NormalMixture": "w=shares mu=sizes",
    "MvStudentT": "nu=size mu=sizes scale=cov", "MatrixNormal": "mu=cov rowcov=cov colcov=cov",
}  # fmt: skip
OBSERVED = {
    "Bernoulli": "p=share", "Categorical": "p=shares", "DiscreteWeibull": "q=share beta=size",
    "NegativeBinomial": "mu=size alpha=size", "Poisson": "mu=size",
    "OrderedLogistic": "eta=real cutpoints=cuts", "OrderedProbit": "eta=real cutpoints=cuts",
    "ZeroInflatedPoisson": "psi=share mu=size", "HurdlePoisson": "psi=share mu=size",
    "ZeroInflatedNegativeBinomial": "psi=share mu=size alpha=size",
    "HurdleNegativeBinomial": "psi=share mu=size alpha=size",
    "HurdleGamma": "psi=share alpha=size beta=size",
    "HurdleLogNormal": "psi=share mu=real sigma=size",
}  # fmt: skip
START = {"init_dist": pm.Normal.dist(), "steps": 2}
VECTOR_START = {"init_dist": pm.MvNormal.dist(np.zeros(2), np.eye(2)), "steps": 2}
OTHERS = {
    "AR": lambda p: {"rho": p.real[None], "sigma": p.size, "ar_order": 1, **START},
    "BetaBinomial": lambda p: {"alpha": p.size, "beta": p.size, "n": 3, "observed": [0, 1, 3]},
    "Binomial": lambda p: {"p": p.share, "n": 3, "observed": [0, 1, 3]},
    "CAR": lambda p: {"mu": np.ones(3), "W": LINKS, "alpha": p.share[None], "tau": p.size},
    "Censored": lambda p: {
        "dist": pm.Weibull.dist(p.size, p.size), "lower": 0, "upper": 2, "observed": [1, 2],
    },
    "CustomDist": lambda p: {"logp": lambda x: -((x - 1) ** 2)},
    "DirichletMultinomial": lambda p: {"a": p.sizes, "n": 2, "observed": [0, 2]},
    "EulerMaruyama": lambda p: {
        "dt": 0.25, "sde_fn": lambda x, k, s: (k * x, s), "sde_pars": (p.real, p.size), **START,
    },
    "GARCH11": lambda p: {
        "omega": p.size, "alpha_1": p.share, "beta_1": p.share, "initial_vol": p.size, "steps": 2,
    },
    "GaussianRandomWalk": lambda p: {"mu": p.real, "sigma": p.size, **START},
    "Geometric": lambda p: {"p": p.share, "observed": [1, 4]},
    "ICAR": lambda p: {"W": LINKS, "sigma": p.size},
    "Interpolated": lambda p: {"x_points": np.arange(4.0), "pdf_points": np.array([1.0, 2, 4, 1])},
    "KroneckerNormal": lambda p: {"mu": np.arange(4.0), "covs": [p.cov, p.cov], "sigma": p.size},
    "LKJCholeskyCov": lambda p: {"n": 3, "eta": 1, "sd_dist": pm.HalfNormal.dist(p.size)},
    "LKJCorr": lambda p: {"n": 3, "eta": 1},
    "Mixture": lambda p: {
        "w": p.shares, "comp_dists": [pm.Beta.dist(p.size, 1), pm.Beta.dist(1, p.size)],
        "observed": [0.25, 0.9],
    },
    "Multinomial": lambda p: {"p": p.shares, "n": 2, "observed": [0, 2]},
    "MvGaussianRandomWalk": lambda p: {"mu": p.sizes, "cov": p.cov, **VECTOR_START},
    "MvStudentTRandomWalk": lambda p: {"nu": p.size, "mu": p.sizes, "scale": p.cov, **VECTOR_START},
    "OrderedMultinomial": lambda p: {
        "eta": p.real, "cutpoints": p.cuts, "n": 2, "observed": [1, 0, 1],
    },
    "RandomWalk": lambda p: {"innovation_dist": pm.StudentT.dist(p.size), **START},
    "StickBreakingWeights": lambda p: {"alpha": p.size, "K": 2},
    "Triangular": lambda p: {"c": p.share / 2, "upper": p.size},
    "Truncated": lambda p: {"dist": pm.Gamma.dist(p.size, p.size), "lower": 0, "upper": 2},
    "Wishart": lambda p: {"nu": 2 + p.size, "V": np.eye(2)},
    "ZeroInflatedBinomial": lambda p: {"psi": p.share, "p": p.share, "n": 3, "observed": [0, 3]},
    "ZeroSumNormal": lambda p: {"sigma": p.size, "shape": 3},
}  # fmt: skip
LEFT_OUT = {
    "has no real parameter": ["DiracDelta", "DiscreteUniform", "HyperGeometric"],
    "has no gradient": ["PolyaGamma", "Simulator"],
    "is another name": ["DensityDist", "Lognormal", "WishartBartlett"],
    "is a base class": ["Continuous", "Discrete", "Distribution", "SymbolicRandomVariable"],
}


def test_no_distribution_is_forgotten():
    known = {*PRIORS, *OBSERVED, *OTHERS, *(name for names in LEFT_OUT.values() for name in names)}
    assert not set(pm.distributions.__all__) - known


def choose_parameters(family):
    if family in OTHERS:
        return OTHERS[family](Priors())
    pairs = (pair.split("=") for pair in (PRIORS | OBSERVED)[family].split())
    parameters = {name: getattr(Priors(), kind) for name, kind in pairs}
    return parameters | ({"observed": [0, 1, 1]} if family in OBSERVED else {})


@pytest.mark.parametrize("family", [*PRIORS, *OBSERVED, *OTHERS])
def test_the_gradient_at_the_start(family, default_mode):
    with pm.Model() as model:
        getattr(pm, family)("x", **choose_parameters(family))
    compiled = tgraph.pymc.compile_model(model, jitter_rvs=set())
    parts = compiled.initial_point_func.draw(0)
    start, ends = compiled.initial_point_func(0), np.cumsum([part.size for part in parts])
    value, gradient = compiled.logp_func(start)

    with pytensor.config.change_flags(mode=PLAIN):
        reference = pytensor.function(model.value_vars, model.logp(), on_unused_input="ignore")

        def density(point):
            pieces = zip(np.split(point, ends[:-1]), parts, strict=True)
            return reference(*(piece.reshape(part.shape) for piece, part in pieces))

        steps = 1e-5 * np.eye(len(start))
        above, below = (np.array([density(start + s) for s in side]) for side in (steps, -steps))
        assert_allclose(value, density(start))
    is_smooth = abs(above + below - 2 * value) < 1e-7
    assert is_smooth.any()
    assert_allclose(gradient[is_smooth], (above - below)[is_smooth] / 2e-5, rtol=1e-5, atol=1e-6)
    assert np.isfinite(gradient).all()


@pytest.mark.parametrize("family", ["Beta", "Dirichlet", "KroneckerNormal", "LKJCorr", "Mixture"])
def test_the_hessian_at_the_start(family, default_mode):
    """The reference is a second difference of the density, whose value has been checked."""
    with pm.Model() as model:
        getattr(pm, family)("x", **choose_parameters(family))
    compiled = tgraph.pymc.compile_model(model, jitter_rvs=set())
    start, steps = compiled.initial_point_func(0), 2e-4 * np.eye(compiled.n_dim)

    def bend(step):
        return compiled.logp_func(start + step)[0] + compiled.logp_func(start - step)[0]

    expected = [[(bend(a + b) - bend(a - b)) / 16e-8 for a in steps] for b in steps]
    hessian = pm.find_hessian(model.initial_point(), model=model, negate_output=False)
    assert_allclose(hessian, expected, rtol=1e-4, atol=1e-4)


def test_find_map_leaves_beta_shapes_that_start_at_one(default_mode):
    y = np.random.default_rng(0).beta(0.5, 0.4, 200)
    with pm.Model():
        pm.Beta("y", pm.Exponential("a", 1), pm.Exponential("b", 1), observed=y)
        mode = pm.find_MAP(progressbar=False)
    expected = optimize.minimize(
        lambda p: p.sum() - stats.beta.logpdf(y, *p).sum(), [0.6, 0.6], bounds=[(0.01, 9)] * 2
    )
    assert_allclose([mode["a"], mode["b"]], expected.x, rtol=1e-2)
