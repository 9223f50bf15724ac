#include "Entries.h"

namespace tgraph {

Value getSize(ArrayBuilder &arrays, Value array) {
  return getRank(array) == 0 ? arrays.index(1) : arrays.make<MulOp>(arrays.dims(array));
}

Value toVector(ArrayBuilder &arrays, Value array) {
  if (getRank(array) == 0)
    return arrays.makeVector(getElementType(array), array);
  return getRank(array) == 1 ? array : arrays.reshape(array, getSize(arrays, array));
}

Value numberElements(ArrayBuilder &arrays, Value array) {
  if (getRank(array) == 0)
    return arrays.index(0);
  Value numbers = arrays.iota(getSize(arrays, array));
  return getRank(array) == 1 ? numbers : arrays.reshape(numbers, arrays.dims(array));
}

static Value repeatPlaces(ArrayBuilder &arrays, Value counts) {
  return arrays.apply<RepeatPositionsOp>(counts, arrays.reduce(Combiner::Add, counts, 0));
}

Value findNonzeros(ArrayBuilder &arrays, Value vector) {
  Value flags = arrays.cast(vector, arrays.builder.getI1Type());
  Value count = arrays.reduce(Combiner::Add, arrays.cast(flags, arrays.builder.getI64Type()), 0);
  return arrays.apply<RepeatPositionsOp>(flags, count);
}

Value addAtPlaces(ArrayBuilder &arrays, Value values, Value places, Value length) {
  Type element = getElementType(values);
  Value counted = element.isInteger(1) ? arrays.cast(values, length.getType()) : values;
  Value zeros = arrays.alloc(arrays.number(0, counted), length);
  return arrays.cast(arrays.scatter(Update::Add, zeros, places, counted), element);
}

/// For each element, the sum of those before it.
static Value findStarts(ArrayBuilder &arrays, Value counts) {
  return arrays.make<SubOp>(arrays.cumulate(Combiner::Add, counts, 0), counts);
}

RowRuns::RowRuns(ArrayBuilder &arrays, Value rows, Value height)
    : arrays(arrays), counts(addAtPlaces(arrays, arrays.index(1), rows, height)) {
  starts = findStarts(arrays, counts);
}

RowRuns::Selection RowRuns::select(Value wanted) const {
  Value lengths = arrays.gather(counts, wanted);
  Value owners = repeatPlaces(arrays, lengths);
  Value shifts = arrays.make<SubOp>(arrays.gather(starts, wanted), findStarts(arrays, lengths));
  return {arrays.make<AddOp>(arrays.gather(shifts, owners), numberElements(arrays, owners)),
          owners};
}

Entries Entries::ofDense(ArrayBuilder &arrays, Value matrix, bool keepsZeros) {
  Value values = toVector(arrays, matrix);
  Value places = keepsZeros ? numberElements(arrays, values) : findNonzeros(arrays, values);
  Value width = arrays.dim(matrix, 1);
  Value divisor = arrays.make<MaximumOp>(width, arrays.index(1));
  return {keepsZeros ? values : arrays.gather(values, places),
          arrays.make<FloorDivOp>(places, divisor), arrays.make<ModOp>(places, divisor),
          arrays.dim(matrix, 0), width};
}

Entries Entries::take(ArrayBuilder &arrays, Value places) const {
  return {arrays.gather(values, places), arrays.gather(rows, places),
          arrays.gather(columns, places), height, width};
}

std::pair<Entries, Value> Entries::merge(ArrayBuilder &arrays) const {
  auto op = arrays.apply<MergePositionsOp>(rows, columns, height, width);
  // A read of this length says so, as a slice would not.
  auto keepUsed = [&](Value padded) { return arrays.gather(padded, arrays.iota(op.getCount())); };
  Value sums = values ? addAtPlaces(arrays, values, op.getPlaces(), op.getCount()) : values;
  return {{sums, keepUsed(op.getMergedRows()), keepUsed(op.getMergedColumns()), height, width},
          op.getPlaces()};
}

Value Entries::lookUp(ArrayBuilder &arrays, Value atRows, Value atColumns) const {
  Entries both{
      {}, arrays.join({rows, atRows}, 0), arrays.join({columns, atColumns}, 0), height, width};
  auto [merged, places] = both.merge(arrays);
  Value own = arrays.dim(rows, 0);
  Value sums = addAtPlaces(arrays, values, arrays.subtensor(places, Subscript::slice({}, own)),
                           arrays.dim(merged.rows, 0));
  return arrays.gather(sums, arrays.subtensor(places, Subscript::slice(own, {})));
}

Entries Entries::multiply(ArrayBuilder &arrays, const Entries &rhs, bool isAbsorbing) const {
  auto find = [&](Value room) {
    return arrays.apply<ProductPositionsOp>(rows, columns, rhs.rows, rhs.columns, room);
  };
  ProductPositionsOp found = find(find(arrays.index(0)).getCount());
  Value atRows = found.getRows();
  Value atColumns = found.getColumns();
  return {arrays.apply<SparseProductOp>(values, rows, columns, rhs.values, rhs.rows, rhs.columns,
                                        atRows, atColumns, isAbsorbing),
          atRows, atColumns, height, rhs.width};
}

} // namespace tgraph
