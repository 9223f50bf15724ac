// Ops that move elements. Each is linear, and its transpose is another of them.

#include "Dialect/Utils/Extents.h"
#include "Rules.h"

namespace tgraph {

void pushThroughLinear(Operation *op, ForwardSweep &sweep) {
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return isFloat(operand) ? sweep.getTangentOrZeros(operand) : operand;
  });
  Operation *copy = sweep.arrays.builder.clone(*op);
  copy->setOperands(operands);
  for (auto [result, tangent] : llvm::zip(op->getResults(), copy->getResults()))
    sweep.setTangent(result, tangent);
}

/// For an op that gives its first operand back, or repeats a scalar. What it checks or promises is
/// about the value, and not about its derivative.
static void pushUnchanged(Operation *op, ForwardSweep &sweep) {
  sweep.setTangent(op->getResult(0), sweep.getTangent(op->getOperand(0)));
}

static void pullUnchanged(Operation *op, ReverseSweep &sweep) {
  sweep.addCotangent(op->getOperand(0), sweep.getCotangent(op->getResult(0)));
}

static void pullThroughVector(MakeVectorOp op, ReverseSweep &sweep) {
  Value cotangent = sweep.getCotangent(op);
  for (auto [position, element] : llvm::enumerate(op.getElements()))
    if (sweep.isActive(element))
      sweep.addCotangent(element, sweep.arrays.row(cotangent, position));
}

static void pullThroughShuffle(DimShuffleOp op, ReverseSweep &sweep) {
  SmallVector<int64_t> order(getRank(op.getInput()), DimShuffleOp::kNewAxis);
  for (auto [position, axis] : llvm::enumerate(op.getOrder()))
    if (axis != DimShuffleOp::kNewAxis)
      order[axis] = position;
  sweep.addCotangent(op.getInput(), sweep.arrays.dimshuffle(sweep.getCotangent(op), order));
}

/// `x`, or its sum along `axis` if `length` is 1.
static Value sumByScatter(ArrayBuilder &arrays, Value x, int64_t axis, Value length) {
  SmallVector<int64_t> swapped = llvm::to_vector(llvm::seq<int64_t>(getRank(x)));
  std::swap(swapped[0], swapped[axis]);
  Value rows = arrays.dimshuffle(x, swapped);
  SmallVector<Value> extents = arrays.dims(rows);
  Value places = arrays.make<MinimumOp>(arrays.iota(std::exchange(extents[0], length)),
                                        arrays.make<SubOp>(length, arrays.index(1)));
  Value zeros = arrays.alloc(arrays.number(0, x), extents);
  return arrays.dimshuffle(arrays.scatter(Update::Add, zeros, places, rows), swapped);
}

static void pullThroughBroadcast(BroadcastOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Value input = op.getInput();
  auto sumInPlace = [&](Value x, ArrayRef<int64_t> axes) {
    return arrays.expandDims(sumAlong({arrays, x}, axes), axes);
  };
  auto stretched = llvm::filter_to_vector(op.getAxes(),
                                          [&](int64_t axis) { return getShape(input)[axis] == 1; });
  llvm::sort(stretched);
  Value total = sumInPlace(sweep.getCotangent(op), stretched);
  for (auto [axis, extent] : llvm::zip(op.getAxes(), op.getExtents())) {
    if (getShape(input)[axis] != kDynamic || isExtentOf(extent, input, axis))
      continue;
    // The positions of a sparse matrix need one shape, whichever way a branch goes.
    if (op->getParentOfType<MatrixEntriesOp>()) {
      total = sumByScatter(arrays, total, axis, arrays.dim(input, axis));
      continue;
    }
    total = arrays.ifElse(
        arrays.make<EqOp>(arrays.dim(input, axis), arrays.index(1)),
        [&] { return SmallVector<Value>{sumInPlace(total, axis)}; },
        [&] { return SmallVector<Value>{total}; })[0];
  }
  sweep.addCotangent(input, total);
}

static void pullThroughReshape(ReshapeOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  sweep.addCotangent(op.getInput(),
                     arrays.reshape(sweep.getCotangent(op), arrays.dims(op.getInput())));
}

static void pullThroughJoin(JoinOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Value cotangent = sweep.getCotangent(op);
  Subscripts part(op.getAxis() + 1);
  Value start = arrays.index(0);
  for (Value input : op.getInputs()) {
    Value length = arrays.dim(input, op.getAxis());
    Value stop = arrays.make<AddOp>(start, length);
    part.back() = Subscript::slice(std::exchange(start, stop), stop);
    if (sweep.isActive(input))
      sweep.addCotangent(input, arrays.subtensor(cotangent, part));
  }
}

//===----------------------------------------------------------------------===//
// Indexing
//===----------------------------------------------------------------------===//

static void pullThroughSubtensor(SubtensorOp op, ReverseSweep &sweep) {
  sweep.addInPlace(op.getInput(), [&sweep, subscripts = op.getSubscripts(),
                                   part = sweep.getCotangent(op)](Value total) {
    return sweep.arrays.incSubtensor(Update::Add, total, subscripts, part);
  });
}

static void pullThroughGather(GatherOp op, ReverseSweep &sweep) {
  sweep.addInPlace(op.getInput(), [&sweep, indices = SmallVector<Value>(op.getIndices()),
                                   part = sweep.getCotangent(op)](Value total) {
    return sweep.arrays.scatter(Update::Add, total, indices, part);
  });
}

static void pullThroughWrite(IncSubtensorOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Value cotangent = sweep.getCotangent(op);
  Subscripts subscripts = op.getSubscripts();
  if (sweep.isActive(op.getValue()))
    sweep.addCotangent(op.getValue(), arrays.subtensor(cotangent, subscripts));
  if (op.getUpdate() == Update::Add) {
    sweep.addCotangent(op.getInput(), cotangent);
    return;
  }
  sweep.addLater(op.getInput(), [&arrays, cotangent, subscripts] {
    return arrays.incSubtensor(Update::Set, cotangent, subscripts, arrays.number(0, cotangent));
  });
}

/// Which of the indices no later one repeats.
static Value findLastWrites(ArrayBuilder &arrays, ScatterOp op) {
  SmallVector<Value> extents = arrays.dims(op.getIndices()[0]);
  Value numbers = arrays.reshape(arrays.iota(arrays.make<MulOp>(extents)), extents);
  Value table = arrays.alloc(
      arrays.index(0), ValueRange(arrays.dims(op.getInput())).take_front(op.getIndices().size()));
  Value winners = arrays.scatter(Update::Set, table, op.getIndices(), numbers);
  return arrays.make<EqOp>(arrays.gather(winners, op.getIndices()), numbers);
}

static void pullThroughScatter(ScatterOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Value cotangent = sweep.getCotangent(op);
  bool sets = op.getUpdate() == Update::Set;
  if (sweep.isActive(op.getValue())) {
    Formula part(arrays, arrays.gather(cotangent, op.getIndices()));
    auto rest = llvm::to_vector(llvm::seq<int64_t>(getRank(op.getIndices()[0]), getRank(part)));
    sweep.addCotangent(
        op.getValue(),
        sets ? keepWhere(spreadAlong({arrays, findLastWrites(arrays, op)}, rest, part), part)
             : part);
  }
  if (sweep.isActive(op.getInput()))
    sweep.addCotangent(op.getInput(), sets ? arrays.scatter(Update::Set, cotangent, op.getIndices(),
                                                            arrays.number(0, cotangent))
                                           : cotangent);
}

static void pushThroughSort(SortOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  unsigned rank = getRank(op.getInput());
  Value order = arrays.apply<ArgSortRowsOp>(arrays.expandDims(op.getInput(), rank));
  sweep.setTangent(op, takeAlong(getTangent(sweep, op.getInput()), order, rank - 1));
}

void attachTensorRules(MLIRContext *context) {
  attach<AllocOp, pushUnchanged, pullUnchanged>(context);
  attach<AssumeOp, pushUnchanged, pullUnchanged>(context);
  attach<CheckOp, pushUnchanged, pullUnchanged>(context);
  attach<ShapeHintOp, pushUnchanged, pullUnchanged>(context);
  attach<ShapeCastOp, pushThroughLinear, pullUnchanged>(context);
  attach<SpecifyShapeOp, pushThroughLinear, pullUnchanged>(context);
  attach<MakeVectorOp, pushThroughLinear, pullThroughVector>(context);
  attach<DimShuffleOp, pushThroughLinear, pullThroughShuffle>(context);
  attach<BroadcastOp, pushThroughLinear, pullThroughBroadcast>(context);
  attach<ReshapeOp, pushThroughLinear, pullThroughReshape>(context);
  attach<JoinOp, pushThroughLinear, pullThroughJoin>(context);
  attach<SubtensorOp, pushThroughLinear, pullThroughSubtensor>(context);
  attach<IncSubtensorOp, pushThroughLinear, pullThroughWrite>(context);
  attach<GatherOp, pushThroughLinear, pullThroughGather>(context);
  attach<ScatterOp, pushThroughLinear, pullThroughScatter>(context);
  attach<SortOp, pushThroughSort>(context);
}

} // namespace tgraph
