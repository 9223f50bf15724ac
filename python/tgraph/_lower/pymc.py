"""PyMC's own Ops. Most of its distributions are graphs of PyTensor's, and need nothing here."""

import numpy as np
import pytensor.tensor as pt
from pymc.distributions import continuous, discrete, multivariate
from pymc.distributions.dist_math import I0e, I1e, SplineWrapper
from pymc.logprob.utils import DiracDelta
from pymc.math import BatchedDiag
from pymc.variational.minibatch_rv import MinibatchRandomVariable
from scipy.interpolate import BSpline, PPoly

from tgraph._lower.primitives import call, draw, list_entries, require
from tgraph._lower.random import batch_shape, drawing, stretch_batch
from tgraph._lower.registry import Op, Tensor, expands, lowers
from tgraph._native import Graph

for _op_class, _distribution in {
    continuous.MoyalRV: "moyal",
    continuous.RiceRV: "rice",
    continuous.SkewNormalRV: "skew_normal",
    continuous.SkewStudentTRV: "skew_t",
    continuous.TruncatedNormalRV: "truncated_normal",
}.items():
    lowers(_op_class, arrays_only=False)(drawing(_distribution))


@expands(continuous.BetaClippedRV, arrays_only=False)
def _beta(op: Op, rng: Tensor, size: Tensor, a: Tensor, b: Tensor) -> list[Tensor]:
    rng, x = draw("beta", rng, batch_shape(op, size, a, b), a, b)
    return [rng, x.clip(np.nextafter(0.0, 1), np.nextafter(1.0, 0))]


@expands(continuous.WaldRV, arrays_only=False)
def _wald(
    op: Op, rng: Tensor, size: Tensor, mean: Tensor, scale: Tensor, shift: Tensor
) -> list[Tensor]:
    batch = batch_shape(op, size, mean, scale, shift)
    rng, x = draw("wald", rng, batch, mean, scale)
    return [rng, x + stretch_batch(shift, batch, 0)]


@expands(discrete.DiscreteUniformRV, arrays_only=False)
def _discrete_uniform(
    op: Op, rng: Tensor, size: Tensor, lowest: Tensor, highest: Tensor
) -> list[Tensor]:
    batch = batch_shape(op, size, lowest, highest)
    return draw("integers", rng, batch, lowest, highest.astype("int64") + 1, dtype="int64")


@expands(multivariate.MatrixNormalRV, arrays_only=False)
def _matrix_normal(op: Op, rng: Tensor, size: Tensor, *parameters: Tensor) -> list[Tensor]:
    batch = batch_shape(op, size, *parameters)
    mean, left, right = (stretch_batch(x, batch, 2) for x in parameters)
    rng, noise = draw("normal", rng, [*batch, left.shape[-2], right.shape[-2]], 0.0, 1.0)
    return [rng, stretch_batch(mean, list(noise.shape), 0) + left @ (noise @ right.mT)]


@expands(multivariate.StickBreakingWeightsRV, arrays_only=False)
def _stick_breaking(
    op: Op, rng: Tensor, size: Tensor, alpha: Tensor, breaks: Tensor
) -> list[Tensor]:
    batch = batch_shape(op, size, alpha)
    breaks = require(breaks, breaks >= 0, ValueError, "K needs to be positive.").ravel()[0]
    rng, shares = draw("beta", rng, [*batch, breaks], 1.0, alpha[..., None])
    sticks = pt.concatenate([pt.ones([*batch, 1]), (1 - shares[..., :-1]).cumprod(-1)], -1)
    weights = sticks * shares
    return [rng, pt.concatenate([weights, 1 - weights.sum(-1, keepdims=True)], -1)]


@expands(multivariate.CARRV, arrays_only=False)
def _autoregressive_field(op: Op, rng: Tensor, size: Tensor, *parameters: Tensor) -> list[Tensor]:
    """Follows the density of `CAR`. PyMC's own draws have the square of its covariance."""
    mean, weights, alpha, tau, is_valid = parameters
    alpha, tau = (x.ravel()[0].astype("float64") for x in (alpha, tau))
    tau = require(tau, is_valid, ValueError, "W must be a valid adjacency matrix")
    tau = require(tau, abs(alpha) < 1, ValueError, "the domain of alpha is: -1 < alpha < 1")
    matrix = weights if weights.ndim == 2 else weights[(0,) * (weights.ndim - 2)]
    links, starts, ends, order, _ = list_entries(matrix)
    # Each link adds to the diagonal, too.
    values = tau * pt.concatenate([-alpha * links, links])
    rows, columns = pt.concatenate([starts, ends]), pt.concatenate([ends, ends])
    batch = batch_shape(op, size, mean)
    rng, noise = draw("normal", rng, [*batch, order], 0.0, 1.0)
    field = call(
        Graph.sparse_correlate,
        values,
        rows,
        columns,
        noise.reshape([-1, order]),
        dtype="float64",
        rank=2,
    )
    shape = list(noise.shape)
    return [rng, stretch_batch(mean, shape, 0) + field.reshape(shape)]


@expands(continuous.InterpolatedRV, arrays_only=False)
def _interpolated(op: Op, rng: Tensor, size: Tensor, *tables: Tensor) -> list[Tensor] | None:
    """Inverts a distribution function that is quadratic between the points."""
    if not all(all(table.broadcastable[:-1]) for table in tables):
        return None
    rng, target = draw("uniform", rng, batch_shape(op, size, *tables), 0.0, 1.0)
    x, density, cumulative = (table.ravel() for table in tables)
    k = pt.maximum(pt.searchsorted(cumulative, target) - 1, 0)
    slope, rest = (density[k + 1] - density[k]) / (x[k + 1] - x[k]), target - cumulative[k]
    return [rng, x[k] + 2 * rest / (density[k] + pt.sqrt(density[k] ** 2 + 2 * slope * rest))]


@expands(SplineWrapper)
def _spline(op: Op, x: Tensor) -> Tensor:
    """A polynomial for each piece. `ext` says what SciPy does outside the knots."""
    zeros, refuse, hold = 1, 2, 3
    knots, coefficients, ext = op.spline.get_knots(), op.spline.get_coeffs(), op.spline.ext
    degree = len(coefficients) - len(knots) + 1
    # SciPy leaves out the repeats of the end knots.
    pieces = PPoly.from_spline(BSpline(np.pad(knots, degree, "edge"), coefficients, degree))
    powers = pieces.c[:, degree : degree + len(knots) - 1]
    is_outside = (x < knots[0]) | (x > knots[-1])
    if ext == refuse:
        x = require(x, ~is_outside, ValueError, "x is outside the knots of the spline")
    x = x.clip(knots[0], knots[-1]) if ext == hold else x
    k = (pt.searchsorted(knots, x, side="right") - 1).clip(0, len(knots) - 2)
    value, offset = pt.constant(powers[0])[k], x - pt.constant(knots)[k]
    for row in powers[1:]:
        value = value * offset + pt.constant(row)[k]
    return pt.switch(is_outside, 0, value) if ext == zeros else value


@expands(I0e, I1e)
def _scaled_bessel(op: Op, x: Tensor) -> Tensor:
    return pt.ive(int(isinstance(op, I1e)), x)


@expands(BatchedDiag)
def _batched_diagonal(_: Op, rows: Tensor) -> Tensor:
    return pt.switch(pt.eye(rows.shape[-1], dtype="bool"), rows[..., None], 0)


@expands(DiracDelta, MinibatchRandomVariable, arrays_only=False)
def _marker(_: Op, variable: Tensor, *__: Tensor) -> Tensor:
    return variable
