"""The Ops of `tgraph.grad` and its kin, as the dialect's requests."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from pytensor.gradient import NullTypeGradError

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.ops import (
    Batch,
    Hessian,
    Hvp,
    Jacobian,
    Jvp,
    SparseHessian,
    SparseJacobian,
    Vjp,
)
from tgraph._derivatives.replaced import Replaced
from tgraph._lower.registry import Node, import_expansion, lowers
from tgraph._native import Value
from tgraph._types import has_native_entries, is_sparse, is_sparse_in_use

if TYPE_CHECKING:
    from tgraph._importer import Importer

type _Body = Callable[[list[Value]], list[Value]]


def _make_body(importer: Importer, node: Node, captured: list[Value], order: int) -> _Body:
    """The closure as a function of its arguments, of which `order` derivatives will be taken."""
    op = node.op
    inner = importer.request.prepare(op.closure)
    # Only a batch has the outputs of its function.
    owner = node if isinstance(op, Batch) else None

    # A forward rule may be the transpose of a pullback, which takes a derivative of its own.
    is_forward = isinstance(op, Jvp | Hvp | SparseJacobian)

    def body(arguments: list[Value]) -> list[Value]:
        with importer.differentiating(importer.order + order + is_forward, is_forward):
            values = [*arguments, *captured]
            return importer.substitute(inner.inputs, values, inner.outputs, node=owner)

    return body


def _make_gradient(importer: Importer, node: Node, captured: list[Value]) -> _Body:
    graph, dtype = importer.graph, node.op.closure.outputs[0].type.dtype
    one = graph.cast(
        graph.constant(np.ones(()), importer.element("float64")), importer.element(dtype)
    )
    cost = _make_body(importer, node, captured, order=2)
    return lambda arguments: graph.vjp(arguments, [one], cost)[1:]


def _hands_over_a_matrix(importer: Importer, closure: Closure) -> bool:
    """Whether Python or a loop gets a varying sparse matrix, which only `pt.grad` can follow."""
    made = {v for node in closure.nodes for v in node.outputs if is_sparse(v)}

    def stays_native(node: Node) -> bool:
        module = type(node.op).__module__
        return module.startswith("tgraph.") or (
            importer.can_lower(node)
            and all(map(has_native_entries, made.intersection((*node.inputs, *node.outputs))))
            and (module.startswith("pytensor.sparse") or made.isdisjoint(node.outputs))
        )

    touching = (
        node for node in closure.nodes if not made.isdisjoint((*node.inputs, *node.outputs))
    )
    return bool(made) and not all(map(stays_native, touching))


@lowers(SparseJacobian, SparseHessian, arrays_only=False)
def _sparse_derivative(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    # PyTensor's sparse module is slow to import.
    from tgraph._lower.sparse import hold_matrix

    op, [output] = node.op, node.outputs
    op.check_connections()
    points, _, captured = op.split(inputs)
    body = (
        _make_gradient(importer, node, captured)
        if isinstance(op, SparseHessian)
        else _make_body(importer, node, captured, order=1)
    )
    matrix = importer.graph.sparse_jacobian(points, importer.element(output.type.dtype), body)
    return [hold_matrix(importer, matrix, output.type)]


@lowers(Vjp, Jvp, Hvp, Jacobian, arrays_only=False)
def _derivative(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph, op = importer.graph, node.op
    if is_sparse_in_use() and _hands_over_a_matrix(importer, op.closure):
        return import_expansion(importer, node, op.expand(importer.detach(node.inputs)))
    op.check_connections()
    points, seeds, captured = op.split(inputs)
    is_second = isinstance(op, Hvp | Hessian)
    body = (
        _make_gradient(importer, node, captured)
        if is_second
        else _make_body(importer, node, captured, order=1)
    )
    if isinstance(op, Jacobian):
        element = importer.element(node.outputs[0].type.dtype)
        return [graph.jacobian(points, element, is_second, body)]
    if isinstance(op, Vjp):
        return graph.vjp(points, seeds, body)
    return graph.jvp(points, seeds, body)[len(node.outputs) :]


@lowers(Replaced, arrays_only=False)
def _replaced(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    # Its rule has been stated by now, if it can be.
    if importer.order > 0:
        raise NullTypeGradError(
            f"{node.op.original} has no derivative once its output is replaced, since it works on "
            "values that are not real arrays. Replace the output before you differentiate."
        )
    return inputs[: node.op.count]


@lowers(Batch, arrays_only=False)
def _batch(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    """One request for each batch axis, over the points that do not stretch along it."""
    graph, op = importer.graph, node.op
    points, _, captured = op.split(inputs)
    body = _make_body(importer, node, captured, order=0)
    shapes = [
        point.type.shape[: point.type.ndim - argument.type.ndim]
        for point, argument in zip(node.inputs, op.closure.arguments, strict=False)
    ]

    def lift(values: list[Value], axes_left: int) -> list[Value]:
        if axes_left == 0:
            return body(values)
        having = [k for k, shape in enumerate(shapes) if len(shape) >= axes_left]
        varying = [k for k in having if shapes[k][-axes_left] != 1] or having
        for k in set(having).difference(varying):
            values[k] = graph.dimshuffle(values[k], list(range(1, values[k].ndim)))

        def on_rows(rows: list[Value]) -> list[Value]:
            inner = dict(enumerate(values)) | dict(zip(varying, rows, strict=True))
            return lift(list(inner.values()), axes_left - 1)

        return graph.batch([values[k] for k in varying], on_rows)

    return lift(points, max(map(len, shapes)))
