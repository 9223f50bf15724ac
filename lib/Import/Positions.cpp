// Functions that are arithmetic on positions, and then plain indexing.

#include "Conveniences.h"

namespace tgraph::numpy {

static Value fit(GraphBuilder &graph, Value index, Value length, IndexMode mode,
                 StringRef message) {
  index = graph.cast(index, length.getType());
  Value zero = graph.index(0);
  if (mode == IndexMode::Wrap)
    return graph.make<ModOp>(index, length);
  if (mode == IndexMode::Clip)
    return graph.make<ClipOp>(index, zero, graph.make<SubOp>(length, graph.index(1)));
  Value isNatural = graph.make<LeOp>(zero, index);
  return require(graph, index, graph.make<AndOp>(isNatural, graph.make<LtOp>(index, length)),
                 "ValueError", message);
}

/// For each axis, an array of this shape that holds the positions along it.
static SmallVector<Value> makeGrid(GraphBuilder &graph, ValueRange extents) {
  return llvm::map_to_vector(llvm::seq(extents.size()), [&](size_t axis) {
    auto later = llvm::to_vector(llvm::seq<int64_t>(1, extents.size() - axis));
    return graph.stretchTo(graph.expandDims(graph.iota(extents[axis]), later), extents);
  });
}

static SmallVector<Value> getBroadcastExtents(GraphBuilder &graph, ValueRange arrays) {
  return graph.getCommonExtents(arrays, SmallVector<unsigned>(arrays.size()));
}

Value stackBroadcast(GraphBuilder &graph, ValueRange arrays) {
  SmallVector<Value> extents = getBroadcastExtents(graph, arrays);
  auto rows = llvm::map_to_vector(
      arrays, [&](Value array) { return graph.expandDims(graph.stretchTo(array, extents), 0); });
  return graph.join(rows, 0);
}

Value choose(GraphBuilder &graph, Value index, Value table, IndexMode mode) {
  Value count = graph.dim(table, 0);
  table = moveAxis(graph, table, 0, getRank(table) - 1);
  SmallVector<Value> extents = graph.getCommonExtents({index, table}, {0, 1});
  SmallVector<Value> indices = makeGrid(graph, extents);
  indices.push_back(
      fit(graph, graph.stretchTo(index, extents), count, mode, "invalid entry in choice array"));
  extents.push_back(count);
  return graph.read(graph.stretchTo(table, extents), llvm::map_to_vector(indices, Subscript::at));
}

Value permuteRows(GraphBuilder &graph, Value x, Value order, bool isInverse) {
  SmallVector<Value> extents = getBroadcastExtents(graph, {x, order});
  x = graph.stretchTo(x, extents);
  SmallVector<Value> indices = makeGrid(graph, extents);
  indices.back() = graph.stretchTo(graph.cast(order, graph.builder.getI64Type()), extents);
  return isInverse
             ? graph.scatter(Update::Set, graph.alloc(graph.number(0, x), extents), indices, x)
             : graph.gather(x, indices);
}

/// The axes from the one that varies most slowly.
static SmallVector<size_t> orderAxes(size_t rank, bool isCOrder) {
  return isCOrder ? llvm::to_vector(llvm::seq(rank))
                  : llvm::to_vector(llvm::reverse(llvm::seq(rank)));
}

SmallVector<Value> unravelIndex(GraphBuilder &graph, Value index, ValueRange extents,
                                bool isCOrder) {
  Value rest = fit(graph, index, multiplyExtents(graph, extents), IndexMode::Raise,
                   "an index is out of bounds for the array");
  SmallVector<Value> positions(extents.size());
  for (size_t axis : orderAxes(extents.size(), !isCOrder)) {
    positions[axis] = graph.make<ModOp>(rest, extents[axis]);
    rest = graph.make<FloorDivOp>(rest, extents[axis]);
  }
  return positions;
}

Value ravelMultiIndex(GraphBuilder &graph, ValueRange indices, ValueRange extents,
                      ArrayRef<IndexMode> modes, bool isCOrder) {
  SmallVector<Value> shape = getBroadcastExtents(graph, indices);
  Value flat = graph.index(0);
  for (size_t axis : orderAxes(extents.size(), isCOrder)) {
    Value position = fit(graph, graph.stretchTo(indices[axis], shape), extents[axis], modes[axis],
                         "invalid entry in coordinates array");
    flat = graph.make<AddOp>(graph.make<MulOp>(flat, extents[axis]), position);
  }
  return flat;
}

Value fillDiagonal(GraphBuilder &graph, Value x, Value value, Value offset) {
  SmallVector<Value> extents = graph.dims(x);
  Value zero = graph.index(0);
  SmallVector<Value> starts(extents.size(), zero);
  if (offset) {
    offset = graph.toIndex(offset);
    starts = {graph.make<MaximumOp>(graph.make<NegOp>(offset), zero),
              graph.make<MaximumOp>(offset, zero)};
  }
  Value length;
  for (auto [extent, start] : llvm::zip(extents, starts)) {
    if (extents.size() > 2)
      x = graph.check(x, graph.make<EqOp>(extent, extents[0]), "ValueError",
                      "all axes must be equally long");
    Value room = graph.make<SubOp>(extent, start);
    length = length ? graph.make<MinimumOp>(length, room) : room;
  }
  Value steps = graph.iota(graph.make<MaximumOp>(length, zero));
  auto subscripts = llvm::map_to_vector(
      starts, [&](Value start) { return Subscript::at(graph.make<AddOp>(steps, start)); });
  return graph.write(Update::Set, x, subscripts, value);
}

Value bartlett(GraphBuilder &graph, Value length) {
  length = graph.toIndex(length);
  Type f64 = graph.builder.getF64Type();
  Value steps = graph.cast(graph.iota(graph.make<MaximumOp>(length, graph.index(0))), f64);
  Value one = graph.number(1, steps);
  Value span = graph.make<SubOp>(graph.cast(length, f64), one);
  Value distance = graph.make<AbsOp>(graph.make<SubOp>(graph.make<AddOp>(steps, steps), span));
  return graph.make<SubOp>(one, graph.make<DivOp>(distance, graph.make<MaximumOp>(span, one)));
}

} // namespace tgraph::numpy
