#include "Dialect/Utils/Algebra.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_UNCANONICALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// max(-x) -> -min(x). Not for integers, whose lowest value is its own negation.
static Value extremeOfNegation(ReduceOp op, ArrayBuilder &arrays) {
  Value x = getOperandOf<NegOp>(op.getInput());
  bool isMaximum = op.getCombiner() == Combiner::Maximum;
  if (!x || !isFloat(x) || (!isMaximum && op.getCombiner() != Combiner::Minimum))
    return {};
  return arrays.make<NegOp>(
      arrays.reduce(isMaximum ? Combiner::Minimum : Combiner::Maximum, x, op.getAxes()));
}

/// argmax(-x) -> argmin(x), for floats.
static Value argmaxOfNegation(RoutineOp op, ArrayBuilder &arrays) {
  Viewed x = op.is(RoutineKind::Argmax) ? Viewed(op.getOperand(0)).getOperandOf<NegOp>() : Viewed();
  return x && isFloat(x.getSource()) && getRank(x.getSource()) > 0
             ? arrays.routine("argmin", x.build(arrays))[0]
             : Value();
}

/// a + -b, -b + a -> a - b.
static Value addOfNegation(AddOp op, ArrayBuilder &arrays) {
  if (op.getNumOperands() != 2)
    return {};
  for (unsigned side : {1, 0})
    if (Value negated = getOperandOf<NegOp>(op.getOperand(side)))
      return arrays.make<SubOp>(op.getOperand(1 - side), negated);
  return {};
}

/// a - -b -> a + b.
static Value subOfNegation(SubOp op, ArrayBuilder &arrays) {
  Value negated = getOperandOf<NegOp>(op.getRhs());
  return negated ? arrays.make<AddOp>(op.getLhs(), negated) : Value();
}

/// Whether the elements of `quotient` are only multiplied, and then added up with others.
static bool feedsOnlySums(Value quotient) {
  constexpr size_t kMaxValues = 32;
  SetVector<Value> values;
  values.insert(quotient);
  for (size_t next = 0; next < values.size() && next < kMaxValues; ++next)
    for (Operation *user : values[next].getUsers()) {
      auto sum = dyn_cast<ReduceOp>(user);
      auto scatter = dyn_cast<ScatterOp>(user);
      if (isa<DimOp, DotOp>(user) || (sum && sum.getCombiner() == Combiner::Add) ||
          (scatter && scatter.getUpdate() == Update::Add))
        continue;
      // A difference would show the rounding of each quotient, as in x / s - 1.
      if (!isa<MulOp, AbsorbingMulOp, NegOp>(user) &&
          (next == 0 || !isa<AddOp, SubOp, DivOp, SelectOp, CheckOp>(user)))
        return false;
      values.insert(user->getResult(0));
    }
  return values.size() <= kMaxValues;
}

/// sum(x / s) -> sum(x * (1 / s)), which is as if `s` had been rounded once more. Dividing the sum
/// instead could overflow.
static Value divisorOutOfSum(DivOp op, ArrayBuilder &arrays) {
  constexpr int64_t kMinTerms = 64;
  Value divisor = op.getRhs();
  if (getRank(divisor) > 0 || !divisor.getType().isF64() ||
      getStaticSize(getShape(op.getType())).value_or(kMinTerms) < kMinTerms || !feedsOnlySums(op))
    return {};
  // The reciprocal of a tiny divisor would overflow.
  auto number = [&](double value) { return arrays.number(value, divisor); };
  Value scale =
      arrays.make<SelectOp>(arrays.make<LtOp>(arrays.make<AbsOp>(divisor), number(0x1p-1000)),
                            number(0x1p100), number(1));
  return arrays.make<MulOp>(arrays.make<MulOp>(op.getLhs(), scale),
                            arrays.make<DivOp>(number(1), arrays.make<MulOp>(divisor, scale)));
}

static void addUncanonicalRules(Rules &rules) {
  rules.add("extreme-of-negation", extremeOfNegation, "a maximum or minimum of negated floats");
  rules.add("argmax-of-negation", argmaxOfNegation, "the routine argmax, on negated floats");
  rules.add("divisor-out-of-sum", divisorOutOfSum,
            "a float64 scalar divisor of many terms that only sums read");
  rules.add("add-of-negation", addOfNegation, "two terms, one of them negated");
  rules.add("sub-of-negation", subOfNegation, "a negated right operand");
}

void populateUncanonicalizePatterns(RewritePatternSet &patterns) {
  populate(patterns, addUncanonicalRules);
}

namespace {
struct UncanonicalizePass
    : RulePass<impl::UncanonicalizePassBase<UncanonicalizePass>, addUncanonicalRules> {};
} // namespace
} // namespace tgraph
