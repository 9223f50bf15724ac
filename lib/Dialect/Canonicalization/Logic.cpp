// Comparisons and selects.

#include "Dialect/Utils/Algebra.h"
#include "Families.h"

namespace tgraph {

static Value compareWithItself(Operation *op, ArrayBuilder &arrays) {
  if (op->getOperand(0) != op->getOperand(1) || (isFloat(op->getOperand(0)) && !isa<LtOp>(op)))
    return {};
  return arrays.truth(isa<LeOp, EqOp>(op));
}

/// The least that `a - b` can be, if both are sums of sizes and it cannot be negative.
static std::optional<int64_t> getLeastExcess(Value a, Value b) {
  if (!a.getType().isSignlessInteger(64) || !b.getType().isSignlessInteger(64))
    return std::nullopt;
  // Without the constants, which may be negative, neither side can overflow.
  LinearForm excess = LinearForm::of(a);
  LinearForm other = LinearForm::of(b);
  auto isNearSize = [](LinearForm form) {
    form.constant = form.constant < 0 ? ~form.constant : form.constant;
    return form.isSize();
  };
  if (!isNearSize(excess) || !isNearSize(other))
    return std::nullopt;
  excess.add(other, -1);
  return excess.isSize() ? std::optional(excess.constant) : std::nullopt;
}

/// n < n + 1, max(n, 0) and so on, where n is a size.
static Value orderOfSizes(Operation *op, ArrayBuilder &arrays) {
  Value lhs = op->getOperand(0);
  Value rhs = op->getOperand(1);
  int64_t above = getLeastExcess(lhs, rhs).value_or(-1);
  int64_t below = getLeastExcess(rhs, lhs).value_or(-1);
  if (above < 0 && below < 0)
    return {};
  if (isa<MaximumOp, MinimumOp>(op))
    return isa<MaximumOp>(op) == (above >= 0) ? lhs : rhs;
  if (isa<LtOp>(op))
    return below > 0 || above >= 0 ? arrays.truth(below > 0) : Value();
  if (isa<LeOp>(op))
    return below >= 0 || above > 0 ? arrays.truth(below >= 0) : Value();
  if (above > 0 || below > 0 || above == below)
    return arrays.truth(isa<EqOp>(op) == (above == below));
  return {};
}

/// x & false, x | true.
static Value absorbingOperand(Operation *op, ArrayBuilder &) {
  Type type = getElementType(op->getResult(0));
  Numbers absorbing = {makeNumber(type, isa<AndOp>(op) ? 0 : -1)};
  for (Value operand : op->getOperands())
    if (getRank(operand) == 0 && readNumbers(operand) == absorbing)
      return operand;
  return op->getOperand(0) == op->getOperand(1) ? op->getOperand(0) : Value();
}

static Value integersAreFinite(Operation *op, ArrayBuilder &arrays) {
  return isFloat(op->getOperand(0)) ? Value() : arrays.truth(false);
}

/// exp(x) < 0 -> false, as in the density of every variable that is sampled as its logarithm.
static Value neverNegative(LtOp op, ArrayBuilder &arrays) {
  Value lhs = op->getOperand(0);
  return isFloat(lhs) && matchScalar(op->getOperand(1)) == 0 &&
                 isa_and_present<ExpOp, AbsOp, SqrtOp, SigmoidOp, SoftplusOp>(lhs.getDefiningOp())
             ? arrays.truth(false)
             : Value();
}

static Value selectOfNot(SelectOp op, ArrayBuilder &arrays) {
  Value condition = getOperandOf<NotOp>(op.getCondition());
  return condition ? arrays.make<SelectOp>(condition, op.getOnFalse(), op.getOnTrue()) : Value();
}

/// select(c, select(c, a, b), d) -> select(c, a, d).
static Value selectOfSameCondition(SelectOp op, ArrayBuilder &arrays) {
  SmallVector<Value> operands = op->getOperands();
  for (unsigned arm : {1, 2})
    if (getOperandOf<SelectOp>(operands[arm]) == op.getCondition())
      operands[arm] = operands[arm].getDefiningOp()->getOperand(arm);
  return llvm::equal(operands, op->getOperands()) ? Value() : arrays.make<SelectOp>(operands);
}

void addLogicRules(Rules &rules) {
  rules.addForEach<LtOp, LeOp, EqOp, NeOp>("compare-with-itself", compareWithItself,
                                           "equal operands that cannot be NaN");
  rules.addForEach<LtOp, LeOp, EqOp, NeOp, MaximumOp, MinimumOp>(
      "order-of-sizes", orderOfSizes, "sums of sizes whose order is known");
  rules.addForEach<AndOp, OrOp>("absorbing-operand", absorbingOperand,
                                "equal operands, or a constant that decides the result");
  rules.addForEach<IsNanOp, IsInfOp>("integers-are-finite", integersAreFinite,
                                     "an integer or a bool");
  rules.add("never-negative", neverNegative, "a function that is never below the constant 0");
  rules.add("select-of-not", selectOfNot, "a negated condition");
  rules.add("select-of-same-condition", selectOfSameCondition,
            "an arm that is a select on the same condition");
}

} // namespace tgraph
