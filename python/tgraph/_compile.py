"""From an imported graph to a callable."""

import contextlib
import gc
import sys
import time
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import pytensor
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import graph_inputs

from tgraph import _native
from tgraph._cache import open_cache, pickled_code
from tgraph._errors import ExceptionTable, reporting_missing_derivatives
from tgraph._fallback import PythonFallbackWarning
from tgraph._importer import Importer
from tgraph._internals import is_pool_worker
from tgraph._report import Explanation, PhaseReport
from tgraph._requests import Request
from tgraph._types import is_array, is_tensor, kind_of

# A warning points at the first caller outside these.
LIBRARY_FOLDERS = (f"{Path(__file__).parent}/", f"{Path(pytensor.__file__).parent}/")
_SECONDS_BEFORE_PROGRESS = 2.0
_REUSED = {_native.Origin.CACHED: "hit", _native.Origin.SAVED: "pickle"}


@contextlib.contextmanager
def building_nodes() -> Iterator[None]:
    """For nodes that are no part of the user's program, and so need no tracebacks."""
    was_enabled = gc.isenabled()
    # The collector would visit a large graph again and again, to no end.
    gc.disable()
    try:
        with pytensor.config.change_flags(traceback__limit=0):
            yield
    finally:
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def importing(importer: Importer) -> Iterator[None]:
    start = time.perf_counter()
    with building_nodes(), pytensor.config.change_flags(warn_float64="ignore"):
        yield
    importer.seconds = time.perf_counter() - start


def import_graph(
    inputs: Sequence[Variable],
    outputs: Sequence[Variable],
    request: Request,
    updated: Collection[int] = (),
) -> Importer:
    importer = Importer(request)
    with importing(importer):
        graph = request.prepare(SimpleNamespace(inputs=inputs, outputs=outputs))
        for position, variable in enumerate(graph.inputs):
            importer.add_input(variable, position in updated)
        importer.finish(graph.outputs, len(updated))
    return importer


def import_named(
    inputs: Sequence[Variable], outputs: Variable | Sequence[Variable], request: Request
) -> Importer:
    """For a graph that leaves Python. Shared variables become arguments that follow `inputs`."""
    results = [outputs] if isinstance(outputs, Variable) else list(outputs)
    leaves = graph_inputs(results, blockers=inputs)
    arguments = [*inputs, *(v for v in leaves if isinstance(v, SharedVariable) and v not in inputs)]
    importer = import_graph(arguments, results, request)
    for position, variable in enumerate(arguments):
        if variable.name:
            name = variable.name.encode(errors="backslashreplace").decode()
            importer.graph.name_argument(position, name)
    return importer


class _Progress(contextlib.AbstractContextManager["_Progress"]):
    """One line on a terminal or in a notebook, for a compilation that takes seconds."""

    def __init__(self, seconds_so_far: float) -> None:
        self._start = time.perf_counter() - seconds_so_far
        self._width = 0

    def __call__(self, phase: str) -> None:
        seconds = time.perf_counter() - self._start
        if seconds > _SECONDS_BEFORE_PROGRESS and (
            "ipykernel" in sys.modules or sys.stderr.isatty()
        ):
            self._show(f"tgraph: compiling for {seconds:.0f} s, done with {phase}")

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(line)


def _describe_input(variable: Variable, cell: list[Any], is_updated: bool) -> _native.Input:
    shape = [-1 if n is None else n for n in variable.type.shape] if is_array(variable) else []
    return _native.Input(kind_of(variable.type), cell, is_updated and is_tensor(variable), shape)


def bind(
    executable: _native.Executable,
    inputs: Sequence[Variable],
    cells: Sequence[list[Any]],
    *,
    result_types: Sequence[Any],
    updates: Mapping[int, int],
    exceptions: ExceptionTable,
    foreigns: Sequence[_native.Foreign] = (),
    uses_device: bool = False,
) -> _native.Callable:
    """`cells` hold the arguments, and `updates` gives the input that some outputs replace."""
    if is_pool_worker():
        _native.prefer_one_thread()
    # Code for a GPU overwrites no argument.
    updated = set() if uses_device else set(updates.values())
    call = _native.Callable(
        executable,
        [_describe_input(variable, cells[k], k in updated) for k, variable in enumerate(inputs)],
        [_native.Output(kind_of(type_), updates.get(k)) for k, type_ in enumerate(result_types)],
        foreigns,
        exceptions.raise_failure,
    )
    call.uses_device = uses_device
    return call


class Code(NamedTuple):
    executable: _native.Executable
    phases: list[PhaseReport]
    has_cache: bool


def generate_code(
    importer: Importer, options: _native.PipelineOptions, in_background: bool = False
) -> Code:
    phases, cache = [], open_cache()
    with _Progress(importer.seconds) as progress:

        def record(
            name: str, seconds: float, ops: int, rewrites: dict[str, int], limits: list[str]
        ) -> None:
            phases.append(PhaseReport(name, seconds, ops, rewrites, tuple(limits)))
            progress(name)

        record("import", importer.seconds, _native.count_ops(importer.graph), {}, [])
        with reporting_missing_derivatives():
            executable = _native.compile(
                importer.graph, options, record, pickled_code.get(), cache, in_background
            )
    return Code(executable, phases, bool(cache))


def make_callable(
    importer: Importer,
    code: Code,
    inputs: Sequence[Variable],
    cells: Sequence[list[Any]],
    updates: Mapping[int, int],
    uses_device: bool,
) -> tuple[_native.Callable, Explanation]:
    executable, phases, has_cache = code
    live = [importer.fallbacks[i] for i in executable.foreign_ids if i in importer.fallbacks]
    fallbacks = tuple(dict.fromkeys(str(fallback.op) for fallback in live))
    if fallbacks:
        warnings.warn(
            f"tgraph has no lowering for {', '.join(fallbacks)}, which will run in Python",
            PythonFallbackWarning,
            stacklevel=2,
            skip_file_prefixes=LIBRARY_FOLDERS,
        )

    interface: dict[str, Any] = {
        "result_types": importer.result_types,
        "updates": dict(updates),
        "exceptions": importer.exceptions,
    }
    call = bind(
        executable, inputs, cells, foreigns=importer.foreigns, uses_device=uses_device, **interface
    )
    # What a pickle needs in order to bind the code again without its graph.
    vars(call)["interface"] = interface
    outcome = _REUSED.get(executable.origin, "miss" if has_cache else "off")
    return call, Explanation(tuple(phases), fallbacks, outcome)
