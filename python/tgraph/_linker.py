"""tgraph as a PyTensor linker."""

import copy
import functools
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from pytensor.compile.mode import Mode, get_mode
from pytensor.graph.basic import Variable
from pytensor.link.basic import Container, Linker

from tgraph import _cuda, _native
from tgraph._compile import Code, generate_code, import_graph, make_callable
from tgraph._importer import Importer
from tgraph._profile import add_times
from tgraph._requests import PROFILE, PYTENSOR_PIPELINES, TAG, recorded_request


@dataclass
class ImportedGraph:
    """Stands in for a FunctionGraph, which takes longer to build than the graph does to compile."""

    inputs: list[Variable]
    outputs: list[Variable]
    update_mapping: dict[int, int]
    importer: Importer
    code: Future[Code] | None = None
    apply_nodes: tuple[()] = ()


class TGraphLinker(Linker):
    """Pickled functions name this class and hold its attributes, so both must stay as they are."""

    required_rewrites = (TAG,)
    incompatible_rewrites = PYTENSOR_PIPELINES

    # For a function that was pickled without one.
    device = "cpu"
    is_profiled = False

    def __init__(self, cpu: str = "host", verify: bool = False, device: str = "cpu") -> None:
        super().__init__(allow_gc=True)
        self.cpu = cpu
        self.verify = verify
        self.device = device
        self.fgraph: Any = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # A name says nothing about the processors of another architecture.
        if _native.is_of_other_architecture(self.cpu):
            self.cpu = "host"

    def accept(self, fgraph: Any, no_recycling: Any = None, profile: Any = None) -> "TGraphLinker":
        bound = copy.copy(self)
        bound.fgraph, bound.is_profiled = fgraph, bool(profile)
        return bound

    def make_options(
        self, include: list[str], exclude: list[str], stop_after: str = ""
    ) -> _native.PipelineOptions:
        if self.device == "cuda":
            _cuda.prepare()
        return _native.PipelineOptions(
            include, exclude, stop_after, self.cpu, self.verify, self.device
        )

    def generate_code(self, importer: Importer, in_background: bool = False) -> Code:
        options = self.make_options(*importer.request.phase_tags())
        return generate_code(importer, options, in_background)

    def make_thunk(
        self, input_storage: list[list[Any]] | None = None, **_: Any
    ) -> tuple[Any, Any, Any]:
        fgraph = self.fgraph
        if fgraph is None:
            raise ValueError("the linker has not accepted a graph")
        cells = input_storage if input_storage is not None else [[None] for _ in fgraph.inputs]
        updates = fgraph.update_mapping or {}
        if isinstance(fgraph, ImportedGraph):
            importer, started = fgraph.importer, fgraph.code
        else:
            request, started = recorded_request(fgraph).profiled_if(self.is_profiled), None
            importer = import_graph(fgraph.inputs, fgraph.outputs, request, set(updates.values()))
        code = started.result() if started else self.generate_code(importer)
        vm: Any
        vm, explanation = make_callable(
            importer, code, fgraph.inputs, cells, updates, uses_device=self.device != "cpu"
        )
        vm.explanation, vm.allow_gc, vm.storage_map = explanation, self.allow_gc, {}
        vm.constants = importer.constants
        if importer.request.asks_for(PROFILE):
            vm.keep_times()
            vm.update_profile = functools.partial(add_times, vm)
        inputs = [
            Container(variable, cell) for variable, cell in zip(fgraph.inputs, cells, strict=True)
        ]
        return (
            vm,
            inputs,
            [Container(variable, [None], readonly=True) for variable in fgraph.outputs],
        )


def get_own_mode(mode: str | Mode | None) -> Mode:
    found = get_mode(mode or "TGRAPH")
    if not isinstance(found, Mode) or not isinstance(found.linker, TGraphLinker):
        raise ValueError(f"this needs one of tgraph's modes, not {found}")
    return found
