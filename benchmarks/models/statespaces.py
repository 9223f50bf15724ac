"""Data and priors for the state-space models of pymc-extras."""

from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt


def series(n: int = 200, k: int = 1) -> pd.DataFrame:
    r, y = np.random.default_rng(3), np.zeros((n, k))
    for t in range(1, n):
        y[t] = 0.6 * y[t - 1] + r.normal(size=k) + 0.5 * np.sin(2 * np.pi * t / 12)
    months = pd.date_range("2000-01-01", periods=n, freq="MS")
    return pd.DataFrame(y, index=months, columns=[f"y{column}" for column in range(k)])


def statespace(ss: Any, data: pd.DataFrame) -> pm.Model:
    """Gives every parameter a plain prior, and returns the model."""
    with pm.Model(coords=ss.coords) as m:
        for name, info in ss.param_info.items():
            shape, dims = info["shape"], ss.param_dims.get(name)
            if name == "P0":
                pm.Deterministic(name, pt.eye(shape[0]) * pm.Gamma("P0_scale", 5, 5), dims=dims)
            elif name == "x0":
                pm.Deterministic(name, pt.zeros(shape), dims=dims)
            elif "sigma" in name:
                pm.Gamma(name, 2, 2, shape=shape, dims=dims)
            else:
                pm.Normal(name, 0, 0.25, shape=shape, dims=dims)
        ss.build_statespace_graph(data)
    return m
