// Arithmetic that is exact. The phase `canonicalize` also cancels floats, which is not.

#include "Dialect/Utils/Algebra.h"
#include "Families.h"

namespace tgraph {

/// Rebuilds an i64 sum if that takes fewer ops or terms.
static Value normalizeLinear(Operation *op, ArrayBuilder &arrays) {
  if (!getElementType(op->getResult(0)).isSignlessInteger(64))
    return {};
  LinearForm form = LinearForm::of(op->getResult(0));
  // Copying a wide sum into each of its users would make index arithmetic grow quadratically.
  bool isSmaller =
      form.countOps() < form.opsRead && form.terms.size() <= std::max(2U, op->getNumOperands());
  return isSmaller || form.terms.empty() ? form.build(arrays) : Value();
}

/// x - x, x ^ x -> 0 for integers.
static Value differenceWithItself(Operation *op, ArrayBuilder &arrays) {
  if (isFloat(op->getResult(0)))
    return arrays.refuse("it would be NaN for an infinite float");
  return op->getOperand(0) == op->getOperand(1) ? arrays.number(0, op->getResult(0)) : Value();
}

/// |-x|, ||x|| -> |x|, and |y| -> y where y cannot be negative.
static Value simplifyAbs(AbsOp op, ArrayBuilder &arrays) {
  Value input = op.getInput();
  if (Value negated = getOperandOf<NegOp>(input);
      negated && !getElementType(input).isUnsignedInteger())
    return arrays.make<AbsOp>(negated);
  return isMagnitude(input) || getElementType(input).isUnsignedInteger() ||
                 isKnownNonNegative(input)
             ? input
             : Value();
}

/// A zero cannot meet an infinity in a square, or where a factor is a constant that is neither.
static Value plainProduct(AbsorbingMulOp op, ArrayBuilder &arrays) {
  if (isZeros(op.getLhs()) || isZeros(op.getRhs()))
    return arrays.number(0, op);
  auto isOrdinary = [](Value factor) {
    std::optional<Numbers> numbers = readNumbers(Viewed(factor).getSource());
    return numbers && llvm::all_of(*numbers, [](Number number) {
             return std::isfinite(number.real()) && number.real() != 0;
           });
  };
  return op.getLhs() == op.getRhs() || llvm::any_of(op.getOperands(), isOrdinary)
             ? arrays.make<MulOp>(op.getLhs(), op.getRhs())
             : Value();
}

/// min(min(a, b), a) -> min(a, b), and the same for max.
static Value repeatedBound(Operation *op, ArrayBuilder &) {
  for (unsigned side : {0, 1})
    if (Operation *inner = op->getOperand(side).getDefiningOp();
        inner && inner->getName() == op->getName() && !isFloat(inner->getResult(0)) &&
        llvm::is_contained(inner->getOperands(), op->getOperand(1 - side)))
      return inner->getResult(0);
  return {};
}

void addArithmeticRules(Rules &rules) {
  rules.addForEach<MinimumOp, MaximumOp>(
      "repeated-bound", repeatedBound, "integers, and a bound that the other operand has already");
  rules.add("plain-product", plainProduct, "equal factors, or one that is a finite constant");
  rules.addForEach<AddOp, SubOp, NegOp, MulOp>("normalize-linear", normalizeLinear,
                                               "a sum of i64 that fewer ops can give");
  rules.addForEach<SubOp, XorOp>("difference-with-itself", differenceWithItself, "equal operands");
  rules.add("simplify-abs", simplifyAbs, "a negation, or an input that cannot be negative");
}

} // namespace tgraph
