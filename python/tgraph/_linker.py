"""tgraph as a PyTensor linker and mode."""

import copy
from collections.abc import Iterable
from typing import Any

from pytensor.compile.mode import Mode, register_linker, register_mode
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.db import RewriteDatabaseQuery
from pytensor.link.basic import Container, Linker

from tgraph import _native
from tgraph._compile import compile_graph
from tgraph._requests import PYTENSOR_PIPELINES, TAG, recorded_request


class TGraphLinker(Linker):
    """Pickled functions name this class and hold its attributes, so both must stay as they are."""

    required_rewrites = (TAG,)
    incompatible_rewrites = PYTENSOR_PIPELINES

    def __init__(self, cpu: str = "host", verify: bool = False) -> None:
        super().__init__(allow_gc=True)
        self.cpu = cpu
        self.verify = verify
        self.fgraph: FunctionGraph | None = None

    def accept(
        self, fgraph: FunctionGraph, no_recycling: Any = None, profile: Any = None
    ) -> "TGraphLinker":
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
        request = recorded_request(fgraph)
        options = _native.PipelineOptions(*request.phase_tags(), "", self.cpu, self.verify)
        updates: Any = fgraph.update_mapping or {}
        vm: Any
        vm, explanation = compile_graph(
            fgraph.inputs, fgraph.outputs, cells, updates, request, options
        )
        vm.explanation, vm.allow_gc, vm.storage_map = explanation, self.allow_gc, {}
        inputs = [
            Container(variable, cell) for variable, cell in zip(fgraph.inputs, cells, strict=True)
        ]
        return (
            vm,
            inputs,
            [Container(variable, [None], readonly=True) for variable in fgraph.outputs],
        )


def mode(
    *,
    include: Iterable[str] = ("fast_run",),
    exclude: Iterable[str] = (),
    cpu: str = "host",
    verify: bool = False,
) -> Mode:
    """A variant of ``mode="TGRAPH"``.

    `include` and `exclude` are tags of phases, `cpu` is LLVM's name for the processor to generate
    code for, and `verify` checks the IR after every pass.
    """
    included, excluded = (
        [tags] if isinstance(tags, str) else list(tags) for tags in (include, exclude)
    )
    _native.resolve_phases(_native.PipelineOptions(included, excluded, "", cpu, verify))
    return Mode(TGraphLinker(cpu, verify), RewriteDatabaseQuery(include=included, exclude=excluded))


register_linker("tgraph", TGraphLinker())
register_mode("TGRAPH", mode())
