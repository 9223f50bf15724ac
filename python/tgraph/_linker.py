"""tgraph as a PyTensor linker."""

import copy
from dataclasses import dataclass
from typing import Any

from pytensor.compile.mode import Mode, get_mode
from pytensor.graph.basic import Variable
from pytensor.link.basic import Container, Linker

from tgraph import _native
from tgraph._compile import compile_graph, import_graph
from tgraph._importer import Importer
from tgraph._requests import PYTENSOR_PIPELINES, TAG, Request, recorded_request


@dataclass
class ImportedGraph:
    """Stands in for a FunctionGraph, which takes longer to build than the graph does to compile."""

    inputs: list[Variable]
    outputs: list[Variable]
    update_mapping: dict[int, int]
    request: Request
    importer: Importer
    apply_nodes: tuple[()] = ()


class TGraphLinker(Linker):
    """Pickled functions name this class and hold its attributes, so both must stay as they are."""

    required_rewrites = (TAG,)
    incompatible_rewrites = PYTENSOR_PIPELINES

    def __init__(self, cpu: str = "host", verify: bool = False) -> None:
        super().__init__(allow_gc=True)
        self.cpu = cpu
        self.verify = verify
        self.fgraph: Any = None

    def accept(self, fgraph: Any, no_recycling: Any = None, profile: Any = None) -> "TGraphLinker":
        bound = copy.copy(self)
        bound.fgraph = fgraph
        return bound

    def make_thunk(
        self, input_storage: list[list[Any]] | None = None, **_: Any
    ) -> tuple[Any, Any, Any]:
        fgraph = self.fgraph
        if fgraph is None:
            raise ValueError("the linker has not accepted a graph")
        cells = input_storage if input_storage is not None else [[None] for _ in fgraph.inputs]
        updates = fgraph.update_mapping or {}
        if isinstance(fgraph, ImportedGraph):
            request, importer = fgraph.request, fgraph.importer
        else:
            request = recorded_request(fgraph)
            importer = import_graph(fgraph.inputs, fgraph.outputs, request, set(updates.values()))
        options = _native.PipelineOptions(*request.phase_tags(), "", self.cpu, self.verify)
        vm: Any
        vm, explanation = compile_graph(importer, fgraph.inputs, cells, updates, options)
        vm.explanation, vm.allow_gc, vm.storage_map = explanation, self.allow_gc, {}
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
