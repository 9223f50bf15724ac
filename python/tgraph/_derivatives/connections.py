"""Which variables a derivative reaches, going back from some outputs."""

import functools
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytensor.graph.basic import Apply, Variable
from pytensor.graph.traversal import ancestors
from pytensor.scan.op import Scan

from tgraph._derivatives.requests import RequestOp
from tgraph._derivatives.search import LazyApply
from tgraph._types import is_discrete


def _find_sources(variable: Variable, cuts: Collection[Variable]) -> Iterable[Variable]:
    node = variable.owner
    op: Any = node.op
    if isinstance(op, RequestOp):
        return (node.inputs[k] for k in op.find_independent(node.inputs, cuts))
    # A minimum may lie on a bound, which PyTensor takes to have no effect.
    if not hasattr(op, "connection_pattern") or "bounds" in getattr(op, "bound_kwargs", ()):
        return list(node.inputs)
    rows = zip(node.inputs, op.connection_pattern(node), strict=True)
    return (operand for operand, row in rows if row[variable.index])


def find_connected(
    outputs: Iterable[Variable],
    ends: Collection[Variable],
    cuts: Collection[Variable] = (),
    limit: float = math.inf,
) -> set[Variable] | None:
    """It does not pass `ends`, and `cuts` are as for `RequestOp.seal`. None if over `limit`."""
    reached = set(outputs)
    pending = list(reached)
    while pending:
        variable = pending.pop()
        node = variable.owner
        if node is None or variable in ends:
            continue
        if len(reached) > limit or (
            limit < math.inf and (type(node) is LazyApply or len(node.inputs) > limit)
        ):
            return None
        fresh = set(_find_sources(variable, cuts)) - reached
        reached |= fresh
        pending += fresh
    return reached


@dataclass
class Scope:
    """A graph that is being imported. It is the inner graph of `node` in `outer`, if of any."""

    inputs: Sequence[Variable]
    outputs: Sequence[Variable]
    node: Apply | None = None
    outer: "Scope | None" = None

    def find_used_outputs(self, node: Apply) -> list[bool]:
        """Whether the first derivative that is taken passes each of the outputs."""
        used = [output in self._connected for output in node.outputs]
        # An expansion makes nodes that are no part of the graph.
        if not any(used) and self._variables.isdisjoint(node.outputs):
            return [True] * len(used)
        return used

    @functools.cached_property
    def _variables(self) -> set[Variable]:
        return set(ancestors(self.outputs, blockers=self.inputs))

    def _reach(self, positions: Iterable[int]) -> set[Variable]:
        outputs, ends = [self.outputs[k] for k in positions], set(self.inputs)
        ends.update(filter(is_discrete, self._variables))
        return find_connected(outputs, ends) or set()

    @functools.cached_property
    def _connected(self) -> set[Variable]:
        if self.node is None or self.outer is None:
            return self._reach(range(len(self.outputs)))
        used = [k for k, is_used in enumerate(self.outer.find_used_outputs(self.node)) if is_used]
        if not isinstance(self.node.op, Scan):
            return self._reach(used)
        routes = self.node.op.get_oinp_iinp_iout_oout_mappings()
        live = {k for position in used for k in routes["inner_out_from_outer_out"][position]}
        while True:
            reached = self._reach(live)
            states = (k for k, variable in enumerate(self.inputs) if variable in reached)
            carried = {k for state in states for k in routes["inner_out_from_inner_inp"][state]}
            if carried <= live:
                return reached
            live |= carried
