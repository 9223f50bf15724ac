"""Every class of `pm.gp` beside its dense formula, as nutpie and `find_MAP` see it."""

import numpy as np
import pymc as pm
import pytensor
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from scipy import linalg, special, stats

import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("ignore")

# A smooth kernel on this many points has eigenvalues that differ only by rounding.
TIMES, SITES, KNOTS = np.linspace(-1, 1, 20), np.array([0.0, 0.5]), np.linspace(-1, 1, 4)
Y = np.sin(2 * TIMES) + np.random.default_rng(0).normal(0, 0.3, 20)
GRID = np.random.default_rng(1).normal(np.repeat(np.sin(2 * TIMES), 2), 0.3)
JITTER, NOISE = 1e-3, 0.3
AXES = [TIMES[:, None], SITES[:, None]]


def kernel(height, length, rows=TIMES, columns=None):
    gaps = np.subtract.outer(rows, rows if columns is None else columns)
    return height**2 * np.exp(-((gaps / length) ** 2) / 2)


def root(matrix):
    return linalg.cholesky(matrix + JITTER * np.eye(len(matrix)), lower=True)


def smooth(height, length):
    return height**2 * pm.gp.cov.ExpQuad(1, length)


def observe(f, y=Y):
    pm.Normal("y", f, NOISE, observed=y)


def fit(f, weights, y=Y, prior=stats.norm):
    return stats.norm.logpdf(y, f, NOISE).sum() + prior.logpdf(weights).sum()


def normal(y, cov, noise=NOISE**2):
    return stats.multivariate_normal.logpdf(y, cov=cov + noise * np.eye(len(y)))


def inducing(approx):
    def build(*p):
        process = pm.gp.MarginalApprox(approx, cov_func=smooth(*p))
        process.marginal_likelihood("y", AXES[0], KNOTS[:, None], Y, NOISE, jitter=JITTER)

    def dense(height, length, _):
        factor = linalg.solve(
            root(kernel(height, length, KNOTS)), kernel(height, length, KNOTS, TIMES)
        )
        low_rank = factor.T @ factor
        rest = height**2 - np.diag(low_rank)
        penalty = rest.sum() / 2 / NOISE**2 * (approx == "VFE")
        return normal(Y, low_rank + np.diag(rest) * (approx == "FITC")) - penalty

    return build, dense


def hilbert(height, length, weights):
    frequencies = np.pi * np.arange(1, 61) / 4
    scales = height * (2 * np.pi) ** 0.25 * length**0.5 * np.exp(-((length * frequencies) ** 2) / 4)
    return fit(
        np.sin(frequencies * (TIMES[:, None] + 2)) / np.sqrt(2) @ (scales * weights), weights
    )


def periodic(height, length, weights):
    orders = np.arange(8)
    scales = height * np.sqrt(np.where(orders, 2, 1) * special.ive(orders, (2 * length) ** -2))
    angles = np.outer(TIMES, orders) * 2 * np.pi / 3
    basis = np.hstack([np.cos(angles) * scales, (np.sin(angles) * scales)[:, 1:]])
    return fit(basis @ weights, weights)


def build_periodic(height, length):
    cov = pm.gp.cov.Periodic(1, period=3, ls=length)
    observe(pm.gp.HSGPPeriodic(m=8, scale=height, cov_func=cov).prior("f", AXES[0]))


def both(height, length):
    return [smooth(height, length), smooth(1, length)]


# How to build each from a height and a length, and its density in those and any weights.
PROCESSES = {
    "Latent": (
        lambda *p: observe(pm.gp.Latent(cov_func=smooth(*p)).prior("f", AXES[0], jitter=JITTER)),
        lambda h, s, v: fit(root(kernel(h, s)) @ v, v),
    ),
    "TP": (
        lambda *p: observe(
            pm.gp.TP(scale_func=smooth(*p), nu=5).prior("f", AXES[0], jitter=JITTER)
        ),
        lambda h, s, v: fit(root(kernel(h, s)) @ v, v, prior=stats.t(5)),
    ),
    "Marginal": (
        lambda *p: pm.gp.Marginal(cov_func=smooth(*p)).marginal_likelihood(
            "y", AXES[0], Y, NOISE, jitter=JITTER
        ),
        lambda h, s, _: normal(Y, kernel(h, s), NOISE**2 + JITTER),
    ),
    **{f"MarginalApprox {approx}": inducing(approx) for approx in ("FITC", "VFE", "DTC")},
    "LatentKron": (
        lambda *p: observe(
            pm.gp.LatentKron(cov_funcs=both(*p)).prior("f", AXES, jitter=JITTER), GRID
        ),
        lambda h, s, v: fit(np.kron(root(kernel(h, s)), root(kernel(1, s, SITES))) @ v, v, GRID),
    ),
    "MarginalKron": (
        lambda *p: pm.gp.MarginalKron(cov_funcs=both(*p)).marginal_likelihood(
            "y", AXES, GRID, NOISE
        ),
        lambda h, s, _: normal(GRID, np.kron(kernel(h, s), kernel(1, s, SITES))),
    ),
    # Its spectrum underflows.
    "HSGP": (
        lambda *p: observe(pm.gp.HSGP(m=[60], L=[2.0], cov_func=smooth(*p)).prior("f", AXES[0])),
        hilbert,
    ),
    "HSGPPeriodic": (build_periodic, periodic),
}


def test_no_class_is_forgotten():
    classes = {name for name, value in vars(pm.gp).items() if isinstance(value, type)}
    assert classes - {name.split()[0] for name in PROCESSES} <= {"MarginalSparse"}  # An old name.


def differences(function, point):
    return [(function(point + s) - function(point - s)) / 2e-5 for s in 1e-5 * np.eye(len(point))]


@pytest.mark.parametrize("name", PROCESSES)
def test_the_gradient_and_the_mode(name, default_mode):
    build, dense = PROCESSES[name]
    with pm.Model() as model:
        build(*(pm.math.exp(pm.Normal(each, 0, 0.3)) for each in ("log_height", "log_length")))

    def density(point):
        return dense(*np.exp(point[:2]), point[2:]) + stats.norm.logpdf(point[:2], 0, 0.3).sum()

    compiled = tgraph.pymc.compile_model(model)
    for point in np.zeros(compiled.n_dim), np.random.default_rng(2).normal(0, 0.4, compiled.n_dim):
        value, gradient = compiled.logp_func(point)
        assert_allclose(value, density(point))
        assert_allclose(gradient, differences(density, point), rtol=1e-5, atol=1e-5)

    mode = pm.find_MAP(model=model, progressbar=False)
    point = np.hstack([mode[variable.name] for variable in model.value_vars])
    assert_allclose(differences(density, point), 0, atol=0.05)


cov = pm.gp.cov
STATIONARY = ["Cosine", "ExpQuad", "Exponential", "Matern12", "Matern32", "Matern52"]
KERNELS = {
    **{name: lambda a, b, name=name: a * getattr(cov, name)(1, b) for name in STATIONARY},
    "Constant": lambda a, b: cov.ExpQuad(1, 1) * cov.Constant(a) + cov.WhiteNoise(b),
    "Gibbs": lambda a, b: cov.Gibbs(1, lambda x, a, b: a + b * x**2, args=(a, b)),
    "Linear": lambda a, b: a * cov.Linear(1, b),
    "Periodic": lambda a, b: cov.Periodic(1, 2 * a, b),
    "Polynomial": lambda a, b: cov.Polynomial(1, a, 2, b),
    "RatQuad": lambda a, b: cov.RatQuad(1, a, b),
    "ScaledCov": lambda a, b: cov.ScaledCov(1, cov.Matern32(1, b), lambda x, a: a + x, args=(a,)),
    "WarpedInput": lambda a, b: cov.WarpedInput(1, cov.Matern52(1, b), lambda x, a: x * a, (a,)),
    "WrappedPeriodic": lambda a, b: cov.WrappedPeriodic(cov.Matern32(1, b), 2 * a),
}


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_has_its_gradient_though_each_point_is_at_no_distance_from_itself(name):
    with pm.Model() as model:
        covariance = KERNELS[name](pm.Flat("a"), pm.Flat("b"))
        pm.gp.Marginal(cov_func=covariance).marginal_likelihood("y", AXES[0], Y, NOISE, jitter=0)
    [matrix] = model.replace_rvs_by_values([covariance(AXES[0])])
    dense, point = pytensor.function(model.value_vars, matrix, Mode("py", None)), np.ones(2)
    _, gradient = tgraph.pymc.compile_model(model).logp_func(point)
    expected = differences(lambda p: normal(Y, dense(*p)), point)
    assert_allclose(gradient, expected, rtol=1e-3, atol=1e-3)
