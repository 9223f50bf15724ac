"""tgraph's own solvers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tgraph._lower.registry import Node, lowers
from tgraph._native import Operand, Value
from tgraph._requests import CHECKS_ARE_REMOVED, CHECKS_GIVE_NINF
from tgraph._solvers.ops import (
    Enclosed,
    Integral,
    Laplace,
    Ode,
    OnFactor,
    SparseCorrelate,
    SparseLogDet,
)
from tgraph._solvers.rejection import Rejecting

if TYPE_CHECKING:
    from collections.abc import Callable

    from tgraph._importer import Importer


def make_body(
    importer: Importer, function: Any, captured: list[Value], extra_order: int
) -> Callable[[list[Value]], Value]:
    """The first output of a graph, of which a solver takes `extra_order` derivatives of its own."""
    inner, wide = importer.request.prepare(function), importer.element("float64")

    def body(arguments: list[Value]) -> Value:
        graph, pairs = importer.graph, zip(arguments, inner.inputs, strict=False)
        own = [
            graph.cast(value, importer.element(variable.type.dtype)) for value, variable in pairs
        ]
        order = importer.order + extra_order
        # A solver may take each derivative forward, and then it counts twice.
        counted = max(order + 1, 2 * (order - importer.is_forward))
        with importer.differentiating(order and counted, is_forward=order > 0):
            [result] = importer.substitute(inner.inputs, [*own, *captured], inner.outputs[:1])
        return graph.cast(result, wide)

    return body


def _split(node: Node, inputs: list[Value]) -> tuple[list[Value], list[Value]]:
    count = len(inputs) - len(node.op.closure.captured)
    return inputs[:count], inputs[count:]


@lowers(Ode, arrays_only=False)
def _ode(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    op, (operands, captured) = node.op, _split(node, inputs)
    body = make_body(importer, op.closure, captured, extra_order=op.method != "explicit")
    return [importer.graph.ode(op.method, operands, op.limits[:3], op.limits.resolution, body)]


@lowers(Integral, arrays_only=False)
def _integral(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    op, (ends, captured) = node.op, _split(node, inputs)
    body = make_body(importer, op.closure, captured, extra_order=0)
    return [importer.graph.integrate(ends, op.limits[:3], op.limits.resolution, body)]


@lowers(Laplace, arrays_only=False)
def _laplace(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    op, ([start], captured) = node.op, _split(node, inputs)
    # The Hessian is a forward derivative of the gradient.
    with importer.differentiating(importer.order, is_forward=True):
        body = make_body(importer, op.closure, captured, extra_order=2)
        return importer.graph.laplace(start, op.max_steps, body)


@lowers(OnFactor, arrays_only=False)
def _on_factor(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    # PyTensor's sparse module is slow to import.
    from tgraph._lower.sparse import read_matrix

    graph, matrix = importer.graph, read_matrix(importer, node.inputs[0])
    if isinstance(node.op, SparseLogDet):
        result = graph.sparse_logdet(matrix)
    elif isinstance(node.op, SparseCorrelate):
        values, rows, columns, *_ = matrix.entries()
        [result] = graph.sparse_correlate(values, rows, columns, inputs[1])
    else:
        result = graph.sparse_solve(matrix, inputs[1])
    return [graph.cast(result, importer.element(node.outputs[0].type.dtype))]


@lowers(Enclosed, arrays_only=False)
def _enclosed(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    inner = importer.request.prepare(node.op.closure)
    return importer.substitute(inner.inputs, inputs, inner.outputs, node=node)


@lowers(Rejecting)
def _rejecting(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    if not any(map(importer.request.asks_for, (CHECKS_GIVE_NINF, CHECKS_ARE_REMOVED))):
        return inputs
    graph, tally = importer.graph, node.op.tally
    term, failed = graph.recover(inputs[0])

    def count(_: list[Any]) -> list[Any]:
        tally.add()
        return [np.array(True)]

    # The branch is lazy, so only a failure reaches Python.
    [is_rejected] = graph.ifelse(failed, [importer.notify(tally, count, failed)], [failed])
    element = importer.element(node.outputs[0].type.dtype)
    ninf = graph.cast(graph.constant(np.array(-np.inf), importer.element("float64")), element)
    return [graph.elemwise("select", [Operand(v, 0) for v in (is_rejected, ninf, term)], element)]
