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

/// y - y * sigmoid(x) -> y * sigmoid(-x), as the gradient of a written-out sigmoid needs.
static Value complementOfShare(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  Sum sum = isFloat(result) ? Sum::of(result) : Sum();
  if (sum.constant != 0 || sum.terms.size() != 2)
    return {};
  auto terms = llvm::map_to_vector(sum.terms, [](const Sum::Term &term) {
    Product product = Product::of(term.value);
    product.scale *= term.weight;
    return product;
  });
  bool isFirstLonger = terms[0].numerators.size() > terms[1].numerators.size();
  Product &whole = terms[isFirstLonger];
  const Product &part = terms[!isFirstLonger];
  for (auto [position, share] : llvm::enumerate(part.numerators)) {
    if (!share.is<SigmoidOp>() || whole.getCoefficient() != -part.getCoefficient())
      continue;
    Product rest = part;
    rest.numerators.erase(rest.numerators.begin() + position);
    if (!rest.hasSameFactors(whole))
      continue;
    whole.numerators.push_back(
        arrays.make<SigmoidOp>(arrays.make<NegOp>(share.getOperand(0).build(arrays))));
    return whole.build(arrays, result);
  }
  return {};
}

/// `1 - p` for a sigmoid, or for a join of sigmoids and constants. Null for anything else.
static Value getComplement(ArrayBuilder &arrays, const Viewed &p) {
  auto ofSigmoid = [&](const Viewed &part) {
    Value x = part.getOperandOf<SigmoidOp>().build(arrays);
    return x ? arrays.make<SigmoidOp>(arrays.make<NegOp>(x)) : Value();
  };
  auto join = dyn_cast_if_present<JoinOp>(p.getOp());
  if (!join ||
      llvm::none_of(join.getInputs(), [](const Viewed &part) { return part.is<SigmoidOp>(); }))
    return ofSigmoid(p);
  SmallVector<Value> parts;
  for (Value part : join.getInputs()) {
    Value complement = Viewed(part).is<ConstantOp>()
                           ? arrays.make<SubOp>(arrays.number(1, part), part)
                           : ofSigmoid(part);
    if (!complement)
      return {};
    parts.push_back(arrays.fillLike(complement, part));
  }
  return p.withSource(arrays.join(parts, join.getAxis())).build(arrays);
}

/// The argument of a sigmoid, or of the first sigmoid in a join.
static Viewed getFirstLogit(const Viewed &p) {
  for (unsigned position : llvm::seq(p.is<JoinOp>() ? p.getOp()->getNumOperands() : 0))
    if (Viewed logit = Viewed(p.getOp()->getOperand(position)).getOperandOf<SigmoidOp>())
      return logit;
  return p.getOperandOf<SigmoidOp>();
}

/// p - q -> (1 - q) - (1 - p) where p is near 1, as in the tail of an ordered logistic.
static Value differenceOfSigmoids(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  Sum sum = isFloat(result) ? Sum::of(result) : Sum();
  if (sum.constant != 0 || sum.terms.size() != 2 || sum.terms[0].weight != -sum.terms[1].weight)
    return {};
  Viewed &p = sum.terms[0].value;
  Viewed &q = sum.terms[1].value;
  // Where q is 1 - p already, the other form would be this one again.
  if (Viewed a = getFirstLogit(p), b = getFirstLogit(q); a && b && areOpposite(a, b)) {
    if (!p.is<SigmoidOp>() || !q.is<SigmoidOp>())
      return {};
    Value half = arrays.make<MulOp>(arrays.number(0.5, result), a.build(arrays));
    return Sum{0, {{arrays.make<TanhOp>(half), sum.terms[0].weight}}}.build(arrays, result);
  }
  Value notP = getComplement(arrays, p);
  Value notQ = notP ? getComplement(arrays, q) : Value();
  if (!notQ)
    return {};
  Value isHigh = arrays.make<LtOp>(arrays.number(0.5, result), p.build(arrays));
  p = arrays.make<SelectOp>(isHigh, notQ, p.build(arrays));
  q = arrays.make<SelectOp>(isHigh, notP, q.build(arrays));
  return sum.build(arrays, result);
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
  rules.addForEach<AddOp, SubOp>(
      "absorb-constant", absorbConstant,
      "a constant plus one exp, expm1, sigmoid, erf or erfc that has a form for it");
  rules.addForEach<AddOp, SubOp>("complement-of-share", complementOfShare, "y - y * sigmoid(x)");
  rules.addForEach<AddOp, SubOp>("difference-of-sigmoids", differenceOfSigmoids,
                                 "a difference of two sigmoids");
  rules.add("inverse-pair", undo<Log1pOp, Expm1Op>, "an input that is the inverse function");
  rules.add("inverse-pair", undo<AsinhOp, SinhOp>, "an input that is the inverse function");
  rules.add("inverse-pair", undo<SinhOp, AsinhOp>, "an input that is the inverse function");
  rules.add("inverse-pair", undo<AtanhOp, TanhOp>, "an input that is the inverse function");
  rules.add("inverse-pair", acoshOfCosh, "an input that is the inverse function");
  rules.add("inverse-pair", rootOfSquare, "an input that is the inverse function");
}

} // namespace tgraph
