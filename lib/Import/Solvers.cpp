// Solves, inverses and products of real matrices.

#include "Conveniences.h"
#include "tgraph/Import/LinearAlgebra.h"

namespace tgraph::numpy {

/// Lets a solve of matrices take a vector.
static Value onColumns(GraphBuilder &graph, Value b, function_ref<Value(Value)> solveColumns) {
  return getRank(b) == 2 ? solveColumns(b)
                         : graph.dimshuffle(solveColumns(graph.expandDims(b, 1)), {0});
}

Value solve(GraphBuilder &graph, Value a, Value b, MatrixKind kind, bool isLower) {
  a = graph.cast(a, getFloatType({a, b}));
  auto getLower = [&] { return isLower ? a : graph.transpose(a); };
  return onColumns(graph, b, [&](Value columns) -> Value {
    switch (kind) {
    case MatrixKind::General:
      return apply<SolveOp>(graph, a, columns, SolveKind::General);
    case MatrixKind::Symmetric:
    case MatrixKind::Hermitian:
      return apply<SolveOp>(graph, mirrorLower(graph, getLower()), columns, SolveKind::General);
    case MatrixKind::PositiveDefinite:
      return apply<SolveOp>(graph, getLower(), columns, SolveKind::PositiveDefinite);
    case MatrixKind::Tridiagonal:
      return apply<SolveOp>(graph, a, columns, SolveKind::Tridiagonal);
    case MatrixKind::Triangular:
    case MatrixKind::UnitTriangular:
      return apply<TriangularSolveOp>(graph, a, columns, isLower,
                                      kind == MatrixKind::UnitTriangular);
    case MatrixKind::CholeskyFactor:
      Value lower = getLower();
      Value half = apply<TriangularSolveOp>(graph, lower, columns, true, false);
      return apply<TriangularSolveOp>(graph, graph.transpose(lower), half, false, false);
    }
    llvm_unreachable("every kind is handled");
  });
}

Value solveFactoredTridiagonal(GraphBuilder &graph, ValueRange factors, Value b,
                               bool isTransposed) {
  return onColumns(graph, b, [&](Value columns) -> Value {
    return apply<TridiagonalSolveOp>(graph, factors[0], factors[1], factors[2], factors[3],
                                     factors[4], columns, isTransposed);
  });
}

Value pinv(GraphBuilder &graph, Value a, bool isHermitian) {
  constexpr double kCutoffOfNumPy = 1e-15;
  a = asFloat(graph, a);
  Value matrix = isHermitian ? mirrorLower(graph, a) : a;
  return graph.apply<PseudoInverseOp>(matrix, graph.number(kCutoffOfNumPy, a));
}

SmallVector<Value> lstsq(GraphBuilder &graph, Value a, Value b, Value cutoff) {
  for (Value *operand : {&a, &b, &cutoff})
    *operand = graph.cast(*operand, graph.builder.getF64Type());
  Value zero = graph.number(0, a);
  Value one = graph.number(1, a);
  Value isUsable = graph.make<LtOp>(zero, cutoff);
  isUsable = graph.make<AndOp>(isUsable, graph.make<LtOp>(cutoff, one));
  cutoff = graph.make<SelectOp>(isUsable, cutoff, graph.number(0x1p-53, a));

  auto svd = graph.apply<SvdOp>(a, /*full=*/false);
  Value values = svd.getValues();
  Value isKept = graph.make<LtOp>(
      graph.make<MulOp>(cutoff, graph.reduce(Combiner::Maximum, values, 0)), values);
  Value weights = graph.make<SelectOp>(isKept, graph.make<DivOp>(one, values), zero);
  Value projected = graph.dot(graph.transpose(svd.getU()), b);
  Value scaled = graph.make<MulOp>(projected, repeatAlong(graph, weights, projected, 1));
  Value x = graph.dot(graph.transpose(svd.getVt()), scaled);

  Value rank = graph.reduce(Combiner::Add, graph.cast(isKept, graph.builder.getI64Type()), 0);
  SmallVector<Value> extents = graph.dims(a);
  Value isTall = graph.make<LtOp>(extents[1], extents[0]);
  Value hasResiduals = graph.make<AndOp>(isTall, graph.make<EqOp>(rank, extents[1]));
  Value none = graph.index(0);
  Value count = graph.make<SelectOp>(hasResiduals, graph.dim(b, 1), none);
  Value errors = graph.make<SubOp>(b, graph.dot(a, x));
  Value residuals = graph.reduce(Combiner::Add, graph.make<MulOp>(errors, errors), 0);
  return {x, graph.subtensor(residuals, Subscript::slice({}, count)), rank, values};
}

Value tensorInv(GraphBuilder &graph, Value a, unsigned firstAxes) {
  SmallVector<Value> extents = graph.dims(a);
  Value square = graph.reshape(
      a, {multiplyExtents(graph, ValueRange(extents).drop_front(firstAxes)), graph.index(-1)});
  std::rotate(extents.begin(), extents.begin() + firstAxes, extents.end());
  return graph.reshape(apply<InverseOp>(graph, square), extents);
}

Value tensorSolve(GraphBuilder &graph, Value a, Value b, ArrayRef<int64_t> lastAxes) {
  SmallVector<int64_t> order = getFrontOrder(lastAxes, getRank(a));
  std::rotate(order.begin(), order.begin() + lastAxes.size(), order.end());
  a = graph.dimshuffle(graph.cast(a, getFloatType({a, b})), order);
  Value size = multiplyExtents(graph, graph.dims(b));
  Value square = graph.reshape(a, {size, size});
  Value x = solve(graph, square, ravel(graph, b), MatrixKind::General, false);
  Value pivots = graph.diagonal(graph.apply<LuOp>(square).getFactors(), 0, 0, 1);
  x = require(graph, x, graph.make<NotOp>(isZero(graph, pivots)), "LinAlgError", "Singular matrix");
  return graph.reshape(x, ValueRange(graph.dims(a)).drop_front(getRank(b)));
}

Value blockDiag(GraphBuilder &graph, ValueRange blocks) {
  Type type = getElementType(blocks[0]);
  // Where each block starts, and then where the last one ends.
  SmallVector<std::array<Value, 2>> corners = {{graph.index(0), graph.index(0)}};
  for (Value block : blocks) {
    type = promoteTypes(type, getElementType(block));
    auto [top, left] = corners.back();
    corners.push_back({graph.make<AddOp>(top, graph.dim(block, 0)),
                       graph.make<AddOp>(left, graph.dim(block, 1))});
  }
  Value result = graph.alloc(graph.constant(type, {}), corners.back());
  for (auto [block, start, end] : llvm::zip(blocks, corners, llvm::drop_begin(corners)))
    result =
        graph.incSubtensor(Update::Set, result,
                           {Subscript::slice(start[0], end[0]), Subscript::slice(start[1], end[1])},
                           graph.cast(block, type));
  return result;
}

Value gemm(GraphBuilder &graph, Value c, Value alpha, Value a, Value b, Value beta) {
  Type type = getElementType(c);
  for (Value *operand : {&alpha, &a, &b, &beta})
    type = promoteTypes(type, getElementType(*operand));
  for (Value *operand : {&c, &alpha, &a, &b, &beta})
    *operand = graph.cast(*operand, type);
  Value product = graph.make<MulOp>(
      alpha, onColumns(graph, b, [&](Value columns) { return graph.dot(a, columns); }));
  SmallVector<Value> extents = graph.getCommonExtents({c, product}, {0, 0});
  Value scaled = graph.make<MulOp>(beta, graph.stretchTo(c, extents));
  Value zero = graph.number(0, c);
  Value old = graph.make<SelectOp>(graph.make<EqOp>(beta, zero), zero, scaled);
  return graph.make<AddOp>(graph.stretchTo(product, extents), old);
}

} // namespace tgraph::numpy
