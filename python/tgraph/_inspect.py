"""Looking at what the compiler does with a graph."""

import functools
from collections.abc import Sequence

from pytensor.compile.executor import Function
from pytensor.graph.basic import Variable

from tgraph import _native
from tgraph._compile import import_named
from tgraph._errors import reporting_missing_derivatives
from tgraph._linker import TGraphLinker
from tgraph._report import Explanation
from tgraph._requests import Request


def _choose_phases(
    before: str | None, after: str | None, device: str
) -> _native.PipelineOptions | None:
    run_until = functools.partial(TGraphLinker(device=device).make_options, ["fast_run"], [])
    if before is not None and after is not None:
        raise ValueError("give `before` or `after`, not both")
    if before is not None:
        earlier = [name for name in _native.resolve_phases(run_until(before)) if name != before]
        after = earlier[-1] if earlier else None
    return None if after is None else run_until(after)


def _show(
    inputs: Sequence[Variable],
    outputs: Variable | Sequence[Variable],
    options: _native.PipelineOptions | None,
    as_picture: bool,
) -> str:
    with reporting_missing_derivatives():
        return _native.show(import_named(inputs, outputs, Request()).graph, options, as_picture)


def to_mlir(
    inputs: Sequence[Variable],
    outputs: Variable | Sequence[Variable],
    *,
    before: str | None = None,
    after: str | None = None,
    device: str = "cpu",
) -> str:
    """The graph as an MLIR module: as imported, or just before or after the named phase.

    Shared variables become arguments that follow `inputs`.
    """
    options = _choose_phases(before, after, device)
    return _show(inputs, outputs, options, as_picture=False)


def to_dot(
    inputs: Sequence[Variable],
    outputs: Variable | Sequence[Variable],
    *,
    before: str | None = None,
    after: str | None = None,
    device: str = "cpu",
) -> str:
    """As `to_mlir`, but a picture in Graphviz's language."""
    options = _choose_phases(before, after, device)
    return _show(inputs, outputs, options, as_picture=True)


def explain(function: Function) -> Explanation:
    """The time, op count and rewrites of each phase that compiled `function`."""
    explanation = getattr(getattr(function, "vm", None), "explanation", None)
    if not isinstance(explanation, Explanation):
        raise TypeError('explain needs a function that was compiled with mode="TGRAPH"')
    return explanation
