#include "SparseMatrix.h"

#include "Conveniences.h"

namespace tgraph::numpy {

static Value requireEqual(GraphBuilder &graph, Value value, Value a, Value b,
                          StringRef exception = "ValueError") {
  return graph.check(value, graph.make<EqOp>(a, b), exception,
                     "the shapes do not match: {0} and {1}", {a, b});
}

/// `value`, or PyTensor's error unless the matrix has these extents.
static Value requireExtents(GraphBuilder &graph, Value value, const Entries &matrix, Value height,
                            Value width) {
  value = requireEqual(graph, value, matrix.height, height, "AssertionError");
  return requireEqual(graph, value, matrix.width, width, "AssertionError");
}

static Value multiplyElements(GraphBuilder &graph, Value a, Value b) {
  return graph.elemwise("mul", {{a}, {b}}, getElementType(a));
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

SparseMatrix SparseMatrix::fromArrays(GraphBuilder &graph, bool byRows, ValueRange arrays) {
  Type narrow = graph.builder.getI32Type();
  Value indices = graph.cast(arrays[1], narrow);
  Value pointers = graph.cast(arrays[2], narrow);
  Value shape = graph.cast(arrays[3], narrow);
  shape = graph.check(shape, graph.make<EqOp>(graph.dim(shape, 0), graph.index(2)), "ValueError",
                      "the shape must have length 2");
  Value length = graph.toIndex(graph.row(shape, !byRows));
  Value breadth = graph.toIndex(graph.row(shape, byRows));
  Value fits = graph.make<AndOp>(
      graph.make<EqOp>(graph.dim(arrays[0], 0), graph.dim(indices, 0)),
      graph.make<EqOp>(graph.dim(pointers, 0), graph.make<AddOp>(length, graph.index(1))));
  Value data =
      graph.check(arrays[0], fits, "ValueError", "the lengths of the sparse arrays do not match");

  Value count = graph.toIndex(graph.row(pointers, -1));
  Subscript used = Subscript::slice({}, count);
  Value counts =
      graph.make<SubOp>(graph.subtensor(pointers, Subscript::slice(graph.index(1), {})),
                        graph.subtensor(pointers, Subscript::slice({}, graph.index(-1))));
  Entries lines{graph.subtensor(data, used), graph.apply<RepeatPositionsOp>(counts, count),
                graph.cast(graph.subtensor(indices, used), count.getType()), length, breadth};
  SparseMatrix matrix(graph, byRows, byRows ? lines : lines.transposed());
  matrix.given = {data, indices, pointers, shape};
  return matrix;
}

SparseMatrix SparseMatrix::fromDense(GraphBuilder &graph, bool byRows, Value matrix, bool mayVary) {
  Entries lines = Entries::ofDense(graph, byRows ? matrix : graph.transpose(matrix), mayVary);
  SparseMatrix all(graph, byRows, byRows ? lines : lines.transposed());
  return mayVary ? all.hideZeros() : all;
}

SparseMatrix SparseMatrix::fromRows(GraphBuilder &graph, const Entries &entries) {
  return {graph, /*byRows=*/true, entries};
}

SmallVector<Value> SparseMatrix::toArrays(bool isDifferentiated) const {
  if (!given.empty() && !isStored)
    return {given.begin(), given.end()};
  Entries lines = isStored ? getLines().take(*graph, findNonzeros(*graph, isStored)) : getLines();
  if (isStored && isDifferentiated && isFloat(lines.values)) {
    Formula all(*graph, entries.values);
    Formula lost = chain(all, fixed(dropWhere(all.with(isStored), all.with(NAN))));
    lines.values = all.with(lines.values) + sumAlong(lost, 0);
  }
  Type wide = lines.height.getType();
  Value ends = graph->cumulate(Combiner::Add, RowRuns(*graph, lines.rows, lines.height).counts, 0);
  Value largest = graph->make<MaximumOp>(graph->make<MaximumOp>(lines.height, lines.width),
                                         graph->dim(lines.rows, 0));
  SmallVector<Value> arrays = {lines.values};
  for (Value numbers :
       {lines.columns, graph->join({graph->makeVector(wide, graph->index(0)), ends}, 0),
        graph->makeVector(wide, {entries.height, entries.width})})
    arrays.push_back(graph->cast(numbers, graph->builder.getI32Type()));
  arrays[2] =
      graph->check(arrays[2], graph->make<LeOp>(largest, graph->index(INT32_MAX)), "OverflowError",
                   "the sparse matrix is too large for indices of 32 bits");
  return arrays;
}

Value SparseMatrix::toDense() const {
  Type element = getElementType(entries.values);
  Value values =
      element.isInteger(1) ? graph->cast(entries.values, entries.height.getType()) : entries.values;
  Value zeros = graph->alloc(graph->number(0, values), {entries.height, entries.width});
  return graph->cast(graph->scatter(Update::Add, zeros, {entries.rows, entries.columns}, values),
                     element);
}

Entries SparseMatrix::getSymmetricEntries() const {
  double tolerance = getElementType(entries.values).isF32() ? 1e-4 : 1e-9;
  Entries wide = entries.with(graph->cast(entries.values, graph->builder.getF64Type()));
  wide.width = graph->check(wide.width, graph->make<EqOp>(wide.height, wide.width), "ValueError",
                            "the matrix must be square, but has {0} rows and {1} columns",
                            {wide.height, wide.width});
  wide.height = wide.width;
  Entries merged = wide.merge(*graph).first;
  Formula values(*graph, merged.values);
  Value lines = graph->iota(wide.height);
  Value sizes = graph->make<SqrtOp>(graph->make<AbsOp>(merged.lookUp(*graph, lines, lines)));
  Formula gaps =
      apply<AbsOp>(values - values.with(merged.lookUp(*graph, merged.columns, merged.rows)));
  Formula scales = values.with(graph->gather(sizes, merged.rows)) *
                       values.with(graph->gather(sizes, merged.columns)) +
                   apply<AbsOp>(values);
  Formula isSymmetric = apply<NotOp>(anyOf(apply<LtOp>(tolerance * scales, gaps)));
  return merged.with(graph->check(values, isSymmetric, "ValueError",
                                  "the matrix must be symmetric, with both triangles stored"));
}

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

SparseMatrix SparseMatrix::withValues(Value values) const {
  SparseMatrix matrix = *this;
  matrix.entries.values = values;
  if (!given.empty()) {
    matrix.given[0] = values;
    matrix.given[1] = graph->subtensor(given[1], Subscript::slice({}, graph->dim(values, 0)));
  }
  return matrix;
}

SparseMatrix SparseMatrix::cast(Type element) const {
  return element == getElementType(entries.values)
             ? *this
             : withValues(graph->cast(entries.values, element));
}

SparseMatrix SparseMatrix::transpose() const {
  SparseMatrix matrix(*graph, !byRows, entries.transposed(), isStored);
  matrix.given = given;
  if (!given.empty())
    matrix.given[3] = graph->subtensor(given[3], Subscript::slice({}, {}, graph->index(-1)));
  return matrix;
}

SparseMatrix SparseMatrix::merge() const {
  auto [lines, places] = getLines().merge(*graph);
  return {*graph, byRows, byRows ? lines : lines.transposed(),
          isStored ? addAtPlaces(*graph, isStored, places, graph->dim(lines.rows, 0)) : Value()};
}

SparseMatrix SparseMatrix::sortIndices() const {
  Value order = argsort(*graph, getLines().merge(*graph).second, 0);
  return {*graph, byRows, entries.take(*graph, order),
          isStored ? graph->gather(isStored, order) : Value()};
}

SparseMatrix SparseMatrix::hideZeros() const {
  SparseMatrix matrix = *this;
  matrix.isStored = graph->toBool(entries.values);
  return matrix;
}

SparseMatrix SparseMatrix::tidy() const { return merge().hideZeros(); }

SparseMatrix SparseMatrix::mapStored(Value values) const {
  if (!isStored)
    return withValues(values);
  // A function that keeps a zero keeps its derivative there too.
  Value isKept = graph->make<OrOp>(isStored, isZero(*graph, values));
  return withValues(graph->make<SelectOp>(isKept, values, graph->number(0, values)));
}

SparseMatrix SparseMatrix::stack(bool byRows, ArrayRef<SparseMatrix> blocks, bool isVertical) {
  GraphBuilder &graph = *blocks[0].graph;
  auto turn = [&](const Entries &own) { return isVertical ? own : own.transposed(); };
  Value height = graph.index(0);
  Value width = turn(blocks[0].entries).width;
  std::array<SmallVector<Value>, 4> parts;
  for (const SparseMatrix &block : blocks) {
    Entries own = turn(block.entries);
    parts[0].push_back(own.values);
    parts[1].push_back(graph.make<AddOp>(own.rows, height));
    parts[2].push_back(own.columns);
    parts[3].push_back(
        graph.fillLike(block.isStored ? block.isStored : graph.truth(true), own.rows));
    height = graph.make<AddOp>(height, own.height);
    width = requireEqual(graph, width, own.width, width);
  }
  Entries all{graph.join(parts[0], 0), graph.join(parts[1], 0), graph.join(parts[2], 0), height,
              width};
  bool hidesAny = llvm::any_of(blocks, std::mem_fn(&SparseMatrix::hidesZeros));
  return SparseMatrix(graph, byRows, turn(all), hidesAny ? graph.join(parts[3], 0) : Value())
      .merge();
}

//===----------------------------------------------------------------------===//
// Reads
//===----------------------------------------------------------------------===//

Value SparseMatrix::sum(std::optional<unsigned> axis) const {
  if (!axis) {
    Type element = getElementType(entries.values);
    Type wide =
        isa<FloatType>(element) ? Type(graph->builder.getF64Type()) : entries.height.getType();
    return graph->reduceAs(Combiner::Add, entries.values, 0, wide, element, /*mayBeEmpty=*/true);
  }
  Entries kept = *axis == 0 ? entries.transposed() : entries;
  return addAtPlaces(*graph, kept.values, kept.rows, kept.height);
}

Value SparseMatrix::getDiagonal() const {
  Value lines = graph->iota(requireEqual(*graph, entries.height, entries.height, entries.width));
  return entries.lookUp(*graph, lines, lines);
}

Value SparseMatrix::read(Value rows, Value columns) const {
  auto resolve = [&](Value indices, Value extent) {
    return graph->gather(graph->iota(extent),
                         toVector(*graph, graph->cast(indices, extent.getType())));
  };
  Value found =
      entries.lookUp(*graph, resolve(rows, entries.height), resolve(columns, entries.width));
  return getRank(rows) == 0 ? graph->row(found, 0) : found;
}

Value SparseMatrix::padToData(Value values) const {
  return given.empty() ? values : tgraph::fit({*graph, values}, graph->dim(given[0], 0)).value;
}

Value SparseMatrix::readLike(const SparseMatrix &other) const {
  return padToData(other.entries.lookUp(*graph, entries.rows, entries.columns));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

SparseMatrix SparseMatrix::add(const SparseMatrix &other) const {
  const Entries &more = other.entries;
  Entries both{
      graph->join({entries.values, more.values}, 0), graph->join({entries.rows, more.rows}, 0),
      graph->join({entries.columns, more.columns}, 0),
      requireExtents(*graph, entries.height, entries, more.height, more.width), entries.width};
  return SparseMatrix(*graph, byRows, both).tidy();
}

SparseMatrix SparseMatrix::addValues(const SparseMatrix &other) const {
  if (isStored || other.isStored)
    return add(other);
  return withValues(graph->elemwise("add", {{entries.values}, {other.entries.values}},
                                    getElementType(entries.values)));
}

SparseMatrix SparseMatrix::addRow(Value row) const {
  SparseMatrix own = tidy();
  row = requireEqual(*graph, row, graph->dim(row, 0), entries.width, "AssertionError");
  Value sums =
      graph->elemwise("add", {{own.entries.values}, {graph->gather(row, own.entries.columns)}},
                      getElementType(row));
  return own.mapStored(sums).hideZeros();
}

SparseMatrix SparseMatrix::scaleEntries(Value factors) const {
  Value products = multiplyElements(*graph, entries.values, factors);
  if (isStored && isFloat(products))
    products = graph->make<SelectOp>(isStored, products,
                                     graph->make<AbsorbingMulOp>(entries.values, factors));
  return withValues(products);
}

SparseMatrix SparseMatrix::multiply(const SparseMatrix &other) const {
  Entries factors = other.entries;
  factors.height = requireExtents(*graph, factors.height, entries, factors.height, factors.width);
  return scaleEntries(factors.lookUp(*graph, entries.rows, entries.columns)).tidy();
}

SparseMatrix SparseMatrix::scale(Value factors) const {
  SmallVector<Value> extents = graph->dims(factors);
  if (extents.empty())
    return scaleEntries(factors);
  bool isRow = extents.size() == 1;
  factors =
      requireExtents(*graph, factors, entries, isRow ? entries.height : extents[0], extents.back());
  return scaleEntries(
      graph->gather(factors, ValueRange({entries.rows, entries.columns}).drop_front(isRow)));
}

Value SparseMatrix::sampleProduct(Value lhs, Value rhs) const {
  return padToData(apply<SampledDotOp>(*graph, entries.rows, entries.columns, lhs, rhs, false));
}

SparseMatrix SparseMatrix::scaleByProduct(Value lhs, Value rhs) const {
  lhs = requireEqual(*graph, lhs, graph->dim(lhs, 0), entries.height);
  rhs = requireEqual(*graph, rhs, graph->dim(rhs, 0), entries.width);
  Value products = apply<SampledDotOp>(*graph, entries.rows, entries.columns, lhs, rhs, false);
  return scaleEntries(graph->cast(products, getElementType(entries.values)));
}

Value SparseMatrix::dotDense(Value rhs) const {
  Value columns = requireEqual(*graph, rhs, graph->dim(rhs, 0), entries.width);
  bool isVector = getRank(rhs) == 1;
  Value product = apply<SparseDotOp>(*graph, entries.values, entries.rows, entries.columns,
                                     isVector ? graph->expandDims(columns, 1) : columns,
                                     entries.height, hidesZeros());
  return isVector ? graph->dimshuffle(product, 0) : product;
}

SparseMatrix SparseMatrix::dotSparse(const SparseMatrix &rhs) const {
  Type element = getWorkingType(SparseProductOp::getStaticSignature(), entries.values);
  Entries left = cast(element).entries;
  Entries right = rhs.cast(element).entries;
  left.rows = requireEqual(*graph, left.rows, left.width, right.height);
  bool isAbsorbing = isStored || rhs.isStored;
  Entries product =
      byRows ? left.multiply(*graph, right, isAbsorbing)
             : right.transposed().multiply(*graph, left.transposed(), isAbsorbing).transposed();
  return SparseMatrix(*graph, byRows, product).cast(getElementType(entries.values)).hideZeros();
}

} // namespace tgraph::numpy
