"""Products and determinants of complex arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pytensor.tensor as pt

from tgraph._lower.complex_parts import Parts, call_complex, get_sign
from tgraph._lower.primitives import call
from tgraph._lower.registry import Tensor
from tgraph._native import Complex, Graph, Value


def _call_on_parts(method: Callable[[Graph, Complex], Complex], z: Parts, rank: int) -> Parts:
    def build(graph: Graph, real: Value, imaginary: Value) -> Value:
        return graph.join_parts(method(graph, Complex(real, imaginary)))

    both = call(build, *z, dtype=z.real.dtype, rank=rank + 1)
    return Parts(both[..., 0], both[..., 1])


def _multiply_rows(z: Parts) -> Parts:
    return _call_on_parts(Graph.multiply_rows, z, z.real.ndim)


def cumprod(z: Parts, axis: int) -> Parts:
    products = _multiply_rows(Parts(*(pt.moveaxis(part, axis, 0) for part in z)))
    return Parts(*(pt.moveaxis(part[1:], 0, axis) for part in products))


def prod(z: Parts, axes: Sequence[int] | None) -> Parts:
    for axis in sorted(range(z.real.ndim) if axes is None else axes, reverse=True):
        products = _multiply_rows(Parts(*(pt.moveaxis(part, axis, 0) for part in z)))
        z = Parts(*(part[-1] for part in products))
    return z


def det(a: Parts) -> Parts:
    return prod(_call_on_parts(Graph.factor_determinant, a, 1), None)


def slogdet(a: Parts) -> list[Parts | Tensor]:
    factors = _call_on_parts(Graph.factor_determinant, a, 1)
    return [prod(get_sign(factors), None), pt.log(call_complex("abs", factors).real).sum()]
