"""The densities of PyMC's distributions in mpmath, and the special values of their parameters."""

import functools
import itertools

import mpmath as mp
import numpy as np
import pymc as pm
import pytensor.tensor as pt
from mpmath import exp, log, loggamma, pi, sqrt

# Each is a closed domain, and the values to try in it.
REAL, SCALE = (-np.inf, np.inf, [0, 0.75]), (0, np.inf, [1, 1.5])
SHAPE, SIZE = (0, np.inf, [0.5, 1, 2]), (0, np.inf, [0, 1, 2.5])
SHARE, CORRELATION = (0, 1, [0, 0.5, 1]), (-1, 1, [0, 0.5])


def power(x, a):
    return x**a if a else 1


def normal(x, mean=0, scale=1):
    return mp.npdf(x, mean, scale)


def student(x, nu):
    return (1 + x * x / nu) ** (-(nu + 1) / 2) / sqrt(nu) / mp.beta(0.5, nu / 2)


def gamma(x, a, b):
    return b**a * power(x, a - 1) * exp(-b * x) / mp.gamma(a)


def poisson(k, mean):
    return power(mean, k) * exp(-mean) / mp.factorial(k)


def binomial(k, n, p):
    return mp.binomial(n, k) * power(p, k) * power(1 - p, n - k)


def negative_binomial(k, mean, alpha):
    return (
        mp.rf(alpha, k)
        / mp.factorial(k)
        * (1 + mean / alpha) ** -alpha
        * power(mean / (mean + alpha), k)
    )


def logistic(x):
    return 1 / (1 + exp(-x))


def ordered(cdf, k, eta, low, gap):
    edges = [0, cdf(low - eta), cdf(low + gap - eta), 1]
    return edges[k + 1] - edges[k]


def inflated(k, psi, mass):
    return (1 - psi) * (k == 0) + psi * mass


def hurdle(k, psi, mass):
    return psi * mass() if k else 1 - psi


def bivariate(x, y, scale, rho):
    """The squared distance, and the root of the determinant."""
    u = x / scale
    return (u * u - 2 * rho * u * y + y * y) / (1 - rho**2), scale * sqrt(1 - rho**2)


def covariance(scale, rho):
    return pt.stack([[scale**2, rho * scale], [rho * scale, 1]])


def multivariate_normal(x, cov):
    x, cov = mp.matrix(x), mp.matrix(cov)
    return exp(-(x.T * cov**-1 * x)[0] / 2) / sqrt(mp.det(2 * pi * cov))


def kronecker(a, b):
    return np.kron(np.array(a, object), np.array(b, object))


def shares(p):
    return [p / 4, 3 * p / 4, 1 - p]


def garch(omega, alpha, beta):
    second = omega + alpha * SERIES[0] ** 2 + beta
    third = omega + alpha * SERIES[1] ** 2 + beta * second
    return mp.fprod(normal(x, 0, sqrt(v)) for x, v in zip(SERIES, [1, second, third], strict=True))


SERIES, LINKS = [0.5, 0.0, -1.0], np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
PAIRS, FOUR = list(itertools.pairwise(SERIES)), [0.5, 0.0, -1.0, 2.0]

# The domains of the value and of each parameter, the density, and the distribution if it does not
# take those parameters in order. A list stands for observed values.
FAMILIES = {
    "AsymmetricLaplace": (
        [REAL, SCALE, REAL, SCALE],
        lambda x, k, m, b: b / (k + 1 / k) * exp(-b * (x - m) * (k if x > m else -1 / k)),
    ),
    "Beta": (
        [SHARE, SHAPE, SHAPE],
        lambda x, a, b: power(x, a - 1) * power(1 - x, b - 1) / mp.beta(a, b),
    ),
    "Cauchy": ([REAL, REAL, SCALE], lambda x, a, b: student((x - a) / b, 1) / b),
    "ChiSquared": ([SIZE, (0, np.inf, [1, 2, 4])], lambda x, nu: gamma(x, nu / 2, mp.mpf(0.5))),
    "ExGaussian": (
        [REAL, REAL, SCALE, SCALE],
        lambda x, m, s, nu: (
            exp((m - x) / nu + (s / nu) ** 2 / 2) * mp.ncdf((x - m) / s - s / nu) / nu
        ),
        lambda m, s, nu: pm.ExGaussian.dist(m, s, nu=nu),
    ),
    "Exponential": ([SIZE, SCALE], lambda x, rate: rate * exp(-rate * x)),
    "Gamma": ([SIZE, SHAPE, SCALE], gamma),
    "Gumbel": ([REAL, REAL, SCALE], lambda x, m, b: exp((m - x) / b - exp((m - x) / b)) / b),
    "HalfCauchy": ([SIZE, SCALE], lambda x, b: 2 * student(x / b, 1) / b),
    "HalfNormal": ([SIZE, SCALE], lambda x, s: 2 * normal(x, 0, s)),
    "HalfStudentT": ([SIZE, SHAPE, SCALE], lambda x, nu, s: 2 * student(x / s, nu) / s),
    "InverseGamma": ([SCALE, SHAPE, SCALE], lambda x, a, b: gamma(1 / x, a, b) / x**2),
    "Kumaraswamy": (
        [SHARE, SHAPE, SHAPE],
        lambda x, a, b: a * b * power(x, a - 1) * power(1 - x**a, b - 1),
    ),
    "Laplace": ([REAL, REAL, SCALE], lambda x, m, b: exp(-abs(x - m) / b) / 2 / b),
    "LogNormal": ([SCALE, REAL, SCALE], lambda x, m, s: normal(log(x), m, s) / x),
    "Logistic": ([REAL, REAL, SCALE], lambda x, m, s: mp.sech((x - m) / 2 / s) ** 2 / 4 / s),
    "LogitNormal": (
        [(0, 1, [0.25, 0.5]), REAL, SCALE],
        lambda x, m, s: normal(log(x / (1 - x)), m, s) / x / (1 - x),
    ),
    "Moyal": (
        [REAL, REAL, SCALE],
        lambda x, m, s: exp(((m - x) / s - exp((m - x) / s)) / 2) / s / sqrt(2 * pi),
    ),
    "Normal": ([REAL, REAL, SCALE], normal),
    "Pareto": (
        [(1, np.inf, [1, 2]), SHAPE, (0, 1, [0.5, 1])],
        lambda x, a, m: a * m**a / x ** (a + 1),
    ),
    "Rice": (
        [SCALE, SIZE, SCALE],
        lambda x, nu, s: x / s**2 * exp(-(x**2 + nu**2) / 2 / s**2) * mp.besseli(0, x * nu / s**2),
    ),
    "SkewNormal": (
        [REAL, REAL, REAL, SCALE],
        lambda x, a, m, s: 2 * normal(x, m, s) * mp.ncdf(a * (x - m) / s),
    ),
    "SkewStudentT": (
        [REAL, SHAPE, SHAPE],
        lambda x, a, b: (
            (1 + x / sqrt(a + b + x * x)) ** (a + 0.5)
            * (1 - x / sqrt(a + b + x * x)) ** (b + 0.5)
            / (2 ** (a + b - 1) * mp.beta(a, b) * sqrt(a + b))
        ),
    ),
    "StudentT": (
        [REAL, SHAPE, REAL, SCALE],
        lambda x, nu, m, s: student((x - m) / s, nu) / s,
        lambda nu, m, s: pm.StudentT.dist(nu, mu=m, sigma=s),
    ),
    "Triangular": (
        [(0, 1, [0.25, 0.5]), SHARE],
        lambda x, c: 2 * x / c if x < c else 2 * (1 - x) / (1 - c),
        lambda c: pm.Triangular.dist(0, 1, c),
    ),
    "TruncatedNormal": (
        [(0, np.inf, [0, 1]), REAL, SCALE, (-np.inf, 0, [-1, 0])],
        lambda x, m, s, low: normal(x, m, s) / mp.ncdf((m - low) / s),
        lambda m, s, low: pm.TruncatedNormal.dist(m, s, lower=low),
    ),
    "Uniform": ([SHARE, (-np.inf, 0, [0]), (1, np.inf, [1, 2])], lambda x, a, b: 1 / (b - a)),
    "VonMises": (
        [REAL, REAL, SIZE],
        lambda x, m, k: exp(k * mp.cos(x - m)) / 2 / pi / mp.besseli(0, k),
    ),
    "Wald": (
        [SCALE, SCALE, SCALE],
        lambda x, m, k: sqrt(k / 2 / pi / x**3) * exp(-k * (x - m) ** 2 / 2 / m**2 / x),
    ),
    "Weibull": (
        [SIZE, SHAPE, SCALE],
        lambda x, a, b: a / b * power(x / b, a - 1) * exp(-((x / b) ** a)),
    ),
    "Bernoulli": ([[0, 1], SHARE], lambda k, p: binomial(k, 1, p)),
    "BetaBinomial": (
        [[0, 1, 3], SHAPE, SHAPE],
        lambda k, a, b: mp.binomial(3, k) * mp.beta(k + a, 3 - k + b) / mp.beta(a, b),
        lambda a, b: pm.BetaBinomial.dist(a, b, 3),
    ),
    "Binomial": (
        [[0, 1, 3], SHARE],
        lambda k, p: binomial(k, 3, p),
        lambda p: pm.Binomial.dist(3, p),
    ),
    "Categorical": (
        [[0, 2], SHARE],
        lambda k, p: shares(p)[k],
        lambda p: pm.Categorical.dist(pt.stack(shares(p))),
    ),
    "DiscreteWeibull": (
        [[0, 1, 2], (0, 1, [0.5]), SHAPE],
        lambda k, q, b: q ** (k**b) - q ** ((k + 1) ** b),
    ),
    "Geometric": ([[1, 2], SHARE], lambda k, p: p * power(1 - p, k - 1)),
    "NegativeBinomial": ([[0, 2], SIZE, SHAPE], negative_binomial),
    "Poisson": ([[0, 1, 2], SIZE], poisson),
    "OrderedLogistic": (
        [[0, 1, 2], REAL, REAL, SIZE],
        functools.partial(ordered, logistic),
        lambda eta, low, gap: pm.OrderedLogistic.dist(eta, pt.stack([low, low + gap])),
    ),
    "OrderedProbit": (
        [[0, 1, 2], REAL, REAL, SIZE],
        functools.partial(ordered, mp.ncdf),
        lambda eta, low, gap: pm.OrderedProbit.dist(eta, pt.stack([low, low + gap])),
    ),
    "OrderedMultinomial": (
        [[[1, 0, 1]], REAL, REAL, SIZE],
        lambda _, *cuts: 2 * ordered(logistic, 0, *cuts) * ordered(logistic, 2, *cuts),
        lambda eta, low, gap: pm.OrderedMultinomial.dist(eta, pt.stack([low, low + gap]), 2),
    ),
    "ZeroInflatedPoisson": ([[0, 2], SHARE, SIZE], lambda k, w, m: inflated(k, w, poisson(k, m))),
    "ZeroInflatedBinomial": (
        [[0, 1, 3], SHARE, SHARE],
        lambda k, w, p: inflated(k, w, binomial(k, 3, p)),
        lambda w, p: pm.ZeroInflatedBinomial.dist(w, 3, p),
    ),
    "ZeroInflatedNegativeBinomial": (
        [[0, 2], SHARE, SIZE, SHAPE],
        lambda k, w, m, a: inflated(k, w, negative_binomial(k, m, a)),
    ),
    "HurdlePoisson": (
        [[0, 2], SHARE, SCALE],
        lambda k, w, m: hurdle(k, w, lambda: poisson(k, m) / -mp.expm1(-m)),
    ),
    "HurdleNegativeBinomial": (
        [[0, 2], SHARE, SCALE, SHAPE],
        lambda k, w, *p: hurdle(
            k, w, lambda: negative_binomial(k, *p) / (1 - negative_binomial(0, *p))
        ),
    ),
    "HurdleGamma": (
        [[0.0, 1.5], SHARE, SHAPE, SCALE],
        lambda x, w, a, b: hurdle(x, w, lambda: gamma(x, a, b)),
    ),
    "HurdleLogNormal": (
        [[0.0, 1.5], SHARE, REAL, SCALE],
        lambda x, w, m, s: hurdle(x, w, lambda: normal(log(x), m, s) / x),
    ),
    "Mixture": (
        [SIZE, SHARE, SHAPE],
        lambda x, w, a: w * gamma(x, a, 1) + (1 - w) * exp(-x),
        lambda w, a: pm.Mixture.dist(
            pt.stack([w, 1 - w]), [pm.Gamma.dist(a, 1), pm.Exponential.dist(1)]
        ),
    ),
    "NormalMixture": (
        [REAL, SHARE, REAL],
        lambda x, w, m: w * normal(x, m) + (1 - w) * normal(x),
        lambda w, m: pm.NormalMixture.dist(pt.stack([w, 1 - w]), pt.stack([m, 0]), 1),
    ),
    "Censored": (
        [[0.0, 1.0, 2.0], SHAPE, SCALE],
        lambda x, a, b: mp.gammainc(a, 2 * b, mp.inf, True) if x == 2 else gamma(x, a, b) * (x > 0),
        lambda a, b: pm.Censored.dist(pm.Gamma.dist(a, b), 0, 2),
    ),
    "Truncated": (
        [[1.0], SHAPE, SCALE, (0, 1, [0, 0.5])],
        lambda x, a, b, low: (
            gamma(x, a, b) / (mp.gammainc(a, 0, 2 * b, True) - mp.gammainc(a, 0, low * b, True))
        ),
        lambda a, b, low: pm.Truncated.dist(pm.Gamma.dist(a, b), low, 2),
    ),
    "Dirichlet": (
        [[[0.25, 0.75], [0.0, 1.0]], SHAPE, SHAPE],
        lambda x, a, b: power(mp.mpf(x[0]), a - 1) * power(x[1], b - 1) / mp.beta(a, b),
        lambda a, b: pm.Dirichlet.dist(pt.stack([a, b])),
    ),
    "StickBreakingWeights": (
        [[[0.25, 0.75]], SHAPE],
        lambda x, a: a * x[1] ** (a - 1),
        lambda a: pm.StickBreakingWeights.dist(a, 1),
    ),
    "Multinomial": (
        [[[0, 0, 2], [1, 1, 0]], SHARE],
        lambda k, p: (
            2 * mp.fprod(power(q, n) / mp.factorial(n) for q, n in zip(shares(p), k, strict=True))
        ),
        lambda p: pm.Multinomial.dist(2, pt.stack(shares(p))),
    ),
    "DirichletMultinomial": (
        [[[0, 2], [1, 1]], SHAPE, SHAPE],
        lambda k, a, b: mp.binomial(2, k[0]) * mp.beta(k[0] + a, k[1] + b) / mp.beta(a, b),
        lambda a, b: pm.DirichletMultinomial.dist(2, pt.stack([a, b])),
    ),
    "MvNormal": (
        [[[0.0, 0.0], [0.5, -1.0]], REAL, SCALE, CORRELATION],
        lambda x, m, *p: (lambda d, root: exp(-d / 2) / 2 / pi / root)(
            *bivariate(x[0] - m, x[1], *p)
        ),
        lambda m, *p: pm.MvNormal.dist(pt.stack([m, 0]), covariance(*p)),
    ),
    "MvStudentT": (
        [[[0.0, 0.0], [0.5, -1.0]], SHAPE, SCALE, CORRELATION],
        lambda x, nu, *p: (lambda d, root: (1 + d / nu) ** (-nu / 2 - 1) / 2 / pi / root)(
            *bivariate(*x, *p)
        ),
        lambda nu, *p: pm.MvStudentT.dist(nu, mu=np.zeros(2), scale=covariance(*p)),
    ),
    "MatrixNormal": (
        [[np.reshape(FOUR, (2, 2)).tolist()], CORRELATION, CORRELATION],
        lambda _, a, b: multivariate_normal(
            FOUR, kronecker([[1, a], [a, 1]], [[1, b], [b, 1]]).tolist()
        ),
        lambda a, b: pm.MatrixNormal.dist(
            np.zeros((2, 2)), rowcov=covariance(1, a), colcov=covariance(1, b)
        ),
    ),
    "KroneckerNormal": (
        [[FOUR], CORRELATION, CORRELATION, SIZE],
        lambda x, a, b, s: multivariate_normal(
            x,
            (
                kronecker([[1, a], [a, 1]], [[1, b], [b, 1]]) + np.eye(4, dtype=object) * s**2
            ).tolist(),
        ),
        lambda a, b, s: pm.KroneckerNormal.dist(
            np.zeros(4), covs=[covariance(1, a), covariance(1, b)], sigma=s
        ),
    ),
    "Wishart": (
        [[[[1.0, 0.0], [0.0, 1.0]]], (1, np.inf, [2, 3]), CORRELATION],
        lambda _, nu, r: exp(
            -1 / (1 - r * r)
            - nu * log(2)
            - nu / 2 * log(1 - r * r)
            - log(pi) / 2
            - loggamma(nu / 2)
            - loggamma((nu - 1) / 2)
        ),
        lambda nu, r: pm.Wishart.dist(nu, covariance(1, r)),
    ),
    "CAR": (
        [[SERIES], CORRELATION, SCALE],
        lambda x, a, tau: multivariate_normal(
            x, (tau * (mp.diag([1, 2, 1]) - a * mp.matrix(LINKS.tolist()))) ** -1
        ),
        lambda a, tau: pm.CAR.dist(np.zeros(3), LINKS, a, tau),
    ),
    "AR": (
        [[SERIES], (-np.inf, np.inf, [0, 1]), SCALE],
        lambda x, rho, s: mp.fprod(normal(b, rho * a, s) for a, b in PAIRS),
        lambda rho, s: pm.AR.dist(rho[None], s, init_dist=pm.Normal.dist(), steps=2, ar_order=1),
    ),
    "GARCH11": (
        [[SERIES], SCALE, SHARE, SHARE],
        lambda _, *p: garch(*p),
        lambda *p: pm.GARCH11.dist(*p, initial_vol=1.0, steps=2),
    ),
    "GaussianRandomWalk": (
        [[SERIES], REAL, SCALE],
        lambda x, m, s: mp.fprod(normal(b - a, m, s) for a, b in PAIRS),
        lambda m, s: pm.GaussianRandomWalk.dist(m, s, init_dist=pm.Normal.dist(), steps=2),
    ),
    "EulerMaruyama": (
        [[SERIES], REAL, SCALE],
        lambda x, k, s: mp.fprod(normal(b, a + k * a / 4, s / 2) for a, b in PAIRS),
        lambda k, s: pm.EulerMaruyama.dist(
            0.25, lambda x, k, s: (k * x, s), (k, s), init_dist=pm.Normal.dist(), steps=2
        ),
    ),
}
