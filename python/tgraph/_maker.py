"""Makes PyTensor's Function objects without the FunctionGraph that its own maker builds."""

import functools
import warnings
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

from pytensor import config
from pytensor.compile.io import In, SymbolicOutput
from pytensor.compile.maker import FunctionMaker, UnusedInputError
from pytensor.compile.mode import get_mode
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.replace import clone_replace

from tgraph import _native
from tgraph._calling import CompiledFunction
from tgraph._compile import LIBRARY_FOLDERS, importing
from tgraph._importer import Importer
from tgraph._linker import ImportedGraph
from tgraph._requests import Request, plain_request
from tgraph._types import is_array, to_held

_MAX_BACKGROUND_OPS = 20_000


class NeedsCopyError(Exception):
    """The graph must go through PyTensor's own maker, which checks and rewrites a copy of it."""


class _SharedFinder(Importer):
    """Makes an input of each shared variable that it meets."""

    def __init__(
        self, maker: "Maker", request: Request, updates: Mapping[Variable, Variable]
    ) -> None:
        super().__init__(request)
        self._inputs, self._updates = maker.inputs, updates

    def import_leaf(self, variable: Variable) -> _native.Value:
        if isinstance(variable, Constant):
            return super().import_leaf(variable)
        if not isinstance(variable, SharedVariable):
            # An input is missing. PyTensor first reports an unused one, which may be a slip for it.
            raise NeedsCopyError
        update = self._updates.get(variable)
        if update is None and variable.default_update is not None:
            update = variable.type.filter_variable(variable.default_update, allow_convert=False)
        is_updated = update is not None
        self._inputs.append(
            In(
                variable,
                value=variable.container,
                update=update,
                mutable=is_updated,
                borrow=True,
                shared=True,
            )
        )
        return self.add_input(variable, is_updated)


class Maker(FunctionMaker):
    """Pickled functions name this class and hold its attributes, so both must stay as they are.

    `givens` and `updates` are for a graph that PyTensor has not cloned with those applied.
    """

    def __init__(
        self,
        inputs: Any,
        outputs: Any,
        mode: Any = None,
        accept_inplace: bool = False,
        *,
        givens: Mapping[Variable, Variable] | None = None,
        updates: Mapping[Variable, Variable] | None = None,
        **options: Any,
    ) -> None:
        options.setdefault("function_class", CompiledFunction)
        self.givens = dict(givens or {})
        self.is_direct = options.get("fgraph") is None and plain_request(get_mode(mode)) is not None
        if self.is_direct:
            try:
                self._init_directly(inputs, outputs, mode, accept_inplace, updates or {}, options)
                return
            except NeedsCopyError:
                if givens is not None:
                    raise
                self.is_direct = False
        super().__init__(inputs, outputs, mode, accept_inplace, **options)

    def _init_directly(
        self,
        inputs: Any,
        outputs: Any,
        mode: Any,
        accept_inplace: bool,
        updates: Mapping[Variable, Variable],
        options: Mapping[str, Any],
    ) -> None:
        self.mode, self.accept_inplace = mode, accept_inplace
        for name in "function_class", "profile", "on_unused_input", "name":
            setattr(self, name, options.get(name))
        self.trust_input = options.get("trust_input", False)
        self.return_none = outputs is None
        self.unpack_single = not (self.return_none or isinstance(outputs, list | tuple))
        self.inputs = self.expanded_inputs = [self.wrap_in(spec) for spec in inputs]
        self.outputs = [
            self.wrap_out(spec) for spec in ([outputs] if self.unpack_single else outputs or ())
        ]
        self._imported = self._import(updates)
        self.required = [spec.value is None for spec in self.inputs]
        self._check(self._imported.importer)

    def _import(self, updates: Mapping[Variable, Variable]) -> ImportedGraph:
        request = plain_request(get_mode(self.mode))
        assert request is not None
        importer = _SharedFinder(self, request.profiled_if(self.profile), updates)
        outputs, update_mapping = [spec.variable for spec in self.outputs], {}
        with importing(importer):
            for spec in self.inputs:
                importer.add_input(spec.variable, spec.update is not None)
            for variable, replacement in self.givens.items():
                importer.replace(variable, replacement)
            for variable in *outputs, *updates:
                importer.value(variable)
            # An update may bring in more inputs, with updates of their own.
            for position, spec in enumerate(self.inputs):
                if spec.update is not None:
                    update_mapping[len(outputs)] = position
                    outputs.append(spec.update)
                    importer.value(spec.update)
            importer.finish(outputs, len(update_mapping))
        inputs = [spec.variable for spec in self.inputs]
        return ImportedGraph(inputs, outputs, update_mapping, importer)

    def _check(self, importer: Importer) -> None:
        action = self.on_unused_input or config.on_unused_input
        for position, spec in enumerate(self.inputs):
            if (
                action == "ignore"
                or spec.update is not None
                or importer.walker.is_used(spec.variable)
            ):
                continue
            problem = (
                f"The input variable at index {position} is not part of the computational graph "
                f"needed to compute the outputs: {spec.variable}. "
                "Pass on_unused_input='ignore' to allow that."
            )
            if action not in ("raise", "warn"):
                raise ValueError(
                    f"on_unused_input must be 'raise', 'warn' or 'ignore', not {action!r}"
                )
            if action == "raise":
                raise UnusedInputError(problem)
            warnings.warn(problem, stacklevel=2, skip_file_prefixes=LIBRARY_FOLDERS)
        if importer.in_place_nodes and not self.accept_inplace:
            raise TypeError(
                f"Graph must not contain inplace operations: {importer.in_place_nodes[0]}"
            )

    @functools.cached_property
    def fgraph(self) -> FunctionGraph:
        """Built for whoever asks, such as `Function.copy` and `dprint`."""
        inputs = [
            spec.variable.type(spec.variable.name) if spec.variable.owner else spec.variable
            for spec in self.inputs
        ]
        updated = [k for k, spec in enumerate(self.inputs) if spec.update is not None]
        outputs = [spec.variable for spec in self.outputs] + [
            self.inputs[k].update for k in updated
        ]
        cut = {
            spec.variable: new
            for spec, new in zip(self.inputs, inputs, strict=True)
            if spec.variable.owner
        }
        mapping = dict(enumerate(updated, len(self.outputs)))
        fgraph = FunctionGraph(
            inputs, clone_replace(outputs, cut | self.givens), update_mapping=mapping, clone=False
        )
        extra = [SymbolicOutput(output) for output in fgraph.outputs[len(self.outputs) :]]
        self.prepare_fgraph(self.inputs, self.outputs, extra, fgraph, get_mode(self.mode), None)
        fgraph.name = self.name
        return fgraph

    def start(self, pool: Executor) -> None:
        """Begins in another thread what `create` would do, unless that needs a line of progress."""
        importer = self._imported.importer
        if _native.count_ops(importer.graph) <= _MAX_BACKGROUND_OPS:
            generate = get_mode(self.mode).linker.generate_code
            self._imported.code = pool.submit(generate, importer, in_background=True)

    def create(self, input_storage: Any = None, storage_map: Any = None) -> Any:
        if not self.is_direct:
            return super().create(input_storage, storage_map)
        linker = get_mode(self.mode).linker
        self.fgraph = self.__dict__.pop("_imported", None) or self._import({})
        self.linker = linker.accept(self.fgraph)
        try:
            return super().create(input_storage, storage_map)
        finally:
            self.linker = linker
            del self.fgraph


class BindingMaker(Maker):
    """For a caller that gives the shared variables their values once, and then calls many times."""

    def _import(self, updates: Mapping[Variable, Variable]) -> ImportedGraph:
        imported = super()._import(updates)
        for position, spec in enumerate(self.inputs):
            variable = spec.variable
            if spec.shared and spec.update is None and is_array(variable):
                sample = to_held(variable.type.dtype, variable.get_value(borrow=True))
                imported.importer.graph.fix_argument(position, sample)
        return imported
