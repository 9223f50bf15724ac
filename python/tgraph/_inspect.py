"""Looking at what the compiler does with a graph."""

from collections.abc import Sequence

from pytensor.compile.executor import Function
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import graph_inputs

from tgraph import _native
from tgraph._compile import import_graph
from tgraph._report import Explanation
from tgraph._requests import Request


def to_mlir(
    inputs: Sequence[Variable], outputs: Variable | Sequence[Variable], *, after: str | None = None
) -> str:
    """The graph as an MLIR module: as imported, or as the phase named by `after` leaves it.

    Shared variables become arguments that follow `inputs`.
    """
    results = [outputs] if isinstance(outputs, Variable) else list(outputs)
    leaves = graph_inputs(results, blockers=inputs)
    shared = [v for v in leaves if isinstance(v, SharedVariable) and v not in inputs]
    graph = import_graph([*inputs, *shared], results, Request()).graph
    if after is None:
        return graph.print(None)
    return graph.print(_native.PipelineOptions(["fast_run"], [], after, "host", verify_each=False))


def explain(function: Function) -> Explanation:
    """The time, op count and rewrites of each phase that compiled `function`."""
    explanation = getattr(getattr(function, "vm", None), "explanation", None)
    if not isinstance(explanation, Explanation):
        raise TypeError('explain needs a function that was compiled with mode="TGRAPH"')
    return explanation
