"""A log density that is -inf where a solver fails, and a count of how often that was."""

import atexit
import contextlib
import functools
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op
from pytensor.graph.traversal import applys_between


class Tally:
    """A file with a byte for each failure, which a sampler's other processes can add to."""

    def __init__(self) -> None:
        descriptor, self.path = tempfile.mkstemp(prefix="tgraph-failures-")
        os.close(descriptor)
        atexit.register(Path(self.path).unlink, missing_ok=True)
        self.reported = 0

    def add(self) -> None:
        # A pickled function may outlive the process that made the file.
        with contextlib.suppress(OSError):
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW)
            os.write(descriptor, b".")
            os.close(descriptor)

    def take_count(self) -> int:
        """The failures since this was last asked."""
        earlier = self.reported
        with contextlib.suppress(OSError):
            self.reported = Path(self.path).stat().st_size
        return self.reported - earlier


get_tally = functools.cache(Tally)


def take_failure_count() -> int:
    return get_tally().take_count() if get_tally.cache_info().currsize else 0


class Rejecting(Op):
    """A term of a log density, for which a solver's failure is a failed parameter check.

    Pickled functions name this class and hold its attribute, so both must stay as they are.
    """

    def __init__(self, tally: Tally) -> None:
        self.tally = tally

    def make_node(self, term: Variable) -> Apply:
        return Apply(self, [term], [term.type()])

    def perform(self, node: Apply, inputs: Sequence[Any], storage: Any) -> None:
        storage[0][0] = inputs[0].copy()

    def pullback(
        self,
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
        cotangents: Sequence[Variable],
    ) -> list[Variable]:
        return list(cotangents)


def holds_op(nodes: Iterable[Apply], names: frozenset[str]) -> bool:
    """Whether any of the nodes, or of those inside them, has an Op of a class with such a name."""
    for op in {id(node.op): node.op for node in nodes}.values():
        core = getattr(op, "core_op", op)
        if any(base.__name__ in names for base in type(core).__mro__):
            return True
        if closure := getattr(core, "closure", None):
            inner = closure.nodes
        else:
            inner = getattr(getattr(core, "fgraph", None), "apply_nodes", ())
        if holds_op(inner, names):
            return True
    return False


MAY_FAIL = frozenset({"Ode", "Integral", "Laplace", "Enclosed", "DifferentialEquation"})
SOLVERS = MAY_FAIL | {"ScipyWrapperOp"}


def reject_failures(logp: Any, *args: Any, **kwargs: Any) -> Any:
    """For `Model.logp`, which gives a variable or a list."""
    density = logp(*args, **kwargs)
    terms = density if isinstance(density, list) else [density]
    if not holds_op(applys_between([], terms), MAY_FAIL):
        return density
    guarded = [Rejecting(get_tally())(term, name=term.name) for term in terms]
    return guarded if isinstance(density, list) else guarded[0]
