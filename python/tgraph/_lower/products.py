"""Convolutions, and the Ops that name a BLAS function."""

import pytensor.tensor as pt
from pytensor.tensor.blas import BatchedDot, Dot22, Dot22Scalar, Gemm, Gemv
from pytensor.tensor.signal.conv import Convolve1d, Convolve2d

from tgraph._lower.primitives import convolve, require, stretch
from tgraph._lower.registry import Op, Tensor, expands


@expands(Convolve1d, Convolve2d, batched=True)
def _convolve(op: Op, a: Tensor, b: Tensor, is_full: Tensor) -> Tensor:
    is_full = pt.as_tensor(is_full)
    if not all(is_full.broadcastable):
        return None
    if isinstance(op, Convolve2d):
        return convolve(a, b, is_full.squeeze())
    return convolve(a[..., None, :], b[..., None, :], is_full.squeeze())[..., 0, :]


@expands(Gemm, Gemv)
def _scaled_product(_: Op, c: Tensor, alpha: Tensor, a: Tensor, b: Tensor, beta: Tensor) -> Tensor:
    product = alpha * (a @ b)
    shape = [pt.maximum(*lengths) for lengths in zip(c.shape, product.shape, strict=True)]
    # With a zero beta, `c` may be uninitialised.
    return stretch(product, shape) + pt.switch(pt.eq(beta, 0), 0, beta * stretch(c, shape))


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
