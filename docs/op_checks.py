"""Runs one use of an Op in tgraph and through `perform`: on reals, complexes and infinities."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
import scipy.sparse
from pytensor.compile.mode import Mode
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import explicit_graph_inputs
from pytensor.scalar import basic as scalar
from pytensor.sparse.type import SparseTensorType
from pytensor.tensor.random.op import RandomVariable
from pytensor.tensor.random.type import AbstractRandomGeneratorType

import tgraph

PERFORM = Mode("py", None)
LENGTH = 3


def make_sample(variable: Variable, seed: int) -> Any:
    """Square matrices are far from singular, and integers are valid as indices."""
    kind, rng = variable.type, np.random.default_rng(seed)
    if isinstance(kind, AbstractRandomGeneratorType):
        return rng
    shape = [length or LENGTH for length in getattr(kind, "shape", ())]
    if np.dtype(kind.dtype).kind != "f":
        return (np.resize([2, 0, 1], shape) if shape else np.array(2)).astype(kind.dtype)
    array = rng.uniform(0.1, 0.9, shape)
    if len(shape) == 2:
        array += 2 * np.eye(*shape)
    if isinstance(kind, SparseTensorType):
        return scipy.sparse.csr_matrix(np.triu(array, -1), dtype=kind.dtype).asformat(kind.format)
    return np.asarray(array, kind.dtype)[() if isinstance(kind, scalar.ScalarType) else ...]


def find_operands(node: Apply) -> list[Any]:
    """What its inputs are when those of its whole graph are samples."""
    leaves = list(explicit_graph_inputs(node.inputs))
    computed = [x for x in node.inputs if not isinstance(x, Constant)]
    function = pytensor.function(leaves, computed, PERFORM, on_unused_input="ignore")
    values = iter(function(*(make_sample(x, seed) for seed, x in enumerate(leaves))))
    return [x.data if isinstance(x, Constant) else next(values) for x in node.inputs]


def list_variants(node: Apply, operands: list[Any]) -> Iterator[tuple[str, Apply, list[Any]]]:
    def is_open(x: Variable) -> bool:
        return (
            type(x.type) is pt.TensorType and x.dtype == "float64" and not isinstance(x, Constant)
        )

    def with_infinities(values: list[Any]) -> list[Any]:
        changed = [
            np.array(v) if is_open(x) else v for x, v in zip(node.inputs, values, strict=True)
        ]
        first = next(v for x, v in zip(node.inputs, changed, strict=True) if is_open(x))
        first.flat[:2] = np.inf, -np.inf
        return changed

    yield "reals", node, operands
    if not any(map(is_open, node.inputs)):
        return
    yield "infinities", node, with_infinities(operands)
    inputs = [x.type.clone(dtype="complex128")() if is_open(x) else x for x in node.inputs]
    values = [
        np.asarray(v + 0.25j * np.sin(9 * v)) if is_open(x) else v
        for x, v in zip(node.inputs, operands, strict=True)
    ]
    try:
        twin = node.op.make_node(*inputs)
    except Exception:  # An Op refuses complex numbers in many ways.
        return
    # A draw has the dtype of its Op.
    if twin.inputs != inputs or isinstance(node.op, RandomVariable):
        return
    yield "complexes", twin, values
    # LAPACK gives arbitrary numbers for these.
    if ".linalg." not in type(getattr(node.op, "core_op", node.op)).__module__:
        yield "complex infinities", twin, with_infinities(values)


def run(node: Apply, operands: list[Any], mode: Any) -> list[Any]:
    """An integer keeps its past in the table, and so is a constant here."""

    def stand_in(x: Variable, value: Any) -> Variable:
        is_integer = type(x.type) is pt.TensorType and x.dtype.startswith("int")
        return (
            x
            if isinstance(x, Constant)
            else x.type.make_constant(value)
            if is_integer
            else x.type()
        )

    inputs = list(map(stand_in, node.inputs, operands))
    given = {x: v for x, v in zip(inputs, operands, strict=True) if not isinstance(x, Constant)}
    outputs = Apply(node.op, inputs, [y.type() for y in node.outputs]).outputs
    function = pytensor.function(list(given), outputs, mode, on_unused_input="ignore")
    return [
        y.toarray() if scipy.sparse.issparse(y) else np.asarray(y)
        for y in function(*copy.deepcopy(list(given.values())))
    ]


def agree(ours: np.ndarray, theirs: np.ndarray, may_be_loud: bool) -> bool:
    same = np.isclose(ours, theirs, rtol=1e-6, atol=1e-9, equal_nan=True)
    return bool((same | (may_be_loud & (~np.isfinite(ours) | np.isnan(theirs)))).all())


def find_disagreements(node: Apply) -> Iterator[str | None]:
    """For each variant that `perform` can run, what tgraph does differently, or None."""
    variants = []
    with contextlib.suppress(Exception):  # The samples do not suit this use.
        variants = list(list_variants(node, find_operands(node)))
    for name, twin, operands in variants:
        try:
            expected = run(twin, operands, PERFORM)
        except Exception:
            continue
        declared = [getattr(y.type, "ndim", None) for y in twin.outputs]
        is_sound = all(rank in (None, y.ndim) for rank, y in zip(declared, expected, strict=True))
        # How an infinity spreads through an algorithm, or between two parts, is not defined.
        scalar_op = getattr(node.op, "scalar_op", None)
        is_elementary = type(scalar_op).__module__ == scalar.__name__
        is_exact = "infinities" not in name or (name == "infinities" and is_elementary)
        # Nor is the integer that it is cast to.
        if "infinities" in name and isinstance(scalar_op, scalar.Cast) and "int" in twin.out.dtype:
            continue
        try:
            results = run(twin, operands, tgraph.mode())
        except Exception as error:
            yield f"{node.op}, on {name}: {error!r}" if is_sound and is_exact else None
            continue
        is_arbitrary = isinstance(node.op, pt.basic.AllocEmpty) or any(
            isinstance(x.type, AbstractRandomGeneratorType) for x in node.inputs
        )
        faults = [
            f"{node.op}, on {name}: {ours!r}, not {theirs!r}"
            for ours, theirs in zip(results, expected, strict=True)
            if ours.shape != theirs.shape
            or not (is_arbitrary or theirs.dtype == object or agree(ours, theirs, not is_exact))
        ]
        yield faults[0] if faults else None
