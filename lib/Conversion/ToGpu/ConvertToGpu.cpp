#include "../ToArith/ArithmeticEmitter.h"
#include "Analysis/Device/Sides.h"
#include "Threads.h"
#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOGPU
#include "tgraph/Conversion/Passes.h.inc"

static constexpr int64_t kBlockThreads = 256;
/// Several times what a large card runs at once. Beyond it, each thread takes more positions.
static constexpr int64_t kMaxBlocks = 8192;

/// A nest that was split leaves much that its own outputs do not need.
static void eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

/// A kernel's parameters are signless, and a bool is a byte.
static Type getParameterType(Value value) {
  return isElementType(value.getType()) ? getStoredType(value.getType()) : value.getType();
}

/// Its first parameter is the number of positions, and the others stand for `parameters`.
static gpu::GPUFuncOp createKernel(scf::ParallelOp loop, ArrayRef<Value> constants,
                                   ArrayRef<Value> parameters) {
  OpBuilder builder(loop.getContext());
  Location location = loop.getLoc();
  Type i64 = builder.getI64Type();
  SmallVector<Type> types = {i64};
  llvm::append_range(types, llvm::map_range(parameters, getParameterType));
  auto kernel =
      gpu::GPUFuncOp::create(builder, location, "kernel", builder.getFunctionType(types, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), builder.getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef<int32_t>{kBlockThreads, 1, 1});

  builder.setInsertionPointToEnd(&kernel.front());
  IRMapping inside;
  for (Value constant : constants)
    builder.clone(*constant.getDefiningOp(), inside);
  for (auto [outer, own] : llvm::zip(parameters, kernel.getArguments().drop_front()))
    inside.map(outer, changeSignedness(builder, location,
                                       fromStored(builder, location, own, outer.getType()),
                                       outer.getType()));

  Value blockSize = arith::ConstantIndexOp::create(builder, location, kBlockThreads);
  auto countThreads = [&](Value blocks) {
    return arith::MulIOp::create(builder, location, blocks, blockSize);
  };
  Value before = countThreads(gpu::BlockIdOp::create(builder, location, gpu::Dimension::x));
  Value first = arith::AddIOp::create(
      builder, location, before, gpu::ThreadIdOp::create(builder, location, gpu::Dimension::x));
  Value stride = countThreads(gpu::GridDimOp::create(builder, location, gpu::Dimension::x));
  Value end =
      arith::IndexCastOp::create(builder, location, builder.getIndexType(), kernel.getArgument(0));
  auto strided = scf::ForOp::create(builder, location, first, end, stride);
  gpu::ReturnOp::create(builder, location);

  builder.setInsertionPointToStart(strided.getBody());
  inside.map(loop.getInductionVars()[0], strided.getInductionVar());
  for (Operation &op : loop.getBody()->without_terminator())
    builder.clone(op, inside);
  return kernel;
}

namespace {
struct ConvertToGpu : impl::ConvertToGpuBase<ConvertToGpu> {
  void runOnOperation() override {
    kernels = nullptr;
    known.clear();
    SymbolTable symbols(getOperation());
    if (failed(replaceEach<linalg::GenericOp>(symbols, shareAmongThreads)) ||
        failed(replaceEach<scf::ParallelOp>(
            symbols, [&](Emitter &emit, scf::ParallelOp loop) { return launch(emit, loop); })))
      signalPassFailure();
    else if (kernels)
      convertElementOps(kernels, /*keepsLog1pAndExpm1=*/true);
  }

  template <typename Op>
  LogicalResult replaceEach(SymbolTable &symbols,
                            function_ref<LogicalResult(Emitter &, Op)> replace) {
    SmallVector<Op> ops;
    getOperation().template walk<WalkOrder::PreOrder>([&](Op op) {
      if (!runsOnDevice(op))
        return WalkResult::advance();
      ops.push_back(op);
      return WalkResult::skip();
    });
    for (Op op : ops) {
      Block *entry = findLoweredEntry(op);
      if (!entry)
        return failure();
      OpBuilder builder(op);
      Emitter emit(builder, entry, symbols);
      emit.location = op.getLoc();
      emit.isOnDevice = true;
      if (failed(replace(emit, op)))
        return failure();
    }
    return success();
  }

  /// Adds the kernel to the module, unless that has its equal.
  gpu::GPUFuncOp share(SymbolTable &symbols, gpu::GPUFuncOp kernel) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    kernel->print(stream, OpPrintingFlags().printGenericOpForm().useLocalScope().assumeVerified());
    auto [entry, isNew] = known.try_emplace(text, kernel);
    if (!isNew) {
      kernel.erase();
      return entry->second;
    }
    if (!kernels) {
      OpBuilder builder(&getContext());
      kernels = gpu::GPUModuleOp::create(builder, getOperation().getLoc(), "tgraph_kernels");
      symbols.insert(kernels);
      getOperation()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), builder.getUnitAttr());
    }
    kernel.setName(("kernel_" + Twine(known.size() - 1)).str());
    kernels.getBody()->push_back(kernel);
    return kernel;
  }

  LogicalResult launch(Emitter &emit, scf::ParallelOp loop) {
    auto readBound = [](ValueRange bounds) {
      auto cast = bounds.size() == 1 ? bounds[0].getDefiningOp<arith::IndexCastOp>() : nullptr;
      return cast && cast.getIn().getType().isInteger(64) ? Index(cast.getIn()) : Index();
    };
    Index threads = readBound(loop.getUpperBound());
    eraseDeadOps(loop);
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(loop.getRegion(), captured);
    SmallVector<Value> constants;
    SmallVector<Value> parameters;
    for (Value value : captured)
      (matchPattern(value, m_Constant()) ? constants : parameters).push_back(value);
    if (!threads.isKnown() || !readBound(loop.getLowerBound()).is(0) ||
        !readBound(loop.getStep()).is(1) || loop.getNumResults() > 0 ||
        !llvm::all_of(ValueRange(parameters).getTypes(), [](Type type) {
          return isElementType(type) || isa<LLVM::LLVMPointerType>(type);
        }))
      return loop.emitOpError("must count from 0 to an i64, and read only scalars and pointers, "
                              "to run on the device");

    gpu::GPUFuncOp kernel = share(emit.symbols, createKernel(loop, constants, parameters));
    OpBuilder &builder = emit.builder;
    SmallVector<Value> arguments = {emit.materialize(threads)};
    for (Value value : parameters)
      arguments.push_back(toStored(
          builder, emit.location,
          changeSignedness(builder, emit.location, value, getSignlessType(value.getType()))));
    Value blocks = emit.materialize(
        emit.min(emit.floorDiv(emit.add(threads, kBlockThreads - 1), kBlockThreads), kMaxBlocks));
    Value one = emit.materialize(1);
    gpu::LaunchFuncOp::create(builder, emit.location, kernel, gpu::KernelDim3{blocks, one, one},
                              gpu::KernelDim3{emit.materialize(kBlockThreads), one, one}, Value(),
                              arguments);
    SetVector<Value> bounds(llvm::from_range, loop->getOperands());
    loop.erase();
    for (Value bound : bounds)
      if (bound.use_empty())
        bound.getDefiningOp()->erase();
    return success();
  }

  gpu::GPUModuleOp kernels;
  llvm::StringMap<gpu::GPUFuncOp> known;
};
} // namespace
} // namespace tgraph
