#include "FarOut.h"

#include "Courses.h"
#include "Expansions.h"

namespace tgraph {

/// A sum, without those of its terms that are not finite.
static Formula addFiniteTerms(Formula sum, DenseMap<Value, Value> &known) {
  if (Value earlier = known.lookup(sum))
    return sum.with(earlier);
  Operation *maker = sum.value.getDefiningOp();
  if (!isa_and_present<AddOp, SubOp>(maker))
    return keepWhere(isFiniteNumber(sum), sum);
  Formula total = addFiniteTerms(sum.with(maker->getOperand(0)), known);
  for (Value operand : maker->getOperands().drop_front()) {
    Formula term = addFiniteTerms(sum.with(operand), known);
    total = isa<SubOp>(maker) ? total - term : total + term;
  }
  known[sum] = total;
  return total;
}

Formula callFarOut(const Variation &variation, const Parts &parameters, Formula point) {
  constexpr double kUnderflow = -750;
  Formula result = variation.call(parameters, {point});
  SetVector<Value> factors;
  factors.insert(result);
  DenseMap<Value, Value> sums;
  for (size_t next = 0; next < factors.size(); ++next) {
    Operation *maker = factors[next].getDefiningOp();
    if (isa_and_present<MulOp>(maker))
      factors.insert_range(maker->getOperands());
    else if (isa_and_present<ExpOp>(maker) &&
             isa_and_present<AddOp, SubOp>(maker->getOperand(0).getDefiningOp()))
      result = dropWhere(addFiniteTerms(point.with(maker->getOperand(0)), sums) < kUnderflow &
                             isEqual(result, 0),
                         result);
  }
  return result;
}

/// The function, with NaN where `isLenient` holds and it fails a check.
static Formula callWithLenientChecks(const Variation &variation, const Parts &parameters,
                                     Formula point, Formula isLenient, IRMapping &copies) {
  ArrayBuilder &arrays = *point.arrays;
  Formula result = variation.call(parameters, {point}, &copies);
  Courses courses(variation.getBody());
  if (courses.mayBeRagged())
    return result;
  OpBuilder::InsertionGuard guard(arrays.builder);
  variation.getBody().walk([&](CheckOp original) {
    if (!courses.moves(original.getCondition()) || !isFloat(original.getResult()))
      return;
    auto check = cast<CheckOp>(copies.lookup(original.getOperation()));
    arrays.builder.setInsertionPoint(check);
    Formula holds = point.with(check.getCondition());
    check.getInputMutable().assign(choose(holds, point.with(check.getInput()), NAN));
    check.getConditionMutable().assign(holds | isLenient);
  });
  return result;
}

Formula callLeniently(const Variation &variation, const Parts &parameters, Formula point,
                      Formula isLenient) {
  auto stopAtSolver = [](Operation *op) { return WalkResult(failure(op->hasTrait<Solver>())); };
  IRMapping copies;
  Formula result = point;
  auto call = [&] {
    result = callWithLenientChecks(variation, parameters, point, isLenient, copies);
  };
  auto callQuietly = [&] {
    call();
    variation.getBody().walk([&](Operation *op) {
      if (op->hasTrait<Solver>())
        makeQuiet(copies.lookup(op));
    });
  };
  if (variation.getBody().walk(stopAtSolver).wasInterrupted())
    branch(isLenient, result, callQuietly, call);
  else
    call();
  return result;
}

} // namespace tgraph
