#include "Steps.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_DATAPASS
#include "tgraph/Transforms/Passes.h.inc"

OpBuilder DataWork::getBuilder() {
  if (!firstVarying) {
    DenseSet<Operation *> isFixed(llvm::from_range, fixed.ops);
    firstVarying =
        &*llvm::find_if(function.front(), [&](Operation &op) { return !isFixed.contains(&op); });
    for (Operation *op : fixed.ops)
      op->moveBefore(firstVarying);
  }
  return OpBuilder(firstVarying);
}

static void addDataRules(Rules &rules) {
  addGatherRules(rules);
  addTableRules(rules);
}

namespace {
struct DataPass : RulePass<impl::DataPassBase<DataPass>, addDataRules> {
  void transform() override {
    auto stopAtRows = [](Operation *op) {
      ArrayRef<int64_t> shape =
          op->getNumResults() == 1 ? getShape(op->getResult(0)) : ArrayRef<int64_t>();
      return WalkResult(
          success(shape.empty() || (shape[0] != kDynamic && shape[0] < kMinDataRows)));
    };
    if (keepsSignature(getOperation()) || !getOperation().walk(stopAtRows).wasInterrupted())
      return;
    placeLazyOps(getOperation());
    DataWork reductions(getOperation());
    MergeCounts counts = mergeRows(reductions);
    count("merge-rows", counts.merged);
    count("factor-squares", counts.factored);
    applyRules();
    DataWork products(getOperation());
    if (count("dot-of-combination", splitCombinations(products)))
      applyRules();
    DataWork functions(getOperation());
    if (count("distinct-values", evaluateOnDistinctValues(functions)))
      applyRules();
    DataWork choices(getOperation());
    bool hasSolves = count("solve-by-groups", solveByGroups(choices));
    if (count("chosen-arm", restrictToChosenArms(choices)) || hasSolves)
      applyRules();
  }
};
} // namespace
} // namespace tgraph
