#include "Composite.h"

#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

/// The parts of a smaller matrix would take longer than the whole.
static constexpr int64_t kMinElements = 256;

/// The matrix that `spread` has on two of its four axes, and repeats along the others.
static Value findFactor(ArrayBuilder &arrays, Value spread, int64_t first) {
  auto broadcast = spread.getDefiningOp<BroadcastOp>();
  if (!broadcast || !broadcast.getAxes().equals({1 - first, 3 - first}))
    return {};
  ArrayRef<int64_t> shape = getShape(broadcast.getInput());
  return shape[1 - first] == 1 && shape[3 - first] == 1
             ? arrays.dimshuffle(broadcast.getInput(), {first, first + 2})
             : Value();
}

/// Whether `extent` is the product of this axis of `grid` and the next.
static bool joinsAxes(Value extent, Value grid, unsigned axis) {
  Index first = traceExtent(grid, axis);
  Index second = traceExtent(grid, axis + 1);
  if (first.getConstant() && second.getConstant())
    return matchInteger(extent) == *first.getConstant() * *second.getConstant();
  auto product = extent.getDefiningOp<MulOp>();
  if (!product || product.getNumOperands() != 2)
    return false;
  Index a = traceScalar(product.getOperand(0));
  Index b = traceScalar(product.getOperand(1));
  return (a.isSameAs(first) && b.isSameAs(second)) || (a.isSameAs(second) && b.isSameAs(first));
}

static SmallVector<Value> findFactors(ArrayBuilder &arrays, ReshapeOp reshape) {
  auto grid = reshape.getInput().getDefiningOp<MulOp>();
  if (!grid || grid.getNumOperands() != 2 || getRank(grid.getType()) != 4 ||
      !joinsAxes(reshape.getExtents()[0], grid, 0) || !joinsAxes(reshape.getExtents()[1], grid, 2))
    return {};
  for (unsigned side : {0, 1}) {
    Value a = findFactor(arrays, grid.getOperand(side), 0);
    Value b = a ? findFactor(arrays, grid.getOperand(1 - side), 1) : Value();
    auto fit = [&](Value factor, Value other, unsigned first) {
      return arrays.specifyShape(
          factor, {0, 1}, {arrays.dim(other, first), arrays.dim(other, first + 2)}, "ValueError");
    };
    if (b)
      return {fit(a, grid.getOperand(1 - side), 0), fit(b, grid.getOperand(side), 1)};
  }
  return {};
}

/// Each block must start where the one before it stops, and the last must reach the far corner.
static SmallVector<Value> findBlocks(ArrayBuilder &arrays, Value matrix) {
  SmallVector<IncSubtensorOp> writes;
  std::array<Value, 2> corner;
  for (; auto write = matrix.getDefiningOp<IncSubtensorOp>(); matrix = write.getInput()) {
    if (getRank(write.getValue()) != 2)
      return {};
    for (auto [slice, end] : llvm::zip(write.getSubscripts(), corner)) {
      if (slice.step || slice.stop != end || (!end && !writes.empty()))
        return {};
      end = slice.start;
    }
    writes.push_back(write);
  }
  if (corner[0] || corner[1] || writes.size() < 2 || !isZeros(matrix))
    return {};
  return llvm::map_to_vector(llvm::reverse(writes), [&](IncSubtensorOp write) {
    Value place = arrays.subtensor(matrix, write.getSubscripts());
    return arrays.specifyShape(write.getValue(), {0, 1}, arrays.dims(place), "ValueError");
  });
}

std::optional<Composite> Composite::match(ArrayBuilder &arrays, Value matrix) {
  if (getRank(matrix) != 2 || !isFloat(matrix) ||
      getStaticSize(getShape(matrix)).value_or(kMinElements) < kMinElements)
    return std::nullopt;
  Value source = getTransposed(matrix);
  Value whole = source ? source : matrix;
  auto reshape = whole.getDefiningOp<ReshapeOp>();
  Composite found{static_cast<bool>(reshape),
                  reshape ? findFactors(arrays, reshape) : findBlocks(arrays, whole)};
  for (Value &part : found.parts)
    part = source ? arrays.transpose(part) : part;
  return found.parts.empty() ? std::nullopt : std::optional(found);
}

/// The length of an axis of the whole.
static Value getExtent(ArrayBuilder &arrays, const Composite &matrix, unsigned axis) {
  auto own = llvm::map_to_vector(matrix.parts, [&](Value part) { return arrays.dim(part, axis); });
  return matrix.isKronecker ? arrays.make<MulOp>(own) : arrays.make<AddOp>(own);
}

void Composite::makeSquare(ArrayBuilder &arrays) {
  Value isSquare = arrays.make<EqOp>(getExtent(arrays, *this, 0), getExtent(arrays, *this, 1));
  parts[0] = arrays.check(parts[0], isSquare, "ValueError", "the matrix must be square");
  for (Value &part : parts) {
    if (traceExtent(part, 0).isSameAs(traceExtent(part, 1)))
      continue;
    Value order = arrays.dim(part, 0);
    Value zeros = arrays.alloc(arrays.number(0, part), {order, order});
    Value chosen = arrays.ifElse(
        arrays.make<EqOp>(order, arrays.dim(part, 1)),
        [&] { return SmallVector<Value>{arrays.specifyShape(part, 1, order, "ValueError")}; },
        [&] {
          return SmallVector<Value>{
              arrays.check(zeros, isSquare, "ValueError", "the matrix must be square")};
        })[0];
    part = arrays.specifyShape(chosen, {0, 1}, {order, order}, "ValueError");
  }
}

Value Composite::build(ArrayBuilder &arrays) const {
  SmallVector<Value> extents = {getExtent(arrays, *this, 0), getExtent(arrays, *this, 1)};
  if (isKronecker) {
    auto spread = [&](Value part, Value other, ArrayRef<int64_t> axes) {
      return arrays.broadcast(arrays.expandDims(part, axes), axes, arrays.dims(other));
    };
    return arrays.reshape(
        arrays.make<MulOp>(spread(parts[0], parts[1], {1, 3}), spread(parts[1], parts[0], {0, 2})),
        extents);
  }
  Value whole = arrays.alloc(arrays.number(0, parts[0]), extents);
  Subscripts place(2);
  for (auto [position, part] : llvm::enumerate(parts)) {
    for (auto [axis, slice] : llvm::enumerate(place)) {
      Value length = arrays.dim(part, axis);
      Value stop = slice.stop ? arrays.make<AddOp>(slice.stop, length) : length;
      slice = Subscript::slice(slice.stop, position + 1 < parts.size() ? stop : Value());
    }
    whole = arrays.incSubtensor(Update::Set, whole, place, part);
  }
  return whole;
}

Value Composite::apply(ArrayBuilder &arrays, Value columns,
                       function_ref<Value(Value, Value)> applyPart) const {
  columns = arrays.specifyShape(columns, 0, getExtent(arrays, *this, 1), "ValueError");
  if (!isKronecker) {
    Value stop = arrays.index(0);
    auto applyToNextRows = [&](Value part) {
      Value start = std::exchange(stop, arrays.make<AddOp>(stop, arrays.dim(part, 1)));
      return applyPart(part, arrays.subtensor(columns, Subscript::slice(start, stop)));
    };
    SmallVector<Value> results;
    for (Value part : parts)
      results.push_back(applyToNextRows(part));
    return arrays.join(results, 0);
  }
  // Each factor works along the first axis of a grid, which then changes places with the second.
  Value count = arrays.dim(columns, 1);
  for (auto [part, other] : {std::pair(parts[0], arrays.dim(parts[1], 1)),
                             std::pair(parts[1], arrays.dim(parts[0], 0))}) {
    Value flat = arrays.reshape(columns, {arrays.dim(part, 1), arrays.make<MulOp>(other, count)});
    Value grid = arrays.reshape(applyPart(part, flat), {arrays.dim(part, 0), other, count});
    columns = arrays.dimshuffle(grid, {1, 0, 2});
  }
  return arrays.reshape(columns, {getExtent(arrays, *this, 0), count});
}
