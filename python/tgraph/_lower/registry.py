"""The table of lowerings."""

import importlib
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from pytensor.graph.basic import Apply

from tgraph._native import Value
from tgraph._types import is_array, is_dense

if TYPE_CHECKING:
    from tgraph._importer import Importer

# PyTensor's annotations do not give these the attributes of their own classes.
type Node = Any
type Op = Any
type Tensor = Any

# Takes the values of a node's inputs and gives those of its outputs, or None to fall back.
type Lowering = Callable[["Importer", Node, list[Value]], list[Value] | None]

# Takes an Op and its inputs, and writes its outputs in simpler Ops, or gives None to fall back.
type Expansion = Callable[..., Tensor]

# The modules here that know the Ops of each module elsewhere. They are imported when first needed.
_FAMILIES = {
    "pymc": ["pymc"],
    "pytensor.sparse": ["sparse"],
    "pytensor.tensor.blas": ["products"],
    "pytensor.tensor.fft": ["fourier"],
    "pytensor.tensor.fourier": ["fourier"],
    "pytensor.tensor.linalg": ["solvers", "decompositions"],
    "pytensor.tensor.random": ["random"],
    "pytensor.tensor.signal": ["products"],
    "pytensor.typed_list": ["lists"],
    "pytensor.xtensor": ["named_dimensions"],
}


class Entry(NamedTuple):
    lowering: Lowering
    arrays_only: bool
    # An expansion that also takes inputs with batch axes.
    batched: Expansion | None = None


_ENTRIES: dict[type, Entry] = {}


def lowers(*op_classes: type, arrays_only: bool = True) -> Callable[[Lowering], Lowering]:
    """With `arrays_only`, the lowering sees only nodes whose inputs and outputs are real arrays."""

    def register(lowering: Lowering) -> Lowering:
        _ENTRIES.update(dict.fromkeys(op_classes, Entry(lowering, arrays_only)))
        find_entry.cache_clear()
        return lowering

    return register


def import_expansion(importer: "Importer", node: Node, expanded: Any) -> list[Value] | None:
    """The values of an expansion's results, as the dtypes that `node` declares."""
    if expanded is None:
        return None
    results = expanded if isinstance(expanded, list | tuple) else [expanded]
    return [
        importer.value(
            result.astype(output.type.dtype)
            if is_dense(output) and result.type.dtype != output.type.dtype
            else result
        )
        for result, output in zip(results, node.outputs, strict=True)
    ]


def expands(
    *op_classes: type, arrays_only: bool = True, batched: bool = False
) -> Callable[[Expansion], Expansion]:
    """With `arrays_only`, the expansion sees only nodes whose inputs are real arrays."""

    def register(expansion: Expansion) -> Expansion:
        def lowering(importer: "Importer", node: Node, values: list[Value]) -> list[Value] | None:
            if arrays_only and not all(map(is_array, node.inputs)):
                return _lower_complex(importer, node, values) if _is_dense(node) else None
            return import_expansion(
                importer, node, expansion(node.op, *importer.detach(node.inputs))
            )

        entry = Entry(lowering, False, expansion if batched else None)
        _ENTRIES.update(dict.fromkeys(op_classes, entry))
        return expansion

    return register


@cache
def find_entry(op_class: type[Any]) -> Entry | None:
    for base in op_class.__mro__:
        prefixes = (
            prefix for prefix in _FAMILIES if f"{base.__module__}.".startswith(f"{prefix}.")
        )
        for module in _FAMILIES.get(next(prefixes, ""), ()):
            importlib.import_module(f"{__package__}.{module}")
        if base in _ENTRIES:
            # A subclass that computes in its own way is a different Op.
            is_same = all(
                _get_function(op_class, name) is _get_function(base, name)
                for name in ("perform", "rng_fn", "rng_fn_scipy")
            )
            return _ENTRIES[base] if is_same else None
    return None


def _get_function(op_class: type, name: str) -> Any:
    method = getattr(op_class, name, None)
    return getattr(method, "__func__", method)


def find_lowering(node: Apply) -> Lowering | None:
    op_class: type = type(node.op)
    entry = find_entry(op_class)
    variables = (*node.inputs, *node.outputs)
    if entry is None or not entry.arrays_only or all(map(is_array, variables)):
        return entry and entry.lowering
    return _lower_complex if _is_dense(node) else None


def _is_dense(node: Node) -> bool:
    return all(map(is_dense, (*node.inputs, *node.outputs)))


def _lower_complex(importer: "Importer", node: Node, values: list[Value]) -> list[Value] | None:
    lowering: Lowering = importlib.import_module(f"{__package__}.complex").lower_complex
    return lowering(importer, node, values)
