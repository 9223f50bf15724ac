"""Element ops, reductions and products."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.scalar import basic as scalar
from pytensor.scalar.math import Erf, Erfc, Erfcx, Gamma, GammaLn, Log1mexp, Psi, Sigmoid, Softplus
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import CAReduce, Elemwise
from pytensor.tensor.extra_ops import CumOp
from pytensor.tensor.linalg.summary import Det
from pytensor.tensor.math import Dot, Max, Min

from tgraph._lower.linalg import determinant
from tgraph._lower.registry import Node, lowers
from tgraph._native import Combiner, Value
from tgraph._types import NATIVE_DTYPES

if TYPE_CHECKING:
    from tgraph._importer import Importer

_NAMES: dict[type, str] = {
    scalar.Add: "add", scalar.Mul: "mul", scalar.Sub: "sub", scalar.TrueDiv: "div",
    scalar.IntDiv: "floor_div", scalar.Mod: "mod", scalar.Pow: "pow", scalar.Maximum: "maximum",
    scalar.Minimum: "minimum", scalar.Neg: "neg", scalar.Abs: "abs", scalar.Sign: "sign",
    scalar.Sqr: "sqr", scalar.Reciprocal: "reciprocal", scalar.Clip: "clip",
    scalar.LT: "lt", scalar.LE: "le", scalar.GT: "gt", scalar.GE: "ge", scalar.EQ: "eq",
    scalar.NEQ: "ne", scalar.IsNan: "isnan", scalar.IsInf: "isinf",
    scalar.AND: "and", scalar.OR: "or", scalar.XOR: "xor", scalar.Invert: "not",
    scalar.Switch: "select", scalar.Second: "second", scalar.Cast: "cast", scalar.Identity: "cast",
    scalar.Conj: "cast", scalar.Real: "cast",
    scalar.Floor: "floor", scalar.Ceil: "ceil", scalar.Trunc: "trunc",
    scalar.RoundHalfToEven: "round_even", scalar.RoundHalfAwayFromZero: "round_away",
    scalar.Sqrt: "sqrt", scalar.Exp: "exp", scalar.Exp2: "exp2", scalar.Expm1: "expm1",
    scalar.Log: "log", scalar.Log2: "log2", scalar.Log10: "log10", scalar.Log1p: "log1p",
    scalar.Sin: "sin", scalar.Cos: "cos", scalar.Tan: "tan", scalar.ArcSin: "asin",
    scalar.ArcCos: "acos", scalar.ArcTan: "atan", scalar.ArcTan2: "atan2", scalar.Sinh: "sinh",
    scalar.Cosh: "cosh", scalar.Tanh: "tanh", scalar.ArcSinh: "asinh", scalar.ArcCosh: "acosh",
    scalar.ArcTanh: "atanh",
    Sigmoid: "sigmoid", Softplus: "softplus", Log1mexp: "log1mexp",
    Erf: "erf", Erfc: "erfc", Erfcx: "erfcx", Gamma: "gamma",
    GammaLn: "lgamma", Psi: "digamma",
}  # fmt: skip


@lowers(Elemwise, scalar.ScalarOp)
def _elemwise(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    name = _NAMES.get(type(getattr(node.op, "scalar_op", node.op)))
    if name is None:
        return None
    operands = [importer.operand(variable) for variable in node.inputs]
    return [importer.graph.elemwise(name, operands, importer.element(node.outputs[0].type.dtype))]


@lowers(CAReduce, Max, Min)
def _reduce(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    op, dtype = node.op, node.outputs[0].type.dtype
    combiner = Combiner.__members__.get(_NAMES.get(type(op.scalar_op), "").upper())
    accumulator = op.acc_dtype or dtype
    if combiner is None or accumulator not in NATIVE_DTYPES:
        return None
    rank = node.inputs[0].type.ndim
    axes = range(rank) if op.axis is None else sorted(axis % rank for axis in op.axis)
    needs_elements = combiner in (Combiner.MAXIMUM, Combiner.MINIMUM) and not getattr(
        op, "initial", False
    )
    types = importer.element(accumulator), importer.element(dtype)
    return [importer.graph.reduce(combiner, inputs[0], list(axes), *types, not needs_elements)]


@lowers(CumOp)
def _cumulate(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    if node.op.axis is None:
        return None
    terms = importer.graph.cast(inputs[0], importer.element(node.outputs[0].type.dtype))
    return [importer.graph.cumulate(Combiner[node.op.mode.upper()], terms, node.op.axis)]


@lowers(Dot)
def _dot(importer: Importer, node: Node, _: list[Value]) -> list[Value]:
    left, right = map(importer.operand, node.inputs)
    return [importer.graph.matmul(left, right, importer.element(node.outputs[0].type.dtype))]


@lowers(Blockwise)
def _blockwise(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    core_op = node.op.core_op
    if type(core_op) is Dot:
        return _dot(importer, node, inputs)
    if type(core_op) is Det:
        return determinant(importer, node, inputs)
    if node.op.batch_ndim(node) > 0:
        return None
    return [importer.value(output) for output in core_op.make_node(*node.inputs).outputs]
