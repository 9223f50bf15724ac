"""Pickles of functions: a format number, the graph, and the machine code.

Pickles name `check_format` and `load_function`, so both must stay where they are.
"""

import copyreg
import pickle
from typing import Any

from pytensor.compile import executor
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.traversal import toposort

from tgraph import _native
from tgraph._cache import pickled_code

# Raise it, and add a migration to `load_function`, if older pickles would not load as they are.
FORMAT = 1


def check_format(version: int) -> int:
    if version > FORMAT:
        raise pickle.UnpicklingError(
            f"this function was pickled in version {version} of tgraph's format, and this release "
            f"reads up to version {FORMAT}: upgrade tgraph"
        )
    return version


class _Format:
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


def reduce_function(function: executor.Function) -> Any:
    reduced = executor._pickle_Function(function)
    if not isinstance(function.vm, _native.Callable):
        return reduced
    code = function.vm.executable.save()
    return load_function, (_Format(), _sort_nodes(function.maker), code, *reduced[1])


def load_function(version: int, nodes: list[Apply], code: bytes, *state: Any) -> Any:
    token = pickled_code.set(code)
    try:
        return executor._constructor_Function(*state)
    finally:
        pickled_code.reset(token)


# PyMC makes its own mode from tgraph's linker, and so gets PyTensor's own class.
copyreg.pickle(executor.Function, reduce_function)
