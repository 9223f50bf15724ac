"""Data with the sizes and the repeats of posteriordb's data sets, under their names."""

from typing import Any

import numpy as np
from numpy.random import Generator

Columns = dict[str, Any]


def _labels(random: Generator, kinds: int, rows: int) -> np.ndarray:
    """From 1, as in Stan. Some are far more common than others."""
    return 1 + random.choice(kinds, rows, p=random.dirichlet(np.full(kinds, 2)))


def _series(random: Generator, steps: int) -> np.ndarray:
    return np.convolve(random.normal(0, 0.2, steps), 0.8 ** np.arange(20))[:steps]


def eight_schools(random: Generator) -> Columns:
    sigma = random.integers(9, 19, 8)
    return {"J": 8, "y": random.normal(8, sigma).round(), "sigma": sigma}


def radon_all(random: Generator) -> Columns:
    rows, counties = 12_573, 386
    county, floor = _labels(random, counties, rows), random.choice(2, rows, p=[0.7, 0.3])
    uranium = random.normal(0.5, 0.5, counties)[county - 1]
    level = random.normal(1 + 0.7 * uranium - 0.6 * floor, 0.9)
    columns = {"county_idx": county, "floor_measure": floor, "log_uppm": uranium}
    return {"N": rows, "J": counties, "log_radon": np.log(np.exp(level).round(1) + 0.1)} | columns


def election88(random: Generator) -> Columns:
    rows = 11_566
    age, edu, state = (_labels(random, kinds, rows) for kinds in (4, 4, 51))
    groups = {"age": age, "edu": edu, "age_edu": 4 * (age - 1) + edu, "state": state}
    groups["region_full"] = state % 5 + 1
    shares = {"black": 0.1, "female": 0.58, "y": 0.56}
    return (
        {"N": rows, "v_prev_full": random.uniform(0.2, 0.7, 51)[state - 1]}
        | groups
        | {f"n_{name}": labels.max() for name, labels in groups.items()}
        | {name: random.binomial(1, share, rows) for name, share in shares.items()}
    )


def traffic_accident_nyc(random: Generator) -> Columns:
    areas, edges = 1921, 5461
    first = np.sort(random.integers(areas, size=edges))
    second = (first + random.integers(1, 40, edges)) % areas
    exposure = random.lognormal(8, 0.7, areas).round()
    counts = random.poisson(exposure * random.lognormal(-6, 0.8, areas))
    graph = {"N": areas, "N_edges": edges, "node1": first + 1, "node2": second + 1}
    return graph | {"y": counts, "E": exposure, "scaling_factor": 0.7}


def arK(random: Generator) -> Columns:
    return {"K": 5, "T": 200, "y": _series(random, 200)}


def arma(random: Generator) -> Columns:
    return {"T": 200, "y": _series(random, 200)}


def low_dim_gauss_mix(random: Generator) -> Columns:
    return {"N": 1000, "y": random.normal(random.choice([-2.75, 2.75], 1000))}


def gp_pois_regr(random: Generator) -> Columns:
    x = np.linspace(-10, 10, 11)
    return {"N": 11, "x": x, "k": random.poisson(np.exp(3 + np.sin(x / 3)))}


def diamonds(random: Generator) -> Columns:
    x = np.column_stack([np.ones(5000), random.normal(size=(5000, 24))])
    return {"N": 5000, "K": 25, "X": x, "Y": random.normal(8 + x @ random.normal(0, 0.2, 25), 0.1)}


def three_men1(random: Generator) -> Columns:
    words, documents = _labels(random, 249, 4999), np.sort(_labels(random, 6, 4999))
    return {"V": 249, "M": 6, "N": 4999, "w": words, "doc": documents}


def bball_drive_event_1(random: Generator) -> Columns:
    state = np.repeat(random.integers(2, size=26), 16)
    seen = {"u": random.normal(state - 1.5, 0.5), "v": random.normal(state + 2.3, 0.3)}
    return {"N": 416, "K": 2, "alpha": [[4, 2], [2, 4]], "tau": 0.1, "rho": 0.1} | seen


def ovarian(random: Generator) -> Columns:
    seen = {"x": random.normal(size=(54, 1536)), "y": np.sort(random.integers(2, size=54))}
    scales = {"scale_icept": 5, "scale_global": 0.0004, "slab_scale": 2}
    return {"n": 54, "d": 1536, "nu_global": 1, "nu_local": 1, "slab_df": 100} | seen | scales
