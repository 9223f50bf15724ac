// NumPy's indexing as a subtensor, then a gather or scatter between two transposes.

#include "tgraph/Import/GraphBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace tgraph;

namespace {
struct AdvancedIndex {
  AdvancedIndex(ArrayRef<Subscript> subscripts, unsigned rank) : slices(subscripts) {
    for (auto [axis, subscript] : llvm::enumerate(slices)) {
      if (subscript.index) {
        arrays.push_back(std::exchange(subscript.index, {}));
        axes.push_back(static_cast<int64_t>(axis));
        arrayRank = std::max(arrayRank, getRank(arrays.back()));
      }
    }
    toFront = getFrontOrder(axes, rank);
    if (arrayRank == 0)
      return;
    // The arrays' axes take the place of the indexed ones if those are neighbours, and else lead.
    int64_t place = axes.back() - axes.front() + 1 == std::ssize(axes) ? axes.front() : 0;
    resultToFront = getFrontOrder(llvm::to_vector(llvm::seq<int64_t>(place, place + arrayRank)),
                                  rank - axes.size() + arrayRank);
  }

  Subscripts slices;
  SmallVector<Value> arrays;
  SmallVector<int64_t> axes;
  unsigned arrayRank = 0;
  SmallVector<int64_t> toFront, resultToFront;
};
} // namespace

SmallVector<Value> GraphBuilder::broadcastIndices(ValueRange arrays) {
  SmallVector<Value> indices =
      llvm::map_to_vector(arrays, [&](Value array) { return toIndex(array); });
  if (indices.size() == 1)
    return indices;
  SmallVector<Value> extents = getCommonExtents(indices, SmallVector<unsigned>(indices.size(), 0));
  for (Value &array : indices) {
    SmallVector<Value> lengths = dims(array);
    for (auto [own, common] : llvm::zip(llvm::reverse(lengths), llvm::reverse(extents)))
      array =
          check(array, make<OrOp>(make<EqOp>(own, common), make<EqOp>(own, index(1))), "IndexError",
                "shape mismatch: index arrays of lengths {0} and {1} cannot be broadcast together",
                {own, common});
    array = stretchTo(array, extents);
  }
  return indices;
}

Subscripts GraphBuilder::withIndexBounds(ArrayRef<Subscript> subscripts) {
  Subscripts converted(subscripts);
  for (Subscript &subscript : converted)
    for (Value *bound : {&subscript.index, &subscript.start, &subscript.stop, &subscript.step})
      if (*bound)
        *bound = toIndex(*bound);
  return converted;
}

Value GraphBuilder::read(Value input, ArrayRef<Subscript> subscripts) {
  Subscripts bounds = withIndexBounds(subscripts);
  AdvancedIndex advanced(bounds, getRank(input));
  if (advanced.arrayRank == 0)
    return subtensor(input, bounds);
  Value table = dimshuffle(subtensor(input, advanced.slices), advanced.toFront);
  return dimshuffle(gather(table, broadcastIndices(advanced.arrays)),
                    invertPermutationVector(advanced.resultToFront));
}

/// The type in which NumPy adds `term` to an element of `target`, before it narrows the sum. Sums
/// of integers wrap alike at any width, so they need no wider one.
static Type getSumType(Type target, Value term) {
  Type own = getElementType(term);
  if (isBool(target) || isBool(own))
    return isBool(target) ? own : target;
  if (!isa<FloatType>(target) && !isFloat(term))
    return target;
  auto fitsSingle = [](Type type) { return type.isF32() || getByteWidth(type) <= 2; };
  Builder types(target.getContext());
  return fitsSingle(target) && fitsSingle(own) ? types.getF32Type() : types.getF64Type();
}

/// `input[subscripts] += terms`, where the terms are of a wider type than `input`.
static Value addWider(ArrayBuilder &arrays, Value input, ArrayRef<Subscript> subscripts,
                      Value terms) {
  Value old = arrays.cast(arrays.subtensor(input, subscripts), getElementType(terms));
  Value sum = arrays.cast(arrays.make<AddOp>(old, terms), getElementType(input));
  return arrays.incSubtensor(Update::Set, input, subscripts, sum);
}

/// The same for arrays of indices. An index may repeat, and each sum is narrowed before the next.
static Value scatterWider(ArrayBuilder &arrays, Value table, ValueRange indices, Value terms) {
  Value count = arrays.make<MulOp>(arrays.dims(indices[0]));
  auto flatten = [&](Value array) {
    SmallVector<Value> extents = {count};
    llvm::append_range(extents, llvm::drop_begin(arrays.dims(array), getRank(indices[0])));
    return arrays.reshape(array, extents);
  };
  SmallVector<Value> sequences =
      llvm::map_to_vector(indices, [&](Value array) { return flatten(array); });
  if (getRank(terms) > 0)
    sequences.push_back(flatten(terms));

  ScanOp loop = arrays.scan({count, sequences, {{table}}});
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(loop.getBody());
    ValueRange rows = loop.getSequenceArgs();
    auto subscripts = llvm::map_to_vector(rows.take_front(indices.size()), Subscript::at);
    arrays.next(addWider(arrays, loop.getCarryArgs()[0], subscripts,
                         getRank(terms) > 0 ? rows.back() : terms),
                {});
  }
  refineTypes(arrays.builder, loop);
  return loop.getFinalCarries()[0];
}

Value GraphBuilder::write(Update update, Value input, ArrayRef<Subscript> subscripts, Value value) {
  Type type = getElementType(input);
  value = cast(value, update == Update::Add ? getSumType(type, value) : type);
  bool isWider = getElementType(value) != type;
  // The read is there for its shape alone, and is never computed.
  if (getRank(value) > 0)
    value = stretchTo(value, dims(read(input, subscripts)));
  Subscripts bounds = withIndexBounds(subscripts);
  AdvancedIndex advanced(bounds, getRank(input));
  if (advanced.arrayRank == 0)
    return isWider ? addWider(*this, input, bounds, value)
                   : incSubtensor(update, input, bounds, value);

  Value table = dimshuffle(subtensor(input, advanced.slices), advanced.toFront);
  if (getRank(value) > 0)
    value = dimshuffle(value, advanced.resultToFront);
  SmallVector<Value> indices = broadcastIndices(advanced.arrays);
  Value written = dimshuffle(isWider ? scatterWider(*this, table, indices, value)
                                     : scatter(update, table, indices, value),
                             invertPermutationVector(advanced.toFront));
  if (llvm::all_of(advanced.slices, std::mem_fn(&Subscript::isWhole)))
    return written;
  return incSubtensor(Update::Set, input, advanced.slices, written);
}
