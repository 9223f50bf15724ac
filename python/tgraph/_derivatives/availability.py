"""In which of its inputs a graph has no gradient."""

from collections.abc import Iterable
from typing import Any

from pytensor.gradient import NullTypeGradError
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.traversal import applys_between, explicit_graph_inputs

from tgraph._derivatives.functions import value_and_grad
from tgraph._inspect import to_mlir
from tgraph._lower.dispatch import find_lowering
from tgraph._lower.elementwise import element_name
from tgraph._types import is_complex, is_discrete, is_real, is_sparse

# Each Op from these that tgraph lowers has a first derivative. One that is left out costs time.
_SMOOTH_MODULES = (
    "pymc.logprob.utils", "pytensor.compile.", "pytensor.conditional", "pytensor.ifelse",
    "pytensor.raise_op", "pytensor.scan.", "pytensor.xtensor.",
    *(f"pytensor.tensor.{name}" for name in (
        "basic", "blockwise", "einsum", "elemwise", "extra_ops", "math", "reshape", "shape",
        "signal", "sort", "special", "subtensor", "linalg.decomposition.cholesky", "linalg.inverse",
        "linalg.products", "linalg.solvers.general", "linalg.solvers.psd",
        "linalg.solvers.triangular", "linalg.summary",
    )),
)  # fmt: skip


def _is_smooth_op(op: Any) -> bool:
    if element_name(op) or hasattr(op, "scalar_op"):
        return element_name(op) is not None
    if type(op).__module__.startswith("tgraph."):
        return all(map(is_smooth, getattr(getattr(op, "closure", None), "nodes", ())))
    if not type(op).__module__.startswith(_SMOOTH_MODULES):
        return False
    if hasattr(op, "core_op"):
        return _is_smooth_op(op.core_op)
    if hasattr(op, "fgraph"):
        has_override = getattr(op, "pullback_overrides", None) is not None
        return not has_override and all(map(is_smooth, op.fgraph.apply_nodes))
    return True


def is_smooth(node: Apply) -> bool:
    """False for a node that may lack a derivative, which only the compiler can tell."""
    return all(map(is_discrete, node.outputs)) or (
        _is_smooth_op(node.op)
        and find_lowering(node) is not None
        and not any(is_complex(v) or is_sparse(v) for v in (*node.inputs, *node.outputs))
    )


def _find_failures(cost: Variable, variables: list[Variable]) -> Iterable[Variable]:
    _, slopes = value_and_grad(cost, variables)
    try:
        to_mlir(list(explicit_graph_inputs([cost])), slopes, after="differentiate")
    except (NotImplementedError, NullTypeGradError):
        if (half := len(variables) // 2) == 0:
            return variables
        return [*_find_failures(cost, variables[:half]), *_find_failures(cost, variables[half:])]
    return []


def find_inputs_without_gradient(cost: Variable) -> set[Variable]:
    """Nothing is differentiated unless an input leads to an Op that is in doubt."""
    doubts = [node for node in applys_between([], [cost]) if not is_smooth(node)]
    sources = explicit_graph_inputs([v for node in doubts for v in node.inputs])
    suspects = list(filter(is_real, sources))
    return set(_find_failures(cost, suspects) if suspects else ())
