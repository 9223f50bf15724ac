#include "../Support/RulePass.h"
#include "Families.h"

namespace tgraph {
#define GEN_PASS_DEF_STABILIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

std::optional<ExponentialPair> ExponentialPair::of(Value value) {
  Sum sum = Sum::of(value);
  if (sum.constant != 0 || sum.terms.size() != 2)
    return std::nullopt;
  ExponentialPair pair{
      {getOperandOf<ExpOp>(sum.terms[0].value), getOperandOf<ExpOp>(sum.terms[1].value)},
      {sum.terms[0].weight, sum.terms[1].weight}};
  bool matches = pair.exponents[0] && pair.exponents[1] &&
                 std::abs(pair.weights[0]) == std::abs(pair.weights[1]);
  return matches ? std::optional(pair) : std::nullopt;
}

Value ExponentialPair::getGap(ArrayBuilder &arrays, unsigned own) const {
  // Not a select with a zero arm, which would be taken for a gradient's mask.
  Value areEqual = arrays.make<EqOp>(exponents[0], exponents[1]);
  auto finite = [&](Value x) { return arrays.make<SelectOp>(areEqual, arrays.number(1, x), x); };
  return arrays.make<SubOp>(finite(exponents[1 - own]), finite(exponents[own]));
}

static void addStabilizeRules(Rules &rules) {
  addCanonicalRules(rules);
  addIdentityRules(rules);
  addLogarithmRules(rules);
  addFactorRules(rules);
}

namespace {
struct StabilizePass : RulePass<impl::StabilizePassBase<StabilizePass>, addStabilizeRules> {
  void runOnOperation() override {
    // The rules go first: for two terms they have forms that are both cheaper and more accurate.
    applyRules();
    if (count("shift-exponents", shiftExponents(getOperation())))
      applyRules();
  }
};
} // namespace
} // namespace tgraph
