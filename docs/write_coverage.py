"""Prints coverage.md from PyTensor's Op classes and tgraph's table of lowerings."""

import collections
import importlib
import pkgutil

import pytensor
from pytensor.graph.op import Op

from tgraph._lower.registry import find_entry

# Other backends, and tools that need packages of their own.
SKIPPED = (
    "pytensor.bin",
    "pytensor.d3viz",
    "pytensor.ipython",
    "pytensor.link",
    "pytensor.misc",
    "pytensor.graph.rewriting.kanren",
)

HEAD = """\
# PyTensor's Ops

<!-- Printed by write_coverage.py. Run `./dev docs` to update it. -->

A native Op becomes machine code. A fallback runs through its Python `perform`, with a
`PythonFallbackWarning`; base classes, and Ops that only PyTensor's own rewriter makes, are in that
column too. The Ops of `pytensor.xtensor` are first rewritten to tensor Ops by PyTensor.

A native Op still falls back on operands that it has no code for:

- complex operands of `max`, `min`, `prod` and special functions, and of linear algebra other than
  solves, Cholesky factors, inverses and `expm`;
- `Schur` and `QZ` with complex output;
- sparse matrices that are complex or in BSR format.

| Module | Native | Fallback |
|---|---|---|"""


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


def is_native(op_class: type) -> bool:
    return op_class.__module__.startswith("pytensor.xtensor") or find_entry(op_class) is not None


def main() -> None:
    packages = collections.defaultdict(lambda: (set(), set()))
    for op_class in find_op_classes():
        package = ".".join(op_class.__module__.split(".")[1:3])
        packages[package][not is_native(op_class)].add(op_class.__name__)
    print(HEAD)
    for package, columns in sorted(packages.items()):
        print(f"| `{package}` |", " | ".join(", ".join(sorted(names)) for names in columns), "|")


if __name__ == "__main__":
    main()
