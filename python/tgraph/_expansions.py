"""How a library teaches tgraph an Op of its own."""

import contextvars
from collections.abc import Callable, Sequence
from typing import Any

import pytensor.tensor as pt
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.op import Op
from pytensor.graph.traversal import graph_inputs
from pytensor.scalar.basic import ScalarType

from tgraph._importer import Importer
from tgraph._lower.dispatch import find_entry
from tgraph._lower.registry import Node, import_expansion, lowers
from tgraph._native import Value
from tgraph._types import is_dense

# How many expansions are being imported inside one another.
_depth = contextvars.ContextVar("depth", default=0)
_MAX_DEPTH = 50


def _check(name: str, results: list[Any], inputs: Sequence[Variable], node: Node) -> list[Variable]:
    if len(results) != len(node.outputs):
        raise TypeError(
            f"{name} gave {len(results)} outputs for {node.op}, not {len(node.outputs)}"
        )
    checked = [x if isinstance(x, Variable) else pt.as_tensor(x) for x in results]
    for leaf in graph_inputs(checked, blockers=inputs):
        if leaf not in inputs and not isinstance(leaf, Constant):
            raise TypeError(f"{name} uses {leaf}, which is neither a constant nor an input")
    for position, (result, output) in enumerate(zip(checked, node.outputs, strict=True)):
        if is_dense(output):
            fits = is_dense(result) and result.type.ndim == output.type.ndim
        else:
            fits = output.type.is_super(result.type)
        if not fits:
            raise TypeError(
                f"{name} gave {result.type} for output {position} of {node.op}, not {output.type}"
            )
        if isinstance(result.type, pt.TensorType) and any(n is not None for n in output.type.shape):
            checked[position] = pt.specify_shape(result, output.type.shape)
    return checked


def expands[F: Callable[..., Any]](*op_classes: type[Op]) -> Callable[[F], F]:
    """Registers a function that writes these Ops in other PyTensor Ops, which tgraph compiles.

    It takes the Op and its symbolic inputs. It returns the output, a list of the outputs, or None
    to leave that use to `perform`. Gradients still come from the Op's own rule.
    """
    if not op_classes or not all(isinstance(c, type) and issubclass(c, Op) for c in op_classes):
        raise TypeError(f"expands takes one or more subclasses of Op, not {op_classes}")

    def register(expansion: F) -> F:
        # Any lowering of tgraph's own is loaded now, so that it does not replace this one later.
        classes: Sequence[type] = op_classes
        for op_class in classes:
            find_entry(op_class)
        name = f"The expansion {getattr(expansion, '__name__', expansion)}"

        @lowers(*op_classes, arrays_only=False)
        def lowering(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
            if _depth.get() == _MAX_DEPTH:
                raise TypeError(f"{name} never ends: it writes {node.op} in terms of itself")
            inputs = importer.detach(node.inputs)
            # The inputs of a scalar Op are not tensors, which is what PyTensor's functions take.
            expanded = expansion(
                node.op, *(pt.as_tensor(x) if isinstance(x.type, ScalarType) else x for x in inputs)
            )
            if expanded is None:
                return None
            results = list(expanded) if isinstance(expanded, list | tuple) else [expanded]
            token = _depth.set(_depth.get() + 1)
            try:
                return import_expansion(importer, node, _check(name, results, inputs, node))
            finally:
                _depth.reset(token)

        return expansion

    return register
