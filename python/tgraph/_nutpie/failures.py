"""Brings the errors of a run to the user. nutpie itself knows only their codes."""

import math
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pymc as pm
from pymc.exceptions import SamplingError
from pytensor.compile.mode import Mode

from tgraph import _native
from tgraph._derivatives.functions import grad
from tgraph._fallback import PythonFallbackWarning
from tgraph._function import function

_NO_START = "initialization points failed"
_STARTS_TO_TRY = 10
_SECONDS_BETWEEN_CHECKS = 0.1


def is_rejection(error: BaseException) -> bool:
    """Whether it is a numerical failure at one point."""
    is_from_scipy = isinstance(error, ValueError) and "must not contain infs or NaNs" in str(error)
    return is_from_scipy or isinstance(error, np.linalg.LinAlgError | ArithmeticError)


def explain_failed_start(
    model: pm.Model, mode: Mode, draw: Callable[[int], list[np.ndarray]], data: Mapping[Any, Any]
) -> str:
    """Names what is not finite at a starting point."""
    values, owners = model.value_vars, [*model.basic_RVs, *model.potentials]
    terms = [term.sum() for term in model.logp(owners, sum=False)]
    givens = {variable: variable.type.make_constant(value) for variable, value in data.items()}
    with warnings.catch_warnings(action="ignore", category=PythonFallbackWarning):
        slopes = grad(sum(terms), values, disconnected_inputs="ignore")
        evaluate = function(values, terms + slopes, mode, givens=givens, on_unused_input="ignore")
    labels = [f"the log density of {owner.name}" for owner in owners]
    labels += [f"the gradient in {value.name}" for value in values]
    for point in map(draw, range(_STARTS_TO_TRY)):
        try:
            results = evaluate(*point)
        except Exception as error:
            faults = [f"{type(error).__name__}: {error}"]
        else:
            bad = [k for k, result in enumerate(results) if not np.isfinite(result).all()]
            # A gradient means nothing where a term is not finite.
            bad = [k for k in bad if k < len(terms)] or bad
            faults = [f"{labels[k]} is {_show(results[k])}" for k in bad]
        if faults:
            start = [f"{v.name} = {_show(x)}" for v, x in zip(values, point, strict=True)]
            return "\n".join(["At", *(f"  {line}" for line in start), *faults])
    return "nutpie needs a gradient that is not 0 in any direction."


def _show(array: np.ndarray) -> str:
    return np.array2string(np.asarray(array), threshold=20)


class WatchedSampler:
    """nutpie's sampler, which gives no result of a run that an error stopped."""

    def __init__(self, sampler: Any, run: _native.SamplerModel, explain: Callable[[], str]) -> None:
        self._sampler, self._run, self._explain = sampler, run, explain
        self._error: BaseException | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sampler, name)

    def _check(self) -> None:
        if error := self._run.take_error():
            self._error = error
            self._sampler.abort()
        if self._error:
            raise self._error

    def wait(self, timeout: float | None = None) -> None:
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            self._check()
            try:
                self._sampler.wait(min(max(end - time.monotonic(), 0), _SECONDS_BETWEEN_CHECKS))
                break
            except TimeoutError:
                if time.monotonic() >= end:
                    raise
            except RuntimeError as failure:
                if _NO_START not in str(failure):
                    raise
                raise SamplingError(f"No starting point works. {self._explain()}") from None
        self._check()

    def inspect(self) -> Any:
        results = self._sampler.inspect()
        self._check()
        return results

    def take_results(self) -> Any:
        self._check()
        return self._sampler.take_results()
