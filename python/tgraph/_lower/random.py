"""Random variables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pytensor.tensor as pt
from pytensor.tensor.random import basic

from tgraph._lower.primitives import call_batched, common_shape, draw, require, stretch
from tgraph._lower.registry import Lowering, Node, Op, Tensor, expands, lowers
from tgraph._native import RootMethod, Value
from tgraph._types import is_array

if TYPE_CHECKING:
    from tgraph._importer import Importer


def drawing(distribution: str) -> Lowering:
    """The lowering of a RandomVariable that the runtime has under this name."""

    def lowering(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
        rng, size, *parameters = inputs
        if not all(map(is_array, (node.outputs[1], *node.inputs[2:]))):
            return None
        has_size = is_array(node.inputs[1])
        extents = importer.unpack(size, pt.get_vector_length(node.inputs[1])) if has_size else None
        next_rng, draws = importer.graph.random(distribution, rng, parameters, extents)
        return [next_rng, importer.graph.cast(draws, importer.element(node.outputs[1].type.dtype))]

    return lowering


# These call the method of the generator that has the Op's name, which a subclass may change.
_DRAWN_BY_NAME = (
    basic.UniformRV, basic.TriangularRV, basic.BetaRV, basic.NormalRV, basic.LogNormalRV,
    basic.GammaRV, basic.ExponentialRV, basic.WeibullRV, basic.LogisticRV, basic.VonMisesRV,
    basic.PoissonRV, basic.GeometricRV, basic.HyperGeometricRV, basic.WaldRV, basic.LaplaceRV,
    basic.BinomialRV, basic.IntegersRV,
)  # fmt: skip
_SIGNATURES = {op_class.name: op_class.signature for op_class in _DRAWN_BY_NAME}


@lowers(*_DRAWN_BY_NAME, arrays_only=False)
def _draw_by_name(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    if _SIGNATURES.get(node.op.name) != node.op.signature:
        return None
    return drawing(node.op.name)(importer, node, inputs)


for _op_class in (
    basic.HalfNormalRV, basic.ParetoRV, basic.GumbelRV, basic.DirichletRV, basic.CauchyRV,
    basic.HalfCauchyRV, basic.InvGammaRV, basic.TruncExponentialRV, basic.StudentTRV,
    basic.BernoulliRV, basic.NegBinomialRV, basic.BetaBinomialRV, basic.GenGammaRV,
    basic.MultinomialRV, basic.CategoricalRV,
):  # fmt: skip
    lowers(_op_class, arrays_only=False)(drawing(_op_class.name))


def batch_shape(op: Op, size: Tensor, *parameters: Tensor) -> list[Tensor]:
    if is_array(size):
        return [size[axis] for axis in range(pt.get_vector_length(size))]
    pairs = zip(parameters, op.ndims_params, strict=False)
    return common_shape(*(list(x.shape)[: x.ndim - rank] for x, rank in pairs))


def stretch_batch(x: Tensor, batch: list[Tensor], core_rank: int) -> Tensor:
    return stretch(x, [*batch, *list(x.shape)[x.ndim - core_rank :]])


@expands(basic.MvNormalRV, arrays_only=False)
def _multivariate_normal(
    op: Op, rng: Tensor, size: Tensor, mean: Tensor, cov: Tensor
) -> list[Tensor]:
    batch, method = batch_shape(op, size, mean, cov), RootMethod[op.method.upper()]
    cov = cov.astype("float32" if cov.dtype in ("float16", "float32") else "float64")
    [root] = call_batched(lambda graph, x: [graph.covariance_root(x[0], method)], [cov], 2, count=1)
    rng, noise = draw("normal", rng, [*batch, mean.shape[-1]], 0.0, 1.0)
    if all(cov.broadcastable[:-2]):
        spread = pt.dot(noise, root[(0,) * (root.ndim - 2)].T)
    else:
        spread = pt.matvec(stretch_batch(root, batch, 2), noise)
    return [rng, stretch_batch(mean, batch, 1) + spread]


def _pick(population: Tensor, core_rank: int, batch: list[Tensor], positions: Tensor) -> Tensor:
    """`positions` has the batch's axes and one more. A population of rank 0 is a range."""
    if core_rank == 0:
        return positions
    if all(population.broadcastable[:-core_rank]):
        return population[(0,) * (population.ndim - core_rank)][positions]
    positions = positions.reshape([*positions.shape, *[1] * (core_rank - 1)])
    return pt.take_along_axis(stretch_batch(population, batch, core_rank), positions, len(batch))


def _count(population: Tensor, core_rank: int) -> Tensor:
    return population.shape[-core_rank] if core_rank else population


def _shared(x: Tensor, core_rank: int = 0) -> Tensor:
    """A parameter that gives the shape of a draw, and so is the same for all of them."""
    first = x[(0,) * (x.ndim - core_rank)]
    return require(first, pt.eq(x, first), ValueError, "every draw must have the same shape")


@expands(basic.PermutationRV, arrays_only=False)
def _permutation(op: Op, rng: Tensor, size: Tensor, x: Tensor) -> list[Tensor]:
    batch, [rank] = batch_shape(op, size, x), op.ndims_params
    rng, order = draw(
        "permutation", rng, batch, _shared(_count(x, rank)), dtype="int64", core_rank=1
    )
    return [rng, _pick(x, rank, batch, order)]


@expands(basic.ChoiceWithoutReplacement, arrays_only=False)
def _choice(op: Op, rng: Tensor, size: Tensor, population: Tensor, *rest: Tensor) -> list[Tensor]:
    *weights, shape = rest
    batch, rank = batch_shape(op, size, population, *weights), op.ndims_params[0]
    core = [_shared(shape, 1)[axis] for axis in range(shape.type.shape[-1])]
    count, wanted = _count(population, rank), math.prod(core, start=1)
    if weights:
        fits = pt.eq(weights[0].shape[-1], count)
        name, source = (
            "weighted_choice",
            require(weights[0], fits, ValueError, "a and p must have same size"),
        )
    else:
        name, source = "choice", count
    rng, positions = draw(name, rng, batch, source, wanted, dtype="int64", core_rank=1)
    chosen = _pick(population, rank, batch, positions)
    return [rng, chosen.reshape([*batch, *core, *list(chosen.shape)[len(batch) + 1 :]])]
