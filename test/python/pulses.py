"""Narrow pulses in many spellings, and ways to find 1 plus the area of one."""

import math

import numpy as np
import pytensor
import pytensor.tensor as pt
import scipy.special
from numpy.testing import assert_allclose

import tgraph

ROOT_PI = math.sqrt(math.pi)
FAR = np.linspace(200, 220, 20)
CROWD = np.linspace(0, 100, 150)


def scan(step, **options):
    return pytensor.scan(step, return_updates=False, **options)


def look_up(t, c, w):
    knots = pt.stack([-1, c - w, c, c + w, 101])
    return pt.interp(t, knots, np.array([0, 0, 1.0, 0, 0])) / w


def after(t, c, w):
    return pt.maximum(t - c, 0) / w


def resonance(solve):
    """`solve(u)` has the length 1 / sqrt(1 + u * u)."""
    return lambda t, c, w: (abs(solve((t - c) / w)) ** 2).sum() ** 3 * 8 / (3 * np.pi * w)


def turn(u):
    return pt.stack([pt.stack([u, 1]), pt.stack([-1, u])])


def tent(t, c, w):
    """The middle one is 0, but for a triangle with the area w * w."""
    return pt.stack([t - c + w, c + w - t, 0])


def between_edges(rise):
    return lambda t, c, w: (rise(t, c) - rise(t, c + w)) / w


# Of the time, the centre and the width. Each has an area of 1.
PULSES = {
    "normal": lambda t, c, w: pt.exp(-(((t - c) / w) ** 2)) / (w * ROOT_PI),
    "normal in logs": lambda t, c, w: pt.exp(-((t - c) ** 2) / w**2 - pt.log(w * ROOT_PI)),
    "normal as a power": lambda t, c, w: np.e ** -(((t - c) / w) ** 2) / (w * ROOT_PI),
    "lognormal": lambda t, c, w: pt.exp(-((pt.log(t / c) * c / w) ** 2)) * c / (t * w * ROOT_PI),
    "several": lambda t, c, w: (
        pt.exp(-(((t - c * np.array([0.3, 1, 1.1])) / w) ** 2)).sum() / (3 * w * ROOT_PI)
    ),
    "two sigmoids": lambda t, c, w: (pt.sigmoid((t - c) / w) - pt.sigmoid((t - c) / w - 1)) / w,
    "two erfs": lambda t, c, w: (pt.erf((t - c) / w) - pt.erf((t - c) / w - 2)) / (4 * w),
    "secant": lambda t, c, w: 1 / pt.cosh((t - c) / w) / (np.pi * w),
    "rational": lambda t, c, w: 4 * math.sin(np.pi / 8) / (np.pi * w * (1 + ((t - c) / w) ** 8)),
    "student": lambda t, c, w: (1 + ((t - c) / w) ** 2) ** -6 / (w * scipy.special.beta(0.5, 5.5)),
    "parabola": lambda t, c, w: 0.75 * pt.maximum(1 - ((t - c) / w) ** 2, 0) / w,
    "box": lambda t, c, w: pt.switch((t - c) ** 2 < w**2, 0.5 / w, 0),
    "window": lambda t, c, w: pt.switch((t * t > c * c) & (t * t < (c + w) ** 2), 1 / w, 0),
    "absorption": lambda t, c, w: after(t, c, w) * pt.exp(-after(t, c, w)) / w,
    "slow absorption": lambda t, c, w: 42 * after(t, c, w) / (1 + after(t, c, w)) ** 8 / w,
    "table": look_up,
    "student in logs": lambda t, c, w: (
        pt.exp(-6 * pt.log1p(((t - c) / w) ** 2)) / (w * scipy.special.beta(0.5, 5.5))
    ),
    "complex pole": resonance(lambda u: 1 / (u + 1j)),
    "singular matrix": resonance(lambda u: pt.linalg.solve(turn(u), np.array([1.0, 0]))),
    "small determinant": resonance(lambda u: pt.linalg.det(turn(u)) ** -0.5),
    "singular triangle": resonance(
        lambda u: pt.linalg.solve_triangular(pt.eye(2) * pt.sqrt(1 + u * u), np.array([1.0, 0]))
    ),
    "complex normal": lambda t, c, w: pt.exp(1e-9j * t - ((t - c) / w) ** 2).real / (w * ROOT_PI),
    "matrix normal": lambda t, c, w: (
        pt.linalg.expm(-pt.eye(2) * ((t - c) / w) ** 2)[0, 0] / (w * ROOT_PI)
    ),
    "sinc": lambda t, c, w: (
        (pt.sin((t - c) / w + 1e-9) / ((t - c) / w + 1e-9)) ** 6 / (0.55 * np.pi * w)
    ),
    "two gammas": between_edges(lambda t, c: pt.gammainc(1e5, 1e5 * t / c)),
    "two betas": between_edges(lambda t, c: pt.betainc(1e3 * c, 1e3 * (110 - c), t / 110)),
    "stairs": lambda t, c, w: (t * t > pt.stack([c, c + w]) ** 2) @ pt.stack([1 / w, -1 / w]),
    "two thresholds": lambda t, c, w: ((t * t > c * c) & (pt.log(t) < pt.log(c + w))) / w,
    "brief winner": lambda t, c, w: pt.eq(pt.argmax(pt.stack([0, t - c, 2 * (t - c) - w])), 1) / w,
    "brief place": lambda t, c, w: (
        pt.eq(pt.argsort(pt.stack([0, t - c, 2 * (t - c) - w]))[2], 1) / w
    ),
    "median": lambda t, c, w: pt.sort(tent(t, c, w))[1] / w**2,
    "median of many": lambda t, c, w: (
        pt.median(pt.concatenate([tent(t, c, w), FAR + t, -FAR - t])) / w**2
    ),
    "sorted kink": lambda t, c, w: (
        pt.sort(pt.stack([w - pt.max(pt.stack([t - c, c - t, -200])), 0]))[1] / w**2
    ),
    "sorted parabola": lambda t, c, w: 0.75 * pt.sort([1 - ((t - c) / w) ** 2, 0])[1] / w,
    "profile": lambda t, c, w: 0.75 * pt.interp(((t - c) / w) ** 2, [0.0, 1], [1.0, 0]) / w,
    "whole number": lambda t, c, w: pt.floor((1 + w * w) / (1 + (t - c) ** 2)) / (2 * w),
    "all of many": lambda t, c, w: (
        pt.all(pt.concatenate([t * t - FAR / 30, [t * t - c * c, (c + w) ** 2 - t * t]]) > 0) / w
    ),
    "three of many kinks": lambda t, c, w: (
        pt.maximum(pt.concatenate([[t - c + w, t - c, t - c - w], -FAR * t - 1]), 0)
        @ np.r_[1, -2, 1, FAR]
        / w**2
    ),
    "three kinks in a crowd": lambda t, c, w: (
        pt.maximum(pt.concatenate([[t - c + w, t - c, t - c - w], t - CROWD]), 0)
        @ np.r_[1, -2, 1, 1e-20 * CROWD]
        / w**2
    ),
}
rng = np.random.default_rng(0)
PLACES = [(50, 0.1), *zip(rng.uniform(3, 90, 100), 10 ** rng.uniform(-4, -1, 100), strict=True)]


def by_time(pulse):
    return tgraph.solve_ode(lambda t, y: 0.01 + pulse(t), 0.0, [100.0], rtol=1e-8)[0]


def by_state(pulse):
    slope = lambda t, y: [1, 0.01 + pulse(y[0])]  # noqa: E731
    return tgraph.solve_ode(slope, [1e-9, 0], [100.0], rtol=1e-8)[0, 1]


def by_integral(pulse):
    return tgraph.integrate(lambda t: 0.01 + pulse(t), 0, 100, rtol=1e-6)


def check_areas(pulse, solve, count=30):
    c, w = pt.dscalars("c", "w")
    area = tgraph.function([c, w], solve(lambda t: pulse(t, c, w)), on_unused_input="ignore")
    assert_allclose([area(*place) for place in PLACES[:count]], 2, rtol=2e-5)
