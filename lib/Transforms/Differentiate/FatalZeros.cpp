#include "FatalZeros.h"

#include "Dialect/Utils/Views.h"

#include <bitset>

using namespace tgraph;

/// A bit for each of the first divisors.
using Divisors = std::bitset<64>;

/// The operands that leave no element of the result finite, if none of their own is.
static ValueRange getSpoilers(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  auto dot = dyn_cast<DotOp>(op);
  if ((dot || reduce) && getStaticSize(getShape(op->getOperand(0))).value_or(0) == 0)
    return {};
  if (isa<AddOp, SubOp, NegOp, MulOp>(op) || (dot && !dot.getAbsorbing()))
    return op->getOperands();
  bool keepsFirst = isa<DivOp>(op) || movesElements(op) || isFloatCast(op) ||
                    (reduce && reduce.getCombiner() == Combiner::Add);
  return op->getOperands().take_front(keepsFirst);
}

DenseSet<Value> tgraph::findFatalZeros(Block &body, const Dependence &activity) {
  DenseMap<Value, size_t> numbers;
  DenseMap<Value, Divisors> spoiled;
  for (Operation &op : body) {
    Divisors own;
    for (Value operand : getSpoilers(&op))
      own |= spoiled.lookup(operand);
    Value divisor = isa<DivOp>(op) ? Viewed(op.getOperand(1)).getSource() : Value();
    if (divisor && getRank(divisor) == 0 && activity.contains(divisor))
      if (size_t number = numbers.try_emplace(divisor, numbers.size()).first->second;
          number < own.size())
        own.set(number);
    if (own.any())
      spoiled[op.getResult(0)] = own;
  }
  Divisors all = Divisors().set();
  for (Value result : body.back().getOperands())
    if (activity.contains(result))
      all &= spoiled.lookup(result);
  DenseSet<Value> fatal;
  for (auto [divisor, number] : numbers)
    if (number < all.size() && all[number])
      fatal.insert(divisor);
  return fatal;
}
