"""A derivative that has been asked for, while its function is still a part of PyTensor's graph.

Pickled functions name `OpenRequest` and hold its attributes, so both must stay as they are.
"""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pytensor
from pytensor import gradient
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import Op
from pytensor.tensor.random.type import RandomType

from tgraph._derivatives.closure import Closure
from tgraph._derivatives.search import LazyApply, Search, find_body, finish
from tgraph._derivatives.wiring import Wiring
from tgraph._internals import find_ends_of_running_grad
from tgraph._types import is_complex, is_real, is_sparse

if TYPE_CHECKING:
    from tgraph._derivatives.ops import Transform

type Variables = list[Any]


def get_reals(result: Any) -> Any:
    """The result itself, or the data of a sparse one."""
    return sys.modules["pytensor.sparse"].csm_data(result) if is_sparse(result) else result


def pair_with_weight(result: Any, cotangent: Any) -> tuple[Any, Any] | None:
    """Both as dense arrays, or None if the cotangent counts for nothing."""
    if is_sparse(result) and (is_sparse(cotangent) or is_real(cotangent)):
        basic = sys.modules["pytensor.sparse.basic"]
        dense = basic.dense_from_sparse(cotangent) if is_sparse(cotangent) else cotangent
        if getattr(cotangent.type, "format", None) != result.type.format:
            cotangent = basic.SparseFromDense(result.type.format)(dense)
        cotangent = basic.CSMGrad()(*basic.csm_properties(result), *basic.csm_properties(cotangent))
    reals = get_reals(result)
    return (
        (reals, cotangent.astype(reals.type.dtype))
        if is_real(reals) and is_real(cotangent)
        else None
    )


class RequestOp(Op):
    """What an `OpenRequest` shares with the `Transform` that it becomes."""

    output_types: list[Any]

    def make_node(self, *inputs: Variable) -> Apply:
        return Apply(self, inputs, [type_() for type_ in self.output_types])

    def find_independent(self, inputs: Sequence[Variable], cuts: Collection[Variable]) -> list[int]:
        """The positions of the inputs that are not just computed from the others."""
        return list(range(len(inputs)))

    def seal(self, inputs: Sequence[Variable], cuts: Collection[Variable] = ()) -> Apply:
        """A node of a `Transform`. Each of `cuts` has a value that its own node does not give."""
        raise NotImplementedError

    def detach(
        self, node: Apply, cuts: Collection[Variable] = ()
    ) -> tuple[dict[int, Variable], Variables]:
        """Stand-ins for the independent inputs, by position, and the outputs on those."""
        places = {node.inputs[k]: k for k in self.find_independent(node.inputs, cuts)}
        given = [v for v in places if v in cuts or not isinstance(v, Constant)]
        stand_ins = {places[variable]: variable.type() for variable in given}
        return stand_ins, Closure.between(node.outputs, given, ()).apply([*stand_ins.values()])

    def perform(self, node: Apply, inputs: Sequence[Any], storage: Any) -> None:
        if not hasattr(node.tag, "tgraph_function"):
            stand_ins, outputs = self.detach(node)
            function = pytensor.function(
                [*stand_ins.values()], outputs, mode="FAST_COMPILE", on_unused_input="ignore"
            )
            node.tag.tgraph_function = list(stand_ins), function
        positions, function = node.tag.tgraph_function
        for cell, result in zip(storage, function(*(inputs[k] for k in positions)), strict=True):
            cell[0] = result

    def find_varying(self, inputs: Sequence[Variable], ends: Collection[Variable]) -> set[int]:
        """Where a derivative that starts or stops at `ends` leaves: once for each variable."""
        places = {inputs[k]: k for k in reversed(self.find_independent(inputs, ends))}
        return {
            k
            for v, k in places.items()
            if (is_real(v) or is_complex(v) or is_sparse(v))
            and (v in ends or not isinstance(v, Constant))
        }

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        varying = self.find_varying(node.inputs, find_ends_of_running_grad())
        return [[k in varying] * len(node.outputs) for k in range(len(node.inputs))]

    def pullback(
        self,
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
        cotangents: Sequence[Variable],
    ) -> Variables:
        """Another request, which leaves to `pt.grad` only what lies beyond the varying inputs."""
        results = self.make_node(*inputs).outputs
        pairs = (pair_with_weight(*pair) for pair in zip(results, cotangents, strict=True))
        weights = dict(filter(None, pairs))
        varying = sorted(self.find_varying(inputs, find_ends_of_running_grad()))
        reason = "It is not a real array. Take the outer derivative with tgraph too."
        terms = {
            k: gradient.grad_not_implemented(self, k, inputs[k], reason) for k in varying if weights
        }
        if weights and (reals := [k for k in varying if is_real(inputs[k])]):
            wrt = [inputs[k] for k in reals]
            function = Function(list(weights), wrt, frozenset(inputs[k] for k in varying))
            terms.update(zip(reals, function.pull_back(weights.values())[1], strict=True))
        return [terms.get(k, gradient.disconnected_type()) for k in range(len(inputs))]


class Function(NamedTuple):
    """What is to be differentiated. Nothing of it is looked at until a node's inputs are."""

    outputs: Variables
    arguments: Variables
    constants: frozenset[Variable] = frozenset()
    # What is still to be done about arguments that turn out to be disconnected.
    disconnected_inputs: str = "ignore"
    # Whether an output counts as a constant for any other that is made from it.
    cuts_outputs: bool = False

    def find_body(self) -> Search[Closure]:
        # An argument that is made from another one still depends on that.
        ends = self.constants.union(self.arguments if len(self.arguments) == 1 else ())
        return find_body(self.outputs, self.arguments, ends)

    def request(
        self, kind: type[Transform], output_types: Sequence[Any], seeds: Iterable[Variable] = ()
    ) -> Variables:
        outputs = [type_() for type_ in output_types]
        for output in outputs:
            output.tag.trace = getattr(self.outputs[0].tag, "trace", [])
        op = OpenRequest(kind, output_types, self.disconnected_inputs)
        return list(LazyApply(op, _Unread(op, self, list(seeds)), outputs).outputs)

    def pull_back(self, cotangents: Iterable[Variable]) -> tuple[Variables, Variables]:
        """The outputs, and the cotangents of the arguments."""
        # That class has the rule of `RequestOp`, which comes back here.
        from tgraph._derivatives.ops import Vjp

        results = self.request(Vjp, [v.type for v in (*self.outputs, *self.arguments)], cotangents)
        return results[: len(self.outputs)], results[len(self.outputs) :]


class _Unread(NamedTuple):
    """Stands for the inputs of a request until something asks for them."""

    op: OpenRequest
    function: Function
    seeds: Variables

    def find_inputs(self) -> Search[Variables]:
        body = yield from self.function.find_body()
        options = self.function.constants, self.function.cuts_outputs
        self.op.wiring, inputs = Wiring.record(body, self.seeds, *options)
        return inputs

    def seal(self, cuts: Collection[Variable]) -> Apply | None:
        """Spares a large graph the wiring, if no variable of the function needs looking at."""
        if self.function.cuts_outputs and len(self.function.outputs) > 1:
            return None
        body = finish(self.function.find_body())
        makers = {v.owner for v in (*cuts, *body.arguments) if v.owner}
        if (
            holds_requests(body)
            or (makers and not makers.isdisjoint(body.nodes))
            or any(isinstance(v, Constant) for v in body.arguments)
        ):
            return None
        body.captured = [v for v in body.captured if v in cuts or not isinstance(v, Constant)]
        return self.op.make_transform(body, body.arguments, self.seeds)


def seal_node(node: Apply, cuts: Collection[Variable]) -> Apply:
    """As `RequestOp.seal`. Nothing has been replaced in a node whose inputs nobody has read."""
    sealed: Apply | None = node.unread.seal(cuts) if type(node) is LazyApply else None
    return sealed or node.op.seal(node.inputs, cuts)


def find_differentiated(node: Apply) -> Variables:
    """The variables of the graph that a request's function gives, while it is still open."""
    if type(node) is LazyApply:
        return list(node.unread.function.outputs)
    is_open = isinstance(node.op, OpenRequest)
    return [node.inputs[k] for k in node.op.wiring.outputs] if is_open else []


class OpenRequest(RequestOp):
    """A derivative whose node has every variable of its function as an input. See `Wiring`."""

    wiring: Wiring

    def __init__(
        self, kind: type[Transform], output_types: Sequence[Any], disconnected_inputs: str
    ) -> None:
        self.kind, self.output_types = kind, list(output_types)
        self.disconnected_inputs = disconnected_inputs

    def __str__(self) -> str:
        return f"tgraph.{self.kind.__name__}"

    def find_independent(self, inputs: Sequence[Variable], cuts: Collection[Variable]) -> list[int]:
        roots = (k for k in range(self.wiring.captured.stop) if k not in self.wiring.nested)
        return [*roots, *self.wiring.find_replaced(inputs, cuts)]

    def seal(
        self, inputs: Sequence[Variable], cuts: Collection[Variable] = (), as_copy: bool = False
    ) -> Apply:
        """With `as_copy`, the result shares no node with the graph."""
        wiring = self.wiring
        points = inputs[: wiring.arguments.stop]
        closure = None if as_copy else wiring.read(inputs, cuts)
        # A request inside this one must see that this one's arguments have values of their own.
        if closure is None or holds_requests(closure):
            closure, points = wiring.rebuild(inputs, cuts)
        seeds = inputs[wiring.arguments.stop : wiring.captured.start]
        return self.make_transform(closure, points, seeds)

    def make_transform(
        self, closure: Closure, points: Sequence[Variable], seeds: Sequence[Variable]
    ) -> Apply:
        op = self.kind(closure, self.output_types, self.disconnected_inputs)
        return op.make_node(*points, *seeds, *closure.captured)


def holds_requests(closure: Closure) -> bool:
    return any(issubclass(c, RequestOp) for c in {type(node.op) for node in closure.nodes})


def _replace_nodes(fgraph: FunctionGraph, outputs: dict[Apply, Sequence[Variable]]) -> None:
    """The last first, since what replaces a node may use the outputs of an earlier one."""
    for node, results in reversed(outputs.items()):
        pairs = zip(node.outputs, results, strict=True)
        fgraph.replace_all([pair for pair in pairs if fgraph.clients.get(pair[0])], reason="tgraph")


def _find_nodes(fgraph: FunctionGraph, op_class: type) -> list[Apply]:
    if not any(isinstance(node.op, op_class) for node in fgraph.apply_nodes):
        return []
    return [node for node in fgraph.toposort() if isinstance(node.op, op_class)]


def seal_requests(fgraph: FunctionGraph) -> None:
    """For before a graph is rewritten, since a request would take a rewrite for a replacement."""
    if not (nodes := _find_nodes(fgraph, OpenRequest)):
        return
    # These stay in the graph, where their generators are found and advanced.
    draws = {
        output
        for node in fgraph.apply_nodes
        if any(isinstance(v.type, RandomType) for v in node.outputs)
        for output in node.outputs
    }
    sealed = {node: node.op.seal(node.inputs, draws, as_copy=True).outputs for node in nodes}
    _replace_nodes(fgraph, sealed)


def expand_requests(fgraph: FunctionGraph) -> None:
    """The rule of a replaced request makes another, so this may take several rounds."""
    while _find_nodes(fgraph, RequestOp):
        seal_requests(fgraph)
        nodes = _find_nodes(fgraph, RequestOp)
        _replace_nodes(fgraph, {node: node.op.expand(node.inputs) for node in nodes})
