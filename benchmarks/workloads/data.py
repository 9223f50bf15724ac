"""Seeded simulated data, with the sizes of well-known data sets."""

import numpy as np

Data = dict[str, np.ndarray]


def radon_readings(rows: int = 919, counties: int = 85) -> Data:
    """Log radon levels by county and floor. Rows are sorted by county, and county sizes vary."""
    rng = np.random.default_rng(6)
    shares = rng.dirichlet(np.full(counties, 0.7))
    county = np.repeat(np.arange(counties), 1 + rng.multinomial(rows - counties, shares))
    floor = rng.binomial(1, 0.17, rows)
    level, slope = rng.normal(1.5, 0.3, counties), rng.normal(-0.65, 0.3, counties)
    log_radon = rng.normal(level[county] + slope[county] * floor, 0.72)
    return {"county": county, "floor": floor, "log_radon": log_radon}


def garch_returns(steps: int = 200, first_sd: float = 0.5) -> np.ndarray:
    """A GARCH(1,1) series around a mean of 5."""
    variance, shocks = first_sd**2, []
    for noise in np.random.default_rng(7).normal(size=steps):
        shocks.append(np.sqrt(variance) * noise)
        variance = 1.5 + 0.55 * shocks[-1] ** 2 + 0.3 * variance
    return 5 + np.array(shocks)


def hmm_observations(steps: int = 100) -> np.ndarray:
    """Unit noise around 3 or 9, as a two-state Markov chain chooses."""
    rng = np.random.default_rng(8)
    state, states = 0, []
    for _ in range(steps):
        states.append(state := int(rng.random() < (0.3, 0.93)[state]))
    return rng.normal(np.array([3.0, 9.0])[states])
