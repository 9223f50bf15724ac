"""Finds the lowering of a node. Importing a module here registers its lowerings."""

# ruff: noqa: F401

from functools import cache
from typing import Any

from tgraph._lower import (
    arrays,
    batches,
    control,
    derivatives,
    elementwise,
    indexing,
    positions,
    searching,
)
from tgraph._lower.registry import ENTRIES, Entry, Lowering, Node, RealArrays
from tgraph._types import is_array, is_dense


@cache
def _load_family(module: str) -> None:
    """The rarer families wait until one of their Ops is met, since their imports are slow."""
    match module.split("."):
        case ["tgraph", "_solvers", *_]:
            from tgraph._lower import equations
        case ["pymc", "ode", *_]:
            from tgraph._lower import pymc_ode
        case ["pymc", *_]:
            from tgraph._lower import pymc
        case ["pytensor", "sparse", *_]:
            from tgraph._lower import sparse
        case ["pytensor", "tensor", "blas" | "signal", *_]:
            from tgraph._lower import products
        case ["pytensor", "tensor", "fft" | "fourier", *_]:
            from tgraph._lower import fourier
        case ["pytensor", "tensor", "linalg", *_]:
            from tgraph._lower import linear_algebra
        case ["pytensor", "tensor", "optimize"]:
            from tgraph._lower import optimize
        case ["pytensor", "tensor", "random", *_]:
            from tgraph._lower import random
        case ["pytensor", "typed_list", *_]:
            from tgraph._lower import lists
        case ["pytensor", "xtensor", *_]:
            from tgraph._lower import named_dimensions


def _get_function(op_class: type, name: str) -> Any:
    method = getattr(op_class, name, None)
    return getattr(method, "__func__", method)


@cache
def _computes_alike(op_class: type, base: type) -> bool:
    return all(
        _get_function(op_class, name) is _get_function(base, name)
        for name in ("perform", "rng_fn", "rng_fn_scipy")
    )


def find_entry(op_class: type) -> Entry | None:
    for base in op_class.__mro__:
        _load_family(base.__module__)
        if base in ENTRIES:
            # A subclass that computes in its own way is a different Op.
            return ENTRIES[base] if _computes_alike(op_class, base) else None
    return None


def find_lowering(node: Node) -> Lowering | None:
    entry = find_entry(type(node.op))
    if entry is None or entry.needs is RealArrays.NONE:
        return entry and entry.lowering
    variables = (*node.inputs, *node.outputs)
    if all(map(is_array, variables if entry.needs is RealArrays.ALL else node.inputs)):
        return entry.lowering
    if not all(map(is_dense, variables)):
        return None
    from tgraph._lower.complex import lower_complex

    return lower_complex
