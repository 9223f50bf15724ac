"""A complex array as its two real arrays."""

from collections.abc import Callable
from typing import NamedTuple

import pytensor.tensor as pt

from tgraph._lower.primitives import call
from tgraph._lower.registry import Tensor
from tgraph._types import held_dtype, is_complex


class Parts(NamedTuple):
    real: Tensor
    imaginary: Tensor


def split(x: Tensor, dtype: str) -> Parts:
    x = pt.as_tensor(x)
    parts = (pt.real(x), pt.imag(x)) if is_complex(x) else (x, x.zeros_like())
    return Parts(*(part.astype(held_dtype(dtype)) for part in parts))


def multiply(a: Parts, b: Parts, times: Callable[..., Tensor] = pt.mul) -> Parts:
    return Parts(
        times(a.real, b.real) - times(a.imaginary, b.imaginary),
        times(a.real, b.imaginary) + times(a.imaginary, b.real),
    )


def call_complex(name: str, *operands: Parts) -> Parts:
    return Parts(*call(f"complex_{name}", *(part for operand in operands for part in operand)))
