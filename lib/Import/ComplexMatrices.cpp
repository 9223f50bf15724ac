// Complex linear algebra, on real matrices in which each a + bi is the block [[a, -b], [b, a]].

#include "Conveniences.h"
#include "Dialect/Utils/Matrices.h"
#include "tgraph/Import/LinearAlgebra.h"

namespace tgraph::numpy {

static Complex mapParts(Complex z, function_ref<Value(Value)> function) {
  return {function(z.real), function(z.imaginary)};
}

/// The rows of the two parts in turn.
static Value interleave(GraphBuilder &graph, Complex z) {
  Value pairs = moveAxis(graph, joinParts(graph, z), 2, 1);
  SmallVector<Value> extents = graph.dims(z.real);
  extents[0] = graph.make<AddOp>(extents[0], extents[0]);
  return graph.reshape(pairs, extents);
}

/// The inverse of `interleave`.
static Complex separate(GraphBuilder &graph, Value rows) {
  Value two = graph.index(2);
  return {graph.subtensor(rows, Subscript::slice({}, {}, two)),
          graph.subtensor(rows, Subscript::slice(graph.index(1), {}, two))};
}

static Value embed(GraphBuilder &graph, Complex a) {
  Value even = graph.transpose(interleave(graph, a));
  Value odd = graph.transpose(interleave(graph, {graph.make<NegOp>(a.imaginary), a.real}));
  return graph.transpose(interleave(graph, {even, odd}));
}

static Complex extract(GraphBuilder &graph, Value embedded) {
  return separate(graph, graph.subtensor(embedded, {{}, Subscript::slice({}, {}, graph.index(2))}));
}

/// Keeps the elements that are at least `gap` diagonals to one side of the main one.
static Complex keepTriangle(GraphBuilder &graph, Complex a, bool isLower, int64_t gap) {
  Value mask = isLower ? makeLowerMask(graph, a.real, -gap)
                       : graph.make<NotOp>(makeLowerMask(graph, a.real, gap - 1));
  return mapParts(a, [&](Value x) { return graph.make<SelectOp>(mask, x, graph.number(0, x)); });
}

static Complex getAdjoint(GraphBuilder &graph, Complex a) {
  return {graph.transpose(a.real), graph.make<NegOp>(graph.transpose(a.imaginary))};
}

/// The whole matrix that one triangle stands for.
static Complex mirror(GraphBuilder &graph, Complex a, bool isLower, bool isHermitian) {
  Complex half = keepTriangle(graph, a, isLower, 0);
  Complex strict = keepTriangle(graph, a, isLower, 1);
  Complex other = mapParts(strict, [&](Value part) { return graph.transpose(part); });
  return {graph.make<AddOp>(half.real, other.real),
          isHermitian ? graph.make<SubOp>(strict.imaginary, other.imaginary)
                      : graph.make<AddOp>(half.imaginary, other.imaginary)};
}

static Complex solveEmbedded(GraphBuilder &graph, Complex a, Complex b, MatrixKind kind,
                             bool isLower) {
  Value matrix = embed(graph, a);
  return separate(graph, solve(graph, matrix, interleave(graph, b), kind, isLower));
}

/// A block on the diagonal is triangular only if it is real, so the rows are scaled first.
static Complex solveTriangle(GraphBuilder &graph, Complex a, Complex b, bool isLower) {
  Complex diagonal = mapParts(a, [&](Value part) { return graph.diagonal(part, 0, 0, 1); });
  auto scale = [&](Complex z) -> Complex {
    Complex by = mapParts(diagonal, [&](Value x) { return repeatAlong(graph, x, z.real, 1); });
    auto quotient = graph.apply<ComplexBinaryOp>(z.real, z.imaginary, by.real, by.imaginary,
                                                 BinaryComplexFunction::Div);
    return {quotient.getRealResult(), quotient.getImaginaryResult()};
  };
  Complex zeros = mapParts(diagonal, [&](Value part) { return isZero(graph, part); });
  Value isSingular = any(graph, graph.make<AndOp>(zeros.real, zeros.imaginary));
  b = mapParts(scale(b),
               [&](Value x) { return graph.make<SelectOp>(isSingular, graph.number(NAN, x), x); });
  return solveEmbedded(graph, scale(keepTriangle(graph, a, isLower, 1)), b,
                       MatrixKind::UnitTriangular, isLower);
}

static Complex getLowerFactor(GraphBuilder &graph, Complex a, bool isLower) {
  Value embedded = embed(graph, mirror(graph, a, isLower, /*isHermitian=*/true));
  return extract(graph, graph.apply<CholeskyOp>(embedded));
}

static Complex solveFactored(GraphBuilder &graph, Complex lower, Complex b) {
  Complex half = solveTriangle(graph, lower, b, true);
  return solveTriangle(graph, getAdjoint(graph, lower), half, false);
}

Complex solve(GraphBuilder &graph, Complex a, Complex b, MatrixKind kind, bool isLower) {
  if (getRank(b.real) == 1) {
    Complex column = mapParts(b, [&](Value part) { return graph.expandDims(part, 1); });
    return mapParts(solve(graph, a, column, kind, isLower),
                    [&](Value part) { return graph.dimshuffle(part, {0}); });
  }
  switch (kind) {
  case MatrixKind::Triangular:
    return solveTriangle(graph, a, b, isLower);
  case MatrixKind::UnitTriangular:
    return solveEmbedded(graph, keepTriangle(graph, a, isLower, 1), b, kind, isLower);
  case MatrixKind::CholeskyFactor:
    return solveFactored(graph, isLower ? a : getAdjoint(graph, a), b);
  case MatrixKind::PositiveDefinite:
    return solveFactored(graph, getLowerFactor(graph, a, isLower), b);
  case MatrixKind::Symmetric:
  case MatrixKind::Hermitian:
    a = mirror(graph, a, isLower, kind == MatrixKind::Hermitian);
    break;
  case MatrixKind::Tridiagonal:
    a = keepTriangle(graph, keepTriangle(graph, a, true, -1), false, -1);
    break;
  case MatrixKind::General:
    break;
  }
  return solveEmbedded(graph, a, b, MatrixKind::General, isLower);
}

Complex cholesky(GraphBuilder &graph, Complex a, bool isLower) {
  Complex lower = getLowerFactor(graph, a, isLower);
  return isLower ? lower : getAdjoint(graph, lower);
}

Complex inv(GraphBuilder &graph, Complex a) {
  return extract(graph, graph.apply<InverseOp>(embed(graph, a)));
}

Complex expm(GraphBuilder &graph, Complex a) {
  return extract(graph, graph.apply<ExpmOp>(embed(graph, a)));
}

} // namespace tgraph::numpy
