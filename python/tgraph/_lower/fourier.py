"""Fourier transforms."""

from collections.abc import Callable

import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.tensor.fft import IRFFTOp, RFFTOp
from pytensor.tensor.fourier import Fourier

from tgraph._lower.complex_parts import Parts, split
from tgraph._lower.primitives import as_floats, call, require
from tgraph._lower.registry import Op, Tensor, expands


def _checked(length: Tensor) -> Tensor:
    return require(length, length > 0, ValueError, "an FFT needs at least one point")


def _transform(z: Parts, length: Tensor, axis: int) -> Parts:
    results = call("fft", *(pt.moveaxis(part, axis, -1) for part in z), _checked(length))
    return Parts(*(pt.moveaxis(part, -1, axis) for part in results))


def _for_lengths(lengths: Tensor, rank: int, build: Callable[[list[Tensor]], Tensor]) -> Tensor:
    """`lengths` is a vector that names the last axes, usually all of them but the first."""
    try:
        count = pt.get_vector_length(lengths)
    except ValueError:
        count = rank - 1
        message = "give a length for each axis but the first, or a vector of a static length"
        lengths = require(lengths, pt.eq(lengths.shape[0], count), ValueError, message)
    return build([lengths[k].astype("int64") for k in range(count)]) if 0 < count <= rank else None


@expands(RFFTOp)
def _forward(_: Op, x: Tensor, sizes: Tensor) -> Tensor:
    def build(lengths: list[Tensor]) -> Tensor:
        last = _checked(lengths[-1])
        z = Parts(*call("rfft", *as_floats(x), last, last // 2 + 1))
        for axis in range(-len(lengths), -1):
            z = _transform(z, lengths[axis], axis)
        return pt.stack(z, axis=-1)

    return _for_lengths(sizes, x.ndim, build)


@expands(IRFFTOp)
def _inverse(_: Op, pairs: Tensor, sizes: Tensor) -> Tensor:
    def build(lengths: list[Tensor]) -> Tensor:
        # With its parts swapped before and after, the forward transform is the inverse.
        swapped = Parts(*as_floats(pairs[..., 1], pairs[..., 0]))
        for axis in range(-len(lengths), -1):
            swapped = _transform(swapped, lengths[axis], axis)
        return call("irfft", swapped.imaginary, swapped.real, _checked(lengths[-1]))

    return _for_lengths(sizes, pairs.ndim - 1, build)


@expands(Fourier, arrays_only=False)
def _complex(_: Op, x: Tensor, length: Tensor, axis: Tensor) -> Tensor:
    if not isinstance(axis, Constant):
        return None
    return pt.complex(*_transform(split(x, "complex128"), length.astype("int64"), int(axis.data)))
