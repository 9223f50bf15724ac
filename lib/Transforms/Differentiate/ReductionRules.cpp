// Reductions, and the softmax family.

#include "Hazards.h"
#include "Rules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace tgraph {

/// The product of the rows before each row.
static Value multiplyEarlierRows(ArrayBuilder &arrays, Value rows) {
  Value one = arrays.number(1, rows);
  Value ones = arrays.alloc(one, ValueRange(arrays.dims(rows)).drop_front());
  Value noRows = arrays.subtensor(rows, Subscript::slice({}, arrays.index(0)));
  ScanOp loop = arrays.scan({arrays.dim(rows, 0), {rows}, {{ones}}, {{ones.getType(), noRows}}});
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(loop.getBody());
  Value product = loop.getCarryArgs()[0];
  arrays.next(arrays.make<MulOp>(product, loop.getSequenceArgs()[0]), product);
  refineTypes(arrays.builder, loop);
  return loop.getOutputs()[0];
}

/// For each element, the product of the others along the axes. It divides by nothing.
static Formula multiplyOtherElements(Formula x, ArrayRef<int64_t> axes) {
  ArrayBuilder &arrays = *x.arrays;
  SmallVector<int64_t> order = getFrontOrder(axes, getRank(x));
  Value moved = arrays.dimshuffle(x, order);
  SmallVector<Value> extents = arrays.dims(moved);
  SmallVector<Value> flat = {arrays.make<MulOp>(ValueRange(extents).take_front(axes.size()))};
  llvm::append_range(flat, llvm::drop_begin(extents, axes.size()));
  Value rows = arrays.reshape(moved, flat);
  auto reverse = [&](Value y) {
    return arrays.subtensor(y, Subscript::slice({}, {}, arrays.index(-1)));
  };
  Value before = multiplyEarlierRows(arrays, rows);
  Value others = arrays.make<MulOp>(before, reverse(multiplyEarlierRows(arrays, reverse(rows))));
  return x.with(arrays.dimshuffle(arrays.reshape(others, extents), invertPermutationVector(order)));
}

static Formula getSoftmax(Formula x, ArrayRef<int64_t> axes) {
  return x.with(x.arrays->create<SoftmaxOp>(x.value.getType(), x.value, axes));
}

/// The derivative of a reduction in each element of its input.
static Formula getWeights(ArrayBuilder &arrays, ReduceOp op) {
  Formula x(arrays, op.getInput());
  if (op.getCombiner() == Combiner::Add || op.getAxes().empty())
    return x.with(1.0);
  if (op.getCombiner() == Combiner::Mul)
    return multiplyOtherElements(x, op.getAxes());
  // Equal extremes share alike.
  Formula isExtreme = apply<EqOp>(x, spreadAlong(x.with(op.getResult()), op.getAxes(), x));
  Formula count = sumAlong(x.with(arrays.cast(isExtreme, getElementType(x))), op.getAxes());
  return keepWhere(isExtreme, spreadAlong(1 / count, op.getAxes(), x));
}

static Formula getWeights(ArrayBuilder &arrays, LogSumExpOp op) {
  return getSoftmax({arrays, op.getInput()}, op.getAxes());
}

/// `tangent * weights`, where a weight of 0 hides no pole before `op`.
static Formula weigh(Operation *op, Sweep &sweep, Formula tangent, Formula weights) {
  Formula terms = chain(tangent, weights);
  if (!hasHazard(op, 0, Hazard::AfterPole))
    return terms;
  Formula varies = apply<AndOp>(apply<EqOp>(weights, 0), sweep.isHit(op->getOperand(0)));
  // A product with one factor of 0 is held there, as far as the others go.
  if (isa<ReduceOp>(op))
    varies = apply<AndOp>(varies, apply<EqOp>(weights.with(op->getOperand(0)), 0));
  return sweep.exposeWhere(varies, tangent, weights, terms);
}

template <typename Op>
static void pushThroughReduction(Op op, ForwardSweep &sweep) {
  Formula terms = weigh(op, sweep, getTangent(sweep, op.getInput()), getWeights(sweep.arrays, op));
  // The importer has already widened a plain sum, if it is to be widened.
  sweep.setTangent(op, sweep.arrays.reduce(Combiner::Add, terms, op.getAxes()));
}

template <typename Op>
static void pullThroughReduction(Op op, ReverseSweep &sweep) {
  Formula spread = spreadAlong(getCotangent(sweep, op), op.getAxes(), op.getInput());
  sweep.addCotangent(op.getInput(), chain(spread, getWeights(sweep.arrays, op)));
}

static Formula spreadSum(Formula x, ArrayRef<int64_t> axes) {
  return spreadAlong(sumAlong(x, axes), axes, x);
}

static void pushThroughSoftmax(SoftmaxOp op, ForwardSweep &sweep) {
  Formula tangent = getTangent(sweep, op.getInput());
  Formula shares = tangent.with(op.getResult());
  sweep.setTangent(op, weigh(op, sweep,
                             tangent - spreadSum(weigh(op, sweep, tangent, shares), op.getAxes()),
                             shares));
}

static void pullThroughSoftmax(SoftmaxOp op, ReverseSweep &sweep) {
  Formula cotangent = getCotangent(sweep, op);
  Formula shares = cotangent.with(op.getResult());
  sweep.addCotangent(op.getInput(),
                     chain(shares, cotangent - spreadSum(chain(shares, cotangent), op.getAxes())));
}

static void pushThroughLogSoftmax(LogSoftmaxOp op, ForwardSweep &sweep) {
  Formula tangent = getTangent(sweep, op.getInput());
  Formula shares = getSoftmax(tangent.with(op.getInput()), op.getAxes());
  sweep.setTangent(op, tangent - spreadSum(weigh(op, sweep, tangent, shares), op.getAxes()));
}

/// Any other running total has been written out as a loop by now.
static void pullThroughRunningSum(CumulateOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Subscripts backwards(op.getAxis());
  backwards.push_back(Subscript::slice({}, {}, arrays.index(-1)));
  Value sums = arrays.cumulate(Combiner::Add, arrays.subtensor(sweep.getCotangent(op), backwards),
                               op.getAxis());
  sweep.addCotangent(op.getInput(), arrays.subtensor(sums, backwards));
}

void attachReductionRules(MLIRContext *context) {
  attach<CumulateOp, pushThroughLinear, pullThroughRunningSum>(context);
  attach<ReduceOp, pushThroughReduction<ReduceOp>, pullThroughReduction<ReduceOp>>(context);
  attach<LogSumExpOp, pushThroughReduction<LogSumExpOp>, pullThroughReduction<LogSumExpOp>>(
      context);
  attach<SoftmaxOp, pushThroughSoftmax, pullThroughSoftmax>(context);
  attach<LogSoftmaxOp, pushThroughLogSoftmax>(context);
}

} // namespace tgraph
