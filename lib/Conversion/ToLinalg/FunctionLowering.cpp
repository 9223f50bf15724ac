#include "FunctionLowering.h"

#include "Allocations.h"
#include "Device/Lowerings.h"
#include "tgraph/Dialect/Functions.h"

using namespace tgraph;

FunctionLowering::FunctionLowering(OpBuilder &builder, SourceFunction &source, Block *entry,
                                   SymbolTable &symbols)
    : Emitter(builder, entry, symbols), source(source), lifetimes(source.lifetimes) {}

void FunctionLowering::require(Index condition, const Complaint &complaint) {
  // A fused op keeps, on each argument, the location of the op that first read it.
  Location outer = location;
  if (auto fused = dyn_cast_if_present<ElemwiseOp>(current); fused && !condition.is(1))
    for (auto [input, argument] : llvm::zip(fused.getInputs(), fused.getBody()->getArguments()))
      if (input == complaint.offender)
        location = argument.getLoc();
  Emitter::require(condition, complaint);
  location = outer;
}

//===----------------------------------------------------------------------===//
// Values and ownership
//===----------------------------------------------------------------------===//

Buffer FunctionLowering::get(Value value) {
  return Lifetimes::hasStorage(value) ? buffers.at(value) : Buffer::splat(getScalar(value));
}

Index FunctionLowering::checkDeclared(Index actual, int64_t declared, unsigned axis) {
  if (declared == kDynamic)
    return actual;
  requireExtent(actual, declared, axis);
  return declared;
}

void FunctionLowering::bind(Value value, Buffer buffer) {
  if (!Lifetimes::hasStorage(value)) {
    scalars[value] = isOnDevice ? fetchScalar(*this, buffer) : load(buffer);
    return;
  }
  for (auto [axis, declared, actual] : llvm::enumerate(getShape(value), buffer.shape))
    actual = checkDeclared(actual, declared, axis);
  buffers[value] = std::move(buffer);
}

void FunctionLowering::bind(Value value, const Allocation &allocation) {
  bind(value, allocation.buffer);
  if (Lifetimes::hasStorage(value))
    owned[lifetimes.getRoot(value)].push_back(allocation.storage);
  else
    release(allocation.storage);
}

std::optional<Allocation> FunctionLowering::moveOut(Value value, Placement placement) {
  Value root = lifetimes.getRoot(value);
  Buffer buffer = get(value);
  if (!buffer.isDense() || !lifetimes.isOwnedBy(root, current->getBlock()))
    return std::nullopt;
  SmallVector<Storage, 1> &candidates = owned[root];
  auto *found =
      llvm::find_if(candidates, [&](Storage storage) { return storage.base == buffer.data; });
  if (found == candidates.end())
    return std::nullopt;
  Storage storage = *found;
  bool isReturned = storage.kind == Storage::Kind::Caller &&
                    isa<func::ReturnOp, YieldOp>(current) &&
                    isa<func::FuncOp, TilesOp>(current->getParentOp());
  if (placement == Placement::Arena && storage.kind > Storage::Kind::Handle && !isReturned)
    return std::nullopt;
  candidates.erase(found);
  // An axis of length 1 may have had any stride, and a stride of 0 would read as a reduction.
  return Allocation{denseBuffer(buffer.data, buffer.element, buffer.shape), storage};
}

Allocation FunctionLowering::take(Value value, bool mayMove, Placement placement) {
  std::optional<Allocation> moved = mayMove ? moveOut(value, placement) : std::nullopt;
  return moved ? *moved : clone(get(value), placement);
}

OpOperand *FunctionLowering::getOverwritten(OpResult result) {
  OpOperand *planned = getPlannedOperand(result, lifetimes);
  if (!planned || !lastAllocation || getRank(result) == 0)
    return planned;
  // A call that runs out of memory must leave its caller's arrays as they were.
  Block *body = lastAllocation->getBlock();
  bool isCallers = llvm::is_contained(body->getArguments(), lifetimes.getRoot(planned->get()));
  return isCallers &&
                 body->findAncestorOpInBlock(*result.getOwner())->isBeforeInBlock(lastAllocation)
             ? nullptr
             : planned;
}

Allocation FunctionLowering::takeFor(OpResult result, OpOperand &operand, Placement placement) {
  return take(operand.get(), getOverwritten(result) == &operand, placement);
}

Buffer FunctionLowering::getDense(Value value) {
  Buffer buffer = get(value);
  if (buffer.isDense())
    return buffer;
  Allocation dense = clone(buffer);
  temporaries.push_back(dense.storage);
  return dense.buffer;
}

void FunctionLowering::releaseRoot(Value root) {
  auto found = owned.find(root);
  if (found == owned.end())
    return;
  for (Storage storage : found->second)
    release(storage);
  owned.erase(found);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

void FunctionLowering::lowerBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    current = &op;
    location = op.getLoc();
    llvm::SaveAndRestore side(isOnDevice, runsOnDevice(&op));
    if (auto label = op.getAttrOfType<ArrayAttr>(kPartAttr); label && hasContext)
      markPart(label);
    lowerOp(&op);
    for (Storage storage : std::exchange(temporaries, {}))
      release(storage);
    for (Value root : lifetimes.getEndingAt(&op))
      releaseRoot(root);
  }
  current = block.getTerminator();
  location = current->getLoc();
}

void FunctionLowering::finishBlock(Operation *terminator, ValueRange inherited) {
  for (Value root : lifetimes.getEndingAt(terminator))
    releaseRoot(root);
  for (Value root : inherited)
    releaseRoot(root);
}

//===----------------------------------------------------------------------===//
// The calling convention
//===----------------------------------------------------------------------===//

void FunctionLowering::readValue(Slots &slots, Value value,
                                 std::optional<Storage::Kind> ownership) {
  Type element = getElementType(value);
  if (!Lifetimes::hasStorage(value)) {
    scalars[value] = slots.read(element);
    return;
  }
  Value data = slots.read(getPointerType());
  Shape shape;
  for (auto [axis, declared] : llvm::enumerate(getShape(value))) {
    Index actual = slots.read(builder.getI64Type());
    shape.push_back(checkDeclared(actual, declared, axis));
  }
  bind(value, denseBuffer(data, element, shape));
  if (!isElementType(element))
    ownership = Storage::Kind::Handle;
  if (ownership)
    owned[value].push_back({*ownership, data});
}

void FunctionLowering::writeValue(Slots &slots, const Buffer &buffer) {
  slots.write(buffer.splatValue ? buffer.splatValue : buffer.data);
  for (Index length : buffer.shape)
    slots.write(materialize(length));
}

void FunctionLowering::run(Block &body) {
  isStackLimited = !source.isInPipeline;
  Slots arguments(*this, entry->getArgument(1));
  bool mayWriteToCaller = false;
  for (BlockArgument argument : body.getArguments()) {
    bool isMutable = lifetimes.isOwnedBy(argument, argument.getOwner());
    readValue(arguments, argument, isMutable ? std::optional(Storage::Kind::Caller) : std::nullopt);
    mayWriteToCaller |= isMutable && getRank(argument) > 0;
  }
  bool isPlaced = body.getParentOp()->hasAttr(kDeviceAttr);
  if (isPlaced)
    startDevice(*this, body);
  if (mayWriteToCaller)
    lastAllocation = findLastAllocation(body, lifetimes);
  lowerBlock(body);

  Slots returned(*this, entry->getArgument(2));
  for (Value value : current->getOperands()) {
    location = value.getLoc();
    llvm::SaveAndRestore side(isOnDevice, liesOnDevice(value));
    Buffer result =
        Lifetimes::hasStorage(value) ? take(value, true, Placement::Arena).buffer : get(value);
    writeValue(returned, isOnDevice ? giveFromDevice(*this, result) : result);
  }
  if (isPlaced)
    callRuntime("tgraph_cuda_finish", builder.getI32Type(), {});
  // A region may run many times in one call. What a call itself leaves goes with its context.
  if (!isa<func::ReturnOp>(current))
    finishBlock(current, {});
  func::ReturnOp::create(builder, location, arrays().constant(builder.getI32IntegerAttr(0)));
}

func::FuncOp tgraph::lowerToFunction(SourceFunction &source, Block &body, const Twine &name,
                                     SymbolTable &symbols) {
  Location location = body.getParentOp()->getLoc();
  OpBuilder builder(location.getContext());
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  auto function = func::FuncOp::create(
      location, name.str(),
      builder.getFunctionType({pointer, pointer, pointer}, builder.getI32Type()));
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  FunctionLowering(builder, source, &function.front(), symbols).run(body);
  return function;
}
