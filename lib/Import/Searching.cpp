// Functions that sort, search or count.

#include "Conveniences.h"

namespace tgraph::numpy {

Value sort(GraphBuilder &graph, Value x, unsigned axis) {
  int64_t last = getRank(x) - 1;
  return moveAxis(graph, graph.apply<SortOp>(moveAxis(graph, x, axis, last)), last, axis);
}

Value argsort(GraphBuilder &graph, Value x, unsigned axis) {
  int64_t last = getRank(x) - 1;
  Value columns = graph.expandDims(moveAxis(graph, x, axis, last), last + 1);
  return moveAxis(graph, graph.apply<ArgSortRowsOp>(columns), last, axis);
}

Value argmax(GraphBuilder &graph, Value x, ArrayRef<int64_t> axes) {
  SmallVector<int64_t> order = getFrontOrder(axes, getRank(x));
  std::rotate(order.begin(), order.begin() + axes.size(), order.end());
  Value lines = graph.dimshuffle(x, order);
  SmallVector<Value> extents = graph.dims(lines);
  Value length = multiplyExtents(graph, ValueRange(extents).take_back(axes.size()));
  extents.pop_back_n(axes.size());
  extents.push_back(length);
  if (axes.size() != 1)
    lines = graph.reshape(lines, extents);
  Value positions = graph.apply<ArgMaxOp>(lines);
  return graph.check(positions, graph.make<LtOp>(graph.index(0), length), "ValueError",
                     "attempt to get argmax of an empty sequence");
}

Value searchsorted(GraphBuilder &graph, Value x, Value keys, Value sorter, bool isRight) {
  if (sorter) {
    constexpr StringLiteral kMisfit = "the sorter does not fit the array";
    sorter = graph.cast(sorter, graph.builder.getI64Type());
    Value length = graph.dim(x, 0);
    sorter = require(graph, sorter, graph.make<EqOp>(graph.dim(sorter, 0), length), "ValueError",
                     kMisfit);
    Value isNatural = graph.make<LeOp>(graph.index(0), sorter);
    Value fits = graph.make<AndOp>(isNatural, graph.make<LtOp>(sorter, length));
    x = graph.gather(x, require(graph, sorter, fits, "ValueError", kMisfit));
  }
  Value found = apply<SearchSortedOp>(graph, x, ravel(graph, keys), isRight);
  return getRank(keys) == 1 ? found : graph.reshape(found, graph.dims(keys));
}

Value repeatPositions(GraphBuilder &graph, Value counts) {
  Value total = graph.reduce(Combiner::Add, graph.cast(counts, graph.builder.getI64Type()), 0);
  return apply<RepeatPositionsOp>(graph, counts, total);
}

SmallVector<Value> nonzero(GraphBuilder &graph, Value x) {
  Value rest = repeatPositions(graph, ravel(graph, graph.toBool(x)));
  SmallVector<Value> positions(getRank(x));
  for (unsigned axis : llvm::reverse(llvm::seq(1U, getRank(x)))) {
    Value extent = graph.dim(x, axis);
    positions[axis] = graph.make<ModOp>(rest, extent);
    rest = graph.make<FloorDivOp>(rest, extent);
  }
  positions[0] = rest;
  return positions;
}

Value repeat(GraphBuilder &graph, Value x, Value counts, unsigned axis) {
  Subscripts subscripts(axis + 1);
  subscripts[axis].index = repeatPositions(graph, graph.stretchTo(counts, graph.dim(x, axis)));
  return graph.read(x, subscripts);
}

SmallVector<Value> unique(GraphBuilder &graph, Value x, std::optional<unsigned> axis) {
  Value items = axis ? moveAxis(graph, x, *axis, 0) : ravel(graph, x);
  SmallVector<Value> extents = graph.dims(items);
  Value count = extents[0];
  Value rows =
      graph.reshape(items, {count, multiplyExtents(graph, ValueRange(extents).drop_front())});
  Value order = graph.apply<ArgSortRowsOp>(rows);
  Value sorted = graph.gather(rows, order);
  Value one = graph.index(1);
  Value before = graph.subtensor(sorted, Subscript::slice({}, graph.index(-1)));
  Value differs = graph.make<NeOp>(before, graph.subtensor(sorted, Subscript::slice(one, {})));
  // NumPy counts NaNs as one, but not rows that hold one.
  if (getRank(items) == 1 && isFloat(items))
    differs = graph.make<AndOp>(differs, graph.make<NotOp>(graph.make<IsNanOp>(before)));
  Value hasFirst = graph.make<MinimumOp>(count, one);
  Value isFirst = graph.join(
      {graph.alloc(graph.truth(true), hasFirst), graph.reduce(Combiner::Or, differs, 1)}, 0);

  Value starts = repeatPositions(graph, isFirst);
  Value firsts = graph.gather(order, starts);
  Value groups =
      graph.make<SubOp>(graph.cumulate(Combiner::Add, graph.cast(isFirst, one.getType()), 0), one);
  Value ends = graph.subtensor(graph.join({starts, graph.makeVector(one.getType(), count)}, 0),
                               Subscript::slice(one, {}));
  return {moveAxis(graph, graph.gather(items, firsts), 0, axis.value_or(0)), firsts,
          graph.scatter(Update::Set, graph.alloc(graph.index(0), count), order, groups),
          graph.make<SubOp>(ends, starts)};
}

Value prodWithoutZeros(GraphBuilder &graph, Value x, ArrayRef<int64_t> axes, Type accumulator) {
  Value zeros = isZero(graph, x);
  x = graph.cast(x, accumulator);
  Value product =
      graph.reduce(Combiner::Mul, graph.make<SelectOp>(zeros, graph.number(1, x), x), axes);
  Value areAllZero = graph.reduce(Combiner::And, zeros, axes);
  return graph.make<SelectOp>(areAllZero, graph.number(0, x), product);
}

} // namespace tgraph::numpy
