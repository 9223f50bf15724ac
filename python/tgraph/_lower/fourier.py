"""Fourier transforms."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.tensor.fft import IRFFTOp, RFFTOp
from pytensor.tensor.fourier import Fourier

from tgraph._lower.complex_parts import import_parts
from tgraph._lower.registry import Node, lowers
from tgraph._native import Complex, Subscript, Value

if TYPE_CHECKING:
    from tgraph._importer import Importer


@lowers(RFFTOp, IRFFTOp)
def _real(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph, (x, sizes), is_forward = importer.graph, inputs, isinstance(node.op, RFFTOp)
    rank = x.ndim if is_forward else x.ndim - 1
    try:
        count = pt.get_vector_length(node.inputs[1])
    except ValueError:  # The usual case is a length for each axis but the first.
        count = rank - 1
    if not 0 < count <= rank:
        return None
    lengths = importer.unpack(sizes, count)
    if is_forward:
        result = graph.join_parts(graph.rfftn(x, lengths))
    else:
        leading = [Subscript.slice(None, None, None)] * rank
        parts = (graph.read(x, [*leading, Subscript.at(graph.index(k))]) for k in (0, 1))
        result = graph.irfftn(Complex(*parts), lengths)
    return [graph.cast(result, importer.element(node.outputs[0].type.dtype))]


@lowers(Fourier, arrays_only=False)
def _complex(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph, (x, _, axis) = importer.graph, node.inputs
    if not isinstance(axis, Constant):
        return None
    z = import_parts(importer, importer.detach([x])[0], "complex128")
    return [graph.join_parts(graph.fft(z, inputs[1], range(x.type.ndim)[int(axis.data)]))]
