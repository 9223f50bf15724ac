"""A complex array as its two real arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import pytensor.tensor as pt

from tgraph._lower.primitives import call_batched
from tgraph._lower.registry import Tensor
from tgraph._native import Complex
from tgraph._types import held_dtype, is_complex

if TYPE_CHECKING:
    from tgraph._importer import Importer


class Parts(NamedTuple):
    real: Tensor
    imaginary: Tensor


def split(x: Tensor, dtype: str) -> Parts:
    x = pt.as_tensor(x)
    parts = (pt.real(x), pt.imag(x)) if is_complex(x) else (x, x.zeros_like())
    return Parts(*(part.astype(held_dtype(dtype)) for part in parts))


def import_parts(importer: Importer, x: Tensor, dtype: str) -> Complex:
    return Complex(*map(importer.value, split(x, dtype)))


def multiply(a: Parts, b: Parts, times: Callable[..., Tensor] = pt.mul) -> Parts:
    return Parts(
        times(a.real, b.real) - times(a.imaginary, b.imaginary),
        times(a.real, b.imaginary) + times(a.imaginary, b.real),
    )


def call_complex(name: str, *operands: Parts) -> Parts:
    parts = [part for operand in operands for part in operand]
    return Parts(*call_batched(lambda graph, x: graph.complex_function(name, x), parts, 0, count=2))


def get_sign(z: Parts) -> Parts:
    """As in NumPy, one infinite part gives the direction by itself."""
    size = call_complex("abs", z).real

    def divide(own: Tensor, other: Tensor) -> Tensor:
        share = pt.switch(pt.isinf(own) & ~pt.isinf(other), pt.sign(own), own / size)
        return pt.switch(pt.eq(size, 0) | (pt.isinf(other) & ~pt.isinf(own)), 0, share)

    return Parts(divide(z.real, z.imaginary), divide(z.imaginary, z.real))
