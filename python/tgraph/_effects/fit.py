"""Estimates and standard errors, as TMB finds them (Kristensen and others, 2016)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
import scipy.optimize
import xarray as xr
from pytensor.gradient import disconnected_grad
from pytensor.graph.traversal import ancestors

from tgraph._derivatives.functions import grad, hessian, jacobian, jvp
from tgraph._derivatives.requests import Variables
from tgraph._effects.split import Names, Split, as_plain, join_values, substitute
from tgraph._errors import SolverError
from tgraph._types import is_real
from tgraph.sparse import logdet, solve

_QUIET: dict[str, Any] = {"disconnected_inputs": "ignore"}
# The square of the distance to the optimum, in standard errors.
_LAST_DECREMENT = 1e-7
_MAX_POLISHES = 30
# A quantity with more elements than this reads the inverse on a pattern, and needs no solves.
_MAX_SOLVES = 64


def _list_elements(name: str, array: xr.DataArray) -> list[str]:
    axes = [array[dim].values for dim in array.dims]
    places = (
        ", ".join(str(axis[k]) for axis, k in zip(axes, index, strict=True))
        for index in np.ndindex(array.shape)
    )
    return [f"{name}[{place}]" if axes else name for place in places]


@dataclass(frozen=True)
class Fit:
    """`covariance` is that of the variables other than the effects, on their unconstrained scale.

    `logp` is the log of the marginal likelihood times their priors.
    """

    estimates: xr.Dataset
    standard_errors: xr.Dataset
    covariance: pd.DataFrame
    logp: float

    def summary(self, *names: str) -> pd.DataFrame:
        """A row for each element of these variables, or of all."""
        chosen = names or [str(name) for name in self.estimates]
        columns = {"estimate": self.estimates, "standard_error": self.standard_errors}
        return pd.DataFrame(
            {
                key: np.concatenate([own[n].values.ravel() for n in chosen])
                for key, own in columns.items()
            },
            index=[row for name in chosen for row in _list_elements(name, self.estimates[name])],
        )


def _minimize(
    evaluate: Callable[..., Any],
    get_hessian: Callable[..., Any],
    start: np.ndarray,
    labels: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """The optimum, and a root of the inverse of the Hessian there."""

    def attempt(point: np.ndarray) -> tuple[float, np.ndarray]:
        try:
            value, slope = evaluate(point)
        except SolverError:
            return np.inf, np.zeros_like(point)
        return (
            (float(value), slope)
            if np.isfinite(value + slope.sum())
            else (np.inf, np.zeros_like(point))
        )

    if not np.isfinite(evaluate(start)[0]):
        raise SolverError("the log density is not finite at the model's initial point")
    with np.errstate(all="ignore"):
        point = scipy.optimize.minimize(attempt, start, jac=True, method="BFGS").x
    for _ in range(_MAX_POLISHES):
        (value, slope), [curvature] = attempt(point), get_hessian(point)
        if not np.isfinite(value + curvature.sum()):
            break
        sizes = np.sqrt(abs(curvature.diagonal())) + np.finfo(float).tiny ** 0.25
        spectrum, axes = np.linalg.eigh(curvature / np.outer(sizes, sizes))
        if spectrum[0] < 1e-10:
            loose = [
                label for label, share in zip(labels, axes[:, 0], strict=True) if abs(share) > 0.1
            ]
            raise SolverError(
                f"the fit ended at no strict maximum: the data may not determine {loose}"
            )
        root = axes / np.sqrt(spectrum) / sizes[:, None]
        if np.sum((slope @ root) ** 2) < _LAST_DECREMENT:
            return point, root
        step = root @ (slope @ root)
        point = point - step * next(
            (t for t in 0.5 ** np.arange(20) if attempt(point - t * step)[0] <= value), 1
        )
    raise SolverError("the fit did not converge")


def _find_conditional_variances(
    split: Split, quantities: Variables, estimates: list[np.ndarray], point: list[np.ndarray]
) -> list[np.ndarray]:
    """Of each element, with the other variables held at their estimates."""
    variances: Variables = [pt.zeros(estimate.shape) for estimate in estimates]
    weights, penalty, precision = {}, 0, split.get_precision()
    for k, (quantity, estimate) in enumerate(zip(quantities, estimates, strict=True)):
        if split.vector not in ancestors([quantity]):
            continue
        if estimate.size <= _MAX_SOLVES:
            rows = jacobian(quantity.ravel(), split.vector, **_QUIET)
            variances[k] = (rows.T * solve(precision, rows.T)).sum(axis=0).reshape(estimate.shape)
        else:
            # The slope of a log determinant in such a weight is the variance of what it weighs.
            weights[k] = pt.tensor(shape=estimate.shape, dtype="float64")
            penalty += (weights[k] * (quantity - disconnected_grad(quantity)) ** 2).sum() / 2
    if weights:
        slopes = grad(logdet(split.get_precision(penalty)), list(weights.values()), **_QUIET)
        for k, slope in zip(weights, slopes, strict=True):
            variances[k] = slope
    function = split.compile([*split.givens, split.vector, *weights.values()], variances)
    return list(function(*point, *(np.zeros(estimates[k].shape) for k in weights)))


def fit(model: pm.Model, effects: Names, *, var_names: Iterable[str] | None = None) -> Fit:
    """Maximises the marginal likelihood times the priors of the variables other than `effects`.

    The result has the free variables and the Deterministics, or else those in `var_names`.
    """
    split = Split(model, effects)
    if discrete := [rv.name for rv in split.others if not is_real(rv)]:
        raise TypeError(f"a fit needs continuous variables, which {discrete} are not")
    values = [model.rvs_to_values[rv] for rv in split.others]
    theta, start, parts = join_values(values, split.initial_point)
    constrained = substitute(model.replace_rvs_by_values(split.others), parts)
    to_theta = dict(zip(split.givens, constrained, strict=True))
    priors = (
        substitute(model.logp(split.others, jacobian=False, sum=False), parts) if values else []
    )
    log_marginal, mode = substitute([split.log_marginal, split.mode], to_theta)
    cost = -log_marginal - sum(prior.sum() for prior in map(as_plain, priors))

    labels = [
        label
        for value in values
        for label in _list_elements(value.name, xr.DataArray(split.initial_point[value.name]))
    ]
    optimum, root = start, np.zeros((0, 0))
    if start.size:
        evaluate = split.compile([theta], [cost, grad(cost, theta, **_QUIET)])
        get_hessian = split.compile([theta], [hessian(cost, theta, **_QUIET)])
        optimum, root = _minimize(evaluate, get_hessian, start, labels)

    named = [*split.others, *split.effects, *filter(is_real, model.deterministics)]
    if var_names is not None:
        named = [model[name] for name in ([var_names] if isinstance(var_names, str) else var_names)]
    quantities = split.express(named)
    at_mode, direction = substitute(quantities, to_theta | {split.vector: mode}), theta.type()
    least, *results = split.compile([theta], [cost, *at_mode, *constrained, mode])(optimum)
    estimates, point = results[: len(named)], results[len(named) :]
    variances = _find_conditional_variances(split, quantities, estimates, point)
    if start.size:
        move = split.compile([theta, direction], jvp(at_mode, theta, direction, **_QUIET))
        for column in root.T:
            variances = [v + t**2 for v, t in zip(variances, move(optimum, column), strict=True)]

    def collect(arrays: Iterable[np.ndarray]) -> xr.Dataset:
        pairs = zip(named, arrays, strict=True)
        data = xr.Dataset({v.name: (split.get_dims(v.name, v.ndim), array) for v, array in pairs})
        return data.assign_coords(split.get_coords(data.dims))

    # Rounding can take a variance of zero just below it.
    errors = collect(np.sqrt(np.maximum(variance, 0)) for variance in variances)
    return Fit(
        collect(estimates), errors, pd.DataFrame(root @ root.T, labels, labels), -float(least)
    )
