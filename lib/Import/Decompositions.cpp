// Factorisations of real matrices, in the forms that SciPy gives.

#include "Conveniences.h"
#include "Dialect/Utils/Matrices.h"
#include "tgraph/Import/LinearAlgebra.h"

namespace tgraph::numpy {

static Value getShorterSide(GraphBuilder &graph, Value a) {
  return graph.make<MinimumOp>(graph.dims(a));
}

static Value getUpperRows(GraphBuilder &graph, Value packed, Value count) {
  return keepUpperTriangle(graph, graph.subtensor(packed, Subscript::slice({}, count)));
}

Value cholesky(GraphBuilder &graph, Value a, bool isLower) {
  return isLower ? Value(apply<CholeskyOp>(graph, a))
                 : graph.transpose(apply<CholeskyOp>(graph, graph.transpose(a)));
}

SmallVector<Value> luFactor(GraphBuilder &graph, Value a) {
  auto op = apply<LuOp>(graph, a);
  Value factors = op.getFactors();
  Value isSingular = any(graph, isZero(graph, graph.diagonal(factors, 0, 0, 1)));
  return {graph.make<SelectOp>(isSingular, graph.number(NAN, factors), factors), op.getPivots()};
}

Value pivotsToPermutation(GraphBuilder &graph, Value pivots, bool isInverse) {
  Value order = apply<ApplyPivotsOp>(graph, pivots, graph.dim(pivots, 0));
  return isInverse ? order : argsort(graph, order, 0);
}

SmallVector<Value> lu(GraphBuilder &graph, Value a, LuForm form) {
  a = asFloat(graph, a);
  Value size = graph.make<AbsOp>(a);
  a = require(graph, a, graph.make<LtOp>(size, graph.number(INFINITY, a)), "ValueError",
              "array must not contain infs or NaNs");
  auto op = graph.apply<LuOp>(a);
  Value rows = graph.dim(a, 0);
  Value rank = getShorterSide(graph, a);
  auto makeIdentity = [&](Value columns) {
    return graph.eye(rows, columns, graph.index(0), getElementType(a));
  };
  Value left = graph.subtensor(op.getFactors(), {{}, Subscript::slice({}, rank)});
  Value isBelow = makeLowerMask(graph, left, -1);
  Value lower = graph.make<SelectOp>(isBelow, left, makeIdentity(rank));
  Value upper = getUpperRows(graph, op.getFactors(), rank);
  Value order = argsort(graph, graph.apply<ApplyPivotsOp>(op.getPivots(), rows), 0);
  if (form == LuForm::PermutedLower)
    return {graph.gather(lower, order), upper};
  return {form == LuForm::Positions ? order : graph.gather(makeIdentity(rows), order), lower,
          upper};
}

SmallVector<Value> qr(GraphBuilder &graph, Value a, QrMode mode, bool pivots) {
  SmallVector<Value> results;
  if (mode == QrMode::Raw) {
    auto op = apply<HouseholderOp>(graph, a, pivots);
    Value packed = op.getFactors();
    results = {packed, op.getScales(), getUpperRows(graph, packed, getShorterSide(graph, a)),
               op.getOrder()};
  } else {
    results = apply<QrOp>(graph, a, mode != QrMode::Economic, pivots).getResults();
    if (mode == QrMode::R)
      results.erase(results.begin());
  }
  if (!pivots)
    results.pop_back();
  return results;
}

Value covarianceRoot(GraphBuilder &graph, Value covariance, RootMethod method) {
  covariance = asFloat(graph, covariance);
  if (method == RootMethod::Cholesky) {
    Value root = graph.apply<CholeskyOp>(covariance);
    Subscript first = Subscript::slice({}, graph.index(1));
    Value hasFailed = any(graph, graph.make<IsNanOp>(graph.subtensor(root, {first, first})));
    Value wasNan = any(graph, graph.make<IsNanOp>(covariance));
    return graph.check(root, graph.make<OrOp>(graph.make<NotOp>(hasFailed), wasNan), "LinAlgError",
                       "Matrix is not positive definite");
  }
  auto scale = [&](Value vectors, Value values) {
    return graph.make<MulOp>(vectors, repeatAlong(graph, graph.make<SqrtOp>(values), vectors, 0));
  };
  if (method == RootMethod::Svd) {
    auto svd = graph.apply<SvdOp>(covariance, /*full=*/false);
    return scale(svd.getU(), svd.getValues());
  }
  auto eigh = graph.apply<EighOp>(covariance, /*lower=*/true, /*divideAndConquer=*/true);
  return scale(eigh.getVectors(), eigh.getValues());
}

} // namespace tgraph::numpy
