#include "ClosePairs.h"
#include "Dialect/Utils/Matrices.h"
#include "Hazards.h"
#include "MatrixRules.h"
#include "Models.h"
#include "Requests.h"
#include "Tape.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"
#include "Transforms/Utils/RunningTotals.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace tgraph {
#define GEN_PASS_DEF_DIFFERENTIATEPASS
#include "tgraph/Transforms/Passes.h.inc"

void registerDerivatives(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, TGraphDialect *) {
    for (auto attachRules :
         {attachElementRules, attachTensorRules, attachReductionRules, attachProductRules,
          attachSolverRules, attachSparseRules, attachDeterminantRules, attachDecompositionRules,
          attachComplexRules, attachBranchRules, attachLoopRules})
      attachRules(context);
  });
  registry.addExtension(
      +[](MLIRContext *context, arith::ArithDialect *) { attachUpstreamRules(context, "arith"); });
  registry.addExtension(
      +[](MLIRContext *context, math::MathDialect *) { attachUpstreamRules(context, "math"); });
}

/// The requests that have no other inside them.
static SmallVector<Operation *> findInnermostRequests(Operation *root) {
  SmallVector<Operation *> requests;
  Operation *last = nullptr;
  root->walk([&](Operation *op) {
    if (!op->hasTrait<Request>())
      return;
    if (!last || !op->isAncestor(last))
      requests.push_back(op);
    last = op;
  });
  return requests;
}

/// A request repeats and reorders its body, and cannot follow a value through memory.
static LogicalResult refuseEffects(Operation *request) {
  auto stopAtEffect = [](Operation *op) -> WalkResult {
    if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() || isMemoryEffectFree(op))
      return WalkResult::advance();
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' has no derivative and no batched form: it may have effects";
  };
  return failure(request->getRegion(0).walk(stopAtEffect).wasInterrupted());
}

/// Drops the ops that steer derivatives, wherever no derivative is still to be taken.
static size_t dropSpentMarkers(Operation *root) {
  size_t dropped = 0;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<JvpOp, VjpOp, JacobianOp>(op))
      return WalkResult::skip();
    if (!isa<StopGradientOp, NoDerivativeOp, CustomDerivativeOp>(op))
      return WalkResult::advance();
    OpBuilder builder(op);
    for (auto [result, value] : llvm::zip(op->getResults(), op->getOperands()))
      result.replaceAllUsesWith(
          ArrayBuilder(builder, op->getLoc()).shapeCast(value, result.getType()));
    op->erase();
    ++dropped;
    return WalkResult::skip();
  });
  return dropped;
}

/// The rule of a loop serves them, and divides by nothing.
static void writeOutNonlinearTotals(Block &body) {
  body.walk([](CumulateOp op) {
    if (op.getCombiner() == Combiner::Add || !isFloat(op))
      return;
    OpBuilder builder(op);
    ArrayBuilder arrays(builder, op.getLoc());
    op.replaceAllUsesWith(arrays.shapeCast(cumulateBySlices(op, arrays), op.getType()));
    op.erase();
  });
}

namespace {
struct DifferentiatePass
    : RulePass<impl::DifferentiatePassBase<DifferentiatePass>, addRulesThatKeepMasks, JvpOp, VjpOp,
               JacobianOp, MatrixEntriesOp, BatchOp, StopGradientOp, NoDerivativeOp,
               CustomDerivativeOp> {
  using RulePass::RulePass;

  void getDependentDialects(DialectRegistry &registry) const override {
    RulePass::getDependentDialects(registry);
    registerDerivatives(registry);
  }

  void transform() override {
    func::FuncOp function = getOperation();
    adoptUpstreamOps(function, *this);
    if (contains<JvpOp, VjpOp, JacobianOp, MatrixEntriesOp, BatchOp>(function))
      placeLazyOps(function);
    count("drop-marker", dropSpentMarkers(function));
    count("batch-stateless-loop", batchStatelessLoops(function));
    while (!madeInvalidIR) {
      SmallVector<Operation *> requests = findInnermostRequests(function);
      if (requests.empty())
        return;
      if (!expandAll(requests)) {
        signalPassFailure();
        return;
      }
      unmarkClosePairs(function);
      count("drop-marker", dropSpentMarkers(function));
      applyRules();
    }
  }

  void checkpointLoops(VjpOp op) {
    if (!contains<ScanOp>(op))
      return;
    Block &body = *op.getBody();
    Dependence activity = findActivity(body);
    SmallVector<ScanOp> loops;
    body.walk([&](ScanOp scan) {
      if (llvm::any_of(scan.getResults(), [&](Value result) { return activity.contains(result); }))
        loops.push_back(scan);
    });
    for (ScanOp scan : loops)
      count("checkpoint-loop", addCheckpoints(scan, maxTapeBytes));
  }

  LogicalResult prepare(Operation *request, unsigned order) {
    Block &body = request->getRegion(0).front();
    count("model-root", modelRoots(body));
    // A limit has requests of its own, a few deep.
    for (bool mayHaveMore = count("model-tie", modelTies(body, order)); mayHaveMore;) {
      SmallVector<Operation *> inner = findInnermostRequests(request);
      mayHaveMore = inner[0] != request;
      if (mayHaveMore && !expandAll(inner))
        return failure();
    }
    count("model-limit", modelLimits(body));
    writeOutNonlinearTotals(body);
    if (auto reverse = dyn_cast<VjpOp>(request)) {
      // The reverse of a branch does its work again, and that of each branch inside it.
      count("unnest-branches", unnestBranches(body));
      checkpointLoops(reverse);
    }
    count("mark-close-pairs", markClosePairs(request));
    markHazards(body, order);
    return success();
  }

  bool expandAll(ArrayRef<Operation *> requests) {
    return llvm::all_of(requests, [&](Operation *op) { return succeeded(expand(op)); });
  }

  LogicalResult expand(Operation *op) {
    if (auto matrix = dyn_cast<JacobianOp>(op))
      if (count("read-without-jacobian", answerReaders(matrix)) && op->use_empty()) {
        op->erase();
        return success();
      }
    unsigned order = isa<JvpOp, VjpOp>(op) ? countDerivatives(op) + 1 : 0;
    DenseSet<Operation *> written = order > 1 ? findSteps(op) : DenseSet<Operation *>();
    Operation *before = op->getPrevNode();
    if (failed(refuseEffects(op)) || (order > 0 && failed(prepare(op, order))))
      return failure();
    OpBuilder builder(op);
    ArrayBuilder arrays(builder, op->getLoc());
    FailureOr<SmallVector<Value>> values =
        llvm::TypeSwitch<Operation *, FailureOr<SmallVector<Value>>>(op)
            .Case<JvpOp, VjpOp, JacobianOp, MatrixEntriesOp, BatchOp>(
                [&](auto request) { return expandRequest(arrays, request); });
    if (failed(values))
      return failure();
    count("expand-request");
    Block::iterator first = before ? std::next(before->getIterator()) : op->getBlock()->begin();
    for (Operation &made : llvm::make_range(first, op->getIterator())) {
      dropHazards(&made);
      if (order > 1)
        settleSteps(&made, written);
    }
    for (auto [result, value] : llvm::zip(op->getResults(), *values))
      result.replaceAllUsesWith(arrays.shapeCast(value, result.getType()));
    op->erase();
    return success();
  }
};
} // namespace
} // namespace tgraph
