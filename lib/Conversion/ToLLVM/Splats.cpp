#include "Splats.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

#include <bit>

using namespace mlir;

static bool isOddSplat(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type || std::has_single_bit<uint64_t>(type.getNumElements()))
    return false;
  if (auto test = value.getDefiningOp<LLVM::FCmpOp>())
    return isOddSplat(test.getLhs()) && matchPattern(test.getRhs(), m_Constant());
  auto shuffle = value.getDefiningOp<LLVM::ShuffleVectorOp>();
  auto first = shuffle ? shuffle.getV1().getDefiningOp<LLVM::InsertElementOp>() : nullptr;
  return first && first.getVector() == shuffle.getV2() &&
         shuffle.getV2().getDefiningOp<LLVM::PoisonOp>();
}

static Value rebuild(Value value, OpBuilder &builder, IRMapping &copies) {
  if (isa<VectorType>(value.getType()) && !copies.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      rebuild(operand, builder, copies);
    builder.clone(*value.getDefiningOp(), copies);
  }
  return copies.lookupOrDefault(value);
}

void tgraph::rebuildOddSplats(LLVM::LLVMFuncOp function) {
  for (Block &block : function) {
    IRMapping copies;
    for (Operation &op : block) {
      OpBuilder builder(&op);
      for (OpOperand &use : op.getOpOperands())
        if (use.get().getParentBlock() != &block && isOddSplat(use.get()))
          use.set(rebuild(use.get(), builder, copies));
    }
  }
}
