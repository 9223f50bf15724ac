"""Values that are wider than their variables declare.

PyTensor declares that `cumsum` and `cumprod` keep a narrow integer dtype, but runs NumPy's, which
count in 64 bits. Its Ops then work on whatever they are given, and so do their lowerings here.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply, Variable
from pytensor.scan.op import Scan

from tgraph._native import Combiner, Operand, Value
from tgraph._types import is_array, is_discrete

if TYPE_CHECKING:
    from tgraph._importer import Importer


def actual_type(variable: Variable, value: Value) -> Any:
    is_wider = is_discrete(variable) and value.dtype != variable.type.dtype
    return variable.type.clone(dtype=value.dtype) if is_wider else variable.type


def narrow(importer: Importer, variable: Variable, value: Value) -> Value:
    """For a place that holds only the declared dtype."""
    wide = actual_type(variable, value)
    if wide is variable.type:
        return value
    graph, dtype, truth = importer.graph, variable.type.dtype, importer.element("bool")
    held = graph.cast(value, importer.element(dtype))
    restored = graph.cast(held, importer.element(wide.dtype))
    fits = graph.elemwise("eq", [Operand(restored, 0), Operand(value, 0)], truth)
    all_fit = graph.reduce(Combiner.AND, fits, range(value.ndim), truth, truth, True)
    message = f"a running total does not fit in {dtype}. Cast its terms to int64 first"
    return graph.check(held, all_fit, "ValueError", message)


def _stand_in(importer: Importer, type_: Any, value: Value) -> Variable:
    variable: Variable = type_()
    importer.walker.bind(variable, value)
    return variable


def import_with_counts(importer: Importer, node: Apply) -> list[Value] | None:
    """The outputs of a node that reads such a value. None for any other node."""
    values = [importer.value(variable) for variable in node.inputs]
    types = list(map(actual_type, node.inputs, values))
    wider = [k for k, variable in enumerate(node.inputs) if types[k] is not variable.type]
    if not wider or isinstance(node.op, OpFromGraph | Scan):
        return None
    inputs = list(node.inputs)
    for k in wider:
        inputs[k] = _stand_in(importer, types[k], values[k])
    try:
        outputs = node.op.make_node(*inputs).outputs
    except (TypeError, ValueError, AssertionError):  # The Op takes only what was declared.
        for k in wider:
            declared = node.inputs[k]
            inputs[k] = _stand_in(importer, declared.type, importer.declared_value(declared))
        outputs = node.clone_with_new_inputs(inputs).outputs

    def convert(value: Value, output: Variable) -> Value:
        stays = not is_array(output) or (is_discrete(output) and value.dtype in ("int64", "uint64"))
        return value if stays else importer.graph.cast(value, importer.element(output.type.dtype))

    return list(map(convert, map(importer.value, outputs), node.outputs))
