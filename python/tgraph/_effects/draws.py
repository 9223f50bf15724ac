"""Draws of the effects from the normal approximation, and a check of it by their weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import scipy.special
import xarray as xr
from pytensor.graph.traversal import ancestors

from tgraph._effects.split import Names, Split, substitute
from tgraph._solvers.ops import SparseCorrelate

# Of noise, in one call.
_MAX_NUMBERS = 1 << 20


def _draw_effects(split: Split) -> tuple[Any, Any]:
    """A matrix of white noise, and a draw for each of its rows."""
    noise = pt.tensor(shape=(None, split.start.size), dtype="float64")
    deviations = SparseCorrelate(noise.type)(split.get_precision(), noise)
    return noise, substitute([split.vector + deviations], {split.vector: split.mode})[0]


def _read_others(split: Split, source: Any) -> list[Any]:
    if missing := [rv.name for rv in split.others if rv.name not in source]:
        raise ValueError(f"there are no values of {missing}")
    return [source[rv.name] for rv in split.others]


def recover_effects(
    model: pm.Model, effects: Names, trace: xr.DataTree, *, random_seed: Any = None
) -> xr.DataTree:
    """A copy of a trace of the marginal model, with the effects and the model's Deterministics."""
    split, rng = Split(model, effects), np.random.default_rng(random_seed)
    posterior = trace["posterior"].to_dataset()
    givens = [own.transpose("chain", "draw", ...).values for own in _read_others(split, posterior)]
    gone = {*split.effects, *model.observed_RVs}
    named = [
        *split.effects,
        *(v for v in model.deterministics if not gone.isdisjoint(ancestors([v]))),
    ]
    noise, drawn = _draw_effects(split)
    outputs = substitute(split.express(named), {split.vector: drawn[0]})
    function = split.compile([*split.givens, noise], outputs)

    size = posterior.sizes["chain"], posterior.sizes["draw"]
    stacks: list[np.ndarray] = []
    for index in np.ndindex(size):
        results = function(*(own[index] for own in givens), rng.normal(size=(1, split.start.size)))
        stacks = stacks or [np.empty((*size, *own.shape), own.dtype) for own in results]
        for stack, result in zip(stacks, results, strict=True):
            stack[index] = result
    for variable, stack in zip(named, stacks, strict=True):
        dims = split.get_dims(variable.name, variable.ndim)
        labels = {dim: np.arange(n) for dim, n in zip(dims, stack.shape[2:], strict=True)}
        posterior[variable.name] = xr.DataArray(
            stack, labels | split.get_coords(dims), ["chain", "draw", *dims]
        )
    recovered = trace.copy()
    recovered["posterior"] = posterior
    return recovered


class LaplaceCheck(NamedTuple):
    """`error` is the true log marginal likelihood less Laplace's, as the draws estimate it.

    With few `effective_draws`, that estimate is too low, and its `standard_error` too small.
    """

    error: float
    standard_error: float
    effective_draws: float


def check_laplace(
    model: pm.Model,
    effects: Names,
    point: Mapping[str, Any],
    *,
    draws: int = 4000,
    random_seed: Any = None,
) -> LaplaceCheck:
    """Importance sampling from the normal approximation, where the other variables are `point`."""
    if draws < 2:
        raise ValueError(f"draws must be at least 2, but is {draws}")
    split, rng = Split(model, effects), np.random.default_rng(random_seed)
    givens = [np.asarray(own) for own in _read_others(split, point)]
    noise, drawn = _draw_effects(split)
    [peak] = substitute([split.joint], {split.vector: split.mode})
    draw = split.compile([*split.givens, noise], [drawn, peak])
    get_joint = split.compile([*split.givens, split.vector], [split.joint])

    batch, log_weights = _MAX_NUMBERS // (split.start.size + 1) + 1, []
    for first in range(0, draws, batch):
        white = rng.normal(size=(min(batch, draws - first), split.start.size))
        rows, height = draw(*givens, white)
        heights = np.array([get_joint(*givens, row)[0] for row in rows])
        log_weights.append(heights - height + (white**2).sum(axis=1) / 2)
    logs = np.concatenate(log_weights)
    effective = 1 / np.sum(scipy.special.softmax(logs) ** 2)
    return LaplaceCheck(
        float(scipy.special.logsumexp(logs) - np.log(draws)),
        float(np.sqrt(np.maximum(1 / effective - 1 / draws, 0))),
        float(effective),
    )
