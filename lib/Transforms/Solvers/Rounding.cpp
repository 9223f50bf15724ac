#include "Rounding.h"

#include "Dialect/Utils/Views.h"

namespace tgraph {

namespace {
struct Rounding {
  /// It has the type of `value`.
  Formula estimate(Value value, unsigned depth);
  /// Null for an op with no rule.
  Formula propagate(Operation *op, unsigned depth);
  /// The op again, with what `replace` gives for each operand that is a float.
  Formula rebuild(Operation *op, function_ref<Formula(OpOperand &)> replace);
  Formula get(Value value) const { return fixed(copies.get(point, value)); }

  const Courses &courses;
  const Copies &copies;
  size_t point;
  DenseMap<Value, Value> known = DenseMap<Value, Value>();
};
} // namespace

Formula Rounding::rebuild(Operation *op, function_ref<Formula(OpOperand &)> replace) {
  Values operands = llvm::map_to_vector(op->getOpOperands(), [&](OpOperand &own) -> Value {
    return isFloat(own.get()) ? replace(own) : copies.get(point, own.get());
  });
  ArrayBuilder &arrays = copies.getArrays();
  Operation *again = arrays.builder.clone(*op);
  again->setOperands(operands);
  refineTypes(arrays.builder, again);
  return {arrays, again->getResult(0)};
}

Formula Rounding::propagate(Operation *op, unsigned depth) {
  auto ofOperand = [&](unsigned position) { return estimate(op->getOperand(position), depth); };
  auto reduce = dyn_cast<ReduceOp>(op);
  if (isa<AddOp, SelectOp, JoinOp, MakeVectorOp>(op) || isFloatCast(op) ||
      (movesElements(op) && !isa<CheckOp>(op)) || (reduce && reduce.getCombiner() == Combiner::Add))
    return rebuild(op, [&](OpOperand &own) { return ofOperand(own.getOperandNumber()); });
  if (isa<NegOp, AbsOp, CheckOp>(op))
    return ofOperand(0);
  if (isa<SubOp>(op))
    return ofOperand(0) + ofOperand(1);
  if (isa<MaximumOp, MinimumOp>(op) && op->getNumOperands() == 2)
    return choose(isEqual(get(op->getResult(0)), get(op->getOperand(0))), ofOperand(0),
                  ofOperand(1));
  Formula total{copies.getArrays(), {}};
  for (auto [position, factor] : llvm::enumerate(op->getOperands()))
    if ((isa<MulOp, DotOp>(op) || (isa<DivOp>(op) && position == 0)) && courses.moves(factor))
      total =
          total + rebuild(op, [&](OpOperand &own) {
            return own.getOperandNumber() == position ? ofOperand(position) : abs(get(own.get()));
          });
  return total;
}

Formula Rounding::estimate(Value value, unsigned depth) {
  constexpr unsigned kMaxDepth = 8;
  Formula found{copies.getArrays(), known.lookup(value)};
  if (!found && depth < kMaxDepth && courses.moves(value) && value.getDefiningOp())
    found = propagate(value.getDefiningOp(), depth + 1);
  if (!found)
    found = (getElementType(value).isF64() ? 0x1p-47 : 0x1p-23) * abs(get(value));
  known[value] = found;
  return found;
}

Formula estimateRounding(ValueRange terms, const Courses &courses, const Copies &copies,
                         size_t point) {
  Rounding rounding{courses, copies, point};
  Formula total{copies.getArrays(), {}};
  for (Value term : terms)
    total = total + toReal(rounding.estimate(term, 0));
  // A number that is about to underflow has few digits left.
  return keepWhere(isFiniteNumber(total), total) + kTiny;
}

} // namespace tgraph
