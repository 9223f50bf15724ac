#include "Assembler.h"
#include "Threads.h"
#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace tgraph {
#define GEN_PASS_DEF_ASSEMBLEKERNELS
#include "tgraph/Conversion/Passes.h.inc"

/// Whether `tgraph_cuda_launch` can do it.
static bool isPlain(gpu::LaunchFuncOp op) {
  return op->getNumOperands() == 6 + op.getNumKernelOperands() && op->getNumResults() == 0 &&
         op.getGridSizeX().getType().isInteger(64) &&
         llvm::all_of(ValueRange{op.getGridSizeY(), op.getGridSizeZ(), op.getBlockSizeY(),
                                 op.getBlockSizeZ()},
                      [](Value size) { return Index(size).is(1); }) &&
         llvm::all_of(op.getKernelOperands().getTypes(), [](Type type) {
           return isElementType(type) || isa<LLVM::LLVMPointerType>(type);
         });
}

static LLVM::GlobalOp createText(SymbolTable &symbols, StringRef name, std::string text) {
  OpBuilder builder(symbols.getOp()->getContext());
  text.push_back('\0');
  auto global = LLVM::GlobalOp::create(
      builder, builder.getUnknownLoc(), LLVM::LLVMArrayType::get(builder.getI8Type(), text.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, name, builder.getStringAttr(text));
  symbols.insert(global);
  return global;
}

namespace {
struct AssembleKernels : impl::AssembleKernelsBase<AssembleKernels> {
  void runOnOperation() override {
    auto modules = llvm::to_vector(getOperation().getOps<gpu::GPUModuleOp>());
    if (modules.size() > 1)
      modules[1].emitOpError("is a second module of kernels, and tgraph loads only one");
    if (modules.size() > 1 || (modules.size() == 1 && failed(replace(modules[0]))))
      signalPassFailure();
  }

  LogicalResult replace(gpu::GPUModuleOp kernels) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    kernels->print(stream, OpPrintingFlags().useLocalScope());
    llvm::Expected<std::string> ptx = assemble(text);
    if (!ptx)
      return emitError(kernels.getLoc(), llvm::toString(ptx.takeError()));
    SymbolTable symbols(getOperation());
    LLVM::GlobalOp code = createText(symbols, kPtxName, std::move(*ptx));

    SmallVector<gpu::LaunchFuncOp> launches;
    getOperation().walk([&](gpu::LaunchFuncOp op) { launches.push_back(op); });
    OpBuilder builder(&getContext());
    std::optional<Emitter> emit;
    Block *entry = nullptr;
    Operation *state = nullptr;
    for (gpu::LaunchFuncOp op : launches) {
      StringRef name = op.getKernelName();
      int64_t number = 0;
      if (!isPlain(op) || !name.consume_front("kernel_") || name.getAsInteger(10, number))
        return op.emitOpError("must be one that --convert-tgraph-to-gpu has made");
      Block *own = findLoweredEntry(op);
      if (!own)
        return failure();
      // The launches of one function share their stack slots.
      if (std::exchange(entry, own) != own)
        emit.emplace(builder, entry, symbols);
      builder.setInsertionPoint(op);
      emit->location = op.getLoc();
      state = state ? builder.clone(*state) : emit->createOnce("kernels").getDefiningOp();
      emitLaunch(*emit, op,
                 {state->getResult(0), LLVM::AddressOfOp::create(builder, op.getLoc(), code),
                  emit->materialize(number)});
      op.erase();
    }
    symbols.erase(kernels);
    getOperation()->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    return success();
  }

  static void emitLaunch(Emitter &emit, gpu::LaunchFuncOp op, SmallVector<Value> arguments) {
    Storage parameters = emit.allocateSlots(op.getNumKernelOperands());
    Emitter::Slots slots(emit, parameters.base);
    for (Value operand : op.getKernelOperands())
      slots.write(operand);
    arguments.append({op.getGridSizeX(), op.getBlockSizeX(), parameters.base,
                      emit.materialize(op.getNumKernelOperands())});
    emit.callRuntime("tgraph_cuda_launch", emit.builder.getI32Type(), arguments);
    emit.release(parameters);
  }
};
} // namespace
} // namespace tgraph
