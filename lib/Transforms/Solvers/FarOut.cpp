#include "FarOut.h"

#include "Courses.h"

namespace tgraph {

/// The values that ops of these kinds make `root` from, and `root` itself.
template <typename... Ops>
static SetVector<Value> collectOperands(Value root) {
  SetVector<Value> all;
  all.insert(root);
  for (size_t next = 0; next < all.size(); ++next)
    if (Operation *maker = all[next].getDefiningOp(); isa_and_present<Ops...>(maker))
      all.insert_range(maker->getOperands());
  return all;
}

Formula callFarOut(const Variation &variation, const Parts &parameters, Formula point) {
  constexpr double kUnderflow = 750;
  Formula result = variation.call(parameters, {point});
  for (Value factor : collectOperands<MulOp>(result)) {
    auto exponential = factor.getDefiningOp<ExpOp>();
    if (!exponential)
      continue;
    auto terms = collectOperands<AddOp, SubOp>(exponential->getOperand(0));
    if (terms.size() == 1)
      continue;
    Formula isFar = makeFlag(*point.arrays, false);
    for (Value term : llvm::drop_begin(terms))
      isFar = isFar | (abs(point.with(term)) > kUnderflow & isFiniteNumber(point.with(term)));
    result = dropWhere(isFar & isEqual(point.with(factor), 0) & isEqual(result, 0), result);
  }
  return result;
}

Formula callLeniently(const Variation &variation, const Parts &parameters, Formula point,
                      Formula isLenient) {
  IRMapping copies;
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

} // namespace tgraph
