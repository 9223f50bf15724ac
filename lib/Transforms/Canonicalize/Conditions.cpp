#include "Conditions.h"
#include "Dialect/Utils/Algebra.h"

namespace tgraph {

const Condition *Conditions::get(ArrayBuilder &arrays, const Condition *outer, Value test,
                                 bool wanted) {
  if (outer && outer->test == test && outer->wanted == wanted)
    return outer;
  const Condition *&entry = known[{outer, test, wanted, arrays.builder.getInsertionBlock()}];
  if (!entry) {
    Value own = wanted ? test : arrays.make<NotOp>(test);
    Value whole = outer ? arrays.make<AndOp>(outer->whole, own) : own;
    entry = &made.emplace_back(Condition{outer, test, wanted, own, whole});
  }
  return entry;
}

const Condition *Conditions::conjoin(ArrayBuilder &arrays, const Condition *a, const Condition *b) {
  if (!a || (b && b->outer == a))
    return b;
  if (!b || a == b || a->outer == b)
    return a;
  return b->outer ? get(arrays, a, b->whole) : get(arrays, a, b->test, b->wanted);
}

const Condition *Conditions::findShared(ArrayRef<const Condition *> conditions) {
  if (llvm::is_contained(conditions, nullptr))
    return nullptr;
  for (const Condition *shared : {conditions[0], conditions[0]->outer})
    if (llvm::all_of(conditions,
                     [&](const Condition *own) { return own == shared || own->outer == shared; }))
      return shared;
  return nullptr;
}

Value Conditions::getRest(const Condition *condition, const Condition *shared) {
  if (condition == shared)
    return {};
  return shared ? condition->own : condition->whole;
}

Value conjoin(ArrayBuilder &arrays, Value a, Value b) {
  if (a && b)
    return arrays.make<AndOp>(a, b);
  return a ? a : b;
}

bool areComplements(Value a, Value b) {
  return getOperandOf<NotOp>(a) == b || getOperandOf<NotOp>(b) == a;
}

bool isUniformAlong(Value truths, ArrayRef<int64_t> axes) {
  if (Value opposite = getOperandOf<NotOp>(truths))
    truths = opposite;
  Value small = getOperandOf<BroadcastOp>(truths);
  return llvm::all_of(axes,
                      [&](int64_t axis) { return getShape(small ? small : truths)[axis] == 1; });
}

} // namespace tgraph
