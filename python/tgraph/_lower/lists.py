"""Typed lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.graph.basic import Constant
from pytensor.tensor.type_other import MakeSlice
from pytensor.typed_list import basic

from tgraph._lower.registry import Node, Tensor, lowers
from tgraph._native import Form, Operand, Subscript, Value
from tgraph._types import form_of, is_array

if TYPE_CHECKING:
    from tgraph._importer import Importer


def _slice_bounds(importer: Importer, index: Tensor) -> list[Value | None] | None:
    if isinstance(index, Constant):
        bounds = index.data.start, index.data.stop, index.data.step
        return [None if bound is None else importer.graph.index(int(bound)) for bound in bounds]
    if index.owner and isinstance(index.owner.op, MakeSlice):
        return [importer.value(bound) if is_array(bound) else None for bound in index.owner.inputs]
    return None


@lowers(
    basic.MakeList, basic.Length, basic.GetItem, basic.Append, basic.Extend, basic.Insert,
    basic.Remove, basic.Reverse, basic.Index, basic.Count, arrays_only=False,
)  # fmt: skip
def _list(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph = importer.graph
    subject = node.outputs[0] if isinstance(node.op, basic.MakeList) else node.inputs[0]
    if form_of(subject.type) is not Form.LIST:
        return None

    def make(*items: Value) -> Value:
        return graph.make_list(importer.type(subject), items)

    def compute(name: str, dtype: str, *scalars: Value) -> Value:
        return graph.elemwise(name, [Operand(x, 0) for x in scalars], importer.element(dtype))

    if isinstance(node.op, basic.MakeList):
        return [make(*inputs)]
    items, last = inputs[0], inputs[-1]
    length = graph.list_length(items)

    def take(*bounds: Value | None) -> list[Value]:
        return [graph.list_take(items, graph.read(graph.iota(length), [Subscript.slice(*bounds)]))]

    match node.op:
        case basic.GetItem() if is_array(node.inputs[1]):
            return [graph.list_get(items, graph.to_index(last), importer.type(node.outputs[0]))]
        case basic.GetItem():
            bounds = _slice_bounds(importer, node.inputs[1])
            return take(*bounds) if bounds else None
        case basic.Reverse():
            return take(None, None, graph.index(-1))
        case basic.Append():
            return [graph.list_splice(items, length, length, make(last))]
        case basic.Extend():
            return [graph.list_splice(items, length, length, last)]
        case basic.Insert():
            position = graph.to_index(inputs[1])
            return [graph.list_splice(items, position, position, make(last))]
        case basic.Length():
            return [length]
    first, count = graph.list_find(items, last)
    if isinstance(node.op, basic.Remove):
        return [
            graph.list_splice(items, first, compute("add", "int64", first, graph.index(1)), make())
        ]
    if isinstance(node.op, basic.Index):
        return [graph.check(first, count, "ValueError", "the item is not in the list")]
    return [count]
