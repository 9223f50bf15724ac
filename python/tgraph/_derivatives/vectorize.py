"""`tgraph.vectorize`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.replace import vectorize_graph
from pytensor.tensor.random.type import RandomType

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.ops import Batch, Variables
from tgraph._types import is_array

type _BatchShape = tuple[int | None, ...]


def _close(outputs: Variables, arguments: Variables) -> Closure:
    closure = Closure(outputs, arguments, follows_shapes=True)
    for earlier in closure.find_body(nests_arguments=False):
        _ = earlier.inputs
    return closure


def _is_plain(variable: Variable) -> bool:
    return type(variable.type) is pt.TensorType and is_array(variable)


def _broadcast(shapes: Sequence[_BatchShape]) -> _BatchShape:
    rank, result = max(map(len, shapes)), []
    for extents in zip(*((1,) * (rank - len(shape)) + shape for shape in shapes), strict=True):
        known = set(extents) - {1, None}
        if len(known) > 1:
            raise ValueError(f"the batch shapes {list(dict.fromkeys(shapes))} do not broadcast")
        result.append(known.pop() if known else None if None in extents else 1)
    return tuple(result)


def _find_batch_shapes(closure: Closure, own: Mapping[Variable, _BatchShape]) -> list[_BatchShape]:
    """For each output, the batch that the arguments which it depends on make together."""
    shapes = dict(own)
    for node in closure.nodes:
        found = {shapes[v] for v in node.inputs if v in shapes}
        if found:
            shape = found.pop() if len(found) == 1 else _broadcast(list(found))
            for output in node.outputs:
                shapes.setdefault(output, shape)
    return [shapes.get(output, ()) for output in closure.outputs]


def vectorize(outputs: Variable | Sequence[Variable], replace: Mapping[Variable, Variable]) -> Any:
    """As `pytensor.graph.vectorize_graph`, but the compiler gives the ops their batch axes."""
    ends: Variables = list(outputs) if isinstance(outputs, Sequence) else [outputs]
    pairs: list[tuple[Any, Any]] = list(replace.items())
    if not all(
        isinstance(v, Variable) and _is_plain(v) for v in (*ends, *replace, *replace.values())
    ) or any(old.dtype != new.dtype or old.ndim > new.ndim for old, new in pairs):
        return vectorize_graph(outputs, replace)
    whole = _close(ends, list(replace))
    # A draw in a batch takes more of the stream, which only PyTensor's rules know how to say.
    if any(isinstance(variable.type, RandomType) for variable in whole.captured):
        return vectorize_graph(outputs, replace)

    own = {old: new.type.shape[: new.ndim - old.ndim] for old, new in pairs}
    groups: dict[_BatchShape, Variables] = {}
    for end, shape in zip(ends, _find_batch_shapes(whole, own), strict=True):
        groups.setdefault(shape, []).append(end)
    results: dict[Variable, Variable] = {}
    for shape, members in groups.items():
        closure = whole if len(groups) == 1 else _close(members, list(replace))
        closure.arguments = [v for v in closure.arguments if v not in closure.unreached]
        closure.unreached = []
        if not closure.arguments:
            continue
        types = [pt.TensorType(v.dtype, shape=(*shape, *v.type.shape)) for v in members]
        points = [replace[argument] for argument in closure.arguments]
        node = Batch(closure, types).make_node(*points, *closure.captured)
        results.update(zip(members, node.outputs, strict=True))
    batched = [results.get(end, end) for end in ends]
    return batched if isinstance(outputs, Sequence) else batched[0]
