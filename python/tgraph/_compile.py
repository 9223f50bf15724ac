"""From a PyTensor graph to a callable."""

import time
import warnings
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytensor
from pytensor.graph.basic import Variable

from tgraph import _native
from tgraph._fallback import PythonFallbackWarning
from tgraph._importer import Importer
from tgraph._report import Explanation, PhaseReport
from tgraph._requests import Request
from tgraph._types import is_tensor, kind_of

# A warning points at the first caller outside these.
_LIBRARY_FOLDERS = (f"{Path(__file__).parent}/", f"{Path(pytensor.__file__).parent}/")


def import_graph(
    inputs: Sequence[Variable],
    outputs: Sequence[Variable],
    request: Request,
    mutable: Container[int] = (),
) -> Importer:
    importer = Importer(request.prepare)
    importer.import_function(*request.prepare((inputs, outputs)), mutable)
    return importer


def compile_graph(
    inputs: Sequence[Variable],
    outputs: Sequence[Variable],
    cells: Sequence[list[Any]],
    updates: Mapping[int, int],
    request: Request,
    options: _native.PipelineOptions,
) -> tuple[_native.Callable, Explanation]:
    """`cells` hold the arguments, and `updates` gives the input that some outputs replace."""
    start = time.perf_counter()
    mutable = {position for position in updates.values() if is_tensor(inputs[position])}
    importer = import_graph(inputs, outputs, request, mutable)
    imported = PhaseReport("import", time.perf_counter() - start, importer.graph.count_ops(), {})
    compiled = importer.graph.compile(options)

    live = [importer.fallbacks[i] for i in compiled.foreign_ids if i in importer.fallbacks]
    fallbacks = tuple(dict.fromkeys(str(fallback.op) for fallback in live))
    for name in fallbacks:
        warnings.warn(
            f"tgraph has no lowering for {name}, which will run in Python",
            PythonFallbackWarning,
            stacklevel=2,
            skip_file_prefixes=_LIBRARY_FOLDERS,
        )

    call = _native.Callable(
        compiled.executable,
        [
            _native.Input(kind_of(variable.type), cells[position], position in mutable)
            for position, variable in enumerate(inputs)
        ],
        [
            _native.Output(kind_of(variable.type), updates.get(position))
            for position, variable in enumerate(outputs)
        ],
        importer.foreigns,
        importer.exceptions.raise_failure,
    )
    phases = [PhaseReport(p.name, p.seconds, p.ops, p.rewrites) for p in compiled.phases]
    return call, Explanation((imported, *phases), fallbacks)
