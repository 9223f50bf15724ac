// A sum of outer products is a matrix product. The loop collects the vectors in two buffers, and
// multiplies those whenever they are full and once more at the end.

#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// A smaller matrix is as quick to add to as a buffer is.
static constexpr int64_t kMinElements = 1024;
/// A matrix product is no faster for more.
static constexpr int64_t kMaxBufferRows = 256;

static DotOp matchOuterProduct(const Loop::Carry &carry) {
  Value term = getAccumulatedTerm(carry);
  auto dot = term ? term.getDefiningOp<DotOp>() : DotOp();
  return dot && dot->hasOneUse() && !carry.isResizable && getRank(term) == 2 &&
                 getShape(dot.getLhs())[1] == 1 &&
                 getStaticSize(getShape(term)).value_or(kMinElements) >= kMinElements
             ? dot
             : DotOp();
}

/// The two buffers take no more than the matrix does, or than any loop may keep.
static Value countBufferRows(ArrayBuilder &arrays, Value matrix, Value steps) {
  SmallVector<Value> extents = arrays.dims(matrix);
  Value room =
      arrays.make<MaximumOp>(arrays.make<MulOp>(extents), arrays.index(kMaxStackedElements));
  Value fitting = arrays.make<FloorDivOp>(room, arrays.make<AddOp>(extents));
  Value useful = arrays.make<MinimumOp>(steps, arrays.index(kMaxBufferRows));
  return arrays.make<MaximumOp>(arrays.make<MinimumOp>(fitting, useful), arrays.index(1));
}

static Value addProduct(ArrayBuilder &arrays, Value sum, Value left, Value right,
                        bool isAbsorbing) {
  return arrays.make<AddOp>(sum, arrays.dot(arrays.transpose(left), right, isAbsorbing));
}

/// Appends three carries: the two buffers, and how many of their rows are filled.
static void collectFactors(Loop &loop, size_t position, DotOp dot) {
  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, dot.getLoc());
  Loop::Carry sum = loop.carries[position];
  Value capacity = countBufferRows(arrays, sum.init, loop.steps);
  Value zero = arrays.index(0);
  auto addBuffer = [&](unsigned axis) {
    return loop
        .addCarry(arrays.alloc(arrays.number(0, dot), {capacity, arrays.dim(sum.init, axis)}))
        .argument;
  };
  std::array buffers = {addBuffer(0), addBuffer(1)};
  Value filled = loop.addCarry(zero).argument;

  builder.setInsertionPoint(loop.op.getNext());
  Value isFull = arrays.make<EqOp>(filled, capacity);
  loop.carries[position].next = arrays.ifElse(
      isFull,
      [&] {
        return SmallVector<Value>{
            addProduct(arrays, sum.argument, buffers[0], buffers[1], dot.getAbsorbing())};
      },
      [&] { return SmallVector<Value>{sum.argument}; })[0];
  Value row = arrays.make<SelectOp>(isFull, zero, filled);
  auto added = MutableArrayRef(loop.carries).take_back(3);
  for (int64_t axis : {0, 1})
    added[axis].next = arrays.incSubtensor(Update::Set, buffers[axis], Subscript::at(row),
                                           arrays.dimshuffle(dot.getOperand(axis), axis));
  added[2].next = arrays.make<AddOp>(row, arrays.index(1));
}

size_t tgraph::pushOutAccumulatedDots(ScanOp scan) {
  Loop loop(scan);
  size_t own = loop.carries.size();
  SmallVector<std::pair<size_t, DotOp>> sums;
  for (size_t position : llvm::seq(own)) {
    if (DotOp dot = matchOuterProduct(loop.carries[position])) {
      collectFactors(loop, position, dot);
      sums.emplace_back(position, dot);
    }
  }
  if (sums.empty())
    return 0;

  loop.commit();
  OpBuilder builder(loop.op.getContext());
  builder.setInsertionPointAfter(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  for (auto [number, sum] : llvm::enumerate(sums)) {
    auto [position, dot] = sum;
    ArrayRef<Loop::Carry> added = ArrayRef(loop.carries).slice(own + 3 * number, 3);
    Subscript filled = Subscript::slice({}, added[2].result);
    Value partial = loop.carries[position].result;
    Value total = addProduct(arrays, partial, arrays.subtensor(added[0].result, filled),
                             arrays.subtensor(added[1].result, filled), dot.getAbsorbing());
    partial.replaceAllUsesExcept(total, total.getDefiningOp());
  }
  return sums.size();
}
