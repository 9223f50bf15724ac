#include "Nest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace tgraph {

std::optional<int64_t> getConstant(Value value) {
  APInt constant;
  return matchPattern(value, m_ConstantInt(&constant)) ? std::optional(constant.getSExtValue())
                                                       : std::nullopt;
}

Value hoistScalar(OpBuilder &builder, linalg::GenericOp nest, Value value, int depth) {
  constexpr int kMaxDepth = 4;
  if (value.getParentBlock() != nest.getBody())
    return value;
  if (auto element = dyn_cast<BlockArgument>(value)) {
    Value operand = nest.getMatchingOpOperand(element)->get();
    return isElementType(operand.getType()) ? operand : Value();
  }
  Operation *op = value.getDefiningOp();
  if (depth == kMaxDepth || !isa<arith::ArithDialect>(op->getDialect()) || !isPure(op))
    return {};
  IRMapping copies;
  for (Value operand : op->getOperands()) {
    copies.map(operand, hoistScalar(builder, nest, operand, depth + 1));
    if (!copies.lookupOrNull(operand))
      return {};
  }
  return builder.clone(*op, copies)->getResult(cast<OpResult>(value).getResultNumber());
}

static bool isReducedByLastLoop(linalg::GenericOp op, OpOperand &operand) {
  return op.isDpsInit(&operand) &&
         !op.getMatchingIndexingMap(&operand).isFunctionOfDim(op.getNumLoops() - 1);
}

/// Null unless the output's only part in the body is `yield(combiner(old, term))`.
static Operation *findCombiner(linalg::GenericOp op, OpOperand &output) {
  Value old = op.getMatchingBlockArgument(&output);
  Operation *combiner = op.getMatchingYieldValue(&output)->get().getDefiningOp();
  bool isPlain = combiner && combiner->hasOneUse() && old.hasOneUse() &&
                 *old.user_begin() == combiner && VectorEmitter::getNeutral(combiner);
  return isPlain ? combiner : nullptr;
}

static bool canStream(linalg::GenericOp op, OpOperand &operand) {
  if (isElementType(operand.get().getType()))
    return true;
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  return type && type.isStrided() && !type.getMemorySpace() &&
         isElementType(type.getElementType()) &&
         op.getMatchingIndexingMap(&operand).isProjectedPermutation() &&
         (!isReducedByLastLoop(op, operand) || findCombiner(op, operand));
}

static bool hasVectorForm(Operation &op) {
  if (isa<arith::IndexCastOp>(op))
    return op.getOperand(0).getDefiningOp<linalg::IndexOp>() &&
           op.getResultTypes()[0].isInteger(64);
  return isa<LookupOp, AccumulateOp, linalg::IndexOp>(op) || VectorEmitter::canWiden(&op);
}

bool Nest::canDescribe(linalg::GenericOp op) {
  return op.getNumLoops() > 0 &&
         llvm::all_of(op->getOpOperands(), [&](OpOperand &x) { return canStream(op, x); }) &&
         llvm::all_of(op.getBody()->without_terminator(), hasVectorForm);
}

namespace {
struct Layout {
  Value data;
  SmallVector<Value> extents, strides;
};
} // namespace

static Layout readLayout(TypedValue<MemRefType> array, VectorEmitter &emit) {
  if (auto view = array.getDefiningOp<ViewOp>())
    return {view.getData(), view.getExtents(), view.getStrides()};
  OpBuilder &builder = emit.builder;
  auto toInteger = [&](OpFoldResult number) {
    return emit.create<arith::IndexCastOp>(
        builder.getI64Type(), getValueOrCreateConstantIndexOp(builder, emit.location, number));
  };
  auto metadata = memref::ExtractStridedMetadataOp::create(builder, emit.location, array);
  Value start = emit.create<LLVM::IntToPtrOp>(
      builder.getType<LLVM::LLVMPointerType>(),
      toInteger(emit.create<memref::ExtractAlignedPointerAsIndexOp>(array)));
  return {offsetPointer(builder, emit.location, start, array.getType().getElementType(),
                        toInteger(metadata.getConstifiedMixedOffset())),
          llvm::map_to_vector(metadata.getConstifiedMixedSizes(), toInteger),
          llvm::map_to_vector(metadata.getConstifiedMixedStrides(), toInteger)};
}

Nest::Nest(linalg::GenericOp op, VectorEmitter &emit) : extents(op.getNumLoops()) {
  for (OpOperand &operand : op->getOpOperands()) {
    auto array = dyn_cast<TypedValue<MemRefType>>(operand.get());
    if (!array)
      continue;
    Layout layout = readLayout(array, emit);
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Stream &stream = streams.emplace_back(op.getMatchingBlockArgument(&operand), layout.data,
                                          SmallVector<Value, 4>(extents.size()));
    bool isOutput = op.isDpsInit(&operand);
    for (auto [axis, extent, stride] : llvm::enumerate(layout.extents, layout.strides)) {
      extents[map.getDimPosition(axis)] = extent;
      if (isOutput || getConstant(stride) != 0)
        stream.strides[map.getDimPosition(axis)] = stride;
    }
    if (isOutput)
      stream.yielded = op.getMatchingYieldValue(&operand)->get();
    if (isReducedByLastLoop(op, operand))
      stream.combiner = findCombiner(op, operand);
  }
}

} // namespace tgraph
