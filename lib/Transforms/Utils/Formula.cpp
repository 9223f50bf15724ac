#include "Formula.h"

#include "Dialect/Utils/Batch.h"
#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"
#include "Transforms/Utils/Shifts.h"

namespace tgraph {

Formula operator+(Formula a, Formula b) { return a && b ? apply<AddOp>(a, b) : a ? a : b; }
Formula operator-(Formula a, Formula b) { return a && b ? apply<SubOp>(a, b) : a ? a : -b; }
Formula operator-(Formula x) { return x ? apply<NegOp>(x) : x; }

Formula chain(Formula a, Formula b) {
  if (!a || !b)
    return a.with(Value());
  // The rewrites would find this too, but only after a further sweep had seen the product.
  for (auto [factor, other] : {std::pair(a, b), std::pair(b, a)})
    if (matchScalar(factor) == 1)
      return other;
  return apply<AbsorbingMulOp>(a, b);
}

Formula fixed(Formula x) {
  return x.with(x.arrays->create<StopGradientOp>(x.value.getType(), x.value));
}

Formula keepWhere(Formula condition, Formula x) { return x ? apply<SelectOp>(condition, x, 0) : x; }
Formula dropWhere(Formula condition, Formula x) { return x ? apply<SelectOp>(condition, 0, x) : x; }

Formula anyOf(Formula truths) {
  return truths.with(truths.arrays->reduce(Combiner::Or, truths,
                                           llvm::to_vector(llvm::seq<int64_t>(getRank(truths)))));
}

Formula getPositions(Formula x) {
  ArrayBuilder &arrays = *x.arrays;
  SmallVector<Value> extents = arrays.dims(x);
  Value positions = extents.empty()
                        ? arrays.index(0)
                        : arrays.reshape(arrays.iota(arrays.make<MulOp>(extents)), extents);
  return x.with(arrays.cast(positions, arrays.builder.getF64Type()));
}

Formula sumAlong(Formula x, ArrayRef<int64_t> axes) {
  if (!x || axes.empty())
    return x;
  ArrayBuilder &arrays = *x.arrays;
  Value wide = arrays.cast(x, arrays.builder.getF64Type());
  return x.with(arrays.cast(arrays.reduce(Combiner::Add, wide, axes), getElementType(x)));
}

Formula spreadAlong(Formula x, ArrayRef<int64_t> axes, Value like) {
  return x.map([&](Value value) { return spread(*x.arrays, value, axes, like); });
}

Formula withBatchOf(Formula x, Value like) {
  if (!x || getRank(x) >= getRank(like))
    return x;
  return spreadAlong(x, llvm::to_vector(llvm::seq<int64_t>(getRank(like) - getRank(x))), like);
}

Formula transposed(Formula x) {
  return x.map([&](Value value) { return x.arrays->transpose(value); });
}

Formula matmul(Formula a, Formula b) {
  return a.with(a && b ? a.arrays->dot(withBatchOf(a, b), withBatchOf(b, a), /*isAbsorbing=*/true)
                       : Value());
}

Formula tril(Formula x, int64_t offset) {
  return x ? keepWhere(x.with(makeLowerMask(*x.arrays, x, offset)), x) : x;
}

Formula triu(Formula x, int64_t offset) {
  return x ? dropWhere(x.with(makeLowerMask(*x.arrays, x, offset - 1)), x) : x;
}

Formula isOnDiagonal(Formula like) {
  ArrayBuilder &arrays = *like.arrays;
  Value eye =
      arrays.eye(getLength(like, 1), getLength(like), arrays.index(0), arrays.builder.getI1Type());
  return withBatchOf(like.with(eye), like);
}

Formula mirror(Formula x, bool isLower) {
  if (!x)
    return x;
  Formula lower = isLower ? x : transposed(x);
  return apply<SelectOp>(x.with(makeLowerMask(*x.arrays, x)), lower, transposed(lower));
}

Formula getDiagonal(Formula x) {
  return x.map([&](Value value) {
    return x.arrays->diagonal(value, 0, getRank(value) - 2, getRank(value) - 1);
  });
}

Formula asRows(Formula vector, Value like) { return spreadAlong(vector, getRank(like) - 2, like); }

Formula asColumns(Formula vector, Value like) {
  return spreadAlong(vector, getRank(like) - 1, like);
}

Value getLength(Formula x, unsigned fromEnd) { return x.arrays->dim(x, getRank(x) - 1 - fromEnd); }

Formula fit(Formula x, ValueRange extents) {
  if (!x)
    return x;
  ArrayBuilder &arrays = *x.arrays;
  SmallVector<Value> shape = arrays.dims(x);
  Subscripts shared(shape.size() - extents.size());
  bool isPadded = false;
  for (auto [own, wanted] : llvm::zip(MutableArrayRef(shape).take_back(extents.size()), extents)) {
    shared.push_back(Subscript::slice({}, arrays.make<MinimumOp>(own, wanted)));
    isPadded |= matchInteger(arrays.make<LeOp>(wanted, own)) != 1;
    own = wanted;
  }
  Value kept = arrays.subtensor(x, shared);
  return x.with(isPadded ? arrays.incSubtensor(
                               Update::Set, arrays.alloc(arrays.number(0, x), shape), shared, kept)
                         : kept);
}

Formula takeAlong(Formula x, Value order, unsigned position) {
  ArrayBuilder &arrays = *x.arrays;
  SmallVector<Value> indices;
  for (int64_t axis : llvm::seq(position)) {
    auto others = llvm::to_vector(llvm::seq<int64_t>(position + 1));
    llvm::erase(others, axis);
    indices.push_back(spread(arrays, arrays.iota(arrays.dim(order, axis)), others, order));
  }
  indices.push_back(order);
  return x.with(arrays.gather(x, indices));
}

} // namespace tgraph
