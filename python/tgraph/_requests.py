"""What a mode's rewrite query asks for.

tgraph's own tags choose its phases. Any other name is a rewrite of PyTensor's or of another
library's, which is looked up in PyTensor's database and applied to the graph before import.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from pytensor.compile.mode import get_mode, optdb
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.replace import clone_replace
from pytensor.graph.rewriting.basic import GraphRewriter
from pytensor.graph.rewriting.db import RewriteDatabase, RewriteDatabaseQuery
from pytensor.scan.op import Scan

from tgraph import _native
from tgraph._derivatives.rewrites import SEAL
from tgraph._internals import ordered_rewrites, tagged_rewrites

# Whatever has one of these tags is part of PyTensor's own pipeline, which tgraph replaces.
PYTENSOR_PIPELINES = ("fast_run", "fast_compile")
TAG = "tgraph"
PROFILE = "profile"
# PyMC asks for these. The importer does the work of the first two, and the buffer plan of the last.
CHECKS_GIVE_NINF = "local_check_parameter_to_ninf_switch"
CHECKS_ARE_REMOVED = "local_remove_check_parameter"
_BUILT_IN = {CHECKS_GIVE_NINF, CHECKS_ARE_REMOVED, "random_make_inplace"}

# Anything with `inputs` and `outputs`, such as the frozen graph inside an Op.
type Subgraph = Any


def _find_rewriters(database: Any, query: RewriteDatabaseQuery) -> Iterator[GraphRewriter]:
    """Unlike PyTensor's own query, this looks inside databases that were not asked for."""
    if tagged_rewrites(database, query.include):
        yield database.query(query)
    for entry in ordered_rewrites(database):
        if isinstance(entry, RewriteDatabase):
            yield from _find_rewriters(entry, query)


class Request(NamedTuple):
    include: tuple[str, ...] = ("fast_run",)
    exclude: tuple[str, ...] = ()

    def phase_tags(self) -> tuple[list[str], list[str]]:
        known = _native.tags()
        return [t for t in self.include if t in known], [t for t in self.exclude if t in known]

    def asks_for(self, name: str) -> bool:
        return name in self.include and name not in self.exclude

    def profiled_if(self, is_profiled: Any) -> "Request":
        return self._replace(include=(*self.include, PROFILE)) if is_profiled else self

    def foreign_names(self) -> set[str]:
        return set(self.include).difference(_native.tags(), _BUILT_IN)

    def rewriters(self, names: Collection[str]) -> list[GraphRewriter]:
        # The buffer plan decides what is overwritten.
        query = RewriteDatabaseQuery(include=sorted(names), exclude=[*self.exclude, "inplace"])
        return list(_find_rewriters(optdb, query)) if names else []

    def prepare(self, graph: Subgraph) -> Subgraph:
        """What the importer is to read."""
        return self._apply(self.foreign_names(), graph)

    def rewrite(self, graph: Subgraph) -> Subgraph:
        """The same for any other reader."""
        return self._apply(set(self.include).difference(_native.tags()), graph)

    def _apply(self, names: Collection[str], graph: Subgraph) -> Subgraph:
        """A rewritten copy of a graph, or the graph itself if nothing was asked for."""
        rewriters = self.rewriters(names)
        if not rewriters:
            return graph
        if hasattr(graph, "unfreeze"):
            fgraph = graph.unfreeze()
        else:
            fresh = [variable.type() for variable in graph.inputs]
            for stand_in, variable in zip(fresh, graph.inputs, strict=True):
                stand_in.tag.__update__(variable.tag)
            copies = clone_replace(list(graph.outputs), dict(zip(graph.inputs, fresh, strict=True)))
            fgraph = FunctionGraph(fresh, copies, clone=False)
        for rewriter in SEAL, *rewriters:
            rewriter.rewrite(fgraph)
        return fgraph


def plain_request(mode: Any) -> Request | None:
    """What `mode` asks for, unless that takes a rewrite of the PyTensor graph."""
    query = mode.provided_optimizer
    if not isinstance(query, RewriteDatabaseQuery) or query.extra_rewrites:
        return None
    request = Request(tuple(query.include), tuple(query.exclude))
    return None if request.foreign_names() else request


def apply_own_mode(op: Any) -> Subgraph:
    """The inner graph of `op`, after the rewrites that the Op's own mode asks for by name."""
    mode = get_mode(op.mode) if isinstance(op, Scan) and op.mode is not None else None
    if mode is None or not isinstance(query := mode.provided_optimizer, RewriteDatabaseQuery):
        return op.fgraph
    # The rest prepare a graph for the mode's own linker.
    names = tuple(name for name in query.include if name not in mode.linker.required_rewrites)
    return Request(names, tuple(query.exclude)).rewrite(op.fgraph)


def recorded_request(fgraph: FunctionGraph) -> Request:
    # PyTensor may have put a copy after an output since.
    nodes = [output.owner for output in fgraph.outputs if output.owner]
    for variable in (*fgraph.outputs, *(operand for node in nodes for operand in node.inputs)):
        if tags := getattr(variable.tag, "tgraph_request", None):
            return Request(*tags)
    return Request()


class RecordRequest(GraphRewriter):
    """Passes the mode's query to the linker, which PyTensor does not show it to.

    It travels on the outputs' tags, because those survive both pickling and `Function.copy`.
    """

    def apply(self, fgraph: FunctionGraph) -> None:
        query = get_mode(None).provided_optimizer
        if isinstance(query, RewriteDatabaseQuery):
            for output in fgraph.outputs:
                if output.owner:
                    output.tag.tgraph_request = (tuple(query.include), tuple(query.exclude))


# Last, so that the outputs are final.
optdb.register("tgraph_request", RecordRequest(), TAG, position=1000)
