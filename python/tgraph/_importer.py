"""Walks a PyTensor graph and builds the same graph in the tgraph dialect."""

from collections.abc import Callable, Container, Hashable, Sequence
from typing import Any

from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.utils import MissingInputError

from tgraph._errors import ExceptionTable, Location, location_of
from tgraph._fallback import Fallback, declared_shapes, identify
from tgraph._lower import find_lowering
from tgraph._native import Foreign, Graph, Operand, Type, Value
from tgraph._requests import InnerGraph
from tgraph._types import held_dtype, is_array, is_dense, kind_of, native_type, to_held

Scope = dict[Variable, Value]


class Importer:
    """`prepare_inner` may rewrite the inputs and outputs of each inner graph."""

    def __init__(self, prepare_inner: Callable[[InnerGraph], InnerGraph]) -> None:
        self.graph = Graph()
        self.exceptions = ExceptionTable()
        self.foreigns: list[Foreign] = []
        self.fallbacks: dict[int, Fallback] = {}
        # The arrays that a complex or sparse value was put together from.
        self.parts: dict[Value, list[Value]] = {}
        self._prepare_inner = prepare_inner
        self._scope: Scope = {}
        self._location: Location | None = None
        self._elements: dict[str, Type] = {}
        self._foreign_ids: dict[Hashable, int] = {}
        self._is_inferring_shape = False

    def import_function(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], mutable: Container[int] = ()
    ) -> None:
        for position, variable in enumerate(inputs):
            self._scope[variable] = self.graph.add_argument(
                self.type(variable), position in mutable
            )
        self.graph.finish([self.value(output) for output in outputs])

    def inline(self, op: Any, arguments: Sequence[Value]) -> list[Value]:
        """The outputs of `op`'s inner graph."""
        inputs, outputs = self._prepare_inner((op.inner_inputs, op.inner_outputs))
        return self.substitute(inputs, arguments, outputs)

    def substitute(
        self, inputs: Sequence[Variable], arguments: Sequence[Value], outputs: Sequence[Variable]
    ) -> list[Value]:
        """The outputs of a graph that depends on nothing but its inputs."""
        outer, self._scope = self._scope, dict(zip(inputs, arguments, strict=True))
        try:
            return [self.value(output) for output in outputs]
        finally:
            self._scope = outer

    def value(self, variable: Variable) -> Value:
        """Imports whatever `variable` depends on, without recursion."""
        scope, pending = self._scope, [variable]
        while pending:
            current = pending[-1]
            node = current.owner
            if current in scope:
                pending.pop()
            elif node is None:
                scope[current] = self._constant(current)
            elif missing := [operand for operand in node.inputs if operand not in scope]:
                pending += reversed(missing)
            else:
                self._import_node(node)
        return scope[variable]

    def type(self, variable: Variable) -> Type:
        return native_type(self.graph, variable.type)

    def element(self, dtype: str) -> Type:
        if dtype not in self._elements:
            self._elements[dtype] = self.graph.array_type(held_dtype(dtype), ())
        return self._elements[dtype]

    def operand(self, variable: Variable) -> Operand:
        mask = sum(1 << axis for axis, length in enumerate(variable.type.shape) if length == 1)
        return Operand(self._scope[variable], mask)

    def extents(self, scalars: Sequence[Value]) -> list[Value]:
        return [self.graph.to_index(scalar) for scalar in scalars]

    def unpack(self, vector: Value, length: int) -> list[Value]:
        """The entries of a shape vector."""
        exact = self.graph.specify_shape(vector, [0], [self.graph.index(length)], "ValueError")
        return self.extents([self.graph.row(exact, position) for position in range(length)])

    def _constant(self, variable: Variable) -> Value:
        if not isinstance(variable, Constant):
            raise MissingInputError(
                f"{variable} is needed, but is not among the inputs", variable=variable
            )
        if not is_dense(variable):
            source = self._add_foreign(lambda _: [variable.data], [], [variable])
            return self.graph.foreign(source, "constant", [], [self.type(variable)])[0]
        data = to_held(variable.type.dtype, variable.data)
        return self.graph.constant(data, self.graph.array_type(data.dtype.name, data.shape))

    def _import_node(self, node: Apply) -> None:
        outer = self._location
        self._locate(location_of(node) or outer)
        lowering = find_lowering(node)
        results = lowering(self, node, [self._scope[v] for v in node.inputs]) if lowering else None
        if results is None:
            results = self.fall_back(node)
        for output, result in zip(node.outputs, results, strict=True):
            if getattr(output.type, "dtype", None) == "float16" and is_dense(output):
                result = self.graph.elemwise("round_half", [Operand(result, 0)], self.element("float16"))
            self._scope.setdefault(output, result)
        self._locate(outer)

    def _locate(self, location: Location | None) -> None:
        if location != self._location:
            self._location = location
            self.graph.locate(location)

    def _add_foreign(
        self,
        function: Callable[[list[Any]], list[Any]],
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
    ) -> int:
        self.foreigns.append(
            Foreign(function, [kind_of(v.type) for v in inputs], [kind_of(v.type) for v in outputs])
        )
        return len(self.foreigns) - 1

    def marshal(self, convert: Callable[[list[Any]], list[Any]], node: Apply) -> list[Value]:
        """A node that only changes how Python holds a value, and so is no fallback."""
        key = (node.op, tuple(v.type for v in node.inputs))
        if key not in self._foreign_ids:
            self._foreign_ids[key] = self._add_foreign(convert, node.inputs, node.outputs)
        values, types = [self._scope[v] for v in node.inputs], [self.type(v) for v in node.outputs]
        return self.graph.foreign(self._foreign_ids[key], type(node.op).__name__, values, types)

    def fall_back(self, node: Apply) -> list[Value]:
        fallback = Fallback(node, self._location)
        operands = [node.inputs[position] for position in fallback.operands]
        # Equal nodes share an id, which lets the compiler merge them.
        key = identify(node)
        if key not in self._foreign_ids:
            self._foreign_ids[key] = self._add_foreign(fallback, operands, node.outputs)
            self.fallbacks[self._foreign_ids[key]] = fallback
        values, types = [self._scope[v] for v in operands], [self.type(v) for v in node.outputs]
        results = self.graph.foreign(self._foreign_ids[key], type(node.op).__name__, values, types)
        for position, shape in enumerate(self.declared_shapes(node)):
            output = node.outputs[position]
            if shape is not None and is_array(output) and None in output.type.shape:
                results[position] = self.graph.shape_hint(results[position], shape)
        return results

    def declared_shapes(self, node: Apply) -> list[list[Value] | None]:
        """The extents of each output as its Op gives them, or an empty list."""
        is_static = all(not is_array(v) or None not in v.type.shape for v in node.outputs)
        if is_static or self._is_inferring_shape:
            return []
        self._is_inferring_shape = True
        try:
            shapes = declared_shapes(node)
            return [
                self.extents([self.value(length) for length in shape]) if shape else None
                for shape in shapes
            ]
        finally:
            self._is_inferring_shape = False
