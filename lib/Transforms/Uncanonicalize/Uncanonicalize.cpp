#include "Dialect/Utils/Algebra.h"
#include "Rewriting/RulePass.h"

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
  Viewed x = op.getCallee() == "argmax" ? Viewed(op.getOperand(0)).getOperandOf<NegOp>() : Viewed();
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

static void addUncanonicalRules(Rules &rules) {
  rules.add("extreme-of-negation", extremeOfNegation, "a maximum or minimum of negated floats");
  rules.add("argmax-of-negation", argmaxOfNegation, "the routine argmax, on negated floats");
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
