#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_LEGALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

static Value dropShapeHint(ShapeHintOp op, ArrayBuilder &arrays) {
  return arrays.shapeCast(op.getInput(), op.getType());
}

static WalkResult stopAtWholeOp(Operation *op) {
  return failure(isa<ShapeHintOp, CumulateOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op) ||
                 (isa<CoreOp>(op) && !isa<RoutineOp>(op)));
}

void legalize(func::FuncOp function, RewriteCounts &counts) {
  adoptUpstreamOps(function, counts);
  placeLazyOps(function);
  if (!function.walk(stopAtWholeOp).wasInterrupted())
    return;
  Rules rules(function.getContext());
  rules.add("drop-shape-hint", dropShapeHint);
  addExpansionRules(rules);
  addRoutineRules(rules);
  simplify(function, rules.freeze(), counts);
}

namespace {
struct LegalizePass : impl::LegalizePassBase<LegalizePass>, RewriteCounts {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerMathLibrary(registry);
  }

  void runOnOperation() override {
    madeInvalidIR = false;
    if (!isHostFunction(getOperation()))
      legalize(getOperation(), *this);
    if (madeInvalidIR)
      signalPassFailure();
  }
};
} // namespace
} // namespace tgraph
