#include "Outline.h"
#include "Dialect/Utils/Remarks.h"

#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {
#define GEN_PASS_DEF_OUTLINE
#include "tgraph/Conversion/Passes.h.inc"

size_t countOps(Operation *op) {
  size_t count = 0;
  op->walk([&](Operation *inner) { count += !isFreeToCopy(inner); });
  return count;
}

bool canFail(Operation *op) {
  return op->walk([](GuardOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

SmallVector<std::pair<LLVM::AllocaOp, int64_t>> findArrays(func::FuncOp function) {
  SmallVector<std::pair<LLVM::AllocaOp, int64_t>> arrays;
  for (LLVM::AllocaOp slot : function.front().getOps<LLVM::AllocaOp>())
    if (auto type = dyn_cast<LLVM::LLVMArrayType>(slot.getElemType());
        type && type.getElementType().isInteger(8) && matchInteger(slot.getArraySize()) == 1)
      arrays.emplace_back(slot, type.getNumElements());
  return arrays;
}

func::FuncOp createPart(SymbolTable &symbols, Location location, const Twine &prefix,
                        TypeRange arguments) {
  OpBuilder builder(location.getContext());
  SmallVector<Type> types = {builder.getType<LLVM::LLVMPointerType>()};
  llvm::append_range(types, arguments);
  auto part = func::FuncOp::create(location, prefix.str(),
                                   builder.getFunctionType(types, builder.getI32Type()));
  symbols.insert(part);
  builder.setInsertionPointToEnd(part.addEntryBlock());
  func::ReturnOp::create(builder, location,
                         LLVM::ZeroOp::create(builder, location, builder.getI32Type()).getResult());
  return part;
}

void callPart(OpBuilder &builder, func::FuncOp part, ValueRange arguments, bool canFail) {
  Location location = part.getLoc();
  Value status = func::CallOp::create(builder, location, part, arguments).getResult(0);
  if (!canFail)
    return;
  Value zero = LLVM::ZeroOp::create(builder, location, status.getType());
  GuardOp::create(builder, location,
                  LLVM::ICmpOp::create(builder, location, LLVM::ICmpPredicate::eq, status, zero),
                  ValueRange(), "", "");
}

namespace {
struct Outline : impl::OutlineBase<Outline> {
  using Base::Base;

  void runOnOperation() override {
    Builder builder(&getContext());
    FunctionType entryType = builder.getFunctionType(
        SmallVector<Type>(3, builder.getType<LLVM::LLVMPointerType>()), builder.getI32Type());
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (function.isExternal() || function.getFunctionType() != entryType ||
          (countOps(function) < minOps &&
           llvm::sum_of(llvm::make_second_range(findArrays(function))) <= kMaxStackBytes))
        continue;
      shareKernels(function, symbols, maxOps);
      size_t outsideLoops =
          llvm::count_if(function.front(), [](Operation &op) { return !isFreeToCopy(&op); });
      if (outsideLoops > coldOps)
        remarkLimit(function.front().getTerminator(),
                    "more than " + Twine(coldOps.getValue()) +
                        " ops are outside loops, and are compiled without optimisation");
      splitBlocks(function, symbols, std::max(maxOps.getValue(), 8U), outsideLoops > coldOps);
    }
  }
};
} // namespace
} // namespace tgraph
