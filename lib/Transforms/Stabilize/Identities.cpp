// Functions that have an accurate form for "one minus it", or that undo each other.

#include "Families.h"

namespace tgraph {

/// exp(x) - 1 -> expm1(x), 1 - sigmoid(x) -> sigmoid(-x), 1 - erf(x) -> erfc(x), and their kin.
static Value absorbConstant(Operation *op, ArrayBuilder &arrays) {
  if (!isFloat(op->getResult(0)))
    return {};
  // With a second term, the constant might be there to cancel that one instead.
  Sum sum = Sum::of(op->getResult(0));
  Operation *function = sum.terms.size() == 1 ? sum.terms[0].value.getOp() : nullptr;
  if (!isa_and_present<ExpOp, Expm1Op, SigmoidOp, ErfOp, ErfcOp>(function))
    return {};
  Value x = sum.terms[0].value.getOperand(0).build(arrays);
  double weight = sum.terms[0].weight;
  double ratio = sum.constant / weight;
  auto times = [&](double factor, Value value) {
    return Sum{0, {{value, factor}}}.build(arrays, value);
  };

  if (isa<ExpOp>(function) && ratio == -1)
    return times(weight, arrays.make<Expm1Op>(x));
  if (isa<Expm1Op>(function) && ratio == 1)
    return times(weight, arrays.make<ExpOp>(x));
  if (isa<SigmoidOp>(function) && ratio == -1)
    return times(-weight, arrays.make<SigmoidOp>(arrays.make<NegOp>(x)));
  if (isa<ErfOp>(function) && std::abs(ratio) == 1)
    return times(sum.constant, arrays.make<ErfcOp>(ratio == 1 ? arrays.make<NegOp>(x) : x));
  if (isa<ErfcOp>(function) && ratio == -1)
    return times(-weight, arrays.make<ErfOp>(x));
  if (isa<ErfcOp>(function) && ratio == -2)
    return times(-weight, arrays.make<ErfcOp>(arrays.make<NegOp>(x)));
  return {};
}

template <typename Outer, typename Inner>
static Value undo(Outer op, ArrayBuilder &arrays) {
  return Viewed(op.getInput()).getOperandOf<Inner>().build(arrays);
}

static Value acoshOfCosh(AcoshOp op, ArrayBuilder &arrays) {
  Value x = Viewed(op.getInput()).getOperandOf<CoshOp>().build(arrays);
  return x ? arrays.make<AbsOp>(x) : Value();
}

/// sqrt(x * x) -> |x|.
static Value rootOfSquare(SqrtOp op, ArrayBuilder &arrays) {
  Value x = getSquared(Viewed(op.getInput())).build(arrays);
  return x ? arrays.make<AbsOp>(x) : Value();
}

void addIdentityRules(Rules &rules) {
  rules.addForEach<AddOp, SubOp>("absorb-constant", absorbConstant);
  rules.add("inverse-pair", undo<Log1pOp, Expm1Op>);
  rules.add("inverse-pair", undo<AsinhOp, SinhOp>);
  rules.add("inverse-pair", undo<SinhOp, AsinhOp>);
  rules.add("inverse-pair", undo<AtanhOp, TanhOp>);
  rules.add("inverse-pair", acoshOfCosh);
  rules.add("inverse-pair", rootOfSquare);
}

} // namespace tgraph
