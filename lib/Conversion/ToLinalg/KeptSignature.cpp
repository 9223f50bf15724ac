// The edge between tgraph's buffers and the host's tensors, in a function that keeps its signature.

#include "Analysis/Upstream.h"
#include "MemRefLowering.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace tgraph;

/// Whether lowering copies the op, and so gives it the host's form of each operand.
static bool isHosts(Operation *op) {
  return !isa_and_present<TGraphDialect>(op->getDialect()) &&
         (isa<func::ReturnOp>(op) || !hasLowering(op));
}

namespace {
class KeptSignature final : public MemRefLowering {
public:
  using MemRefLowering::MemRefLowering;

  /// `own` has arguments like those of `block`.
  void lowerInto(Block &block, Block *own);

private:
  void passThrough(Operation *op) override;
  Value giveToHost(Value value) override;
  void takeFromHost(Value value, Value own) override;
  /// Memory that nothing here frees.
  Buffer handOver(Value tensor);

  /// The values that came from the host, and that it can have back as they are.
  DenseMap<Value, Value> hostValues;
};
} // namespace

Buffer KeptSignature::handOver(Value tensor) {
  Allocation own = take(tensor, /*mayMove=*/isa<func::ReturnOp>(current), Placement::Arena);
  if (!getOrigin(own.buffer.data).memory.getDefiningOp<memref::AllocOp>()) {
    Storage forwarded = own.storage;
    own = clone(own.buffer, Placement::Arena);
    release(forwarded);
  }
  getOrigin(own.buffer.data)
      .memory.getDefiningOp()
      ->removeDiscardableAttr(bufferization::BufferizationDialect::kManualDeallocation);
  return own.buffer;
}

Value KeptSignature::giveToHost(Value value) {
  if (Value own = hostValues.lookup(value))
    return own;
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || !isArrayType(type))
    return MemRefLowering::giveToHost(value);
  if (type.getRank() == 0)
    return tensor::FromElementsOp::create(builder, location, type, getScalar(value));
  Buffer buffer = handOver(value);
  auto materializeAll = [&](ArrayRef<Index> numbers) {
    return llvm::map_to_vector(numbers, [&](Index number) { return materialize(number); });
  };
  Value memory = makeView(MemRefType::get(type.getShape(), type.getElementType()), buffer.data,
                          materializeAll(buffer.shape), materializeAll(buffer.strides));
  return bufferization::ToTensorOp::create(builder, location, type, memory, /*restrict=*/true,
                                           /*writable=*/true);
}

void KeptSignature::takeFromHost(Value value, Value own) {
  // The host may write over a tensor that it is given, so it gets a copy of one that tgraph reads.
  bool isRead = !llvm::all_of(value.getUsers(), isHosts);
  if (!isRead || !Lifetimes::hasStorage(value))
    hostValues[value] = own;
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!isRead)
    return;
  if (!type || !isArrayType(type)) {
    MemRefLowering::takeFromHost(value, own);
  } else if (type.getRank() == 0) {
    scalars[value] = tensor::ExtractOp::create(builder, location, own, ValueRange());
  } else {
    Value memory = bufferization::ToBufferOp::create(
        builder, location, MemRefType::get(type.getShape(), type.getElementType()), own,
        /*read_only=*/true);
    Shape shape;
    for (auto [axis, extent] : llvm::enumerate(type.getShape()))
      shape.push_back(extent != kDynamic ? Index(extent)
                                         : arith::IndexCastOp::create(
                                               builder, location, builder.getI64Type(),
                                               memref::DimOp::create(builder, location, memory,
                                                                     static_cast<int64_t>(axis)))
                                               .getResult());
    bind(value, denseBuffer(pointTo({memory}), type.getElementType(), shape));
  }
}

void KeptSignature::lowerInto(Block &block, Block *own) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(own);
  for (auto [argument, given] : llvm::zip(block.getArguments(), own->getArguments()))
    takeFromHost(argument, given);
  lowerBlock(block);
  Operation *terminator = current;
  auto operands = llvm::map_to_vector(terminator->getOperands(),
                                      [&](Value value) { return giveToHost(value); });
  finishBlock(terminator, {});
  builder.clone(*terminator)->setOperands(operands);
}

void KeptSignature::passThrough(Operation *op) {
  auto stopAtOwn = [](Operation *inner) {
    return WalkResult(failure(isa_and_present<TGraphDialect>(inner->getDialect())));
  };
  if (!op->walk(stopAtOwn).wasInterrupted()) {
    MemRefLowering::passThrough(op);
    return;
  }
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value value) { return giveToHost(value); });
  Operation *own = builder.cloneWithoutRegions(*op);
  own->setOperands(operands);
  for (auto [region, ownRegion] : llvm::zip(op->getRegions(), own->getRegions())) {
    if (region.empty())
      continue;
    Block *block = &ownRegion.emplaceBlock();
    for (BlockArgument argument : region.getArguments())
      block->addArgument(argument.getType(), argument.getLoc());
    // The host may run the region in parallel, so it cannot share the function's stack slots.
    llvm::SaveAndRestore heapOnly(mayUseStack, false);
    lowerInto(region.front(), block);
  }
  current = op;
  location = op->getLoc();
  for (auto [result, given] : llvm::zip(op->getResults(), own->getResults()))
    takeFromHost(result, given);
}

/// Backwards, so that one pass removes whole chains.
static void removeUnusedOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      llvm::for_each(region, removeUnusedOps);
  }
}

void tgraph::lowerKeepingSignature(SourceFunction &source, func::FuncOp function,
                                   func::FuncOp lowered, SymbolTable &symbols) {
  OpBuilder builder(function.getContext());
  Block *entry = lowered.addEntryBlock();
  KeptSignature(builder, source, entry, symbols).lowerInto(function.front(), entry);
  removeUnusedOps(*entry);
}
