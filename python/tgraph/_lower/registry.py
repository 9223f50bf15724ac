"""The table of lowerings."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pytensor.graph.basic import Apply

from tgraph._native import Value
from tgraph._types import is_array

if TYPE_CHECKING:
    from tgraph._importer import Importer

# A node's `op` has the attributes of its own class, which `Apply` does not say.
type Node = Any

# Takes the values of a node's inputs and gives those of its outputs, or None to fall back.
type Lowering = Callable[["Importer", Node, list[Value]], list[Value] | None]


class _Entry(NamedTuple):
    lowering: Lowering
    arrays_only: bool


_ENTRIES: dict[type, _Entry] = {}


def lowers(*op_classes: type, arrays_only: bool = True) -> Callable[[Lowering], Lowering]:
    """With `arrays_only`, a node with any other input or output (complex, sparse) falls back."""

    def register(lowering: Lowering) -> Lowering:
        _ENTRIES.update(dict.fromkeys(op_classes, _Entry(lowering, arrays_only)))
        return lowering

    return register


@cache
def _find_entry(op_class: type[Any]) -> _Entry | None:
    for base in op_class.__mro__:
        if base in _ENTRIES:
            # A subclass that computes in its own way is a different Op.
            return _ENTRIES[base] if op_class.perform is getattr(base, "perform", None) else None
    return None


def find_lowering(node: Apply) -> Lowering | None:
    op_class: type = type(node.op)
    entry = _find_entry(op_class)
    if entry is None or (
        entry.arrays_only and not all(map(is_array, (*node.inputs, *node.outputs)))
    ):
        return None
    return entry.lowering
