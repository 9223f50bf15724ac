// `buildBatched` for each op. `Batch` asks only if some operand is stacked.

#include "OpSupport.h"
#include "Utils/Batch.h"
#include "Utils/Views.h"

using namespace tgraph;
using Values = SmallVector<Value>;

static bool isStacked(Value stack, Value original) { return getRank(stack) > getRank(original); }

/// Whether the operands from position `first` on are all shared.
static bool areShared(Operation *op, ValueRange operands, unsigned first) {
  return llvm::equal(operands.drop_front(first), op->getOperands().drop_front(first),
                     std::not_fn(isStacked));
}

/// The same op with the same attributes, and results of these types.
static Values copyOnto(ArrayBuilder &arrays, Operation *op, ValueRange operands, TypeRange types) {
  Operation *copy = op->clone();
  copy->setOperands(operands);
  copy->setLoc(arrays.location);
  for (auto [result, type] : llvm::zip(copy->getResults(), types))
    result.setType(type);
  refineTypes(arrays.builder, arrays.builder.insert(copy));
  return copy->getResults();
}

Values Batch::build(Operation *op, ValueRange operands) {
  if (op->getNumRegions() > 0)
    return {};
  if (areShared(op, operands, 0))
    return copyOnto(arrays, op, operands, op->getResultTypes());
  auto batchable = dyn_cast<BatchableOp>(op);
  return batchable ? batchable.buildBatched(*this, operands) : Values();
}

LogicalResult Batch::add(Operation *op, IRMapping &stacks) {
  Values results = build(op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                           return stacks.lookupOrDefault(operand);
                         }));
  stacks.map(op->getResults(), results);
  return success(!results.empty());
}

SmallVector<int64_t> Batch::getAxes() const {
  return llvm::to_vector(llvm::seq<int64_t>(getRank()));
}

Value Batch::spread(Value stack, Value original) {
  if (isStacked(stack, original))
    return stack;
  return arrays.broadcast(arrays.expandDims(stack, getAxes()), getAxes(), extents);
}

SmallVector<int64_t> Batch::shift(ArrayRef<int64_t> axes) const {
  return llvm::map_to_vector(
      axes, [&](int64_t axis) { return axis == DimShuffleOp::kNewAxis ? axis : axis + getRank(); });
}

/// One scalar for each member, repeated along further axes.
static Value repeatScalars(Batch &batch, Value scalars, ValueRange extents) {
  SmallVector<int64_t> axes = batch.shift(llvm::to_vector(llvm::seq(std::ssize(extents))));
  return batch.arrays.broadcast(batch.arrays.expandDims(scalars, axes), axes, extents);
}

static Values spreadAll(Batch &batch, ValueRange stacks, ValueRange originals) {
  Values spread;
  for (auto [stack, original] : llvm::zip(stacks, originals))
    spread.push_back(batch.spread(stack, original));
  return spread;
}

static Values getMemberExtents(ArrayBuilder &arrays, Value stack, Value original) {
  return llvm::map_to_vector(llvm::seq(getRank(stack) - getRank(original), getRank(stack)),
                             [&](unsigned axis) { return arrays.dim(stack, axis); });
}

Values tgraph::batchElementOp(Operation *op, Batch &batch, ValueRange operands) {
  unsigned widest = llvm::max_element(op->getOpOperands(), [](OpOperand &a, OpOperand &b) {
                      return getRank(a.get()) < getRank(b.get());
                    })->getOperandNumber();
  Values aligned;
  for (auto [stack, original] : llvm::zip(operands, op->getOperands())) {
    if (getRank(original) > 0)
      aligned.push_back(batch.spread(stack, original));
    else if (isStacked(stack, original))
      aligned.push_back(repeatScalars(
          batch, stack, getMemberExtents(batch.arrays, operands[widest], op->getOperand(widest))));
    else
      aligned.push_back(stack);
  }
  return {rebuild(batch.arrays, op, aligned)};
}

Values tgraph::batchCoreOp(CoreOp op, Batch &batch, ValueRange operands) {
  const CoreSignature &signature = op.getSignature();
  unsigned ownRank = signature.getBatchRank(op->getOperands());
  Values aligned;
  for (auto [position, stack, original, argument] :
       llvm::enumerate(operands, op->getOperands(), signature.operands)) {
    bool hasOwnBatch = getRank(original) > argument.getCoreRank();
    // An operand cannot have only the new one of two batches.
    if (isStacked(stack, original) &&
        (signature.isAlwaysShared(argument) || (ownRank > 0 && !hasOwnBatch)))
      return {};
    bool isOverwritten = isa<RoutineOp>(op) && std::cmp_equal(position, signature.updatedOperand);
    aligned.push_back(hasOwnBatch || isOverwritten ? batch.spread(stack, original) : stack);
  }
  return copyOnto(batch.arrays, op, aligned, signature.getResultTypes(aligned));
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

Values DimOp::buildBatched(Batch &batch, ValueRange operands) {
  return {batch.arrays.dim(operands[0], getAxis() + batch.getRank())};
}

Values AllocOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 1))
    return {};
  return {repeatScalars(batch, operands[0], operands.drop_front())};
}

Values DimShuffleOp::buildBatched(Batch &batch, ValueRange operands) {
  SmallVector<int64_t> order = batch.getAxes();
  order.append(batch.shift(getOrder()));
  return {batch.arrays.dimshuffle(operands[0], order)};
}

Values BroadcastOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 1))
    return {};
  return {batch.arrays.broadcast(operands[0], batch.shift(getAxes()), operands.drop_front())};
}

Values SpecifyShapeOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 1))
    return {};
  return {batch.arrays.specifyShape(operands[0], batch.shift(getAxes()), operands.drop_front(),
                                    getException())};
}

Values ShapeCastOp::buildBatched(Batch &batch, ValueRange operands) {
  auto shape = llvm::to_vector(getShape(operands[0]).take_front(batch.getRank()));
  llvm::append_range(shape, getShape(getType()));
  return {batch.arrays.shapeCast(operands[0], getArrayType(shape, getElementType(getType())))};
}

Values ShapeOp::buildBatched(Batch &batch, ValueRange operands) {
  return {batch.arrays.makeVector(getElementType(getType()),
                                  getMemberExtents(batch.arrays, operands[0], getInput()))};
}

Values ShapeHintOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 1))
    return {operands[0]};
  Values extents = batch.extents;
  llvm::append_range(extents, operands.drop_front());
  return {batch.arrays.create<ShapeHintOp>(operands[0].getType(), operands[0], extents)};
}

Values ReshapeOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 1))
    return {};
  ArrayBuilder &arrays = batch.arrays;
  Values own = operands.drop_front();
  // An empty batch would not show what a negative extent stands for.
  if (!llvm::all_of(own, isKnownNonNegative))
    own = arrays.dims(arrays.reshape(
        arrays.alloc(arrays.truth(false), getMemberExtents(arrays, operands[0], getInput())), own));
  Values extents = batch.extents;
  extents.append(own);
  return {arrays.reshape(operands[0], extents)};
}

Values MakeVectorOp::buildBatched(Batch &batch, ValueRange operands) {
  int64_t last = batch.getRank();
  auto columns = llvm::map_to_vector(spreadAll(batch, operands, getElements()), [&](Value scalars) {
    return batch.arrays.expandDims(scalars, last);
  });
  return {batch.arrays.join(columns, last)};
}

Values JoinOp::buildBatched(Batch &batch, ValueRange operands) {
  return {batch.arrays.join(spreadAll(batch, operands, getInputs()), getAxis() + batch.getRank())};
}

//===----------------------------------------------------------------------===//
// Indexing
//===----------------------------------------------------------------------===//

static Subscripts shiftSubscripts(Batch &batch, ArrayRef<int8_t> layout, ValueRange bounds) {
  Subscripts subscripts(batch.getRank());
  subscripts.append(decodeSubscripts(layout, bounds, layout.size()));
  return subscripts;
}

/// Members that each read their own place of one table, by indices of its first axes.
static Values gatherOwnPlaces(SubtensorOp op, Batch &batch, ValueRange operands) {
  if (isStacked(operands[0], op.getInput()) ||
      !llvm::all_of(op.getLayout(), [](int8_t parts) { return parts == kIndexPart; }))
    return {};
  Values indices;
  for (auto [stack, index] : llvm::zip(operands.drop_front(), op.getBounds()))
    indices.push_back(batch.spread(stack, index));
  return {batch.arrays.gather(operands[0], indices)};
}

Values SubtensorOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 1))
    return gatherOwnPlaces(*this, batch, operands);
  return {batch.arrays.subtensor(operands[0],
                                 shiftSubscripts(batch, getLayout(), operands.drop_front()))};
}

Values IncSubtensorOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 2))
    return {};
  ArrayBuilder &arrays = batch.arrays;
  Subscripts subscripts = shiftSubscripts(batch, getLayout(), operands.drop_front(2));
  Value input = batch.spread(operands[0], getInput());
  Value value = operands[1];
  if (getRank(getValue()) > 0) {
    value = batch.spread(value, getValue());
  } else if (isStacked(value, getValue())) {
    Values extents = arrays.dims(arrays.subtensor(input, subscripts));
    value = repeatScalars(batch, value, ValueRange(extents).drop_front(batch.getRank()));
  }
  return {arrays.incSubtensor(getUpdate(), input, subscripts, value)};
}

Values GatherOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!isStacked(operands[0], getInput())) {
    Values indices;
    for (auto [stack, index] : llvm::zip(operands.drop_front(), getIndices()))
      indices.push_back(batch.spread(stack, index));
    return {batch.arrays.gather(operands[0], indices)};
  }
  if (!areShared(*this, operands, 1))
    return {};
  ArrayBuilder &arrays = batch.arrays;
  SmallVector<int64_t> indexed = batch.shift(llvm::to_vector(llvm::seq(std::ssize(getIndices()))));
  Value table = arrays.dimshuffle(operands[0], getFrontOrder(indexed, getRank(operands[0])));
  Value entries = arrays.gather(table, operands.drop_front());
  int64_t first = getRank(operands[1]);
  auto members = llvm::to_vector(llvm::seq<int64_t>(first, first + batch.getRank()));
  return {arrays.dimshuffle(entries, getFrontOrder(members, getRank(entries)))};
}

Values ScatterOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 2))
    return {};
  ArrayBuilder &arrays = batch.arrays;
  ValueRange indices = operands.drop_front(2);
  // `stack`, with the batch behind its first `count` axes.
  auto moveBatchBack = [&](Value stack, int64_t count) {
    return arrays.dimshuffle(
        stack, getFrontOrder(batch.shift(llvm::to_vector(llvm::seq(count))), getRank(stack)));
  };
  Value input = batch.spread(operands[0], getInput());
  Value value = operands[1];
  if (getRank(getValue()) > 0) {
    value = batch.spread(value, getValue());
  } else if (isStacked(value, getValue())) {
    Values extents = arrays.dims(indices[0]);
    llvm::append_range(extents,
                       llvm::drop_begin(arrays.dims(input), batch.getRank() + indices.size()));
    value = repeatScalars(batch, value, extents);
  }
  Value table = arrays.scatter(getUpdate(), moveBatchBack(input, std::ssize(indices)), indices,
                               getRank(value) ? moveBatchBack(value, getRank(indices[0])) : value);
  auto members = llvm::to_vector(
      llvm::seq<int64_t>(std::ssize(indices), std::ssize(indices) + batch.getRank()));
  return {arrays.dimshuffle(table, getFrontOrder(members, getRank(table)))};
}

//===----------------------------------------------------------------------===//
// The rest
//===----------------------------------------------------------------------===//

Values ReduceOp::buildBatched(Batch &batch, ValueRange operands) {
  return {batch.arrays.reduce(getCombiner(), operands[0], batch.shift(getAxes()))};
}

Values CumulateOp::buildBatched(Batch &batch, ValueRange operands) {
  return {batch.arrays.cumulate(getCombiner(), operands[0], getAxis() + batch.getRank())};
}

template <typename Op>
static Values batchAlongAxes(Op op, Batch &batch, Value stack) {
  Type type = getDynamicArrayType(getRank(op.getType()) + batch.getRank(), getElementType(stack));
  return {batch.arrays.create<Op>(type, stack, batch.shift(op.getAxes()))};
}

Values LogSumExpOp::buildBatched(Batch &batch, ValueRange operands) {
  return batchAlongAxes(*this, batch, operands[0]);
}

Values SoftmaxOp::buildBatched(Batch &batch, ValueRange operands) {
  return batchAlongAxes(*this, batch, operands[0]);
}

Values LogSoftmaxOp::buildBatched(Batch &batch, ValueRange operands) {
  return batchAlongAxes(*this, batch, operands[0]);
}

Values StopGradientOp::buildBatched(Batch &batch, ValueRange operands) {
  return copyOnto(batch.arrays, *this, operands, operands[0].getType());
}

Values NoDerivativeOp::buildBatched(Batch &batch, ValueRange operands) {
  return copyOnto(batch.arrays, *this, operands, operands[0].getType());
}

Values DotOp::buildBatched(Batch &batch, ValueRange operands) {
  Values factors = spreadAll(batch, operands, getOperands());
  return {batch.arrays.dot(factors[0], factors[1], getAbsorbing())};
}

Values ConvolveOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 2))
    return {};
  Values aligned = spreadAll(batch, operands.take_front(2), getOperands());
  aligned.push_back(operands[2]);
  return copyOnto(batch.arrays, *this, aligned,
                  getDynamicArrayType(getRank(aligned[0]), getElementType(getType())));
}

Values AssumeOp::buildBatched(Batch &batch, ValueRange operands) {
  return copyOnto(batch.arrays, *this, operands, operands[0].getType());
}

Values CheckOp::buildBatched(Batch &batch, ValueRange operands) {
  if (!areShared(*this, operands, 2))
    return {};
  Value condition = operands[1];
  if (isStacked(condition, getCondition()))
    condition = batch.arrays.reduce(Combiner::And, condition, batch.getAxes());
  return {batch.arrays.check(operands[0], condition, getException(), getMessage(),
                             operands.drop_front(2))};
}
