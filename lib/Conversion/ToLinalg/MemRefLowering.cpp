#include "MemRefLowering.h"

#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace tgraph;

/// Upstream's deallocation passes then leave this memory to us.
static void markManual(Operation *op) {
  op->setDiscardableAttr(bufferization::BufferizationDialect::kManualDeallocation,
                         UnitAttr::get(op->getContext()));
}

/// An assertion has a fixed text, so it can show only the numbers that are constants.
static std::string describeFailure(const Complaint &complaint, Location location) {
  std::string message = complaint.message.str();
  std::string text = describePlace(location);
  text += (text.empty() ? "" : ": ") + complaint.exception.str() + ": ";
  for (StringRef rest = message; !rest.empty();) {
    bool isFirst = rest.consume_front("{0}");
    if (isFirst || rest.consume_front("{1}")) {
      std::optional<int64_t> number = (isFirst ? complaint.first : complaint.second).getConstant();
      text += number ? std::to_string(*number) : "?";
    } else {
      text += rest.front();
      rest = rest.drop_front(rest.starts_with("{{") ? 2 : 1);
    }
  }
  return text;
}

void MemRefLowering::require(Index condition, const Complaint &complaint) {
  if (!condition.is(1))
    cf::AssertOp::create(builder, location, materializeCondition(condition),
                         describeFailure(complaint, location));
}

Value MemRefLowering::toIndex(Index number) {
  if (std::optional<int64_t> constant = number.getConstant())
    return arith::ConstantIndexOp::create(builder, location, *constant);
  return arith::IndexCastOp::create(builder, location, builder.getIndexType(), materialize(number));
}

Value MemRefLowering::pointTo(Origin origin) {
  Type element = cast<MemRefType>(origin.memory.getType()).getElementType();
  auto type = origin.offset.is(0)
                  ? MemRefType::get({}, element)
                  : MemRefType::get({}, element,
                                    StridedLayoutAttr::get(builder.getContext(), kDynamic, {}));
  OpFoldResult offset =
      origin.offset.is(0) ? OpFoldResult(builder.getIndexAttr(0)) : toIndex(origin.offset);
  Value data =
      memref::ReinterpretCastOp::create(builder, location, type, origin.memory, offset,
                                        ArrayRef<OpFoldResult>(), ArrayRef<OpFoldResult>());
  origins[data] = origin;
  return data;
}

Value MemRefLowering::offsetData(Value data, Type, Index offset) {
  Origin origin = getOrigin(data);
  return pointTo({origin.memory, add(origin.offset, offset)});
}

Value MemRefLowering::makeView(MemRefType type, Value data, ValueRange extents,
                               ValueRange strides) {
  auto [memory, offset] = getOrigin(data);
  SmallVector<int64_t> staticStrides = type.getStridesAndOffset().first;
  if (offset.is(0) && type.hasStaticShape() && type.canonicalizeStridedLayout() == memory.getType())
    return memory;
  auto mix = [&](ArrayRef<int64_t> numbers, ValueRange values) {
    SmallVector<OpFoldResult> mixed;
    for (auto [number, value] : llvm::zip(numbers, values))
      mixed.push_back(number == kDynamic ? OpFoldResult(toIndex(value))
                                         : builder.getIndexAttr(number));
    return mixed;
  };
  SmallVector<OpFoldResult> sizes = mix(type.getShape(), extents);
  SmallVector<OpFoldResult> steps = mix(staticStrides, strides);
  OpFoldResult start = builder.getIndexAttr(0);
  if (!offset.is(0)) {
    start = toIndex(offset);
    type = MemRefType::get(type.getShape(), type.getElementType(),
                           StridedLayoutAttr::get(builder.getContext(), kDynamic, staticStrides));
  }
  return memref::ReinterpretCastOp::create(builder, location, type, memory, start, sizes, steps);
}

Value MemRefLowering::loadFrom(Value data, Type) {
  return memref::LoadOp::create(builder, location, data);
}

void MemRefLowering::storeTo(Value value, Value data) {
  memref::StoreOp::create(builder, location,
                          isa<MemRefType>(value.getType()) ? takeAddress(value) : value, data);
}

Value MemRefLowering::lookUp(const Buffer &table, Value index, Value) {
  return load(getRow(table, index));
}

void MemRefLowering::accumulate(const Buffer &table, Value index, Value, Value term) {
  Buffer slot = getRow(table, index);
  store(arrays().make<AddOp>(load(slot), term), slot);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value MemRefLowering::allocateOnHeap(Type element, ArrayRef<Index> shape) {
  // Upstream's lowering multiplies the extents without a check.
  Value bytes =
      arrays().constant(builder.getF64FloatAttr(static_cast<double>(getByteWidth(element))));
  SmallVector<int64_t> extents;
  SmallVector<Value> dynamic;
  for (Index extent : shape) {
    bytes = arrays().make<MulOp>(bytes, arrays().cast(materialize(extent), bytes.getType()));
    // An extent is negative only after an assertion that always fails.
    extents.push_back(extent.getConstant() >= 0 ? *extent.getConstant() : kDynamic);
    if (extents.back() == kDynamic)
      dynamic.push_back(toIndex(extent));
  }
  require(arrays().make<LtOp>(bytes, arrays().number(0x1p47, bytes)),
          {"MemoryError", "the array is too large"});
  auto allocation =
      memref::AllocOp::create(builder, location, MemRefType::get(extents, element), dynamic);
  markManual(allocation);
  return pointTo({allocation});
}

Value MemRefLowering::takeStackSlot(Type element, int64_t count) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry);
  stackBytes += count * getByteWidth(element);
  return pointTo({memref::AllocaOp::create(builder, location, MemRefType::get({count}, element))});
}

void MemRefLowering::release(Storage storage) {
  if (storage.kind == Storage::Kind::Arena)
    markManual(memref::DeallocOp::create(builder, location, getOrigin(storage.base).memory));
}

Buffer MemRefLowering::moveRows(const Buffer &rows, Index first, Index end, Index capacity) {
  Shape shape = rows.shape;
  shape[0] = capacity;
  Buffer moved = allocate(rows.element, shape, Placement::Arena).buffer;
  Buffer from = denseBuffer(rows.data, rows.element, rows.shape);
  from = advance(from, mul(first, from.strides[0]));
  Buffer to = moved;
  from.shape[0] = to.shape[0] = sub(end, first);
  copy(from, to);
  release({Storage::Kind::Arena, rows.base});
  return moved;
}

Value MemRefLowering::getAddress(ElementsAttr elements) {
  Type element = elements.getElementType();
  // Upstream's globals have no signedness.
  ElementsAttr stored =
      element.isUnsignedInteger() ? cast<ElementsAttr>(flatten(elements)) : elements;
  auto type = MemRefType::get(stored.getShapedType().getShape(), stored.getElementType());
  Operation *&global = source.globals[elements];
  if (!global) {
    OpBuilder detached(builder.getContext());
    global = memref::GlobalOp::create(detached, location, source.nameLastGlobal(),
                                      builder.getStringAttr("private"), type, stored,
                                      /*constant=*/true, /*alignment=*/nullptr);
    symbols.insert(global);
  }
  Value memory =
      memref::GetGlobalOp::create(builder, location, type, SymbolTable::getSymbolName(global));
  return pointTo({changeSignedness(builder, location, memory, type.clone(element))});
}

//===----------------------------------------------------------------------===//
// What an entry point leaves to the runtime
//===----------------------------------------------------------------------===//

void MemRefLowering::checkEachIndex(const Buffer &dense, Index extent) {
  emitFor(0, sizeOf(dense.shape), 1, {}, [&](Value position, ValueRange) {
    resolveIndex(*this, load(advance(dense, position)), extent);
    return SmallVector<Value>();
  });
}

Value MemRefLowering::takeAddress(Value data) {
  auto [memory, offset] = getOrigin(data);
  Value start = arith::IndexCastOp::create(
      builder, location, builder.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(builder, location, memory));
  return materialize(
      add(start, mul(offset, getByteWidth(cast<MemRefType>(memory.getType()).getElementType()))));
}

void MemRefLowering::callKernel(Value routine, Value element, Value views) {
  Value status = callFunction(builder, location, symbols, "tgraph_runner_routine",
                              builder.getI64Type(), {routine, element, takeAddress(views)});
  require(equal(status, 0), {"RuntimeError", "a routine failed"});
}
