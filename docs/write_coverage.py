"""Prints coverage.md by compiling uses of PyTensor's Ops. Fails if one differs from `perform`."""

import collections
import importlib
import pkgutil
import sys
import warnings
from collections.abc import Iterator

import pytensor
import pytensor.tensor as pt
from op_checks import find_disagreements
from op_uses import list_uses
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import Op
from pytensor.graph.traversal import explicit_graph_inputs, graph_inputs, toposort
from pytensor.sparse.type import SparseTensorType

import tgraph

# Other backends, and tools that need packages of their own.
SKIPPED = (
    "pytensor.bin",
    "pytensor.d3viz",
    "pytensor.ipython",
    "pytensor.link",
    "pytensor.misc",
    "pytensor.graph.rewriting.kanren",
)

MIN_RUNS = 1000

HEAD = """\
# PyTensor's Ops

<!-- Printed by write_coverage.py. Run `./dev docs` to update it. -->

A native Op becomes machine code. A fallback runs through its Python `perform`, with a
`PythonFallbackWarning`. The table comes from compiling uses of each Op and of its gradient, and
calls an Op native only if none of them fell back. Each native use that suits some small samples is
also run beside its `perform`, on reals, complex numbers and infinities. The last column has the
Ops with no such use, most of which only PyTensor's own rewriter makes.

A native Op still falls back on operands that it has no code for:

- complex operands of `max`, `min` and special functions, and of linear algebra other than
  solves, Cholesky factors, inverses, determinants and `expm`;
- `Fourier` along an axis that is not a constant;
- `Schur` and `QZ` with complex output;
- sparse matrices that are complex or in BSR format, or given to an Op of `pytensor.tensor`.

| Module | Native | Fallback | Not tried |
|---|---|---|---|"""


def find_op_classes() -> set[type]:
    for module in pkgutil.walk_packages(pytensor.__path__, "pytensor."):
        if not module.name.startswith(SKIPPED):
            importlib.import_module(module.name)
    found, pending = set(), [Op]
    while pending:
        pending += (fresh := set(pending.pop().__subclasses__()) - found)
        found |= fresh
    return {
        c
        for c in found
        if c.__module__.startswith("pytensor.") and not c.__module__.startswith(SKIPPED)
    }


def find_gradients(output: Variable) -> list[Variable]:
    inputs = [
        x for x in explicit_graph_inputs([output]) if getattr(x.type, "dtype", "") == "float64"
    ]
    try:
        slopes = pt.grad(None, inputs, known_grads={output: output.type()})
    except Exception:  # Many Ops have no gradient, and say so in many ways.
        return []
    return slopes


def find_nodes() -> Iterator[Apply]:
    uses = list_uses()
    yield from toposort([*uses, *(slope for use in uses for slope in find_gradients(use))])


def compiles_natively(node: Apply) -> bool:
    """Only floats are cut from their past, since lowerings read lengths from that of integers."""
    cut = {x for x in node.inputs if x.owner and getattr(x.type, "dtype", "") == "float64"}
    inputs = [x for x in graph_inputs(node.outputs, cut) if not isinstance(x, Constant)]
    inputs += [x for x in cut if x not in inputs]

    def find_fallbacks(outputs: list[Variable]) -> set[str]:
        function = tgraph.function(inputs, outputs, on_unused_input="ignore")
        return set(tgraph.explain(function).fallbacks)

    found = find_fallbacks(node.outputs)
    is_named = str(node.op) in found
    return not found or (
        not is_named and found <= find_fallbacks([x for x in node.inputs if x.owner])
    )


def main() -> None:
    verdicts: dict[type, bool] = {}
    tried, runs = set(), []
    for node in find_nodes():
        key = node.op, *(x.type for x in node.inputs)
        is_misapplied = type(node.op).__module__.startswith("pytensor.tensor") and any(
            isinstance(x.type, SparseTensorType) for x in node.inputs
        )
        if key not in tried and not is_misapplied:
            tried.add(key)
            core = getattr(node.op, "core_op", getattr(node.op, "scalar_op", node.op))
            is_native = compiles_natively(node)
            runs += find_disagreements(node) if is_native else ()
            # An Op that only applies another is not to blame for it.
            for op in {core, node.op} if is_native else {core}:
                verdicts[type(op)] = verdicts.get(type(op), True) and is_native
    print(f"{len(runs)} runs beside perform", file=sys.stderr)
    if any(runs) or len(runs) < MIN_RUNS:
        sys.exit("\n".join(filter(None, runs)) or "too few uses suit the samples")
    packages = collections.defaultdict(lambda: (set(), set(), set()))
    for op_class in find_op_classes():
        if op_class in verdicts or not op_class.__subclasses__():
            package = ".".join(op_class.__module__.split(".")[1:3])
            column = {True: 0, False: 1, None: 2}[verdicts.get(op_class)]
            packages[package][column].add(op_class.__name__)
    print(HEAD)
    for package, columns in sorted(packages.items()):
        print(f"| `{package}` |", " | ".join(", ".join(sorted(names)) for names in columns), "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pytensor.config.cxx = ""
    main()
