"""PyTensor's roots and minima. A method or an option that is not listed here is left to SciPy."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from pytensor.graph.traversal import applys_between
from pytensor.tensor.optimize import MinimizeOp, MinimizeScalarOp, RootOp, RootScalarOp

from tgraph._derivatives.closure import Closure
from tgraph._lower.equations import make_body
from tgraph._lower.registry import Node, lowers
from tgraph._native import Value
from tgraph._types import is_real

if TYPE_CHECKING:
    from tgraph._importer import Importer

_BRACKETING = {"bisect", "brenth", "brentq", "ridder", "toms748"}
_DESCENTS = {
    "bfgs": "bfgs", "slsqp": "bfgs", "cg": "lbfgs", "l-bfgs-b": "lbfgs", "tnc": "lbfgs",
    "newton-cg": "lbfgs", "trust-ncg": "lbfgs", "trust-krylov": "lbfgs",
    "dogleg": "newton", "trust-exact": "newton",
}  # fmt: skip
# SciPy's defaults.
_ROOT_RTOL, _LINE_RTOL, _BRACKET_ATOL, _GRADIENT_ATOL = 1.49012e-8, 1.48e-8, 2e-12, 1e-5


def _read_options(op: Any, *known: str) -> Mapping[str, Any] | None:
    """Those that were given, if all are known and are plain numbers."""
    given = dict(op.optimizer_kwargs)
    given |= given.pop("options", None) or {}
    if "bracket" in known or "bounds" in known:
        given.pop("bracket", None), given.pop("bounds", None)
    given = {k: v for k, v in given.items() if v is not None and (k != "disp" or v)}
    is_plain = all(
        isinstance(v, int | float | np.number) and 0 < v < math.inf for v in given.values()
    )
    return given if is_plain and given.keys() <= set(known) else None


def _get_method(op: Any) -> str | None:
    return op.method.lower() if isinstance(op.method, str) else None


def _find_points(importer: Importer, node: Node, name: str, counts: set[int]) -> list[Value] | None:
    """The entries of a bracket or of bounds, which are an input or, before 3.4, an option."""
    graph, op, wide = importer.graph, node.op, importer.element("float64")
    if name in (names := getattr(op, "bound_kwargs", ())):
        vector = node.inputs[len(op.inner_inputs) + names.index(name)]
        value, length = graph.cast(importer.value(vector), wide), vector.type.shape[0]
        length = getattr(getattr(vector, "data", None), "size", length)
    elif (points := op.optimizer_kwargs.get(name)) is not None:
        value, length = graph.constant(np.array(points, "float64"), wide), len(points)
    else:
        return []
    return [graph.row(value, k) for k in range(length)] if length in counts else None


def _search(
    importer: Importer,
    node: Node,
    method: str,
    limits: tuple[Any, ...],
    points: list[Value] | None = None,
) -> list[Value] | None:
    op, graph = node.op, importer.graph
    start, *parameters = node.inputs[: len(op.inner_inputs)]
    function = Closure.between(op.inner_outputs[:1], op.inner_inputs, ())
    is_root = isinstance(op, RootOp | RootScalarOp)
    # SciPy can search with differences where a function has no derivative.
    if not is_real(start) or (
        not points and not all(map(importer.is_smooth, applys_between([], function.outputs)))
    ):
        return None
    order = (not points) + (not is_root and (method == "newton" or importer.order > 0))
    body = make_body(importer, function, list(map(importer.declared_value, parameters)), order)
    starts = points or [graph.cast(importer.value(start), importer.element("float64"))]
    rtol, atol, steps = limits
    if start.type.dtype != "float64":
        rtol = max(rtol, 4 * np.finfo(start.type.dtype).eps)
    build = graph.root if is_root else graph.minimize
    solution, converged = build(method, starts, (float(rtol), float(atol), int(steps)), body)
    return [graph.cast(solution, importer.element(start.type.dtype)), converged]


@lowers(RootOp, arrays_only=False)
def _root(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    op, method = node.op, _get_method(node.op)
    options = _read_options(op, "tol", "xtol", "maxfev", "maxiter")
    shape = op.inner_inputs[0].type.shape
    # That method also takes more equations than unknowns.
    is_square = method == "lm" and None not in shape and shape == op.inner_outputs[0].type.shape
    if options is None or not (method == "hybr" or is_square):
        return None
    steps = options.get("maxfev", options.get("maxiter", 400))
    return _search(
        importer, node, "newton", (options.get("xtol", options.get("tol", _ROOT_RTOL)), 0, steps)
    )


@lowers(RootScalarOp, arrays_only=False)
def _root_scalar(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    method = _get_method(node.op)
    if (options := _read_options(node.op, "xtol", "rtol", "maxiter", "bracket")) is None:
        return None
    if method in ("newton", "secant", "halley"):
        limits = (
            options.get("rtol", _ROOT_RTOL),
            options.get("xtol", 0),
            options.get("maxiter", 400),
        )
        return _search(importer, node, "newton", limits)
    if method in _BRACKETING and (ends := _find_points(importer, node, "bracket", {2})):
        limits = (
            options.get("rtol", 0),
            options.get("xtol", _BRACKET_ATOL),
            options.get("maxiter", 2200),
        )
        return _search(importer, node, "between", limits, ends)
    return None


@lowers(MinimizeOp, arrays_only=False)
def _minimize(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    # It goes on until the step is short too, and so meets the tolerances on the value and the step.
    options = _read_options(node.op, "tol", "gtol", "ftol", "xtol", "maxiter")
    if options is None or (method := _DESCENTS.get(_get_method(node.op) or "")) is None:
        return None
    flatness = options.get("gtol", options.get("tol", _GRADIENT_ATOL))
    closeness = min(options.get("xtol", 1), options.get("tol", 1), _LINE_RTOL)
    return _search(importer, node, method, (closeness, flatness, options.get("maxiter", 15_000)))


@lowers(MinimizeScalarOp, arrays_only=False)
def _minimize_scalar(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    graph, method = importer.graph, _get_method(node.op)
    options = _read_options(node.op, "tol", "xtol", "xatol", "maxiter", "bracket", "bounds")
    bounds = _find_points(importer, node, "bounds", {2})
    bracket = _find_points(importer, node, "bracket", {2, 3})
    if options is None or bounds is None or bracket is None:
        return None
    steps, tolerance = (
        options.get("maxiter", 500),
        options.get("xtol", options.get("tol", _LINE_RTOL)),
    )
    if method == "bounded" and bounds:
        closeness = min(options.get("xatol", options.get("tol", 1)), 1e-8)
        return _search(importer, node, "between", (_LINE_RTOL, closeness / 3, steps), bounds)
    if method not in ("brent", "golden") or bounds:
        return None
    bracket = bracket or [
        graph.constant(np.array(x), importer.element("float64")) for x in (0.0, 1.0)
    ]
    return _search(importer, node, "downhill", (tolerance, 1e-11, steps), bracket)
