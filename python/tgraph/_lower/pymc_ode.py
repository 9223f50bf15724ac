"""`pymc.ode.DifferentialEquation`."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pytensor.tensor as pt
from pymc.ode import DifferentialEquation
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.traversal import graph_inputs

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.functions import jacobian
from tgraph._internals import get_equation_of
from tgraph._lower.registry import Node, Tensor, import_expansion, lowers
from tgraph._native import Value
from tgraph._solvers.functions import solve_ode

if TYPE_CHECKING:
    from tgraph._importer import Importer

# That of `scipy.integrate.odeint`, which the Op calls.
_TOLERANCE = 1.49012e-8


def _expand_equation(op: Any, trace: Any, y0: Tensor, theta: Tensor) -> Tensor:
    # The Op's function may have closed over Python variables that have changed since.
    arguments, slope = get_equation_of(op)
    steps = np.diff(op.times, prepend=op.t0)
    sign = 1.0 if (steps >= 0).all() else -1.0
    if (sign * steps < 0).any() or any(
        isinstance(v, SharedVariable) for v in graph_inputs([slope])
    ):
        return None
    equation = Closure.between([slope], arguments, ())
    start = pt.specify_shape(y0, op.n_states).astype("float64")
    parameters = theta.astype("float64")

    def get_slope(time: Tensor, state: Tensor) -> Tensor:
        # It reads only what follows the start in its vector of parameters.
        everything = pt.concatenate(
            [np.zeros(op.n_states), pt.specify_shape(parameters, op.n_theta)]
        )
        [own] = equation.apply([state, sign * time, everything])
        return own if sign > 0 else -own

    times = sign * np.array(op.times, "float64")
    path = solve_ode(get_slope, start, times, t0=sign * op.t0, rtol=_TOLERANCE, atol=_TOLERANCE)
    path.tag.trace = path.owner.op.trace = trace
    slopes = jacobian(path, [start, parameters], disconnected_inputs="ignore")
    return [path, pt.concatenate(slopes, axis=-1)]


@lowers(DifferentialEquation)
def _equation(importer: "Importer", node: Node, _: list[Value]) -> list[Value] | None:
    trace = getattr(node.outputs[0].tag, "trace", [])
    expanded = _expand_equation(node.op, trace, *importer.detach(node.inputs))
    earlier = importer.fallback_count
    values = import_expansion(importer, node, expanded)
    # A Python Op needs a resolution, which this Op has no way to give.
    return values if importer.fallback_count == earlier else None
