// Divisions, which take several times as long as other arithmetic.

#include "Dialect/Utils/Algebra.h"
#include "Families.h"

namespace tgraph {

/// Whether `block` computes `a / b` anyway.
static bool isDivided(Value a, Value b, Block *block) {
  int budget = 8;
  for (Operation *user : a.getUsers()) {
    auto quotient = dyn_cast<DivOp>(user);
    if (quotient && quotient.getLhs() == a && quotient.getRhs() == b && user->getBlock() == block)
      return true;
    if (--budget == 0)
      break;
  }
  return false;
}

/// g * a / (b * b) -> (g / b) * (a / b). That is the gradient of a / b by b, and its factors are
/// the gradient by a and the quotient itself.
static Value reuseQuotients(DivOp op, ArrayBuilder &arrays) {
  Value b = getSquared(op.getRhs());
  Value negated = getOperandOf<NegOp>(op.getLhs());
  auto product = (negated ? negated : op.getLhs()).getDefiningOp<MulOp>();
  if (!b || !product || product.getNumOperands() != 2 ||
      !llvm::all_of(product.getInputs(), [&](Value x) { return isDivided(x, b, op->getBlock()); }))
    return {};
  Value result = arrays.make<MulOp>(arrays.make<DivOp>(product.getOperand(0), b),
                                    arrays.make<DivOp>(product.getOperand(1), b));
  return negated ? arrays.make<NegOp>(result) : result;
}

/// x % 8 -> x & 7, for a negative x too, because a remainder has the sign of its divisor.
static Value remainderAsMask(ModOp op, ArrayBuilder &arrays) {
  Value divisor = op.getRhs();
  std::optional<Numbers> numbers = isFloat(divisor) ? std::nullopt : readNumbers(divisor);
  auto isPowerOfTwo = [](Number n) { return n.integer > 0 && llvm::isPowerOf2_64(n.integer); };
  if (!numbers || !llvm::all_of(*numbers, isPowerOfTwo))
    return {};
  return arrays.make<AndOp>(op.getLhs(), arrays.make<SubOp>(divisor, arrays.number(1, divisor)));
}

void addDivisionRules(Rules &rules) {
  rules.add("reuse-quotients", reuseQuotients,
            "g * a / (b * b), where g / b and a / b are computed anyway");
  rules.add("remainder-as-mask", remainderAsMask,
            "an integer divisor that is a constant power of 2");
}

} // namespace tgraph
