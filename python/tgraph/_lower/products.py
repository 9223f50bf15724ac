"""Convolutions, and the Ops that name a BLAS function."""

import pytensor.tensor as pt
from pytensor.tensor.blas import BatchedDot, Dot22, Dot22Scalar, Gemm, Gemv
from pytensor.tensor.signal.conv import Convolve1d, Convolve2d

from tgraph._lower.primitives import require
from tgraph._lower.registry import Op, Tensor, builds, expands

builds(Convolve1d, Convolve2d)(lambda graph, _, *inputs: graph.convolve(*inputs))
builds(Gemm, Gemv)(lambda graph, _, *inputs: graph.gemm(*inputs))


@expands(Dot22, Dot22Scalar)
def _product(_: Op, a: Tensor, b: Tensor, scale: Tensor = None) -> Tensor:
    return a @ b if scale is None else scale * (a @ b)


@expands(BatchedDot)
def _batched_product(_: Op, a: Tensor, b: Tensor) -> Tensor:
    return (
        require(
            a,
            pt.eq(a.shape[0], b.shape[0]),
            TypeError,
            "the inputs must have the same size in axis 0",
        )
        @ b
    )
