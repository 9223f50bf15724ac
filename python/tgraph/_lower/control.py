"""Loops, branches, checks and inner graphs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Variable
from pytensor.raise_op import CheckAndRaise
from pytensor.scalar.basic import Composite
from pytensor.scalar.loop import ScalarLoop
from pytensor.scalar.math import Grad2F1Loop
from pytensor.scan.op import Scan
from pytensor.tensor.basic import AllocEmpty
from pytensor.tensor.subtensor import IncSubtensor

from tgraph._lower.registry import Node, lowers
from tgraph._native import Operand, TappedScan, Value
from tgraph._requests import CHECKS_ARE_REMOVED, CHECKS_GIVE_NINF
from tgraph._types import held_dtype, held_shape, is_array, is_dense

try:
    from pytensor.conditional.op import IfElse
except ImportError:  # Its home in the first releases of 3.3.
    from pytensor.ifelse import IfElse

if TYPE_CHECKING:
    from tgraph._importer import Importer

# The count of steps, thirteen states and five constants: it has all three parameters.
_GAUSS_LOOP_INPUTS = 19


@lowers(OpFromGraph, arrays_only=False)
def _inline(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return importer.inline(node, inputs, as_declared=False)


@lowers(Composite, arrays_only=False)
def _composite(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return importer.substitute(node.op.inputs, inputs, node.op.outputs)


@lowers(ScalarLoop, arrays_only=False)
def _scalar_loop(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    graph, op = importer.graph, node.op
    carried = len(op.outputs) - op.is_while
    steps, zero = Operand(inputs[0], 0), Operand(graph.index(0), 0)
    if op.is_while:
        count = graph.elemwise("maximum", [steps, zero], importer.element("int64"))
    else:
        is_natural = graph.elemwise("ge", [steps, zero], importer.element("bool"))
        count = graph.check(inputs[0], is_natural, "ValueError", "the number of steps is negative")
    loop = TappedScan(count, [], op.is_while)
    # The stop condition is an output too, and so one more state.
    starts = (
        inputs[1 : 1 + carried]
        + [graph.cast(graph.index(0), importer.element("bool"))] * op.is_while
    )
    for start, output in zip(starts, node.outputs, strict=True):
        loop.add_state(start, importer.type(output))

    def step(states: list[Value]) -> list[Value]:
        results = importer.substitute(
            op.inputs, states[:carried] + inputs[1 + carried :], op.outputs
        )
        return results + results[-1:] if op.is_while else results

    results = graph.scan(loop, step)
    if isinstance(op, Grad2F1Loop) and len(inputs) == _GAUSS_LOOP_INPUTS:
        results[:3] = _gauss_slopes(importer, inputs[-5:], node.outputs[0].type.dtype)
    return results


def _gauss_slopes(importer: Importer, constants: list[Value], dtype: str) -> list[Value]:
    """What PyTensor's series for the gradient of hyp2f1 sums, far sooner."""
    graph, wide = importer.graph, importer.element("float64")

    def apply(name: str, *operands: Value) -> Value:
        return graph.elemwise(name, [Operand(operand, 0) for operand in operands], wide)

    a, b, c, log_z, sign_z = (graph.cast(constant, wide) for constant in constants)
    z = apply("mul", sign_z, apply("exp", log_z))
    orders = (graph.constant(np.array(digits), wide) for digits in (1000.0, 100.0, 10.0))
    slopes = [apply("hyp2f1_partial", order, a, b, c, z) for order in orders]
    return [graph.cast(slope, importer.element(dtype)) for slope in slopes]


def _select_or_ninf(importer: Importer, node: Node, conditions: list[Value]) -> Value:
    graph, element = importer.graph, importer.element(node.outputs[0].type.dtype)
    ninf = graph.cast(graph.constant(np.array(-np.inf), importer.element("float64")), element)
    chosen = importer.operand(node.inputs[0])
    for condition in conditions:
        arms = [Operand(condition, 0), chosen, Operand(ninf, 0)]
        value = graph.elemwise("select", arms, element)
        chosen = Operand(value, 0)
    return value


@lowers(CheckAndRaise, arrays_only=False)
def _check(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    value, *conditions = inputs
    # Only PyMC's checks of parameters have this attribute.
    may_give_ninf = getattr(node.op, "can_be_replaced_by_ninf", None)
    if may_give_ninf is not None and importer.request.asks_for(CHECKS_ARE_REMOVED):
        return [value]
    if may_give_ninf and importer.request.asks_for(CHECKS_GIVE_NINF):
        return [_select_or_ninf(importer, node, conditions)]
    exception = importer.exceptions.name(node.op.exc_type)
    for condition in conditions:
        value = importer.graph.check(value, condition, exception, str(node.op.msg))
    return [value]


@lowers(IfElse, arrays_only=False)
def _ifelse(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    count = len(node.outputs)
    return importer.graph.ifelse(inputs[0], inputs[1 : 1 + count], inputs[1 + count :])


def _split_buffer(importer: Importer, buffer: Variable) -> tuple[Value, Value | None]:
    """The rows that `pytensor.scan` wrote into an empty buffer, and how many it left."""
    write = buffer.owner
    if write and isinstance(write.op, IncSubtensor) and write.op.idx_list == (slice(None, 0),):
        empty, rows, stop = write.inputs
        is_empty = empty.owner and isinstance(empty.owner.op, AllocEmpty)
        if (
            is_empty
            and is_array(buffer)
            and write.op.set_instead_of_inc
            and rows.type.ndim == buffer.type.ndim
        ):
            graph = importer.graph
            length, *row_shape = importer.extents([importer.value(v) for v in empty.owner.inputs])
            head = graph.stretch_to(
                importer.declared_value(rows), [graph.to_index(importer.value(stop)), *row_shape]
            )
            terms = [Operand(length, 0), Operand(importer.value(stop), 0)]
            unwritten = graph.elemwise("sub", terms, importer.element("int64"))
            return graph.cast(head, importer.element(buffer.type.dtype)), unwritten
    return importer.value(buffer), None


@lowers(Scan, arrays_only=False)
def _scan(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    op, info = node.op, node.op.info
    buffers_end = 1 + info.n_seqs + len(info.tap_array)
    stacks_start = buffers_end + info.n_untraced_sit_sot
    stacked = node.outputs[len(info.tap_array) :][: info.n_nit_sot]
    if not all(map(is_dense, (*node.inputs[:buffers_end], *stacked))):
        return None

    loop = TappedScan(inputs[0], inputs[1 : 1 + info.n_seqs], info.as_while)
    for position, buffer in enumerate(node.inputs[1 + info.n_seqs : buffers_end]):
        reads = info.tap_array[position]
        if position < info.n_mit_mot:
            loop.add_buffer(importer.value(buffer), reads, info.mit_mot_out_slices[position], None)
        else:
            rows, unwritten = _split_buffer(importer, buffer)
            loop.add_buffer(rows, reads, (), unwritten)
    inner_states = op.inner_untraced_sit_sot(op.inner_inputs)
    for init, inner in zip(node.inputs[buffers_end:stacks_start], inner_states, strict=True):
        loop.add_state(importer.declared_value(init), importer.type(inner))
    for length, output in zip(inputs[stacks_start:], stacked, strict=False):
        loop.add_stack(
            length,
            importer.graph.array_type(held_dtype(output.type.dtype), held_shape(output.type)[1:]),
        )

    captured = inputs[stacks_start + info.n_nit_sot :]
    return importer.graph.scan(loop, lambda arguments: importer.inline(node, arguments + captured))
