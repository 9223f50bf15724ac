"""Complex arrays, as operations on their real and imaginary parts."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pytensor.tensor as pt
from pytensor.scalar import basic as scalar
from pytensor.tensor import basic, subtensor
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.extra_ops import CumOp
from pytensor.tensor.linalg.summary import Det, SLogDet
from pytensor.tensor.math import Dot, Prod, Sum
from pytensor.tensor.reshape import JoinDims, SplitDims
from pytensor.tensor.shape import Reshape, Shape, Shape_i

from tgraph._lower import complex_products
from tgraph._lower.complex_parts import Parts, call_complex, get_sign, import_parts, multiply, split
from tgraph._lower.elementwise import element_name
from tgraph._lower.linear_algebra import build_complex
from tgraph._lower.registry import Node, Op, Tensor, import_expansion
from tgraph._native import Subscript, Value
from tgraph._types import held_dtype, is_complex

if TYPE_CHECKING:
    from tgraph._importer import Importer


def _scale(z: Parts, factor: float) -> Parts:
    return Parts(*(part * np.asarray(factor, part.dtype) for part in z))


def _expm1(z: Parts) -> Parts:
    real = pt.expm1(z.real) * pt.cos(z.imaginary) - 2 * pt.sin(z.imaginary / 2) ** 2
    return Parts(real, pt.exp(z.real) * pt.sin(z.imaginary))


def _are_equal(a: Parts, b: Parts) -> Tensor:
    return pt.eq(a.real, b.real) & pt.eq(a.imaginary, b.imaginary)


_ROUTINES = [
    "div", "pow", "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
    "tanh", "asinh", "acosh", "atanh",
]  # fmt: skip
_FORMULAS: dict[str, Callable[..., Any]] = {
    **{name: functools.partial(call_complex, name) for name in _ROUTINES},
    "add": lambda *terms: Parts(*map(pt.add, *terms)),
    "sub": lambda a, b: Parts(*map(pt.sub, a, b)),
    "neg": lambda z: Parts(-z.real, -z.imaginary),
    "mul": lambda *factors: functools.reduce(multiply, factors),
    "sqr": lambda z: multiply(z, z),
    "reciprocal": lambda z: call_complex("div", Parts(z.real.ones_like(), z.real.zeros_like()), z),
    "abs": lambda z: call_complex("abs", z).real,
    "sign": get_sign,
    "exp2": lambda z: call_complex("exp", _scale(z, math.log(2))),
    "expm1": _expm1,
    "log2": lambda z: _scale(call_complex("log", z), 1 / math.log(2)),
    "log10": lambda z: _scale(call_complex("log", z), 1 / math.log(10)),
    "log1p": lambda z: call_complex("log", Parts(z.real + 1, z.imaginary)),
    "eq": _are_equal,
    "ne": lambda a, b: ~_are_equal(a, b),
    "isnan": lambda z: pt.isnan(z.real) | pt.isnan(z.imaginary),
    "isinf": lambda z: pt.isinf(z.real) | pt.isinf(z.imaginary),
    "second": lambda a, b: Parts(*map(pt.second, a, b)),
    "select": lambda c, a, b: Parts(
        *(
            pt.switch(pt.neq(c.real, 0) | pt.neq(c.imaginary, 0), *arms)
            for arms in zip(a, b, strict=True)
        )
    ),
    "cast": lambda z: z,
}

# Each treats the two parts alike and apart. The number says how many leading inputs are data.
_LINEAR: dict[type, int | None] = {
    DimShuffle: 1, Reshape: 1, JoinDims: 1, SplitDims: 1, basic.Alloc: 1, basic.Split: 1,
    basic.ExtractDiag: 1, basic.Join: None, subtensor.Subtensor: 1, subtensor.AdvancedSubtensor: 1,
    subtensor.IncSubtensor: 2, subtensor.AdvancedIncSubtensor: 2,
}  # fmt: skip


def _map_parts(function: Callable[..., Any], data: list[Tensor], dtype: str) -> list[Parts]:
    """`function` takes one part of each of `data`, and gives a list."""
    return list(map(Parts, *map(function, *(split(x, dtype) for x in data))))


def _expand(op: Op, inputs: list[Tensor], dtype: str) -> list[Any] | None:
    if type(op) in _LINEAR:
        count = _LINEAR[type(op)] or len(inputs)
        return _map_parts(
            lambda *parts: op.make_node(*parts, *inputs[count:]).outputs, inputs[:count], dtype
        )
    match op:
        case Shape() | Shape_i():
            return [op(pt.real(inputs[0]))]
        case basic.AllocEmpty():
            return [Parts(*[pt.zeros(inputs, held_dtype(dtype))] * 2)]
        case basic.Eye():
            return [split(basic.Eye(held_dtype(dtype))(*inputs), dtype)]
        case basic.MakeVector():
            return _map_parts(lambda *parts: [pt.stack(parts)], inputs, dtype) if inputs else None
        case Sum():
            return _map_parts(lambda part: [part.sum(op.axis)], inputs, dtype)
        case CumOp(mode="add"):
            return _map_parts(lambda part: [op(part)], inputs, dtype)
        case Prod():
            return [complex_products.prod(split(inputs[0], dtype), op.axis)]
        case CumOp(mode="mul"):
            return [complex_products.cumprod(split(inputs[0], dtype), op.axis)]
        case Det():
            return [complex_products.det(split(inputs[0], dtype))]
        case SLogDet():
            return complex_products.slogdet(split(inputs[0], dtype))
        case Dot():
            return [multiply(split(inputs[0], dtype), split(inputs[1], dtype), pt.dot)]
        case Elemwise() | scalar.ScalarOp():
            parts = [split(x, dtype) for x in inputs]
            if isinstance(getattr(op, "scalar_op", op), scalar.Conj):
                return [Parts(parts[0].real, -parts[0].imaginary)]
            formula = _FORMULAS.get(element_name(op) or "")
            return formula and [formula(*parts)]
    return None


def _join(importer: Importer, node: Node, inputs: list[Value]) -> Value:
    graph, output = importer.graph, node.outputs[0]
    element, rank = importer.element(output.type.dtype), output.type.ndim
    real, imaginary = map(importer.operand, node.inputs)
    parts = [
        graph.elemwise("second", pair, element) for pair in ([imaginary, real], [real, imaginary])
    ]
    whole = graph.join([graph.dimshuffle(part, [*range(rank), -1]) for part in parts], rank)
    importer.parts[whole] = parts
    return whole


def _part(importer: Importer, node: Node, whole: Value, position: int) -> Value:
    if whole in importer.parts:
        return importer.parts[whole][position]
    leading = [Subscript.slice(None, None, None)] * node.inputs[0].type.ndim
    return importer.graph.read(whole, [*leading, Subscript.at(importer.graph.index(position))])


def lower_complex(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    """For a node with a complex input or output."""
    match getattr(node.op, "scalar_op", None) if isinstance(node.op, Elemwise) else node.op:
        case scalar.Complex():
            return [_join(importer, node, inputs)]
        case scalar.Real() | scalar.Imag() as op:
            return [_part(importer, node, inputs[0], isinstance(op, scalar.Imag))]
    graph, arrays = importer.graph, importer.detach(node.inputs)
    dtypes = [v.type.dtype for v in (*node.inputs, *node.outputs)]
    dtype = np.result_type(*(own for own in dtypes if np.dtype(own).kind in "fc")).name
    results = _expand(node.op, arrays, dtype)
    if results is None:
        matrix = build_complex(graph, node.op, *(import_parts(importer, x, dtype) for x in arrays))
        element = importer.element(node.outputs[0].type.dtype)
        return None if matrix is None else [graph.cast(graph.join_parts(matrix), element)]
    wholes = [
        pt.complex(*(part.astype(held_dtype(output.type.dtype)) for part in result))
        if isinstance(result, Parts) and is_complex(output)
        else result.real
        if isinstance(result, Parts)
        else result
        for result, output in zip(results, node.outputs, strict=True)
    ]
    return import_expansion(importer, node, wholes)
