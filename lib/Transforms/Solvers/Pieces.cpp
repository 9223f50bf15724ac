#include "Pieces.h"

#include "Dialect/Utils/Views.h"

#include <numbers>

namespace tgraph {

SmallVector<std::pair<Value, Value>, 2> getMeetings(Operation *op) {
  if (isa<LtOp, LeOp, MaximumOp, MinimumOp>(op) && op->getNumOperands() == 2)
    return {{op->getOperand(0), op->getOperand(1)}};
  if (isa<ClipOp>(op))
    return {{op->getOperand(0), op->getOperand(1)}, {op->getOperand(0), op->getOperand(2)}};
  if (isa<AbsOp, SignOp>(op))
    return {{op->getOperand(0), {}}};
  if (auto search = dyn_cast<SearchSortedOp>(op); search && isFloat(search.getKeys()))
    if (Value key = getSplat(search.getKeys()))
      return {{search.getSorted(), key}};
  return {};
}

Values getBranchCuts(Operation *op) {
  using enum UnaryComplexFunction;
  auto unary = dyn_cast<ComplexUnaryOp>(op);
  if (unary && llvm::is_contained({Atan, Asinh}, unary.getFunction()))
    return {op->getOperand(0)};
  if (unary && llvm::is_contained({Sqrt, Log, Asin, Acos, Acosh, Atanh}, unary.getFunction()))
    return {op->getOperand(1)};
  if (auto binary = dyn_cast<ComplexBinaryOp>(op);
      binary && binary.getFunction() == BinaryComplexFunction::Pow)
    return {op->getOperand(1)};
  if (isa<Atan2Op>(op))
    return op->getOperands();
  return {};
}

Formula widenZero(Formula x) {
  x = toReal(x);
  return choose(isEqual(x, 0), kTiny * apply<SignOp>(1 / x), x);
}

bool isExtremum(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce && llvm::is_contained({Combiner::Maximum, Combiner::Minimum}, reduce.getCombiner());
}

bool givesVectors(Operation *op) {
  return isa<SvdOp, EighOp, GeneralisedEighOp>(op) &&
         llvm::any_of(op->getResults(), [&](OpResult result) {
           return result.getResultNumber() != (isa<SvdOp>(op) ? 1 : 0) && !result.use_empty();
         });
}

static bool readsFloat(Operation *op) {
  return llvm::any_of(op->getOperands(),
                      [](Value v) { return isArrayType(v.getType()) && isFloat(v); });
}

/// What is squared and added up under a square root, which has a kink where all of them are 0.
static Values getSquaredTerms(Operation *op) {
  if (auto unary = dyn_cast<ComplexUnaryOp>(op);
      unary && unary.getFunction() == UnaryComplexFunction::Abs)
    return op->getOperands();
  if (!isa<SqrtOp, PowOp>(op) || (isa<PowOp>(op) && Viewed(op->getOperand(1)).getNumber() != 0.5))
    return {};
  Values squared;
  SetVector<Value> terms;
  terms.insert(op->getOperand(0));
  for (size_t next = 0; next < terms.size(); ++next) {
    Operation *maker = terms[next].getDefiningOp();
    if (!maker || maker->getBlock() != op->getBlock())
      continue;
    if (isa<PowOp, DotOp, MulOp>(maker))
      llvm::append_range(squared, maker->getOperands());
    if (isa<AddOp, MulOp, DivOp, ReduceOp>(maker) || movesElements(maker))
      terms.insert_range(
          llvm::make_filter_range(maker->getOperands(), [](Value v) { return isFloat(v); }));
  }
  return squared;
}

bool canJump(Operation *op) {
  if (!readsFloat(op))
    return false;
  if (!getBranchCuts(op).empty())
    return true;
  auto element = dyn_cast<ElementOp>(op);
  return element ? element.getFacts().slope == ElementFacts::Slope::None || isa<ModOp>(op) ||
                       (isa<CastOp>(op) && !isFloat(op->getResult(0)))
                 : isa<SearchSortedOp, ArgMaxOp, ArgSortRowsOp>(op) || givesVectors(op);
}

bool canKink(Operation *op) {
  return readsFloat(op) &&
         (isa<MaximumOp, MinimumOp, ClipOp, AbsOp, SortOp, SvdOp, EighOp, GeneralisedEighOp>(op) ||
          isExtremum(op) || !getSquaredTerms(op).empty());
}

Formula getAges(Formula times, Formula jumps) {
  ArrayBuilder &arrays = *times.arrays;
  Value grid = arrays.alloc(times.with(0.0), {arrays.dim(times, 0), arrays.dim(jumps, 0)});
  return asColumns(times, grid) - asRows(jumps, grid);
}

/// The part of each column along a direction that no symmetry favours.
static Formula projectColumns(Formula matrix) {
  ArrayBuilder &arrays = *matrix.arrays;
  Formula rows = toReal(matrix.with(arrays.iota(getLength(matrix, 1))));
  return sumAlong(toReal(matrix) * asColumns(sqrt(rows + std::numbers::pi), matrix),
                  getRank(matrix) - 2);
}

/// Where two values cross, their vectors change places.
static Formula compareNeighbours(Formula projections) {
  auto [lower, upper] = getNeighbours(abs(projections));
  return lower < upper;
}

Parts getPieces(Operation *op, const Copies &copies) {
  ArrayBuilder &arrays = copies.getArrays();
  auto get = [&](Value value) { return copies.get(0, value); };
  if (isa<ModOp>(op))
    return {apply<FloorDivOp>(get(op->getOperand(0)), get(op->getOperand(1)))};
  if (auto ode = dyn_cast<OdeOp>(op))
    return {getAges(get(ode.getTimes()), get(ode.getJumps()[0])) > 0};
  if (isa<EighOp, GeneralisedEighOp>(op))
    return {compareNeighbours(projectColumns(get(op->getResult(1))))};
  if (auto svd = dyn_cast<SvdOp>(op)) {
    Value count = getLength(get(svd.getValues()));
    Formula left = fit(projectColumns(get(svd.getU())), count);
    // Where a value touches 0, one of its two vectors turns round.
    return {compareNeighbours(left),
            left * fit(projectColumns(transposed(get(svd.getVt()))), count) < 0};
  }
  if (isa<SortOp>(op)) {
    Formula x = get(op->getOperand(0));
    return {x.with(arrays.apply<ArgSortRowsOp>(arrays.expandDims(x, getRank(x))))};
  }
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    Formula x = get(op->getOperand(0));
    return {isEqual(x, spreadAlong(get(op->getResult(0)), reduce.getAxes(), x))};
  }
  Parts pieces =
      llvm::map_to_vector(getBranchCuts(op), [&](Value cut) { return widenZero(get(cut)) < 0; });
  if (canKink(op))
    for (auto [left, right] : getMeetings(op))
      pieces.push_back(right ? get(left) < get(right) : get(left) < 0);
  for (Value term : getSquaredTerms(op))
    pieces.push_back(get(term) < 0);
  if (!pieces.empty())
    return pieces;
  if (canJump(op))
    return {get(op->getResult(0))};
  // It is watched for a pole that goes into it.
  return llvm::map_to_vector(op->getOperands(), [&](Value operand) { return get(operand) < 0; });
}

} // namespace tgraph
