"""Running an Op that has no lowering through its Python implementation."""

import copy
import inspect
import threading
import weakref
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from pytensor.compile.mode import get_mode
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import ancestors
from pytensor.scan.op import Scan
from pytensor.tensor.basic import as_tensor_variable
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.random.op import RandomVariable

from tgraph._errors import Location, describe
from tgraph._internals import has_only_c_code, set_inner_function
from tgraph._requests import Subgraph

# By the identity of an Op, which whoever holds the lock keeps alive.
_LOCKS: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class PythonFallbackWarning(UserWarning):
    """Some Ops have no native lowering, so they run through their Python ``perform``."""


def declared_shapes(node: Apply) -> list[list[Variable] | None]:
    """What the Op says of its outputs' shapes, so that asking for them need not run it."""
    try:
        infer_shape = node.op.infer_shape
        legacy = [None] if "fgraph" in inspect.signature(infer_shape).parameters else []
        given = [tuple(v.shape) if hasattr(v, "shape") else None for v in node.inputs]
        shapes = [
            shape and [as_tensor_variable(length, ndim=0) for length in shape]
            for shape in infer_shape(*legacy, node, given)
        ]
    except Exception:  # PyTensor, too, reads any failure here as "unknown".
        return []

    def is_usable(shape: list[Variable], output: Variable) -> bool:
        uses_outputs = not set(node.outputs).isdisjoint(ancestors(shape, blockers=node.inputs))
        return len(shape) == output.type.ndim and not uses_outputs

    pairs = zip(shapes, node.outputs, strict=False)
    return [shape if shape and is_usable(shape, output) else None for shape, output in pairs]


def identify(node: Apply) -> Hashable:
    """Equal for nodes that compute the same function of their other-than-constant inputs."""
    inputs = tuple(v.signature() if isinstance(v, Constant) else v.type for v in node.inputs)
    key = (node.op, inputs, tuple(output.type for output in node.outputs))
    try:
        hash(key)
    except TypeError:
        return (node,)
    return key


def _with_compiled_insides(op: Any, prepare: Callable[[Subgraph], Subgraph]) -> Any:
    """A copy of an Op such as `minimize`, which by itself runs its inner graph as written."""
    if isinstance(op, Blockwise):
        core = _with_compiled_insides(op.core_op, prepare)
        return op if core is op.core_op else Blockwise(core, signature=op.signature, name=op.name)
    # A Scan drives its step through the insides of PyTensor's own linkers.
    if not hasattr(op, "compile_fn") or isinstance(op, Scan):
        return op
    op = op.clone_with_inner_graph(prepare(op.fgraph))
    set_inner_function(op, op.compile_fn(get_mode("TGRAPH")))
    return op


def _drawing_in_place(op: Any) -> Any:
    """A generator that is handed to a Python Op is a copy already."""
    if isinstance(op, RandomVariable):
        op = copy.copy(op)
        op.inplace = True
    return op


class Fallback:
    """Calls one node's Op. Its constant inputs stay in Python, with this `data`.

    `operands` are the positions of the others. A call holds `turns`, and a lock of the Op's own.
    """

    def __init__(
        self,
        node: Apply,
        data: Mapping[Constant, Any],
        location: Location | None,
        prepare_inner: Callable[[Subgraph], Subgraph],
        turns: AbstractContextManager[Any],
    ) -> None:
        self._turns, self._lock = turns, _LOCKS.setdefault(id(node.op), threading.RLock())
        self.op = node.op
        self.location = location
        self.operands = [
            i for i, variable in enumerate(node.inputs) if not isinstance(variable, Constant)
        ]
        # A node of its own, so that the function does not keep the rest of an inner graph alive.
        inputs = [v if isinstance(v, Constant) else v.type() for v in node.inputs]
        self._node = Apply(node.op, inputs, [output.type() for output in node.outputs])
        self._cells: dict[Variable, list[Any]] = {
            variable: [data[variable] if isinstance(variable, Constant) else None]
            for variable in (*inputs, *self._node.outputs)
        }
        self._prepare_inner = prepare_inner
        self._thunk: Any = None

    def __call__(self, operands: list[Any]) -> list[Any]:
        with self._turns, self._lock:
            return self._run(operands)

    def _run(self, operands: list[Any]) -> list[Any]:
        node, cells = self._node, self._cells
        used = [cells[node.inputs[position]] for position in self.operands]
        results = [cells[output] for output in node.outputs]
        try:
            if self._thunk is None:
                computed = {variable: [True] for variable in cells}
                impl = None if has_only_c_code(self.op) else "py"
                node.op = _with_compiled_insides(_drawing_in_place(self.op), self._prepare_inner)
                self._thunk = node.op.make_thunk(node, cells, computed, [], impl)
            for cell, operand in zip(used, operands, strict=True):
                cell[0] = operand
            self._thunk()
            return [cell[0] for cell in results]
        except Exception as error:
            error.add_note(
                f"Raised by {self.op}." + (f" {describe(self.location)}" if self.location else "")
            )
            raise
        finally:
            for cell in used + results:
                cell[0] = None
