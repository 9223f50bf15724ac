"""Builds a PyTensor graph in the tgraph dialect. `_native.Walker` does the walking."""

import contextlib
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.utils import MissingInputError
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.type import TensorType
from pytensor.tensor.variable import TensorConstant

from tgraph._constants import ConstantData
from tgraph._counts import actual_type, import_with_counts, narrow
from tgraph._derivatives.connections import Scope
from tgraph._derivatives.ops import Vjp
from tgraph._derivatives.requests import RequestOp, find_differentiated, seal_node
from tgraph._errors import ExceptionTable, describe
from tgraph._fallback import Fallback, declared_shapes, identify
from tgraph._lower.arrays import axis_order
from tgraph._lower.dispatch import find_entry, find_lowering
from tgraph._lower.elementwise import element_name
from tgraph._lower.registry import Lowering
from tgraph._native import Foreign, Graph, Operand, SparseMatrix, Type, Value, Walker
from tgraph._own_rules import import_with_rules
from tgraph._requests import PROFILE, Request, apply_own_mode
from tgraph._solvers.rejection import SOLVERS, holds_op
from tgraph._types import (
    held_dtype,
    held_shape,
    is_array,
    is_dense,
    is_discrete,
    is_tensor,
    kind_of,
    native_type,
    to_held,
)

type _HostFunction = Callable[[list[Any]], list[Any]]


class Importer:
    def __init__(self, request: Request) -> None:
        self.graph = Graph()
        self.walker = Walker(self.graph, TensorType, TensorConstant, request.asks_for(PROFILE))
        self.exceptions = ExceptionTable()
        self.foreigns: list[Foreign] = []
        self.fallbacks: dict[int, Fallback] = {}
        # Unlike the ids, this counts each of several equal nodes.
        self.fallback_count = 0
        self.constants = ConstantData()
        # Python Ops were not written for threads, and those of one function may share their state.
        self._turns = threading.RLock()
        self.in_place_nodes: list[Apply] = []
        self.seconds = 0.0
        # What a complex value, or the host's object for a sparse one, was put together from.
        self.parts: dict[Value, list[Value]] = {}
        self.matrices: dict[Value, SparseMatrix] = {}
        # Whether some value may be wider than its variable declares. See `_counts`.
        self.has_counts = False
        self.result_types: list[Any] = []
        # How many derivatives will be taken of what is being imported, and whether any is forward.
        self.order, self.is_forward = 0, False
        self.request = request
        self.scope = Scope((), ())
        # Variables whose values are not those that their nodes would compute.
        self._cuts: set[Variable] = set()
        self._are_data: list[bool] = []
        self._sealed: dict[Apply, Apply] = {}
        self._elements: dict[str, Type] = {}
        self._foreign_ids: dict[Hashable, int] = {}
        self._is_inferring_shape = False

    def add_input(self, variable: Variable, is_updated: bool = False) -> Value:
        value = self.graph.add_argument(self.type(variable), is_updated and is_tensor(variable))
        self.walker.bind(variable, value)
        self._cuts.add(variable)
        self._are_data.append(isinstance(variable, SharedVariable) and not is_updated)
        return value

    def replace(self, variable: Variable, replacement: Variable) -> None:
        self.walker.replace(variable, replacement)
        self._cuts.add(variable)

    def value(self, variable: Variable) -> Value:
        return self.walker.value(variable, self)

    def declared_value(self, variable: Variable) -> Value:
        value = self.value(variable)
        return narrow(self, variable, value) if self.has_counts else value

    def finish(self, outputs: Sequence[Variable], update_count: int) -> None:
        """The last `update_count` outputs are updates."""
        returned = len(outputs) - update_count
        # A gradient that comes later may have a cheaper value for an output.
        for output in outputs:
            self.value(output)
        values = [
            *map(self.value, outputs[:returned]),
            *map(self.declared_value, outputs[returned:]),
        ]
        self.result_types = (
            list(map(actual_type, outputs, values))
            if self.has_counts
            else [output.type for output in outputs]
        )
        self.graph.finish(values)
        self.graph.mark_as_data([k for k, is_data in enumerate(self._are_data) if is_data])

    def detach(self, variables: Sequence[Variable]) -> list[Any]:
        """Stand-ins with no past, which some of PyTensor's functions would copy in full."""
        fresh = [v.type() if v.owner and hasattr(v.type, "dtype") else v for v in variables]
        for stand_in, variable in zip(fresh, variables, strict=True):
            self.walker.bind(stand_in, self.value(variable))
        return fresh

    def inline(
        self, node: Apply, arguments: Sequence[Value], as_declared: bool = True
    ) -> list[Value]:
        """The outputs of the inner graph of `node`'s Op."""
        inner = self.request.prepare(apply_own_mode(node.op))
        return self.substitute(inner.inputs, arguments, inner.outputs, as_declared, node)

    def substitute(
        self,
        inputs: Sequence[Variable],
        arguments: Sequence[Value],
        outputs: Sequence[Variable],
        as_declared: bool = True,
        node: Apply | None = None,
    ) -> list[Value]:
        """The outputs of a graph that depends on nothing but its inputs, and computes `node`."""
        outer = self.scope
        self.scope = Scope(inputs, outputs, node, outer)
        self.walker.enter()
        try:
            for variable, argument in zip(inputs, arguments, strict=True):
                self.walker.bind(variable, argument)
            return list(map(self.declared_value if as_declared else self.value, outputs))
        finally:
            self.walker.leave()
            self.scope = outer

    @contextlib.contextmanager
    def differentiating(self, order: int, is_forward: bool = False) -> Iterator[None]:
        outer = self.order, self.is_forward
        self.order, self.is_forward = order, is_forward or self.is_forward
        try:
            yield
        finally:
            self.order, self.is_forward = outer

    @staticmethod
    def can_lower(node: Apply) -> bool:
        return find_lowering(node) is not None

    @staticmethod
    def is_smooth(node: Apply) -> bool:
        # That module compiles graphs.
        from tgraph._derivatives.availability import is_smooth

        return is_smooth(node)

    @staticmethod
    def find_batchable(op: Any) -> Lowering | None:
        entry = find_entry(type(op))
        return entry.lowering if entry and entry.is_batchable else None

    def type(self, variable: Variable) -> Type:
        return native_type(self.graph, variable.type)

    def element(self, dtype: str) -> Type:
        if dtype not in self._elements:
            self._elements[dtype] = self.graph.array_type(held_dtype(dtype), ())
        return self._elements[dtype]

    def operand(self, variable: Variable) -> Operand:
        value = self.value(variable)
        mask = sum(1 << axis for axis, length in enumerate(variable.type.shape) if length == 1)
        return Operand(value, mask | self.walker.stretch_mask(variable))

    def extents(self, scalars: Sequence[Value]) -> list[Value]:
        return [self.graph.to_index(scalar) for scalar in scalars]

    def unpack(self, vector: Value, length: int) -> list[Value]:
        """The entries of a shape vector."""
        exact = self.graph.specify_shape(vector, [0], [self.graph.index(length)], "ValueError")
        return self.extents([self.graph.row(exact, position) for position in range(length)])

    def marshal(self, convert: _HostFunction, node: Apply) -> list[Value]:
        """A node that only changes how Python holds a value, and so is no fallback."""
        return self._call_host(
            (node.op, *(v.type for v in node.inputs)), convert, node, node.inputs
        )

    def notify(self, key: Hashable, function: _HostFunction, flag: Value) -> Value:
        """Calls a function from a bool to a bool that computes nothing, and so is no fallback."""
        if key not in self._foreign_ids:
            self._foreign_ids[key] = len(self.foreigns)
            kinds = [kind_of(TensorType("bool", ()))]
            self.foreigns.append(Foreign(function, kinds, kinds))
        return self.graph.foreign(self._foreign_ids[key], "notice", [flag], [self.element("bool")])[
            0
        ]

    def declared_shapes(self, node: Apply) -> list[list[Value] | None]:
        """The extents of each output as its Op gives them, or an empty list."""
        is_static = all(not is_array(v) or None not in v.type.shape for v in node.outputs)
        if is_static or self._is_inferring_shape:
            return []
        self._is_inferring_shape = True
        try:
            return [
                self.extents([self.value(length) for length in shape]) if shape else None
                for shape in declared_shapes(node)
            ]
        finally:
            self._is_inferring_shape = False

    # What the walker asks.

    @staticmethod
    def describe(op: Any) -> tuple[str | None, list[int] | None, bool]:
        """The name of an element op, the order of a dimshuffle, and whether it is a request."""
        name = element_name(op) if type(op) is Elemwise and not op.destroy_map else None
        return name, axis_order(op) if type(op) is DimShuffle else None, isinstance(op, RequestOp)

    def seal(self, node: Apply) -> list[Variable]:
        """What a request needs from outside, which is far less than its inputs."""
        if node not in self._sealed:
            self._sealed[node] = seal_node(node, self._cuts)
            self._sealed[node].outputs = node.outputs
        return list(self._sealed[node].inputs)

    def keep_data(self, constant: Constant, data: Any) -> None:
        self.constants[constant] = self.graph.snapshot(data)

    def import_leaf(self, variable: Variable) -> Value:
        if not isinstance(variable, Constant):
            raise MissingInputError(
                f"{variable} is needed, but is not among the inputs", variable=variable
            )
        data = self.constants.keep(variable)
        if is_dense(variable):
            dtype = variable.type.dtype
            return self.graph.constant(to_held(dtype, data), self.element(dtype))
        self.foreigns.append(Foreign(lambda _: [data], [], [kind_of(variable.type)]))
        return self.graph.foreign(len(self.foreigns) - 1, "constant", [], [self.type(variable)])[0]

    def import_node(self, node: Apply) -> None:
        if node.op.destroy_map:
            self.in_place_nodes.append(node)
        sealed = self._hide_replaced_constants(self._sealed.pop(node, node))
        if self.order > 0:
            results = import_with_rules(self, sealed)
        else:
            results = self.lower(sealed) or self.fall_back(sealed)
        for output, result in zip(node.outputs, results, strict=True):
            if is_dense(output):
                self._check_result(node, output, result)
            if getattr(output.type, "dtype", None) == "float16" and is_dense(output):
                result = self.graph.elemwise(
                    "round_half", [Operand(result, 0)], self.element("float16")
                )
            self.walker.bind(output, result)
        # A solver takes other steps for a derivative, so no pass could merge the two solutions.
        if (
            self.order == 0
            and isinstance(sealed.op, Vjp)
            and holds_op(sealed.op.closure.nodes, SOLVERS)
        ):
            for variable, result in zip(find_differentiated(node), results, strict=False):
                self.walker.rebind(variable, result)

    def _hide_replaced_constants(self, node: Apply) -> Apply:
        """Lowerings read a constant directly, so they must not see one that a given replaces."""
        hidden = {v: v.type() for v in node.inputs if isinstance(v, Constant) and v in self._cuts}
        if not hidden:
            return node
        for constant, stand_in in hidden.items():
            self.walker.bind(stand_in, self.value(constant))
        copy = Apply(node.op, [hidden.get(v, v) for v in node.inputs], [])
        copy.outputs = node.outputs
        return copy

    def _check_result(self, node: Apply, output: Variable, result: Value) -> None:
        """Whatever reads a result trusts its variable's type for the layout of its memory."""
        dtype, rank = held_dtype(output.type.dtype), len(held_shape(output.type))
        is_count = self.has_counts and is_discrete(output) and result.dtype in ("int64", "uint64")
        if result.ndim != rank or not (result.dtype == dtype or is_count):
            place = f"\n{describe(self.walker.place)}" if self.walker.place else ""
            raise TypeError(
                f"{node.op} declares a result of {dtype} with {rank} axes, "
                f"but computes one of {result.dtype} with {result.ndim}.{place}"
            )

    def lower(self, node: Apply) -> list[Value] | None:
        results = import_with_counts(self, node) if self.has_counts else None
        if results is None and (lowering := find_lowering(node)):
            results = lowering(self, node, [self.value(v) for v in node.inputs])
        return results

    def _call_host(
        self, key: Hashable, function: _HostFunction, node: Apply, operands: Sequence[Variable]
    ) -> list[Value]:
        # Equal nodes share an id, which lets the compiler merge them.
        if key not in self._foreign_ids:
            self._foreign_ids[key] = len(self.foreigns)
            kinds = ([kind_of(v.type) for v in side] for side in (operands, node.outputs))
            self.foreigns.append(Foreign(function, *kinds))
        values, types = list(map(self.declared_value, operands)), list(map(self.type, node.outputs))
        return self.graph.foreign(self._foreign_ids[key], type(node.op).__name__, values, types)

    def fall_back(self, node: Apply) -> list[Value]:
        data = {v: self.constants.keep(v) for v in node.inputs if isinstance(v, Constant)}
        fallback = Fallback(node, data, self.walker.place, self.request.rewrite, self._turns)
        key = identify(node)
        results = self._call_host(key, fallback, node, [node.inputs[k] for k in fallback.operands])
        self.fallbacks.setdefault(self._foreign_ids[key], fallback)
        self.fallback_count += 1
        for position, shape in enumerate(self.declared_shapes(node)):
            output = node.outputs[position]
            if shape is not None and is_array(output) and None in output.type.shape:
                results[position] = self.graph.shape_hint(results[position], shape)
        return results
