#ifndef TGRAPH_LIB_CONVERSION_OUTLINE_OUTLINE_H
#define TGRAPH_LIB_CONVERSION_OUTLINE_OUTLINE_H

#include "../Memory.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tgraph {

/// Counts those inside it too.
size_t countOps(Operation *op);

/// Whether an op takes no operand and costs nothing, so that each function can have its own copy.
inline bool isFreeToCopy(Operation *op) {
  return op && (op->hasTrait<OpTrait::ConstantLike>() ||
                isa<FunctionAddressOp, LLVM::AddressOfOp, LLVM::ZeroOp>(op));
}

/// A function that takes the context and then `arguments`, and only returns success so far.
func::FuncOp createPart(SymbolTable &symbols, Location location, const Twine &prefix,
                        TypeRange arguments);

/// Calls `part`, and passes on its failure if it can fail.
void callPart(OpBuilder &builder, func::FuncOp part, ValueRange arguments, bool canFail);
bool canFail(Operation *op);

/// Moves each loop without results, of at most `maxOps` ops, to a function. Equal loops share one.
void shareKernels(func::FuncOp function, SymbolTable &symbols, size_t maxOps);

/// The slots that the lowering has taken on the stack, with their bytes.
SmallVector<std::pair<LLVM::AllocaOp, int64_t>> findArrays(func::FuncOp function);

/// Moves the ops of each long block to functions of at most `maxOps` ops.
void splitBlocks(func::FuncOp function, SymbolTable &symbols, size_t maxOps, bool mayBeCold);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_OUTLINE_OUTLINE_H
