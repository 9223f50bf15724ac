// NumPy's functions that sort, search, index and transform, written in the dialect's ops.

#ifndef TGRAPH_IMPORT_ARRAYFUNCTIONS_H
#define TGRAPH_IMPORT_ARRAYFUNCTIONS_H

#include "tgraph/Import/GraphBuilder.h"

namespace tgraph::numpy {

struct Complex {
  Value real, imaginary;
};

/// As `numpy.promote_types`.
Type promoteTypes(Type a, Type b);
/// The element type in which an op with this signature works on these operands.
Type getWorkingType(const CoreSignature &signature, ValueRange operands);

/// As `ArrayBuilder::apply`, but it converts the operands to types that the op takes.
template <typename Op, typename... Arguments>
Op apply(GraphBuilder &graph, Arguments... arguments) {
  SmallVector<Value *> operands;
  auto collect = [&]<typename T>(T &argument) {
    if constexpr (std::is_same_v<T, Value>)
      operands.push_back(&argument);
  };
  std::tuple<std::conditional_t<std::is_convertible_v<Arguments, Value>, Value, Arguments>...> all(
      arguments...);
  std::apply([&](auto &...each) { (collect(each), ...); }, all);
  const CoreSignature &signature = Op::getStaticSignature();
  Type own = getWorkingType(signature, llvm::to_vector(llvm::make_pointee_range(operands)));
  for (auto [operand, argument] : llvm::zip(operands, signature.operands))
    *operand = graph.cast(*operand, getArgumentElement(argument, own));
  return std::apply([&](auto... each) { return graph.apply<Op>(each...); }, all);
}

Value sort(GraphBuilder &graph, Value x, unsigned axis);
Value argsort(GraphBuilder &graph, Value x, unsigned axis);
/// The position counts through `axes` in C order.
Value argmax(GraphBuilder &graph, Value x, ArrayRef<int64_t> axes);
/// `sorter` may be null.
Value searchsorted(GraphBuilder &graph, Value x, Value keys, Value sorter, bool isRight);
SmallVector<Value> nonzero(GraphBuilder &graph, Value x);
/// Each position of a vector, as often as the vector says.
Value repeatPositions(GraphBuilder &graph, Value counts);
Value repeat(GraphBuilder &graph, Value x, Value counts, unsigned axis);
/// The distinct items, where each first is, which of them each item is, and how many there are.
SmallVector<Value> unique(GraphBuilder &graph, Value x, std::optional<unsigned> axis);
/// The product of the elements that are not zero, or zero if there are none.
Value prodWithoutZeros(GraphBuilder &graph, Value x, ArrayRef<int64_t> axes, Type accumulator);

/// What becomes of an index that is out of range.
enum class IndexMode : uint8_t { Raise, Wrap, Clip };
/// The choices lie along the first axis of `table`.
Value choose(GraphBuilder &graph, Value index, Value table, IndexMode mode);
/// The arrays, broadcast to one shape and stacked.
Value stackBroadcast(GraphBuilder &graph, ValueRange arrays);
/// Reorders the last axis of `x`. The other axes of the two broadcast.
Value permuteRows(GraphBuilder &graph, Value x, Value order, bool isInverse);
SmallVector<Value> unravelIndex(GraphBuilder &graph, Value index, ValueRange extents,
                                bool isCOrder);
Value ravelMultiIndex(GraphBuilder &graph, ValueRange indices, ValueRange extents,
                      ArrayRef<IndexMode> modes, bool isCOrder);
/// `offset` may be null, and must be unless `x` is a matrix.
Value fillDiagonal(GraphBuilder &graph, Value x, Value value, Value offset);
Value bartlett(GraphBuilder &graph, Value length);
/// Of two vectors or two matrices.
Value convolve(GraphBuilder &graph, Value a, Value b, Value isFull);

/// The parts along a new last axis, which is how compiled functions take and give complex arrays.
Value joinParts(GraphBuilder &graph, Complex z);
Complex fft(GraphBuilder &graph, Complex z, Value length, unsigned axis);
/// Over as many last axes as there are `lengths`.
Complex rfftn(GraphBuilder &graph, Value x, ValueRange lengths);
/// It does not divide by the lengths.
Value irfftn(GraphBuilder &graph, Complex z, ValueRange lengths);

} // namespace tgraph::numpy

#endif // TGRAPH_IMPORT_ARRAYFUNCTIONS_H
