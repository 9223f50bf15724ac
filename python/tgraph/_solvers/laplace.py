"""`tgraph.laplace`."""

import math
import operator
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.functions import OneOrMany
from tgraph._derivatives.requests import Variables
from tgraph._solvers.functions import close_without_draws
from tgraph._solvers.ops import Laplace
from tgraph._types import is_real


def _get_extents(array: Any) -> Variables:
    return [array.shape[axis] if n is None else n for axis, n in enumerate(array.type.shape)]


def _make_start(effect: Any, given: Any) -> Any:
    """A start with fewer axes is repeated. Without any, an unknown extent is read from `effect`."""
    start = pt.as_tensor(given if isinstance(given, Variable) else np.asarray(given, float))
    if start.ndim > effect.ndim:
        raise ValueError(f"the start of {effect} must have {effect.ndim} axes, not {start.ndim}")
    if start.ndim < effect.ndim:
        start = pt.broadcast_to(start, _get_extents(effect))
    return pt.specify_shape(start.astype("float64"), effect.type.shape)


def _split(vector: Any, effects: Variables, shapes: list[Variables]) -> Variables:
    parts, first = [], 0
    for effect, shape in zip(effects, shapes, strict=True):
        stop = first + math.prod(shape)
        part = vector if len(effects) == 1 else vector[first:stop]
        part = part if effect.ndim == 1 else part.reshape(shape)
        parts.append(effect.type.filter_variable(part.astype(effect.dtype)))
        first = stop
    return parts


def laplace(
    logp: Variable, effects: OneOrMany, *, start: Any = None, max_steps: int = 200
) -> tuple[Any, Any]:
    """The log of the integral of `exp(logp)` over `effects`, by Laplace's method, and their mode.

    `effects` is one variable or several, and neither result depends on them. Newton's method begins
    at `start`, which has an array for each, or else at zero.
    """
    is_many = isinstance(effects, list | tuple)
    variables: Variables = list(effects) if isinstance(effects, list | tuple) else [effects]
    if not (isinstance(logp, Variable) and is_real(logp) and logp.type.ndim == 0):
        raise TypeError(f"logp must be a scalar variable of floats, not {logp!r}")
    for effect in variables:
        if not (isinstance(effect, pt.TensorVariable) and is_real(effect)):
            raise TypeError(f"an effect must be a tensor variable of floats, not {effect!r}")
    if not 0 < len(set(variables)) == len(variables):
        raise ValueError("effects must be one or more distinct variables")
    if not 0 < operator.index(max_steps) < 2**63:
        raise ValueError(f"max_steps must be positive, but is {max_steps}")
    given = [0.0] * len(variables) if start is None else list(start) if is_many else [start]
    if len(given) != len(variables):
        raise ValueError(f"expected {len(variables)} starts, not {len(given)}")

    body, outer = close_without_draws(logp, variables)
    for effect in body.unreached:
        raise ValueError(f"logp does not depend on {effect}, so its integral is infinite")
    starts = list(map(_make_start, variables, given))
    first = pt.concatenate([own.ravel() for own in starts])
    vector, models = first.type(), [own.type() for own in starts]
    parts = _split(vector, variables, list(map(_get_extents, models)))
    closure = Closure.between(body.apply([*parts, *body.captured]), [vector], ())
    closure.captured = [*models, *body.captured]
    value, mode = Laplace(closure, operator.index(max_steps))(first, *starts, *outer)
    modes = _split(mode, variables, list(map(_get_extents, starts)))
    return value, type(effects)(modes) if is_many else modes[0]  # type: ignore[call-arg]
