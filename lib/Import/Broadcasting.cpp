#include "tgraph/Import/GraphBuilder.h"

using namespace tgraph;

static SmallVector<int64_t> firstAxes(size_t count) {
  return llvm::to_vector(llvm::seq(static_cast<int64_t>(count)));
}

SmallVector<Value> GraphBuilder::broadcastTogether(ArrayRef<Operand> operands, unsigned rank) {
  SmallVector<Value> extents(rank);
  auto getExtent = [&](unsigned axis) {
    const auto *full =
        llvm::find_if(operands, [&](Operand other) { return !other.stretches(axis); });
    if (!extents[axis] && full != operands.end())
      extents[axis] = dim(full->value, axis);
    return extents[axis];
  };
  return llvm::map_to_vector(operands, [&](Operand operand) {
    SmallVector<int64_t> axes;
    SmallVector<Value> lengths;
    for (unsigned axis : llvm::seq(rank)) {
      if (Value length = operand.stretches(axis) ? getExtent(axis) : Value()) {
        axes.push_back(axis);
        lengths.push_back(length);
      }
    }
    return broadcast(operand.value, axes, lengths);
  });
}

Value GraphBuilder::broadcastTo(Operand operand, ValueRange extents) {
  unsigned rank = getRank(operand.value);
  if (rank == 0)
    return alloc(operand.value, extents);
  unsigned added = extents.size() - rank;
  std::array<SmallVector<int64_t>, 2> axes;
  std::array<SmallVector<Value>, 2> lengths;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    bool stretches = axis < added || operand.stretches(axis - added);
    axes[stretches].push_back(static_cast<int64_t>(axis));
    lengths[stretches].push_back(extent);
  }
  Value aligned = expandDims(operand.value, firstAxes(added));
  return broadcast(specifyShape(aligned, axes[0], lengths[0], "ValueError"), axes[1], lengths[1]);
}

Value GraphBuilder::stretchTo(Value array, ValueRange extents) {
  int64_t surplus = static_cast<int64_t>(getRank(array)) - std::ssize(extents);
  if (surplus > 0)
    array = dimshuffle(array, llvm::to_vector(llvm::seq<int64_t>(surplus, getRank(array))));
  if (getRank(array) == 0)
    return alloc(array, extents);
  Value aligned = expandDims(array, firstAxes(extents.size() - getRank(array)));
  return broadcast(aligned, firstAxes(extents.size()), extents);
}

SmallVector<Value> GraphBuilder::getCommonExtents(ValueRange arrays, ArrayRef<unsigned> coreRanks) {
  SmallVector<Value> reversed;
  for (auto [array, coreRank] : llvm::zip(arrays, coreRanks)) {
    SmallVector<Value> own = dims(array);
    for (auto [position, extent] : llvm::enumerate(llvm::reverse(llvm::drop_end(own, coreRank)))) {
      if (position == reversed.size())
        reversed.push_back(extent);
      else if (matchInteger(extent) != 1)
        reversed[position] =
            make<SelectOp>(make<EqOp>(reversed[position], index(1)), extent, reversed[position]);
    }
  }
  return llvm::to_vector(llvm::reverse(reversed));
}
