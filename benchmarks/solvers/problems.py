"""Log densities that solve something: five differential equations, a root and an integral.

Each is written once for PyTensor, JAX and CasADi, and once for Stan. All have log-normal errors
on simulated data, and standard normal priors on the free vector `x`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.integrate
import scipy.optimize

Array = Any
NOISE = 0.1
SPREAD = 0.3  # Of the subjects' parameters, on the log scale.


def noisy(values: np.ndarray) -> np.ndarray:
    return np.log(values) + np.random.default_rng(0).normal(0, NOISE, np.shape(values))


@dataclass(frozen=True)
class Ode:
    """`slope(y, p)` and `start(p)` give lists of scalars or vectors, which are joined.

    `times[subject, period]` counts from the period's start, and its last entry ends the period.
    `doses[subject, period]` is added to the first state as the period starts.
    """

    slope: Callable[..., list[Array]]
    start: Callable[..., list[Array]]
    typical: np.ndarray
    times: np.ndarray
    doses: np.ndarray
    seen: list[int]
    stan_slope: str
    stan_start: str
    varying: int = 0  # So many parameters differ between subjects.
    stiff: bool = False

    @property
    def size(self) -> int:
        return len(self.typical) + self.varying * len(self.times)

    @property
    def states(self) -> int:
        return np.hstack(self.start(self.typical)).size

    def parameters(self, xp: Any, x: Array) -> Array:
        """One row for each subject."""
        count = len(self.typical)
        own = x[count:].reshape((len(self.times), self.varying)) @ np.eye(self.varying, count)
        return self.typical * xp.exp(x[:count] + SPREAD * own if self.varying else x[None])

    @cached_property
    def data(self) -> np.ndarray:
        """Logarithms, by subject, period, time and seen state."""
        result = np.empty((*self.times.shape, self.states))
        for subject, periods in enumerate(self.times):
            y = np.hstack(self.start(self.typical)).astype(float)
            for period, times in enumerate(periods):
                y = y + np.eye(self.states)[0] * self.doses[subject, period]
                path = scipy.integrate.odeint(
                    lambda y, _: np.hstack(self.slope(y, self.typical)), y, [0, *times]
                )
                result[subject, period], y = path[1:], path[-1]
        return noisy(result[..., self.seen])


@dataclass(frozen=True)
class Root:
    """`residual(u, p, condition)` is zero for each of `conditions`. The last of exp(u) is seen."""

    residual: Callable[..., list[Array]]
    guess: Callable[[np.ndarray], np.ndarray]
    typical: np.ndarray
    conditions: np.ndarray
    stan_residual: str

    @property
    def size(self) -> int:
        return len(self.typical)

    @cached_property
    def data(self) -> np.ndarray:
        def solve(row: np.ndarray) -> float:
            return scipy.optimize.fsolve(
                lambda u: self.residual(np, u, self.typical, row), self.guess(row)
            )[-1]

        return noisy(np.exp([solve(row) for row in self.conditions]))


@dataclass(frozen=True)
class Integral:
    """`integrand(xp, t, p)` is integrated from zero to each of `limits`."""

    integrand: Callable[..., Array]
    typical: np.ndarray
    limits: np.ndarray
    stan_integrand: str

    @property
    def size(self) -> int:
        return len(self.typical)

    @cached_property
    def data(self) -> np.ndarray:
        return noisy(
            [
                scipy.integrate.quad(lambda t: self.integrand(np, t, self.typical), 0, b)[0]
                for b in self.limits
            ]
        )


def once(times: Any) -> dict[str, np.ndarray]:
    return {"times": np.array(times, float)[None, None], "doses": np.zeros((1, 1))}


def epidemic(y: Array, p: Array) -> list[Array]:
    infected = p[0] * y[0] * y[2] / 1000
    return [-infected, infected - p[1] * y[1], p[1] * y[1] - p[2] * y[2]]


AGES = np.arange(12)
CONTACTS = 0.02 + 0.1 * np.exp(-abs(AGES[:, None] - AGES) / 2)


def age_groups(y: Array, p: Array) -> list[Array]:
    infected = p[:12] * y[:12] * (CONTACTS @ y[24:]) / 100
    return [-infected, infected - p[24] * y[12:24], p[24] * y[12:24] - p[12:24] * y[24:]]


def drug(y: Array, p: Array) -> list[Array]:
    absorbed, exchanged = p[0] * y[0], p[3] * y[1] - p[4] * y[2]
    return [-absorbed, absorbed - exchanged - p[1] * y[1] / (p[2] + y[1]), exchanged]


def clinic_visits() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(1)
    times = np.stack([rng.uniform(a, b, (48, 7)) for a, b in [(0.5, 2), (3, 8), (11, 13)]], axis=-1)
    return {"times": times, "doses": rng.choice([50.0, 100, 200], (48, 1)) * np.ones(7)}


def receptors(y: Array, p: Array) -> list[Array]:
    bound, exchanged = p[0] * y[0] * y[2] - p[1] * y[3], p[5] * y[0] - p[6] * y[1]
    return [
        -p[2] * y[0] - bound - exchanged,
        exchanged,
        p[3] * (p[7] - y[2]) - bound,
        bound - p[4] * y[3],
    ]


def binding(xp: Any, u: Array, p: Array, total: Array) -> list[Array]:
    """Two ligands compete for a receptor, and one can bind twice. `u` has the free logs."""
    a, b, r = xp.exp(u[0]), xp.exp(u[1]), xp.exp(u[2])
    single, rival = a * r / p[0], b * r / p[1]
    double = single * a / p[2]
    sums = [
        (a + single + 2 * double) / total[0],
        (b + rival) / total[1],
        (r + single + rival + double) / p[3],
    ]
    return [xp.log(part) for part in sums]


def inverse_expansion(xp: Any, z: Array, p: Array) -> Array:
    dark = (1 - p[0]) * xp.exp(3 * (1 - p[1] + p[2]) * xp.log(1 + z) - 3 * p[2] * z / (1 + z))
    return p[3] / xp.sqrt(p[0] * (1 + z) ** 3 + dark)


PROBLEMS: dict[str, Ode | Root | Integral] = {
    "predator_prey": Ode(
        lambda y, p: [(p[0] - p[1] * y[1]) * y[0], (p[3] * y[0] - p[2]) * y[1]],
        lambda p: [p[4], p[5]],
        np.array([0.55, 0.028, 0.8, 0.024, 34, 5.9]),
        seen=[0, 1],
        stan_slope="d[1] = (p[1] - p[2] * y[2]) * y[1]; d[2] = (p[4] * y[1] - p[3]) * y[2];",
        stan_start="[p[5], p[6]]'",
        **once(range(1, 21)),
    ),
    "epidemic": Ode(
        epidemic,
        lambda p: [1000 - 2 * p[3], p[3], p[3]],
        np.array([0.6, 0.3, 0.2, 1]),
        seen=[2],
        stan_slope="""real infected = p[1] * y[1] * y[3] / 1000;
          d[1] = -infected; d[2] = infected - p[2] * y[2]; d[3] = p[2] * y[2] - p[3] * y[3];""",
        stan_start="[1000 - 2 * p[4], p[4], p[4]]'",
        **once(range(1, 91)),
    ),
    # 36 states and 26 parameters, where forward sensitivities begin to lose.
    "age_groups": Ode(
        age_groups,
        lambda p: [100 - p[25] * np.ones(12), p[25] * np.ones(12), np.zeros(12)],
        np.r_[np.linspace(0.7, 1.3, 12), np.full(12, 0.2), 0.3, 0.1],
        seen=list(range(24, 36)),
        stan_slope="""vector[12] infected = p[1:12] .* y[1:12] .* (contacts * y[25:36]) / 100;
          d[1:12] = -infected; d[13:24] = infected - p[25] * y[13:24];
          d[25:36] = p[25] * y[13:24] - p[13:24] .* y[25:36];""",
        stan_start="""append_row(append_row(rep_vector(100 - p[26], 12), rep_vector(p[26], 12)),
          rep_vector(0, 12))""",
        **once(range(7, 92, 7)),
    ),
    # 48 subjects take 7 doses. Elimination saturates, so there is no closed form.
    "population_dosing": Ode(
        drug,
        lambda p: [np.zeros(3)],
        np.array([1.2, 25, 60, 0.4, 0.2]),
        seen=[1],
        varying=3,
        stan_slope="""real absorbed = p[1] * y[1]; real exchanged = p[4] * y[2] - p[5] * y[3];
          d[1] = -absorbed; d[2] = absorbed - exchanged - p[2] * y[2] / (p[3] + y[2]);
          d[3] = exchanged;""",
        stan_start="rep_vector(0, 3)",
        **clinic_visits(),
    ),
    # Target-mediated drug disposition: binding takes seconds, and clearance weeks.
    "stiff_receptors": Ode(
        receptors,
        lambda p: [300 + 0 * p[7], 0 * p[7], p[7], 0 * p[7]],
        np.array([80, 8, 0.08, 0.5, 0.6, 0.3, 0.25, 10]),
        seen=[0, 3],
        stiff=True,
        stan_slope="""real bound = p[1] * y[1] * y[3] - p[2] * y[4];
          real exchanged = p[6] * y[1] - p[7] * y[2];
          d[1] = -p[3] * y[1] - bound - exchanged; d[2] = exchanged;
          d[3] = p[4] * (p[8] - y[3]) - bound; d[4] = bound - p[5] * y[4];""",
        stan_start="[300, 0, p[8], 0]'",
        **once([0.05, 0.25, 0.5, 1, 2, 4, 7, 10, 14, 21, 28, 35, 42, 49, 56]),
    ),
    "steady_state": Root(
        binding,
        lambda total: np.log(np.r_[total / 2, 1]),
        np.array([0.8, 2.5, 6, 4]),
        np.array([(a, b) for a in np.geomspace(0.1, 100, 12) for b in np.geomspace(0.1, 100, 8)]),
        """real a = exp(u[1]); real b = exp(u[2]); real r = exp(u[3]);
        real single = a * r / p[1]; real rival = b * r / p[2]; real twice = single * a / p[3];
        return log([(a + single + 2 * twice) / total[1], (b + rival) / total[2],
                    (r + single + rival + twice) / p[4]]');""",
    ),
    # The distances of 500 supernovae, with dark energy that evolves.
    "distances": Integral(
        inverse_expansion,
        np.array([0.3, 1, 0.2, 4.3]),
        np.random.default_rng(2).uniform(0.02, 2, 500),
        """return p[4] / sqrt(p[1] * (1 + z)^3
          + (1 - p[1]) * exp(3 * (1 - p[2] + p[3]) * log1p(z) - 3 * p[3] * z / (1 + z)));""",
    ),
}


def density(xp: Any, x: Array, log_predicted: Array, data: np.ndarray) -> Array:
    return -0.5 * (((log_predicted - data) / NOISE) ** 2).sum() - 0.5 * (x**2).sum()
