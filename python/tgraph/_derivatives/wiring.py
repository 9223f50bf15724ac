"""How the inputs of a request were made from one another, when it was asked for.

A request lists every variable of its function, so that whatever replaces, reseeds or advances one
of them finds it. The wiring tells which of them are no longer what the function would compute.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pytensor.compile.ops import ViewOp
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.scalar.basic import Identity
from pytensor.tensor.random.type import RandomType

from tgraph._derivatives.closure import Closure, copy_node
from tgraph._derivatives.replaced import is_inexact, keep_path
from tgraph._types import zeros_like


class _Step(NamedTuple):
    op: Any
    operands: list[int]
    results: range


def _is_identity(op: Any) -> bool:
    return type(op) is ViewOp or isinstance(getattr(op, "scalar_op", None), Identity)


def _find_idle_generators(body: Closure) -> dict[Variable, Variable]:
    """The results that are generators and that nothing reads, each with its node's own."""
    pairs = {
        result: given
        for node in body.nodes
        if len(node.outputs) > 1
        for result, given in itertools.product(node.outputs, node.inputs)
        if isinstance(result.type, RandomType) and isinstance(given.type, RandomType)
    }
    read = {v for node in body.nodes for v in node.inputs} if pairs else ()
    return {result: given for result, given in pairs.items() if result not in read}


@dataclass
class Wiring:
    """Numbers are positions among the inputs: arguments, seeds, captured variables, and results.

    Pickled functions name this class and hold its attributes, so both must stay as they are.
    """

    arguments: range
    captured: range
    # The nodes, in flat lists, which are quick to make and to compare for a large graph.
    ops: list[Any]
    operand_counts: list[int]
    result_counts: list[int]
    operands: list[int]
    outputs: list[int]
    # Results that have a stand-in, since they would keep a replaced draw in the graph.
    unlisted: set[int]
    # For each argument that is made from another one, its position as a result.
    nested: dict[int, int]
    # Captured variables that are constants only because they were declared so.
    stopped: list[int]
    # Results that count as constants for whatever is made from them.
    cut: list[int]
    unreached: list[Variable]

    @classmethod
    def record(
        cls,
        body: Closure,
        seeds: Sequence[Variable],
        constants: Collection[Variable],
        cuts_outputs: bool,
    ) -> tuple[Self, list[Variable]]:
        """Also gives the inputs."""
        inputs = [*body.arguments, *seeds, *body.captured]
        arguments = range(len(body.arguments))
        captured = range(len(inputs) - len(body.captured), len(inputs))
        inputs += [v for node in body.nodes for v in node.outputs]
        places = dict(zip(inputs[captured.stop :], itertools.count(captured.stop)))
        nested = {
            k: places[v] for k, v in enumerate(body.arguments) if v in places and v not in constants
        }
        places.update({inputs[k]: k for k in (*arguments, *captured) if k not in nested})
        stand_ins = {places[v]: given for v, given in _find_idle_generators(body).items()}
        for k, generator in stand_ins.items():
            inputs[k] = generator
        outputs = [places[v] for v in body.outputs]
        unreached = [v.type(v.name) for v in body.unreached]
        for copy, variable in zip(unreached, body.unreached, strict=True):
            copy.tag.trace = getattr(variable.tag, "trace", [])
        wiring = cls(
            arguments,
            captured,
            ops=[node.op for node in body.nodes],
            operand_counts=[len(node.inputs) for node in body.nodes],
            result_counts=[len(node.outputs) for node in body.nodes],
            operands=[places[v] for node in body.nodes for v in node.inputs],
            outputs=outputs,
            unlisted=set(stand_ins),
            nested=nested,
            stopped=[places[v] for v in constants if v.owner and places.get(v, -1) in captured],
            cut=outputs if cuts_outputs and len(outputs) > 1 else [],
            unreached=unreached,
        )
        return wiring, inputs

    def _list_steps(self) -> Iterator[_Step]:
        operands = iter(self.operands)
        ends = itertools.accumulate(self.result_counts, initial=self.captured.stop)
        spans = itertools.pairwise(ends)
        for op, count, span in zip(self.ops, self.operand_counts, spans, strict=True):
            yield _Step(op, list(itertools.islice(operands, count)), range(*span))

    def read(self, inputs: Sequence[Variable], cuts: Collection[Variable]) -> Closure | None:
        """The function in the inputs' own nodes, if those are as they were, and will serve."""
        arguments, results = inputs[: self.arguments.stop], list(inputs[self.captured.stop :])
        captured = [inputs[k] for k in self.captured]
        captured = [v for v in captured if v in cuts or not isinstance(v, Constant)]
        distinct = {*results, *captured, *arguments}
        if (
            self.cut
            or len(distinct) < len(results) + len(captured) + len(arguments)
            or any(isinstance(v, Constant) for v in arguments)
            or not distinct.intersection(cuts).issubset([*captured, *arguments])
        ):
            return None
        starts = itertools.accumulate(self.result_counts, initial=0)
        nodes: list[Any] = [results[k].owner for k in itertools.islice(starts, len(self.ops))]
        is_intact = (
            all(nodes)
            and [node.op for node in nodes] == self.ops
            and [len(node.inputs) for node in nodes] == self.operand_counts
            and [v for node in nodes for v in node.inputs] == [inputs[k] for k in self.operands]
            and [v for node in nodes for v in node.outputs] == results
        )
        outputs = [inputs[k] for k in self.outputs]
        return Closure(outputs, arguments, captured, nodes, self.unreached) if is_intact else None

    def _find_maker(
        self, step: _Step, inputs: Sequence[Variable], cuts: Collection[Variable]
    ) -> Apply | None:
        """The node that still makes the step's results from its operands."""
        node = None
        for index, k in enumerate(step.results):
            if k in self.unlisted:
                continue
            node = inputs[k].owner
            if not (
                node
                and inputs[k].index == index
                and inputs[k] not in cuts
                and node.op == step.op
                and list(node.inputs) == [inputs[j] for j in step.operands]
            ):
                return None
        return node

    @staticmethod
    def _is_skipped(step: _Step, inputs: Sequence[Variable]) -> bool:
        """PyMC drops copies as it takes a model apart."""
        return _is_identity(step.op) and inputs[step.results[0]] is inputs[step.operands[0]]

    def find_replaced(self, inputs: Sequence[Variable], cuts: Collection[Variable]) -> list[int]:
        """The results of each step that did not make them all, or has one among `cuts`."""
        return [
            k
            for step in self._list_steps()
            if not (self._find_maker(step, inputs, cuts) or self._is_skipped(step, inputs))
            for k in step.results
        ]

    def rebuild(
        self, inputs: Sequence[Variable], cuts: Collection[Variable]
    ) -> tuple[Closure, list[Variable]]:
        """The function in nodes of its own, and the point at which it is differentiated."""
        own: list[Any] = list(inputs)
        points = [zeros_like(own[k]) if k in self.nested else own[k] for k in self.arguments]
        own[: len(points)] = arguments = [inputs[k].type() for k in self.arguments]
        # A request inside this one will find them replaced, and so will not vary them.
        for k in self.stopped:
            own[k] = own[k].copy() if is_inexact(own[k]) else own[k]
        # A nested argument gets a term of its own, which is zero, to be the argument.
        shifts = {result: arguments[k] for k, result in self.nested.items()}
        cut = set(self.cut)

        for step in self._list_steps():
            inner = [inputs[k] if k in cut else own[k] for k in step.operands]
            if node := self._find_maker(step, inputs, cuts):
                made = copy_node(node, inner)
            elif self._is_skipped(step, inputs):
                made = inner
            else:
                values, outer = (
                    [inputs[k] for k in side] for side in (step.results, step.operands)
                )
                made = keep_path(step.op, values, inner, outer)
            for k, result in zip(step.results, made, strict=True):
                own[k] = result.type.filter_variable(result + shifts[k]) if k in shifts else result
        outputs = [own[k] for k in self.outputs]
        return Closure.between(outputs, arguments, inputs, self.unreached), points
