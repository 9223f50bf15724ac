#include "Emitter.h"
#include "Dialect/Utils/Remarks.h"

#include "tgraph/Conversion/Passes.h"
#include "tgraph/Runtime/Once.h"
#include "tgraph/Runtime/Symbols.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tgraph;

/// A carry on the stack is copied at each step, which pays only while it is small.
static constexpr int64_t kMaxStackTensorBytes = 2048;
static constexpr int64_t kMaxRegisterBytes = 128;

Emitter::Emitter(OpBuilder &builder, Block *entry, SymbolTable &symbols)
    : EmittingShapeContext(builder, entry->getParentOp()->getLoc()), symbols(symbols),
      entry(entry) {}

void Emitter::require(Index condition, const Complaint &complaint) {
  if (!condition.is(1))
    GuardOp::create(builder, location, materializeCondition(condition),
                    materializeDetails(complaint), complaint.exception, complaint.message.str());
}

Value Emitter::callRuntime(StringRef name, Type result, ValueRange arguments) {
  SmallVector<Value> all = {entry->getArgument(0)};
  llvm::append_range(all, arguments);
  Value returned = callExternal(builder, location, symbols, name, result, all);
  if (returned) {
    auto success = result == getPointerType() ? LLVM::ICmpPredicate::ne : LLVM::ICmpPredicate::eq;
    Value zero = LLVM::ZeroOp::create(builder, location, result);
    require(LLVM::ICmpOp::create(builder, location, success, returned, zero).getResult(), {"", ""});
  }
  return returned;
}

Buffer Emitter::denseBuffer(Value data, Type element, ArrayRef<Index> shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = mul(strides[axis], shape[axis]);
  return {element, Shape(shape), strides, data, data};
}

Index Emitter::getByteCount(Type element, ArrayRef<Index> shape) {
  int64_t constant = getByteWidth(element);
  for (Index extent : shape)
    constant = runtime::tgraph_product(constant, extent.getConstant().value_or(1));
  Index bytes = constant;
  for (Index extent : shape)
    if (!extent.getConstant())
      bytes = callExternal(builder, location, symbols, "tgraph_product", builder.getI64Type(),
                           {materialize(bytes), materialize(extent)});
  return bytes;
}

Index Emitter::isEmpty(ArrayRef<Index> shape) {
  Index hasZero = 0;
  for (Index extent : shape)
    hasZero = either(hasZero, equal(extent, 0));
  return hasZero;
}

Value Emitter::takeStackSlot(Type element, int64_t count) {
  auto bytes =
      static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(count * getByteWidth(element), 8)));
  // A slot of its own can become registers, whatever happens to other arrays.
  bool isKeptApart = bytes <= kMaxRegisterBytes && stackBytes < kMaxStackBytes / 8;
  if (SmallVector<Value> &unused = freeStackSlots[bytes]; !unused.empty() && !isKeptApart)
    return unused.pop_back_val();

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry);
  // Where alignment allows, LLVM widens the load of a short vector, and junk lanes can be slow.
  unsigned alignment =
      bytes <= kMaxRegisterBytes ? sizeof(runtime::Slot) : runtime::Arena::kAlignment;
  // LLVM's SROA takes one array, but not a number of bytes.
  Value slot = LLVM::AllocaOp::create(builder, location, getPointerType(),
                                      LLVM::LLVMArrayType::get(builder.getI8Type(), bytes),
                                      materialize(1), alignment);
  stackBytes += bytes;
  stackSlotBytes[slot] = bytes;
  return slot;
}

Storage Emitter::allocateSlots(int64_t count) {
  if (!mayUseStack)
    return allocate(builder.getI64Type(), Index(count)).storage;
  return {Storage::Kind::Stack, takeStackSlot(builder.getI64Type(), count)};
}

std::optional<Allocation> Emitter::allocateOnStack(Type element, ArrayRef<Index> shape) {
  if (isOnDevice || !mayUseStack || !llvm::all_of(shape, std::mem_fn(&Index::getConstant)))
    return std::nullopt;
  int64_t bytes = getByteCount(element, shape).getConstant().value_or(-1);
  if (bytes < 0 || bytes > kMaxStackTensorBytes)
    return std::nullopt;
  if (isStackLimited && stackBytes > kMaxStackBytes && !shape.empty()) {
    remarkLimit(entry->getParentOp(), location,
                "small arrays past the first " + Twine(kMaxStackBytes >> 10) +
                    " kB are not on the stack");
    return std::nullopt;
  }
  Value slot = takeStackSlot(element, bytes / getByteWidth(element));
  return Allocation{denseBuffer(slot, element, shape), {Storage::Kind::Stack, slot}};
}

Allocation Emitter::allocate(Type element, ArrayRef<Index> shape, Placement placement) {
  if (placement == Placement::Anywhere)
    if (std::optional<Allocation> onStack = allocateOnStack(element, shape))
      return *onStack;
  Value data = allocateOnHeap(element, shape);
  return {denseBuffer(data, element, shape), {getHeapKind(), data}};
}

Value Emitter::allocateOnHeap(Type element, ArrayRef<Index> shape) {
  // The runtime multiplies in the last dynamic extent itself.
  Shape rest(shape);
  Index count = 1;
  if (auto *dynamic = llvm::find_if_not(rest, std::mem_fn(&Index::getConstant));
      dynamic != rest.end())
    std::swap(count, *dynamic);
  return callRuntime(isOnDevice ? "tgraph_cuda_allocate" : "tgraph_allocate", getPointerType(),
                     {materialize(count), materialize(getByteCount(element, rest))});
}

void Emitter::release(Storage storage) {
  if (storage.kind == Storage::Kind::Arena)
    callRuntime("tgraph_release", {}, storage.base);
  else if (storage.kind == Storage::Kind::Device)
    callRuntime("tgraph_cuda_release", {}, storage.base);
  else if (storage.kind == Storage::Kind::Handle)
    callRuntime("tgraph_release_handle", {}, storage.base);
  else if (storage.kind == Storage::Kind::Stack)
    freeStackSlots[stackSlotBytes.lookup(storage.base)].push_back(storage.base);
}

Value Emitter::createOnce(const Twine &name) {
  OpBuilder detached(builder.getContext());
  auto words = LLVM::LLVMArrayType::get(getPointerType(), sizeof(runtime::Once) / sizeof(void *));
  auto state =
      LLVM::GlobalOp::create(detached, location, words, /*isConstant=*/false,
                             LLVM::Linkage::External, (kOncePrefix + name).str(), Attribute());
  symbols.insert(state);
  return LLVM::AddressOfOp::create(builder, location, state);
}

Buffer Emitter::advance(Buffer buffer, Index offset) {
  if (buffer.data && !offset.is(0))
    buffer.data = offsetData(buffer.data, buffer.element, offset);
  return buffer;
}

Value Emitter::offsetData(Value data, Type element, Index offset) {
  return offsetPointer(builder, location, data, element, materialize(offset));
}

Buffer Emitter::moveRows(const Buffer &rows, Index first, Index end, Index capacity) {
  Shape shape = rows.shape;
  shape[0] = capacity;
  Index rowBytes = getByteCount(rows.element, ArrayRef(shape).drop_front());
  Value data =
      callRuntime(isOnDevice ? "tgraph_cuda_move_rows" : "tgraph_move_rows", getPointerType(),
                  {rows.data, materialize(first), materialize(end), materialize(capacity),
                   materialize(rowBytes)});
  return denseBuffer(data, rows.element, shape);
}

Value Emitter::lookUp(const Buffer &table, Value index, Value extent) {
  return LookupOp::create(builder, location, table.element, table.data, index, extent);
}

void Emitter::accumulate(const Buffer &table, Value index, Value extent, Value term) {
  AccumulateOp::create(builder, location, table.data, index, term, extent);
}

Buffer Emitter::getRow(const Buffer &buffer, Index position) {
  Buffer row = advance(buffer, mul(position, buffer.strides[0]));
  row.eraseAxis(0);
  return row;
}

Value Emitter::load(const Buffer &buffer) {
  return buffer.splatValue ? buffer.splatValue : loadFrom(buffer.data, buffer.element);
}

void Emitter::store(Value value, const Buffer &buffer) { storeTo(value, buffer.data); }

Value Emitter::loadFrom(Value data, Type element) {
  Value stored = LLVM::LoadOp::create(builder, location, getStoredType(element), data);
  return changeSignedness(builder, location, fromStored(builder, location, stored, element),
                          element);
}

void Emitter::storeTo(Value value, Value data) {
  Value signless = changeSignedness(builder, location, value, getSignlessType(value.getType()));
  LLVM::StoreOp::create(builder, location, toStored(builder, location, signless), data);
}

Value Emitter::makeView(MemRefType type, Value data, ValueRange extents, ValueRange strides) {
  return ViewOp::create(builder, location, type, data, extents, strides);
}

Buffer Emitter::Slots::next(Type type) {
  Buffer slot =
      emitter.advance(emitter.denseBuffer(data, emitter.builder.getI64Type(), {}), position++);
  slot.element = type;
  return slot;
}

Allocation Emitter::clone(const Buffer &source, Placement placement) {
  if (!isElementType(source.element)) {
    Value handle = callRuntime("tgraph_clone_handle", getPointerType(), source.data);
    return {denseBuffer(handle, source.element, {}), {Storage::Kind::Handle, handle}};
  }
  Allocation target = allocate(source.element, source.shape, placement);
  copy(source, target.buffer);
  return target;
}

ValueRange Emitter::emitFor(Index start, Index stop, Index step, ValueRange state, LoopBody body) {
  auto loop =
      scf::ForOp::create(builder, location, materialize(start), materialize(stop),
                         materialize(step), state, [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(loop.getBody());
  SmallVector<Value> next = body(loop.getInductionVar(), loop.getRegionIterArgs());
  scf::YieldOp::create(builder, location, next);
  return loop.getResults();
}
