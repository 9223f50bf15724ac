#include "MemRefs.h"

#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOMEMREF
#include "tgraph/Conversion/Passes.h.inc"

/// No upstream op makes a memref of a pointer, so this builds the descriptor of one of rank 0.
static Value wrapPointer(OpBuilder &builder, Location location, Value data, Type element) {
  Type i64 = builder.getI64Type();
  Value descriptor =
      LLVM::ZeroOp::create(builder, location,
                           LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                            {data.getType(), data.getType(), i64}));
  for (int64_t field : {0, 1})
    descriptor = LLVM::InsertValueOp::create(builder, location, descriptor, data, field);
  return UnrealizedConversionCastOp::create(builder, location, MemRefType::get({}, element),
                                            descriptor)
      .getResult(0);
}

static Value toIndex(OpBuilder &builder, Location location, Value number) {
  return builder.createOrFold<arith::IndexCastOp>(location, builder.getIndexType(), number);
}

static Value createMemRef(OpBuilder &builder, Location location, MemRefType type, Value data,
                          ValueRange extents, ValueRange strides) {
  auto mix = [&](ArrayRef<int64_t> numbers, ValueRange values) {
    SmallVector<OpFoldResult> mixed;
    for (auto [number, value] : llvm::zip(numbers, values))
      mixed.push_back(number == kDynamic ? OpFoldResult(toIndex(builder, location, value))
                                         : builder.getIndexAttr(number));
    return mixed;
  };
  Value base = wrapPointer(builder, location, data, type.getElementType());
  SmallVector<OpFoldResult> sizes = mix(type.getShape(), extents);
  return memref::ReinterpretCastOp::create(builder, location, type, base, builder.getIndexAttr(0),
                                           sizes, mix(type.getStridesAndOffset().first, strides));
}

void convertView(ViewOp view) {
  OpBuilder builder(view);
  if (!view.use_empty())
    view.replaceAllUsesWith(createMemRef(builder, view.getLoc(), view.getType(), view.getData(),
                                         view.getExtents(), view.getStrides()));
  view.erase();
}

/// A memref of a table, made outside as many regions as its operands allow.
static Value getTable(Operation *access, Value data, Value extent, Type element) {
  Operation *outer = access;
  auto isDefinedOutside = [&](Value value) {
    return !value || value.getParentRegion() != outer->getParentRegion();
  };
  while (isDefinedOutside(data) && isDefinedOutside(extent))
    outer = outer->getParentOp();
  OpBuilder builder(outer);
  // IR that version 1 stored may not say how long a table is.
  int64_t length = extent ? kDynamic : INT64_MAX;
  return createMemRef(builder, access->getLoc(), MemRefType::get({length}, element), data, extent,
                      extent);
}

static void convertLookup(LookupOp op) {
  IRRewriter rewriter(op);
  Value table = getTable(op, op.getTable(), op.getExtent(), op.getType());
  rewriter.replaceOpWithNewOp<memref::LoadOp>(op, table,
                                              toIndex(rewriter, op.getLoc(), op.getIndex()));
}

static void convertAccumulate(AccumulateOp op) {
  IRRewriter rewriter(op);
  Location location = op.getLoc();
  Value table = getTable(op, op.getTable(), op.getExtent(), op.getValue().getType());
  Value index = toIndex(rewriter, location, op.getIndex());
  Value old = memref::LoadOp::create(rewriter, location, table, index);
  Value sum = arith::AddFOp::create(rewriter, location, old, op.getValue());
  rewriter.replaceOpWithNewOp<memref::StoreOp>(op, sum, table, index);
}

/// tgraph's own loader defines the state of each `tgraph.once`. To any other, it is all zeros.
static void defineOnceState(LLVM::GlobalOp global) {
  if (!global.getName().starts_with(kOncePrefix) || global.getInitializerBlock())
    return;
  OpBuilder builder(global.getContext());
  builder.createBlock(&global.getInitializerRegion());
  LLVM::ReturnOp::create(builder, global.getLoc(),
                         LLVM::ZeroOp::create(builder, global.getLoc(), global.getType()));
  global.setLinkage(LLVM::Linkage::Internal);
}

namespace {
struct ConvertToMemRef : impl::ConvertToMemRefBase<ConvertToMemRef> {
  void runOnOperation() override {
    getOperation().walk(convertView);
    getOperation().walk(convertLookup);
    getOperation().walk(convertAccumulate);
    llvm::for_each(getOperation().getOps<LLVM::GlobalOp>(), defineOnceState);
  }
};
} // namespace
} // namespace tgraph
