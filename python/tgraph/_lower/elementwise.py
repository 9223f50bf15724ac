"""Element ops, reductions and products."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pytensor.scalar.math as special
import pytensor.tensor as pt
from pytensor.scalar import basic as scalar
from pytensor.tensor.elemwise import CAReduce, Elemwise
from pytensor.tensor.extra_ops import CumOp
from pytensor.tensor.math import Dot, Max, Min, ProdWithoutZeros
from pytensor.tensor.special import XLog1PY, XLogY

from tgraph._lower.batches import map_over_batch
from tgraph._lower.registry import Node, Op, lowers
from tgraph._native import Combiner, Operand, Value
from tgraph._types import is_real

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
    special.Sigmoid: "sigmoid", special.Softplus: "softplus", special.Log1mexp: "log1mexp",
    special.Erf: "erf", special.Erfc: "erfc", special.Erfcx: "erfcx", special.Erfinv: "erfinv",
    special.Erfcinv: "erfcinv", special.NdtriExp: "ndtri_exp", special.Owens_t: "owens_t",
    special.Gamma: "gamma", special.GammaLn: "lgamma", special.Psi: "digamma",
    special.TriGamma: "trigamma", special.PolyGamma: "polygamma", special.GammaInc: "gammainc",
    special.GammaIncC: "gammaincc", special.GammaIncInv: "gammaincinv",
    special.GammaIncCInv: "gammainccinv", special.BetaInc: "betainc",
    special.BetaIncInv: "betaincinv", special.J0: "j0", special.J1: "j1", special.Jv: "jv",
    special.I0: "i0", special.I1: "i1", special.Ive: "ive", special.Kve: "kve",
    special.Hyp2F1: "hyp2f1",
}  # fmt: skip


def element_name(op: Op) -> str | None:
    """The builder's name for a scalar Op, or for an Elemwise of one."""
    return _NAMES.get(type(getattr(op, "scalar_op", op)))


@lowers(Elemwise, *_NAMES)
def _elemwise(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    graph, name, dtype = importer.graph, element_name(node.op), node.outputs[0].type.dtype
    if name is None:
        if not isinstance(node.op, Elemwise):
            return None
        scalars = [scalar.get_scalar_type(x.type.dtype)() for x in node.inputs]
        core = node.op.scalar_op.make_node(*scalars)
        return map_over_batch(importer, node, core, node.outputs[0].type.ndim, scalars)
    operands = [importer.operand(variable) for variable in node.inputs]
    if name == "cast" and dtype == "float16":
        # Through float32, it would round twice.
        operands = [Operand(graph.elemwise("round_half", operands, importer.element("float64")), 0)]
    return [graph.elemwise(name, operands, importer.element(dtype))]


# Complex is listed so that `lower_complex` sees it.
@lowers(scalar.Imag, scalar.Complex)
def _imaginary_part_of_real(importer: Importer, node: Node, _: list[Value]) -> list[Value]:
    return [
        importer.graph.cast(importer.graph.index(0), importer.element(node.outputs[0].type.dtype))
    ]


@lowers(XLogY, XLog1PY, arrays_only=False)
def _weighted_logarithm(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    """The Op's own `switch` would hide the slope in a weight of 0."""
    [output] = node.outputs
    if importer.order == 0 or not is_real(output):
        return importer.inline(node, inputs, as_declared=False)
    x, y = (v.astype(output.dtype) for v in importer.detach(node.inputs))
    x, log = pt.broadcast_arrays(x, pt.log(y) if isinstance(node.op, XLogY) else pt.log1p(y))
    graph, element = importer.graph, importer.element(output.dtype)
    term = graph.elemwise("absorbing_mul", [importer.operand(x), importer.operand(log)], element)
    is_wild, plain = map(importer.operand, (~(abs(x) < np.inf), x * log))
    return [graph.elemwise("select", [is_wild, plain, Operand(term, 0)], element)]


def _reduced_axes(node: Node) -> list[int]:
    rank, axes = node.inputs[0].type.ndim, node.op.axis
    return list(range(rank)) if axes is None or rank == 0 else sorted(axis % rank for axis in axes)


@lowers(CAReduce, Max, Min)
def _reduce(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    op, dtype = node.op, node.outputs[0].type.dtype
    combiner = Combiner.__members__.get((element_name(op) or "").upper())
    accumulator = op.acc_dtype or dtype
    if combiner is None:
        return None
    needs_elements = combiner in (Combiner.MAXIMUM, Combiner.MINIMUM) and not getattr(
        op, "initial", False
    )
    types = importer.element(accumulator), importer.element(dtype)
    return [
        importer.graph.reduce(combiner, inputs[0], _reduced_axes(node), *types, not needs_elements)
    ]


@lowers(CumOp)
def _cumulate(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph, axis = importer.graph, node.op.axis
    declared = node.outputs[0].type.dtype
    dtype = {"b": "int64", "i": "int64", "u": "uint64"}.get(np.dtype(declared).kind, declared)
    importer.has_counts |= dtype != declared
    terms = graph.cast(inputs[0], importer.element(dtype))
    if axis is None:
        terms, axis = graph.reshape(terms, [graph.index(-1)]), 0
    return [graph.cumulate(Combiner[node.op.mode.upper()], terms, axis)]


@lowers(Dot)
def _dot(importer: Importer, node: Node, _: list[Value]) -> list[Value]:
    left, right = map(importer.operand, node.inputs)
    return [importer.graph.matmul(left, right, importer.element(node.outputs[0].type.dtype))]


@lowers(ProdWithoutZeros)
def _product_without_zeros(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    graph, accumulator = importer.graph, importer.element(node.op.acc_dtype)
    product = graph.prod_without_zeros(inputs[0], _reduced_axes(node), accumulator)
    return [graph.cast(product, importer.element(node.outputs[0].type.dtype))]
