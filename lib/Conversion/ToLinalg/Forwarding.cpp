#include "Forwarding.h"

using namespace tgraph;

void Forwarding::pack(Emitter &emit, const Buffer &buffer, SmallVectorImpl<Value> &values) const {
  if (slot)
    return;
  values.push_back(buffer.splatValue ? buffer.splatValue : buffer.data);
  for (auto [fixed, actual] : llvm::zip(shape, buffer.shape))
    if (!fixed.isKnown())
      values.push_back(emit.materialize(actual));
}

Buffer Forwarding::unpack(Emitter &emit, Type element, ValueRange &values) const {
  Value data = popFront(values);
  Shape extents;
  for (Index fixed : shape)
    extents.push_back(fixed.isKnown() ? fixed : popFront(values));
  return emit.denseBuffer(data, element, extents);
}

size_t Forwarding::countValues() const {
  return slot ? 0 : 1 + llvm::count_if(shape, [](Index fixed) { return !fixed.isKnown(); });
}

void Forwarding::receive(FunctionLowering &lowering, Value value, ValueRange &values,
                         Storage::Kind slotKind) const {
  if (slot) {
    lowering.bind(value, Allocation{*slot, {slotKind, slot->base}});
    return;
  }
  if (!Lifetimes::hasStorage(value)) {
    lowering.bind(value, Buffer::splat(popFront(values)));
    return;
  }
  Buffer buffer = unpack(lowering, getElementType(value), values);
  llvm::SaveAndRestore side(lowering.isOnDevice, isOnDevice);
  Storage storage{shape.empty() ? Storage::Kind::Handle : lowering.getHeapKind(), buffer.base};
  lowering.bind(value, Allocation{buffer, storage});
}

Shape tgraph::getStaticShape(Value value) {
  return llvm::map_to_vector<2>(getShape(value),
                                [](int64_t n) { return n == kDynamic ? Index() : n; });
}

SmallVector<Value> tgraph::send(FunctionLowering &lowering, ArrayRef<Forwarding> forwardings,
                                ValueRange values) {
  DenseSet<Value> slots;
  for (const Forwarding &forwarding : forwardings)
    if (forwarding.slot)
      slots.insert(forwarding.slot->base);

  // Everything is read before any slot is written.
  SmallVector<Value> packed;
  SmallVector<std::pair<Buffer, Buffer>, 2> copies;
  SmallVector<Storage> staging;
  for (auto [forwarding, value] : llvm::zip(forwardings, values)) {
    llvm::SaveAndRestore side(lowering.isOnDevice, forwarding.isOnDevice);
    Buffer buffer = lowering.get(value);
    for (auto [axis, fixed] : llvm::enumerate(forwarding.shape))
      if (fixed.isKnown())
        lowering.requireExtent(buffer.shape[axis], fixed, axis);

    if (!forwarding.slot) {
      if (Lifetimes::hasStorage(value))
        buffer = lowering.take(value, /*mayMove=*/true, Emitter::Placement::Arena).buffer;
      forwarding.pack(lowering, buffer, packed);
    } else if (buffer.data != forwarding.slot->data || !buffer.isDense()) {
      if (slots.contains(buffer.base)) {
        Allocation staged = lowering.clone(buffer);
        staging.push_back(staged.storage);
        buffer = staged.buffer;
      }
      copies.emplace_back(buffer, *forwarding.slot);
    }
  }
  for (const auto &[buffer, slot] : copies)
    lowering.copy(buffer, slot);
  for (Storage storage : staging)
    lowering.release(storage);
  return packed;
}
