// Fills, broadcasts and transposes move out of the way of arithmetic. Whatever makes a tensor
// larger happens last, and whatever makes it smaller first.

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Families.h"

namespace tgraph {

static constexpr int64_t kNewAxis = DimShuffleOp::kNewAxis;

//===----------------------------------------------------------------------===//
// Fills
//===----------------------------------------------------------------------===//

/// A constant whose elements are all equal is a fill.
static Value uniformConstant(ConstantOp op, ArrayBuilder &arrays) {
  auto dense = dyn_cast<DenseElementsAttr>(op.getValue());
  if (!dense || dense.empty() || !dense.isSplat() || getRank(op.getType()) == 0)
    return {};
  return arrays.alloc(arrays.constant(cast<TypedAttr>(dense.getSplatValue<Attribute>())),
                      arrays.dims(op));
}

/// Rearranging a fill gives a fill.
static Value viewOfSplat(Operation *op, ArrayBuilder &arrays) {
  Value fill = getSplat(op->getOperand(0));
  return fill ? replaceWithFill(arrays, op, fill) : Value();
}

/// Whether the program chose this extent, rather than copying it from another array.
static bool isChosen(Value extent) { return isa<BlockArgument>(extent) || matchInteger(extent); }

/// x + alloc(c) -> x + c. A mismatch with extents that were copied from another array, as in
/// `zeros_like`, goes unreported.
static Value useFillsAsScalars(ElementOp op, ArrayBuilder &arrays) {
  auto isFill = [](Value operand) { return operand.getDefiningOp<AllocOp>() != nullptr; };
  auto fill = llvm::find_if(op->getOperands(), isFill);
  if (fill == op->operand_end())
    return {};
  ValueRange extents = (*fill).getDefiningOp<AllocOp>().getExtents();
  SmallVector<Value> operands = op->getOperands();
  llvm::replace(operands, *fill, getSplat(*fill));

  Value *other = llvm::find_if(operands, [](Value operand) { return getRank(operand) > 0; });
  if (other == operands.end())
    return arrays.alloc(rebuild(arrays, op, operands), extents);
  SmallVector<int64_t> axes;
  SmallVector<Value> chosen;
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    if (isChosen(extent) && !isExtentOf(extent, *other, axis)) {
      axes.push_back(static_cast<int64_t>(axis));
      chosen.push_back(extent);
    }
  }
  *other = arrays.specifyShape(*other, axes, chosen, "ValueError");
  return rebuild(arrays, op, operands);
}

/// sum(alloc(c, n)) -> c * n, and likewise for other combiners.
static Value reduceOfSplat(ReduceOp op, ArrayBuilder &arrays) {
  auto fill = op.getInput().getDefiningOp<AllocOp>();
  Type type = getElementType(op.getType());
  Combiner combiner = op.getCombiner();
  bool isIdempotent = isBool(type) ? combiner != Combiner::Xor
                                   : combiner >= Combiner::Maximum && combiner <= Combiner::Or;
  if (!fill || !(isIdempotent || combiner == Combiner::Add))
    return {};
  Value result = fill.getFill();
  SmallVector<Value> kept;
  for (auto [axis, extent] : llvm::enumerate(fill.getExtents())) {
    if (!llvm::is_contained(op.getAxes(), axis)) {
      kept.push_back(extent);
      continue;
    }
    Value zero = arrays.index(0);
    if (!isKnownNonNegative(extent))
      return arrays.refuse("a reduced extent may be negative, which must raise");
    // An empty sum is 0 whatever the fill, but a select of 0 would be taken for a mask.
    Value ifEmpty =
        arrays.constant(type, getIdentity(isIdempotent ? combiner : Combiner::Mul, type));
    result = arrays.make<SelectOp>(arrays.make<LtOp>(zero, extent), result, ifEmpty);
    if (!isIdempotent)
      result = arrays.make<MulOp>(result, arrays.cast(extent, type));
  }
  return arrays.alloc(result, kept);
}

//===----------------------------------------------------------------------===//
// Dimshuffles and broadcasts
//===----------------------------------------------------------------------===//

static bool dropsAxes(DimShuffleOp op) {
  return op.getOrder().size() - llvm::count(op.getOrder(), kNewAxis) < getRank(op.getInput());
}

static bool addsAxes(DimShuffleOp op) { return llvm::is_contained(op.getOrder(), kNewAxis); }

static Value shuffleOfShuffle(DimShuffleOp op, ArrayBuilder &arrays) {
  auto inner = op.getInput().getDefiningOp<DimShuffleOp>();
  if (!inner)
    return {};
  return arrays.dimshuffle(inner.getInput(), llvm::map_to_vector(op.getOrder(), [&](int64_t axis) {
                             return axis == kNewAxis ? axis : inner.getOrder()[axis];
                           }));
}

/// A dimshuffle goes before a broadcast.
static Value shuffleOfBroadcast(DimShuffleOp op, ArrayBuilder &arrays) {
  auto inner = op.getInput().getDefiningOp<BroadcastOp>();
  if (!inner || !llvm::all_of(inner.getAxes(), [&](int64_t axis) {
        return llvm::is_contained(op.getOrder(), axis);
      }))
    return {};
  SmallVector<int64_t> axes;
  SmallVector<Value> extents;
  for (auto [position, axis] : llvm::enumerate(op.getOrder())) {
    if (const int64_t *found = llvm::find(inner.getAxes(), axis); found != inner.getAxes().end()) {
      axes.push_back(static_cast<int64_t>(position));
      extents.push_back(inner.getExtents()[found - inner.getAxes().begin()]);
    }
  }
  return arrays.broadcast(arrays.dimshuffle(inner.getInput(), op.getOrder()), axes, extents);
}

static Value broadcastOfBroadcast(BroadcastOp op, ArrayBuilder &arrays) {
  auto inner = op.getInput().getDefiningOp<BroadcastOp>();
  if (!inner)
    return {};
  std::map<int64_t, Value> merged;
  for (BroadcastOp part : {inner, op})
    for (auto [axis, extent] : llvm::zip(part.getAxes(), part.getExtents()))
      if (!merged.try_emplace(axis, extent).second)
        return {};
  return arrays.broadcast(inner.getInput(), llvm::to_vector(llvm::make_first_range(merged)),
                          llvm::to_vector(llvm::make_second_range(merged)));
}

/// squeeze(f(x)) -> f(squeeze(x)).
static Value liftShuffle(DimShuffleOp op, ArrayBuilder &arrays) {
  auto producer = op.getInput().getDefiningOp<ElementOp>();
  if (!producer || addsAxes(op) || !dropsAxes(op))
    return {};
  if (!producer->hasOneUse())
    return arrays.refuse("something else reads the element op");
  return liftThrough(arrays, producer,
                     [&](Value operand) { return arrays.dimshuffle(operand, op.getOrder()); });
}

/// f(x[None], y[None]) -> f(x, y)[None].
static Value sinkExpansion(ElementOp op, ArrayBuilder &arrays) {
  DimShuffleOp first;
  for (Value operand : op->getOperands()) {
    if (getRank(operand) == 0)
      continue;
    auto shuffle = operand.getDefiningOp<DimShuffleOp>();
    first = first ? first : shuffle;
    if (!shuffle || dropsAxes(shuffle) || !addsAxes(shuffle) ||
        shuffle.getOrder() != first.getOrder())
      return {};
  }
  if (!first)
    return {};
  return arrays.dimshuffle(liftThrough(arrays, op, getOperandOf<DimShuffleOp>), first.getOrder());
}

/// f(broadcast(x), broadcast(y)) -> broadcast(f(x, y)), on the axes that all of them stretch.
static Value sinkBroadcast(ElementOp op, ArrayBuilder &arrays) {
  auto tensors =
      llvm::filter_to_vector(op->getOperands(), [](Value operand) { return getRank(operand) > 0; });
  if (tensors.empty() || !llvm::all_of(tensors, getOperandOf<BroadcastOp>))
    return {};
  auto select = [](Value tensor, function_ref<bool(int64_t)> isChosen) {
    auto broadcast = tensor.getDefiningOp<BroadcastOp>();
    std::pair<SmallVector<int64_t>, SmallVector<Value>> chosen;
    for (auto [axis, extent] : llvm::zip(broadcast.getAxes(), broadcast.getExtents())) {
      if (isChosen(axis)) {
        chosen.first.push_back(axis);
        chosen.second.push_back(extent);
      }
    }
    return chosen;
  };
  auto isShared = [&](int64_t axis) {
    return llvm::all_of(tensors, [&](Value tensor) {
      auto broadcast = tensor.getDefiningOp<BroadcastOp>();
      return llvm::is_contained(broadcast.getAxes(), axis) &&
             getShape(broadcast.getInput())[axis] == 1;
    });
  };
  auto [axes, extents] = select(tensors[0], isShared);
  if (axes.empty())
    return {};
  Value small = liftThrough(arrays, op, [&](Value tensor) {
    auto [ownAxes, ownExtents] = select(tensor, std::not_fn(isShared));
    return arrays.broadcast(getOperandOf<BroadcastOp>(tensor), ownAxes, ownExtents);
  });
  return arrays.broadcast(small, axes, extents);
}

/// sum(x.T, axes) -> sum(x, axes').T.
static Value reduceOfShuffle(ReduceOp op, ArrayBuilder &arrays) {
  auto shuffle = op.getInput().getDefiningOp<DimShuffleOp>();
  if (!shuffle || dropsAxes(shuffle))
    return {};
  SmallVector<int64_t> axes;
  SmallVector<int64_t> order;
  for (auto [position, axis] : llvm::enumerate(shuffle.getOrder()))
    (llvm::is_contained(op.getAxes(), position) ? axes : order).push_back(axis);
  llvm::erase(axes, kNewAxis);
  llvm::sort(axes);
  for (int64_t &axis : order)
    axis -= llvm::count_if(axes, [&](int64_t reduced) { return reduced < axis; });
  return arrays.dimshuffle(arrays.reduce(op.getCombiner(), shuffle.getInput(), axes), order);
}

/// any(broadcast(x)) -> any(x), and likewise for all, unless a stretched axis is empty.
static Value reduceOfBroadcast(ReduceOp op, ArrayBuilder &arrays) {
  auto broadcast = op.getInput().getDefiningOp<BroadcastOp>();
  Type type = getElementType(op.getType());
  if (!broadcast || !isBool(type) || op.getCombiner() == Combiner::Xor)
    return {};
  SmallVector<int64_t> axes;
  SmallVector<Value> extents;
  Value hasElements = arrays.truth(true);
  for (auto [axis, extent] : llvm::zip(broadcast.getAxes(), broadcast.getExtents())) {
    if (llvm::is_contained(op.getAxes(), axis) && getShape(broadcast.getInput())[axis] == 1 &&
        isKnownNonNegative(extent)) {
      hasElements = arrays.make<AndOp>(hasElements, arrays.make<LtOp>(arrays.index(0), extent));
    } else {
      axes.push_back(axis);
      extents.push_back(extent);
    }
  }
  if (axes.size() == broadcast.getAxes().size())
    return {};
  Value result = arrays.reduce(op.getCombiner(),
                               arrays.broadcast(broadcast.getInput(), axes, extents), op.getAxes());
  return getIdentity(op.getCombiner(), type).integer
             ? arrays.make<OrOp>(result, arrays.make<NotOp>(hasElements))
             : arrays.make<AndOp>(result, hasElements);
}

static Value reduceOfReduce(ReduceOp op, ArrayBuilder &arrays) {
  auto inner = op.getInput().getDefiningOp<ReduceOp>();
  if (!inner || !inner->hasOneUse() || inner.getCombiner() != op.getCombiner())
    return {};
  SmallVector<int64_t> axes;
  int64_t kept = 0;
  for (int64_t axis : llvm::seq<int64_t>(getRank(inner.getInput())))
    if (llvm::is_contained(inner.getAxes(), axis) || llvm::is_contained(op.getAxes(), kept++))
      axes.push_back(axis);
  return arrays.reduce(op.getCombiner(), inner.getInput(), axes);
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

static Value reshapeOfReshape(ReshapeOp op, ArrayBuilder &arrays) {
  auto inner = op.getInput().getDefiningOp<ReshapeOp>();
  return inner && isSureToSucceed(inner) ? arrays.reshape(inner.getInput(), op.getExtents())
                                         : Value();
}

/// Asserts a shape before an element op rather than after, where it would stop fusion.
static Value liftSpecifyShape(SpecifyShapeOp op, ArrayBuilder &arrays) {
  auto producer = op.getInput().getDefiningOp<ElementOp>();
  if (!producer || !producer->hasOneUse() || getRank(op.getInput()) == 0)
    return {};
  Value first = *llvm::find_if(producer->getOperands(), [](Value v) { return getRank(v) > 0; });
  Value checked = arrays.specifyShape(first, op.getAxes(), op.getExtents(), op.getException());
  // A square stays one.
  return liftThrough(arrays, producer,
                     [&](Value operand) { return operand == first ? checked : operand; });
}

/// Flattens nested joins, and drops inputs that are empty.
static Value simplifyJoin(JoinOp op, ArrayBuilder &arrays) {
  SmallVector<Value> inputs;
  for (Value input : op.getInputs()) {
    auto inner = input.getDefiningOp<JoinOp>();
    if (inner && inner->hasOneUse() && inner.getAxis() == op.getAxis() &&
        inner.getNumOperands() < 64)
      llvm::append_range(inputs, inner.getInputs());
    else if (getShape(input)[op.getAxis()] != 0 || getRank(input) > 1)
      inputs.push_back(input);
  }
  bool changed = !llvm::equal(inputs, op.getInputs()) || inputs.size() == 1;
  return changed && !inputs.empty() ? arrays.join(inputs, op.getAxis()) : Value();
}

void addLayoutRules(Rules &rules) {
  rules.add("uniform-constant", uniformConstant, "a tensor whose elements are all equal");
  rules.addForEach<DimShuffleOp, BroadcastOp, ReshapeOp, SubtensorOp, SpecifyShapeOp>(
      "view-of-fill", viewOfSplat);
  rules.add("fill-as-scalar", useFillsAsScalars, "an operand that is a fill");
  rules.add("reduce-of-fill", reduceOfSplat, "a fill, and a combiner that is not a product or xor");
  rules.add("shuffle-of-shuffle", shuffleOfShuffle, "an input that is a dimshuffle");
  rules.add("shuffle-of-broadcast", shuffleOfBroadcast,
            "a broadcast whose stretched axes it keeps");
  rules.add("broadcast-of-broadcast", broadcastOfBroadcast, "a broadcast along other axes");
  rules.add("lift-shuffle", liftShuffle, "an element op whose axes it only drops");
  rules.add("sink-expansion", sinkExpansion, "tensor operands that all gain the same new axes");
  rules.add("sink-broadcast", sinkBroadcast,
            "tensor operands that all stretch one axis of static length 1");
  rules.add("reduce-of-shuffle", reduceOfShuffle, "a dimshuffle that drops no axis");
  rules.add("reduce-of-broadcast", reduceOfBroadcast,
            "any or all over an axis that a broadcast stretches");
  rules.add("reduce-of-reduce", reduceOfReduce,
            "a reduction by the same combiner that nothing else reads");
  rules.add("reshape-of-reshape", reshapeOfReshape, "a reshape that is sure to succeed");
  rules.add("lift-specify-shape", liftSpecifyShape, "an element op that nothing else reads");
  rules.add("simplify-join", simplifyJoin,
            "one input, an empty one, or one that is a join along the same axis");
}

} // namespace tgraph
