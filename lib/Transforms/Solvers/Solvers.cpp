#include "Expansions.h"
#include "Resolution.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tgraph {
#define GEN_PASS_DEF_SOLVERSPASS
#include "tgraph/Transforms/Passes.h.inc"

static SmallVector<Operation *> findOutermostSolvers(Operation *root) {
  SmallVector<Operation *> solvers;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!op->hasTrait<Solver>())
      return WalkResult::advance();
    solvers.push_back(op);
    return WalkResult::skip();
  });
  return solvers;
}

/// Left to choose, it would take the rules that this phase adds as a reason to go by rows.
static void chooseMode(JacobianOp op) {
  ArrayRef<int64_t> shape = getShape(op.getType());
  if (!op.getMode() && contains<OdeOp, IntegrateOp, RootOp, MinimizeOp, LaplaceOp>(op) &&
      !contains<CustomDerivativeOp>(op) && (shape[0] == kDynamic || shape[1] <= shape[0]))
    op.setMode(JacobianMode::Forward);
}

/// A solver runs its function any number of times, in any order.
static LogicalResult expandOne(Operation *op) {
  if (!isMemoryEffectFree(op))
    return op->emitOpError("cannot solve with a function that may have effects");
  if (isa<LaplaceOp>(op))
    makeInnerSolversQuiet(op);
  Variation variation(op);
  if (failed(variation.verify()) || failed(verifyResolution(op)))
    return failure();
  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op->getLoc());
  Values values =
      TypeSwitch<Operation *, Values>(op).Case<OdeOp, IntegrateOp, RootOp, MinimizeOp, LaplaceOp>(
          [&](auto solver) { return expandSolver(arrays, solver, variation); });
  for (auto [result, value] : llvm::zip(op->getResults(), values))
    result.replaceAllUsesWith(arrays.shapeCast(value, result.getType()));
  op->erase();
  return success();
}

namespace {
struct SolversPass : RulePass<impl::SolversPassBase<SolversPass>, addRulesThatKeepMasks, OdeOp,
                              IntegrateOp, RootOp, MinimizeOp, LaplaceOp, RecoverOp> {
  void getDependentDialects(DialectRegistry &registry) const override {
    RulePass::getDependentDialects(registry);
    registerDerivatives(registry);
  }

  void transform() override {
    func::FuncOp function = getOperation();
    adoptUpstreamOps(function, *this);
    placeLazyOps(function);
    SmallVector<RecoverOp> recoveries;
    function.walk([&](RecoverOp op) { recoveries.push_back(op); });
    llvm::for_each(recoveries, expandRecovery);
    function.walk(chooseMode);
    // From the outside in, since a solver decides which derivatives are taken of those inside it.
    for (applyRules(); !madeInvalidIR; applyRules()) {
      SmallVector<Operation *> solvers = findOutermostSolvers(function);
      if (!count("expand-solver", solvers.size()))
        return;
      if (!llvm::all_of(solvers, [](Operation *op) { return succeeded(expandOne(op)); })) {
        signalPassFailure();
        return;
      }
    }
  }
};
} // namespace
} // namespace tgraph
