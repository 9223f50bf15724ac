// The formulas for singular vectors are in Townsend, "Differentiating the singular value
// decomposition" (2016). Here their fractions are split, so that each has one way to be 0 / 0.

#include "Spectrum.h"

#include "MatrixRules.h"

using namespace tgraph;
using enum Spectrum::Turn;

static bool isOutward(Spectrum::Turn turn) { return turn == OutOfLeft || turn == OutOfRight; }

Spectrum::Spectrum(ArrayBuilder &arrays, Operation *op, function_ref<bool(Value)> isActive)
    : op(op), values(arrays, getValuesResult()) {
  auto svd = dyn_cast<SvdOp>(op);
  if (!svd) {
    bases.push_back(values.with(getBasisResult(0)));
    return;
  }
  // The signs of the vectors must be the op's own, if those have any use.
  if (svd.getU().use_empty() && svd.getVt().use_empty())
    svd = arrays.apply<SvdOp>(svd.getMatrix(), /*full=*/false);
  values.value = svd.getValues();
  Value count = getLength(values);
  turns.push_back(Opposite);
  for (auto [turn, result] :
       {std::pair(OutOfLeft, svd.getU()), std::pair(OutOfRight, svd.getVt())}) {
    Formula basis = values.with(result);
    if (svd.getFull() && isActive(result))
      basis = requireUnique(basis, count);
    basis = turn == OutOfRight ? transposed(basis) : basis;
    bases.push_back(svd.getFull() ? fit(basis, count) : basis);
    if (matchInteger(arrays.make<LtOp>(count, getLength(basis, 1))) != 0)
      turns.push_back(turn);
  }
}

Value Spectrum::asResult(size_t side, Formula basis) const {
  if (auto svd = dyn_cast<SvdOp>(op); svd && svd.getFull() && basis)
    basis = fit(basis, getLength(basis, 1));
  return side == 1 ? transposed(basis) : basis;
}

//===----------------------------------------------------------------------===//
// Changes
//===----------------------------------------------------------------------===//

Spectrum::Change Spectrum::getSingularChange(Formula tangent) const {
  Formula mapped = matmul(tangent, bases[1]);
  Formula inner = matmul(transposed(bases[0]), mapped);
  auto getAmounts = [&](Turn turn) {
    if (!isOutward(turn))
      return inner;
    return turn == OutOfLeft ? mapped : matmul(transposed(tangent), bases[0]);
  };
  return {sumAlong(chain(bases[0], mapped), getRank(values) - 1),
          llvm::map_to_vector(turns, getAmounts), values.with(Value())};
}

Spectrum::Change Spectrum::getChange(ArrayRef<Value> tangents) const {
  if (isa<SvdOp>(op))
    return getSingularChange(values.with(tangents[0]));
  auto standard = dyn_cast<EighOp>(op);
  bool isLower = standard ? standard.getLower() : cast<GeneralisedEighOp>(op).getLower();
  Formula vectors = bases[0];
  auto map = [&](Value tangent) { return matmul(mirror(values.with(tangent), isLower), vectors); };
  // For `a @ v = w * b @ v`.
  Formula weighted = map(standard ? Value() : tangents[1]);
  Formula residual = map(tangents[0]) - chain(weighted, asRows(values, vectors));
  return {sumAlong(chain(vectors, residual), getRank(values) - 1),
          {matmul(transposed(vectors), residual)},
          -0.5 * matmul(vectors, matmul(transposed(vectors), weighted))};
}

SmallVector<Formula> Spectrum::turnBases(ArrayRef<Formula> angles) const {
  SmallVector<Formula> tangents;
  for (auto [side, basis] : llvm::enumerate(bases)) {
    Formula within = values.with(Value());
    Formula outward = within;
    for (auto [turn, own] : llvm::zip(turns, angles)) {
      if (!isOutward(turn))
        within = turn == Opposite && side == 1 ? within - own : within + own;
      else if ((turn == OutOfRight) == (side == 1))
        outward = own - matmul(basis, matmul(transposed(basis), own));
    }
    // Exactly antisymmetric, so that a function that no rotation changes sees none of the noise.
    tangents.push_back(matmul(basis, 0.5 * (within - transposed(within))) + outward);
  }
  return tangents;
}

//===----------------------------------------------------------------------===//
// Gaps
//===----------------------------------------------------------------------===//

Value Spectrum::getModel(Turn turn) const {
  if (isOutward(turn))
    return bases[turn == OutOfRight];
  ArrayBuilder &arrays = *values.arrays;
  SmallVector<Value> extents = arrays.dims(values);
  extents.push_back(getLength(values));
  return arrays.alloc(values.with(0.0), extents);
}

Formula Spectrum::getGaps(Turn turn, Formula perValue) const {
  if (turn != Alike)
    return addOverPairs(turn, perValue);
  Value model = getModel(turn);
  return asRows(perValue, model) - asColumns(perValue, model);
}

Formula Spectrum::addOverPairs(Turn turn, Formula perValue) const {
  Value model = getModel(turn);
  Formula own = asRows(perValue, model);
  return isOutward(turn) ? own : own + asColumns(perValue, model);
}

Formula Spectrum::getLargest(Formula perValue) const {
  int64_t last = getRank(values) - 1;
  Value largest = values.arrays->reduce(Combiner::Maximum, apply<AbsOp>(perValue), last);
  return spreadAlong(values.with(largest), last, values);
}

Formula Spectrum::hasPair(Turn turn) const {
  Formula model = values.with(getModel(turn));
  return isOutward(turn)
             ? apply<LtOp>(model.with(getLength(model)), model.with(getLength(model, 1)))
             : apply<NotOp>(isOnDiagonal(model));
}

Formula Spectrum::isClose(Turn turn) const {
  // The 1 is for a matrix that is itself only a rounding error.
  Formula reach = std::cbrt(getEpsilon(values)) * (getLargest(values) + 1);
  return apply<AndOp>(hasPair(turn),
                      apply<LeOp>(apply<AbsOp>(getGaps(turn, values)), addOverPairs(turn, reach)));
}

Formula Spectrum::invertFarGaps(Turn turn) const {
  Formula isFar = apply<AndOp>(hasPair(turn), apply<NotOp>(isClose(turn)));
  return keepWhere(isFar, 1 / apply<SelectOp>(isFar, getGaps(turn, values), 1));
}
