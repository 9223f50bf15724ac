#include "Columns.h"
#include "Analysis/Cost.h"

#include "llvm/ADT/SetVector.h"

using namespace tgraph;

static bool isScalarConstant(Value value) {
  return getRank(value) == 0 && value.getDefiningOp<ConstantOp>();
}

static Number readScalar(Value constant) { return readNumbers(constant).value_or(Numbers(1))[0]; }

static size_t countUses(Value value, size_t most) {
  size_t count = 0;
  for (auto use = value.use_begin(); use != value.use_end() && count < most; ++use)
    ++count;
  return std::max<size_t>(count, 1);
}

size_t Columns::estimateCost(ArrayRef<Value> values) const {
  if (llvm::all_equal(values) || llvm::all_of(values, isScalarConstant))
    return 0;
  DenseSet<Value> loose;
  size_t pieces = 0;
  Value previous;
  for (Value value : values) {
    Value source = find(value).tensor;
    pieces += source && source != previous;
    previous = source;
    if (!source && !isScalarConstant(value))
      loose.insert(value);
  }
  if (getRank(values[0]) == 0)
    return kCopyLoopSize + loose.size();
  // A tensor is stacked once for all its users.
  size_t cost = pieces * kCopyLoopSize;
  for (Value value : loose)
    cost += kCopyLoopSize / countUses(value, kCopyLoopSize);
  return cost;
}

Value Columns::indexTable(ArrayRef<int64_t> numbers) {
  return arrays.constant(cast<TypedAttr>(arrays.builder.getI64TensorAttr(numbers)));
}

Value Columns::takeRows(Value tensor, ArrayRef<int64_t> positions) {
  int64_t step = positions.size() > 1 ? positions[1] - positions[0] : 1;
  auto isUneven = [&](int64_t a, int64_t b) { return b - a != step; };
  if (step <= 0 || std::ranges::adjacent_find(positions, isUneven) != positions.end())
    return arrays.gather(tensor, indexTable(positions));
  if (std::ssize(positions) == getShape(tensor)[0])
    return tensor;
  return arrays.subtensor(tensor,
                          Subscript::slice(arrays.index(positions[0]),
                                           arrays.index(positions.back() + 1), arrays.index(step)));
}

void Columns::stackLooseTensors(ArrayRef<Value> tensors) {
  llvm::SetVector<Value> loose;
  for (Value tensor : tensors)
    if (!find(tensor).tensor)
      loose.insert(tensor);
  if (loose.empty())
    return;
  Value stack = arrays.join(
      llvm::map_to_vector(loose, [&](Value tensor) { return arrays.expandDims(tensor, 0); }), 0);
  for (auto [position, tensor] : llvm::enumerate(loose))
    define(tensor, {stack, static_cast<int64_t>(position)});
}

Value Columns::stack(ArrayRef<Value> values) {
  if (getRank(values[0]) > 0)
    stackLooseTensors(values);
  Value source = find(values[0]).tensor;
  bool hasOneSource =
      source && llvm::all_of(values, [&](Value v) { return find(v).tensor == source; });
  if (llvm::all_of(values, isScalarConstant))
    return arrays.constant(makeConstantAttr(getArrayType(std::ssize(values), values[0].getType()),
                                            llvm::map_to_vector(values, readScalar)));
  if (getRank(values[0]) == 0 && !hasOneSource) {
    auto [vector, positions] = pool(values);
    // Always a copy: a slice would keep the pool from being written in place.
    return arrays.gather(vector, indexTable(positions));
  }

  SmallVector<Value> pieces;
  while (!values.empty()) {
    source = find(values[0]).tensor;
    ArrayRef<Value> run = values.take_while([&](Value v) { return find(v).tensor == source; });
    pieces.push_back(
        takeRows(source, llvm::map_to_vector(run, [&](Value v) { return find(v).position; })));
    values = values.drop_front(run.size());
  }
  return arrays.join(pieces, 0);
}

int64_t Columns::append(Pool &pool, Value vector) {
  int64_t first = std::ssize(pool.initial);
  pool.initial.resize(first + getShape(vector)[0]);
  pool.current = arrays.incSubtensor(
      Update::Set, pool.current,
      Subscript::slice(arrays.index(first), arrays.index(std::ssize(pool.initial))), vector);
  return first;
}

std::pair<Value, SmallVector<int64_t>> Columns::pool(ArrayRef<Value> scalars) {
  Type element = scalars[0].getType();
  Pool &pool = pools[element];
  if (!pool.start)
    pool.current = pool.start =
        UnrealizedConversionCastOp::create(arrays.builder, arrays.location,
                                           getDynamicArrayType(1, element), ValueRange())
            .getResult(0);

  llvm::SetVector<Value> loose;
  for (Value scalar : scalars) {
    Value source = find(scalar).tensor;
    if (pool.positions.contains(source ? source : scalar))
      continue;
    if (source) {
      pool.positions[source] = append(pool, source);
    } else if (isScalarConstant(scalar)) {
      pool.positions[scalar] = std::ssize(pool.initial);
      pool.initial.push_back(readScalar(scalar));
    } else {
      loose.insert(scalar);
    }
  }
  if (!loose.empty()) {
    int64_t position = append(pool, arrays.makeVector(element, loose.getArrayRef()));
    for (Value scalar : loose)
      pool.positions[scalar] = position++;
  }
  return {pool.current, llvm::map_to_vector(scalars, [&](Value scalar) {
            auto [source, position] = find(scalar);
            return pool.positions.at(source ? source : scalar) + position;
          })};
}

void Columns::finish() {
  for (auto &[element, pool] : pools) {
    Type type = getArrayType(std::ssize(pool.initial), element);
    pool.start.replaceAllUsesWith(arrays.constant(makeConstantAttr(type, pool.initial)));
    pool.start.getDefiningOp()->erase();
  }
}
