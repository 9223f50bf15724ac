#include "Channel.h"

using namespace tgraph;

void Channel::pack(Emitter &emit, const Buffer &buffer, SmallVectorImpl<Value> &values) const {
  if (home)
    return;
  values.push_back(buffer.splatValue ? buffer.splatValue : buffer.data);
  for (auto [fixed, actual] : llvm::zip(shape, buffer.shape))
    if (!fixed.isKnown())
      values.push_back(emit.materialize(actual));
}

Buffer Channel::unpack(Emitter &emit, Type element, ValueRange &values) const {
  Value data = popFront(values);
  Shape extents;
  for (Index fixed : shape)
    extents.push_back(fixed.isKnown() ? fixed : popFront(values));
  return emit.denseBuffer(data, element, extents);
}

size_t Channel::countValues() const {
  return home ? 0 : 1 + llvm::count_if(shape, [](Index fixed) { return !fixed.isKnown(); });
}

void Channel::receive(FunctionLowering &lowering, Value value, ValueRange &values,
                      Storage::Kind homeKind) const {
  if (home) {
    lowering.bind(value, Allocation{*home, {homeKind, home->base}});
    return;
  }
  if (!Lifetimes::hasStorage(value)) {
    lowering.bind(value, Buffer::splat(popFront(values)));
    return;
  }
  Buffer buffer = unpack(lowering, getElementType(value), values);
  Storage storage{shape.empty() ? Storage::Kind::Handle : Storage::Kind::Arena, buffer.base};
  lowering.bind(value, Allocation{buffer, storage});
}

Shape tgraph::getStaticShape(Value value) {
  return llvm::map_to_vector<2>(getShape(value),
                                [](int64_t n) { return n == kDynamic ? Index() : n; });
}

SmallVector<Value> tgraph::send(FunctionLowering &lowering, ArrayRef<Channel> channels,
                                ValueRange values) {
  DenseSet<Value> homes;
  for (const Channel &channel : channels)
    if (channel.home)
      homes.insert(channel.home->base);

  // Everything is read before any home is written.
  SmallVector<Value> packed;
  SmallVector<std::pair<Buffer, Buffer>, 2> copies;
  SmallVector<Storage> staging;
  for (auto [channel, value] : llvm::zip(channels, values)) {
    Buffer buffer = lowering.get(value);
    for (auto [axis, fixed] : llvm::enumerate(channel.shape))
      if (fixed.isKnown())
        lowering.requireExtent(buffer.shape[axis], fixed, axis);

    if (!channel.home) {
      if (Lifetimes::hasStorage(value))
        buffer = lowering.take(value, /*mayMove=*/true, Emitter::Placement::Arena).buffer;
      channel.pack(lowering, buffer, packed);
    } else if (buffer.data != channel.home->data || !buffer.isDense()) {
      if (homes.contains(buffer.base)) {
        Allocation staged = lowering.clone(buffer);
        staging.push_back(staged.storage);
        buffer = staged.buffer;
      }
      copies.emplace_back(buffer, *channel.home);
    }
  }
  for (const auto &[buffer, home] : copies)
    lowering.copy(buffer, home);
  for (Storage storage : staging)
    lowering.release(storage);
  return packed;
}
