"""Pickles of functions: a format number, the graph, and the machine code.

Pickles name `check_format` and `load_function`, so both must stay where they are.
"""

import contextvars
import copyreg
import pickle
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any, cast

from pytensor.compile import executor
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.traversal import toposort
from pytensor.scalar import basic as scalar

from tgraph import _native
from tgraph._cache import pickled_code
from tgraph._internals import (
    forget_derivatives,
    make_plain_function,
    reduce_plain_function,
    restore_rule_of_sign,
)

# Raise it if an older release could not read what this one writes. Add a migration to
# `load_function` if older pickles would not load as they are.
FORMAT = 2

# Until PyTensor 3.4, each scalar Op held one of these as its rule for dtypes. 3.4 reads none.
_RETIRED_RULES = (
    "float_out", "int_out", "real_out", "same_out", "same_out_float_only", "same_out_min8",
    "same_out_nobool", "same_out_nocomplex", "specific_out", "upcast_out", "upcast_out_min8",
    "upcast_out_no_complex", "upcast_out_nobool", "upgrade_to_float64",
    "upgrade_to_float_no_complex",
)  # fmt: skip
_open_loads = contextvars.ContextVar("open_loads", default=0)


def _find_retired_rule(name: str) -> Any:
    """Answers only between `check_format` and `load_function`."""
    if _open_loads.get() > 0 and name in _RETIRED_RULES:
        return SimpleNamespace
    raise AttributeError(f"module {scalar.__name__!r} has no attribute {name!r}")


def check_format(version: int) -> int:
    if version > FORMAT:
        raise pickle.UnpicklingError(
            f"this function was pickled in version {version} of tgraph's format, and this release "
            f"reads up to version {FORMAT}: upgrade tgraph"
        )
    _open_loads.set(_open_loads.get() + 1)
    restore_rule_of_sign(SimpleNamespace)
    return version


class Format:
    """Is checked as it is loaded, before anything that a newer format may have changed."""

    def __reduce__(self) -> tuple[Any, ...]:
        return check_format, (FORMAT,)


def _sort_nodes(maker: Any) -> list[Apply]:
    """When nodes are pickled in this order, each finds its inputs done, so nothing recurses."""
    roots: list[Variable] = [spec.variable for spec in (*maker.inputs, *maker.outputs)]
    roots += [spec.update for spec in maker.inputs if spec.update is not None]
    for pair in getattr(maker, "givens", {}).items():
        roots += pair
    if fgraph := vars(maker).get("fgraph"):
        roots += fgraph.outputs
    return list(toposort(roots))


def _find_ops(nodes: Iterable[Apply]) -> Iterator[Any]:
    """Those of inner graphs and rules too."""
    pending: list[Any] = [node.op for node in nodes]
    seen: set[int] = set()
    while pending:
        if id(op := pending.pop()) in seen:
            continue
        seen.add(id(op))
        yield op
        if isinstance(op, OpFromGraph):
            pending += op.pullback_overrides, op.pushforward_overrides
        if inner := getattr(op, "fgraph", None):
            pending += (node.op for node in inner.apply_nodes)
        if closure := getattr(op, "closure", None):
            pending += (node.op for node in closure.nodes)
        if wiring := getattr(op, "wiring", None):
            pending += wiring.ops
        pending += getattr(op, "core_op", None), getattr(op, "original", None)


def list_graph(function: executor.Function) -> list[Any]:
    """What must be pickled ahead of the function's maker."""
    nodes = _sort_nodes(function.maker)
    interned: set[Variable] = set()
    for op in _find_ops(nodes):
        if isinstance(op, OpFromGraph):
            forget_derivatives(op)
        if inner := getattr(op, "fgraph", None):
            interned.update(*(node.inputs for node in inner.apply_nodes))
    return [*nodes, *cast(Any, function.vm).constants.list_repairs(interned)]


def reduce_function(function: executor.Function) -> Any:
    reduced = reduce_plain_function(function)
    if not isinstance(function.vm, _native.Callable):
        return reduced
    code = function.vm.executable.save(False)
    return load_function, (Format(), list_graph(function), code, *reduced[1])


def end_load() -> None:
    _open_loads.set(_open_loads.get() - 1)


def load_function(version: int, nodes: list[Any], code: bytes, *state: Any) -> Any:
    end_load()
    token = pickled_code.set(code)
    try:
        return make_plain_function(*state)
    finally:
        pickled_code.reset(token)


vars(scalar).setdefault("__getattr__", _find_retired_rule)
# A plain `Mode` with tgraph's linker gets PyTensor's own class.
copyreg.pickle(executor.Function, reduce_function)
