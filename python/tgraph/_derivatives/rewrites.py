"""What PyTensor's own rewriting does with requests."""

from pytensor.compile.mode import optdb
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import graph_rewriter, in2out, node_rewriter

from tgraph._derivatives.replaced import Replaced, drop_path
from tgraph._derivatives.requests import expand_requests, seal_requests

SEAL = graph_rewriter(seal_requests)
# A Scan that a derivative was expanded into may hold some of these.
_drop_paths = in2out(node_rewriter([Replaced])(lambda _, node: drop_path(node, node.inputs)))


def _expand(fgraph: FunctionGraph) -> None:
    expand_requests(fgraph)
    if any(isinstance(node.op, Replaced) for node in fgraph.apply_nodes):
        _drop_paths.rewrite(fgraph)


# First, so that all of PyTensor's rewrites see the result. tgraph's own modes leave out these tags.
optdb.register(
    "tgraph_expand_derivatives", graph_rewriter(_expand), "fast_run", "fast_compile", position=-1
)
for _phase in "canonicalize", "stabilize":
    optdb[_phase].register("tgraph_seal_derivatives", SEAL)
