#include "Dialect/Utils/Matrices.h"
#include "Families.h"

namespace tgraph {

static Value joinDeterminant(MulOp op, ArrayBuilder &arrays) {
  for (Value factor : op.getInputs()) {
    Value log = getOperandOf<ExpOp>(factor);
    auto parts = log ? log.getDefiningOp<SLogDetOp>() : SLogDetOp();
    if (!parts || log != parts.getLog() || !llvm::is_contained(op.getInputs(), parts.getSign()))
      continue;
    SmallVector<Value> factors = op.getInputs();
    factors.erase(llvm::find(factors, parts.getSign()));
    *llvm::find(factors, factor) = arrays.apply<DetOp>(parts.getMatrix());
    return arrays.make<MulOp>(factors);
  }
  return {};
}

void addSplittingRules(Rules &rules) { rules.add("split-determinant", splitDeterminant); }

void addJoiningRules(Rules &rules) {
  rules.add("join-determinant", joinDeterminant, "the sign and exp(log) of one `slogdet`");
}

} // namespace tgraph
