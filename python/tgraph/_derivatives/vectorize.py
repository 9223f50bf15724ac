"""`tgraph.vectorize`."""

from collections.abc import Mapping, Sequence
from typing import Any

import pytensor.tensor as pt
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.replace import vectorize_graph
from pytensor.tensor.random.type import RandomType

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.ops import Batch
from tgraph._derivatives.requests import RequestOp, Variables, expand_requests
from tgraph._derivatives.search import find_body, finish
from tgraph._internals import find_replaced_by_running_vectorize, register_vectorizer
from tgraph._types import is_array

type _BatchShape = tuple[int | None, ...]


def _close(outputs: Variables, arguments: Variables) -> Closure:
    return finish(find_body(outputs, arguments, set(arguments), follows_shapes=True))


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


def _request_batch(ends: Variables, replace: Mapping[Variable, Variable]) -> Variables | None:
    """None for what only PyTensor's rules can batch."""
    pairs: list[tuple[Any, Any]] = list(replace.items())
    if not all(
        isinstance(v, Variable) and _is_plain(v) for v in (*ends, *replace, *replace.values())
    ) or any(old.dtype != new.dtype or old.ndim > new.ndim for old, new in pairs):
        return None
    whole = _close(ends, list(replace))
    # A draw in a batch takes more of the stream, which only PyTensor's rules know how to say.
    if any(isinstance(variable.type, RandomType) for variable in whole.captured):
        return None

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
    return [results.get(end, end) for end in ends]


def vectorize(outputs: Variable | Sequence[Variable], replace: Mapping[Variable, Variable]) -> Any:
    """As `pytensor.graph.vectorize_graph`, but the compiler gives the ops their batch axes."""
    batched = _request_batch(list(outputs) if isinstance(outputs, Sequence) else [outputs], replace)
    if batched is None:
        return vectorize_graph(outputs, replace)
    return batched if isinstance(outputs, Sequence) else batched[0]


def _vectorize_request(op: RequestOp, node: Apply, *batched: Variable) -> Variables:
    """For `vectorize_graph`, which would make a loop that passes in every input, used or not."""
    changes = {old: new for old, new in zip(node.inputs, batched, strict=True) if old is not new}
    cuts = find_replaced_by_running_vectorize() or changes.keys()
    independent = (node.inputs[k] for k in op.find_independent(node.inputs, cuts))
    replace = {old: changes[old] for old in independent if old in changes}
    if results := _request_batch(list(node.outputs), replace):
        return results
    stand_ins, outputs = op.detach(node, cuts)
    expanded = FunctionGraph(outputs=outputs, clone=False)
    expand_requests(expanded)
    return list(vectorize_graph(expanded.outputs, {v: batched[k] for k, v in stand_ins.items()}))


register_vectorizer(RequestOp, _vectorize_request)
