"""`tgraph.solve_ode` and `tgraph.integrate`."""

import math
import operator
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.tensor.random.type import RandomType

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.requests import Variables
from tgraph._solvers.ops import Integral, Limits, Ode, close_over
from tgraph._types import is_complex

_METHODS = "auto", "explicit", "stiff"
# Below this, a step's error is lost in its rounding.
_LEAST_RTOL = 1e-14


def _make_limits(rtol: float, atol: float, max_steps: int, resolution: float | None) -> Limits:
    width = None if resolution is None else float(resolution)
    limits = Limits(float(rtol), float(atol), operator.index(max_steps), width)
    if not _LEAST_RTOL <= limits.rtol < 1:
        raise ValueError(f"rtol must be at least {_LEAST_RTOL} and below 1, but is {rtol}")
    if not 0 <= limits.atol < math.inf:
        raise ValueError(f"atol must be finite and not negative, but is {atol}")
    if not 0 < limits.max_steps < 2**63:
        raise ValueError(f"max_steps must be positive, but is {max_steps}")
    if width is not None and not width > 0:
        raise ValueError(f"resolution must be positive, but is {resolution}")
    return limits


def _to_tensor(value: Any) -> Any:
    """A list may hold variables. Python's floats keep all their digits."""
    if isinstance(value, list | tuple) and any(
        isinstance(v, Variable | list | tuple) for v in value
    ):
        return pt.stack([_to_tensor(v) for v in value])
    return pt.as_tensor(
        value if isinstance(value, Variable) else np.asarray(value), allow_xtensor_conversion=True
    )


def _to_reals(name: str, value: Any, ndim: int) -> Any:
    tensor = _to_tensor(value)
    if is_complex(tensor) or tensor.ndim != ndim:
        wanted = ("a real scalar", "a real vector")[ndim]
        raise TypeError(f"{name} must be {wanted}, but is {tensor.type}")
    return tensor.astype("float64")


def _to_pairs(x: Any, as_pairs: bool) -> Any:
    """Real numbers, with a last axis for the two parts if `as_pairs`."""
    if as_pairs:
        x = x.astype("complex128")
        return pt.stack([x.real, x.imag], axis=-1)
    return x.astype("float64")


def _from_pairs(x: Any, as_pairs: bool) -> Any:
    return pt.complex(x[..., 0], x[..., 1]) if as_pairs else x


def close_without_draws(result: Variable, arguments: Variables) -> tuple[Closure, Variables]:
    closure, outer = close_over(result, arguments)
    if any(isinstance(v.type, RandomType) for v in outer):
        raise ValueError("a solver's function cannot make a draw that depends on its arguments")
    return closure, outer


def _fit_to(name: str, array: Any, shape: Any, static: tuple[int | None, ...]) -> Any:
    """Broadcasts only what has fewer axes, so that a slip of a length is an error."""
    own = array.type.shape
    pairs = zip(own[::-1], static[::-1], strict=False)
    if len(own) > len(static) or any(None not in pair and pair[0] != pair[1] for pair in pairs):
        raise ValueError(f"{name} must have the shape {static}, but has {own}")
    return array if len(own) == len(static) else pt.broadcast_to(array, shape)


def solve_ode(
    slope: Callable[[Any, Any], Any],
    y0: Any,
    times: Any,
    *,
    t0: Any = 0.0,
    jumps: tuple[Any, Any] | None = None,
    breaks: Any = None,
    method: Literal["auto", "explicit", "stiff"] = "auto",
    rtol: float = 1e-6,
    atol: float = 1e-8,
    max_steps: int = 100_000,
    resolution: float | None = None,
) -> Any:
    """The solution of `dy/dt = slope(t, y)` from `y0` at `t0`, with a row for each of `times`.

    `slope` may use any other variables. `jumps=(times, amounts)` adds a row of `amounts` to the
    state at each of those times, just after any reading there. `breaks` are times at which the
    slope changes abruptly. `max_steps` counts from each of all these times to the next. No step is
    longer than `resolution`, which must be given if a Python Op reads the time or the state.
    """
    if method not in _METHODS:
        raise ValueError(f"method must be one of {_METHODS}, but is {method!r}")
    limits, start = _make_limits(rtol, atol, max_steps, resolution), _to_tensor(y0)
    origin, times = _to_reals("t0", t0, 0), _to_reals("times", times, 1)
    as_pairs, static = is_complex(start), start.type.shape
    first = _to_pairs(start, as_pairs)
    time, state = pt.dscalar("t"), first.type("y")
    seen = _from_pairs(state, as_pairs)

    def convert(name: str, array: Any, rows: Any = None) -> Any:
        if is_complex(array) and not as_pairs:
            raise TypeError(f"{name} is complex, so y0 must be too")
        if rows is None:
            return _to_pairs(_fit_to(name, array, seen.shape, static), as_pairs)
        if array.ndim != start.ndim + 1:
            raise ValueError(f"{name} must have a row of the shape {static} for each time")
        return _to_pairs(_fit_to(name, array, None, (*rows.type.shape, *static)), as_pairs)

    closure, outer = close_without_draws(
        convert("the slope", _to_tensor(slope(time, seen))), [time, state]
    )
    events = []
    if jumps is not None:
        when, amounts = jumps
        when = _to_reals("the times of the jumps", when, 1)
        events.append((when, convert("the amounts of the jumps", _to_tensor(amounts), when)))
    if breaks is not None:
        when = _to_reals("breaks", _to_tensor(breaks).ravel(), 1)
        nothing = pt.zeros((when.shape[0], *first.shape), dtype="float64")
        events.append((pt.switch(when < origin, origin, when), nothing))
    kicks = [pt.concatenate(parts) for parts in zip(*events, strict=True)]
    path_type = pt.TensorType("float64", shape=(*times.type.shape, *first.type.shape))
    path = Ode(closure, path_type, method, limits)(first, origin, times, *kicks, *outer)
    return _from_pairs(path, as_pairs)


def integrate(
    f: Callable[[Any], Any],
    a: Any,
    b: Any,
    *,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_steps: int = 10_000,
    resolution: float | None = None,
) -> Any:
    """The integral of `f(t)` from `a` to `b`, either of which may be infinite or a singularity.

    `f` may use any other variables, and may give an array. `max_steps` counts panels of 21 points.
    No two are further apart than `resolution`, which must be given if a Python Op reads `t`.
    """
    limits, point = _make_limits(rtol, atol, max_steps, resolution), pt.dscalar("t")
    ends = _to_reals("a", a, 0), _to_reals("b", b, 0)
    value = _to_tensor(f(point))
    closure, outer = close_without_draws(_to_pairs(value, is_complex(value)), [point])
    return _from_pairs(Integral(closure, limits)(*ends, *outer), is_complex(value))
