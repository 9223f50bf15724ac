// A nest's positions go to threads. Where axes are reduced, each kept position gets several threads
// that take turns along them. More kernels then fold those parts, until one thread can finish.

#include "Threads.h"

#include "../ToLinalg/Device/Kernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace tgraph;

/// About as many as a large card runs at once.
static constexpr int64_t kEnoughThreads = 1 << 18;
static constexpr int64_t kWarp = 32;
/// Fewer for each thread would make the parts a large share of the traffic.
static constexpr int64_t kMinTerms = 8;
/// How many parts a thread folds into one.
static constexpr int64_t kFanIn = 64;

namespace {
struct Reduction {
  size_t output;
  Combiner combiner;
  /// Indexed by the part, and then by the kept position.
  Allocation parts = {};
};

class ThreadedNest {
public:
  ThreadedNest(Emitter &emit, linalg::GenericOp op) : emit(emit), op(op) {}
  LogicalResult read();
  void emitMap();
  void emitReduction();

  SmallVector<Reduction, 1> reductions;

private:
  Shape getExtents(bool areReduced);
  /// A position in the nest, from those along the kept and the reduced axes.
  Shape interleave(ArrayRef<Index> kept, ArrayRef<Index> reduced);
  /// Stores the mapped outputs, and gives the next state of each reduction.
  SmallVector<Value> emitBody(ArrayRef<Index> position, ValueRange state);
  Index divideUp(Index a, Index b) { return emit.floorDiv(emit.add(a, emit.sub(b, 1)), b); }
  Index countParts(Index kept, Index reduced);
  Value combine(const Reduction &reduction, Value a, Value b);
  SmallVector<Value> getIdentities();
  /// Folds the parts from `first` on, `step` apart.
  ValueRange foldParts(Index kept, Index first, Index end, Index step);
  void storeParts(Index part, Index kept, ValueRange values);
  void finish(Index kept, ValueRange totals);

  Emitter &emit;
  linalg::GenericOp op;
  Shape extents;
  SmallVector<bool> isReduced;
  /// Each has all the axes of the nest.
  SmallVector<Buffer> operands;
};
} // namespace

static std::optional<Combiner> findCombiner(linalg::GenericOp op, OpOperand &output) {
  Value old = op.getMatchingBlockArgument(&output);
  Operation *last = op.getMatchingYieldValue(&output)->get().getDefiningOp();
  if (!last || last->getNumOperands() != 2 || last->getOperand(0) != old || !old.hasOneUse())
    return std::nullopt;
  for (unsigned number = 0; std::optional<Combiner> combiner = symbolizeCombiner(number); ++number)
    if (getCombinerOpName(*combiner) == last->getName().getStringRef())
      return combiner;
  return std::nullopt;
}

LogicalResult ThreadedNest::read() {
  isReduced = llvm::map_to_vector(op.getIteratorTypesArray(), [](utils::IteratorType type) {
    return type == utils::IteratorType::reduction;
  });
  extents.resize(isReduced.size());
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    Buffer &buffer = operands.emplace_back(Buffer::splat(value, Shape(extents.size(), 0)));
    if (isElementType(value.getType()))
      continue;
    auto view = value.getDefiningOp<ViewOp>();
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!view || !map.isProjectedPermutation())
      return failure();
    buffer = {view.getType().getElementType(), buffer.shape, buffer.strides, view.getData(), {}};
    for (auto [axis, extent, stride] : llvm::enumerate(view.getExtents(), view.getStrides())) {
      extents[map.getDimPosition(axis)] = extent;
      buffer.strides[map.getDimPosition(axis)] = stride;
    }
    if (!op.isDpsInit(&operand) || map.getNumResults() == extents.size())
      continue;
    std::optional<Combiner> combiner = findCombiner(op, operand);
    if (!combiner || !llvm::all_of(llvm::seq<unsigned>(extents.size()), [&](unsigned axis) {
          return map.isFunctionOfDim(axis) != isReduced[axis];
        }))
      return failure();
    reductions.push_back({operand.getOperandNumber(), *combiner});
  }
  return success(llvm::all_of(extents, std::mem_fn(&Index::isKnown)));
}

Shape ThreadedNest::getExtents(bool areReduced) {
  Shape chosen;
  for (auto [extent, own] : llvm::zip(extents, isReduced))
    if (own == areReduced)
      chosen.push_back(extent);
  return chosen;
}

Shape ThreadedNest::interleave(ArrayRef<Index> kept, ArrayRef<Index> reduced) {
  return llvm::map_to_vector<2>(isReduced,
                                [&](bool own) { return (own ? reduced : kept).consume_front(); });
}

SmallVector<Value> ThreadedNest::emitBody(ArrayRef<Index> position, ValueRange state) {
  IRMapping scalars;
  Block *body = op.getBody();
  for (auto [reduction, value] : llvm::zip(reductions, state))
    scalars.map(body->getArgument(reduction.output), value);
  for (auto [argument, buffer] : llvm::zip(body->getArguments(), operands))
    if (!scalars.contains(argument) && !argument.use_empty())
      scalars.map(argument, emit.load(getEntry(emit, buffer, position)));
  for (Operation &inner : body->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      scalars.map(index.getResult(),
                  arith::IndexCastOp::create(emit.builder, emit.location, index.getType(),
                                             emit.materialize(position[index.getDim()]))
                      .getResult());
    else
      emit.builder.clone(inner, scalars);
  }
  SmallVector<Value> next;
  for (OpOperand &output : op.getDpsInitsMutable()) {
    Value value = scalars.lookupOrDefault(op.getMatchingYieldValue(&output)->get());
    size_t number = output.getOperandNumber();
    if (next.size() < reductions.size() && reductions[next.size()].output == number)
      next.push_back(value);
    else
      emit.store(value, getEntry(emit, operands[number], position));
  }
  return next;
}

void ThreadedNest::emitMap() {
  forEachPosition(emit, extents, [&](ArrayRef<Index> position) { emitBody(position, {}); });
}

Index ThreadedNest::countParts(Index kept, Index reduced) {
  // Neighbouring threads should read neighbouring elements, even if there are threads enough.
  Index wanted =
      emit.max(emit.floorDiv(kEnoughThreads, emit.max(kept, 1)), isReduced.back() ? kWarp : 1);
  return emit.max(emit.min(wanted, emit.floorDiv(reduced, kMinTerms)), 1);
}

Value ThreadedNest::combine(const Reduction &reduction, Value a, Value b) {
  return emit.arrays().element(getCombinerOpName(reduction.combiner), {a, b});
}

SmallVector<Value> ThreadedNest::getIdentities() {
  return llvm::map_to_vector(reductions, [&](const Reduction &reduction) {
    Type element = operands[reduction.output].element;
    return emit.arrays().constant(element, getIdentity(reduction.combiner, element));
  });
}

ValueRange ThreadedNest::foldParts(Index kept, Index first, Index end, Index step) {
  return emit.emitFor(first, end, step, getIdentities(), [&](Value part, ValueRange state) {
    SmallVector<Value> next;
    for (auto [reduction, value] : llvm::zip(reductions, state))
      next.push_back(combine(reduction, value,
                             emit.load(getEntry(emit, reduction.parts.buffer, {part, kept}))));
    return next;
  });
}

void ThreadedNest::storeParts(Index part, Index kept, ValueRange values) {
  for (auto [reduction, value] : llvm::zip(reductions, values))
    emit.store(value, getEntry(emit, reduction.parts.buffer, {part, kept}));
}

void ThreadedNest::finish(Index kept, ValueRange totals) {
  Shape position = interleave(unravel(emit, kept, getExtents(false)), Shape(extents.size(), 0));
  for (auto [reduction, total] : llvm::zip(reductions, totals)) {
    Buffer entry = getEntry(emit, operands[reduction.output], position);
    emit.store(combine(reduction, emit.load(entry), total), entry);
  }
}

void ThreadedNest::emitReduction() {
  Index keptCount = emit.sizeOf(getExtents(false));
  Index reducedCount = emit.sizeOf(getExtents(true));
  Index parts = countParts(keptCount, reducedCount);
  Index isWhole = emit.equal(parts, 1);
  if (!isWhole.is(1))
    for (Reduction &reduction : reductions)
      reduction.parts = emit.allocate(operands[reduction.output].element,
                                      {emit.select(isWhole, 0, parts), keptCount});

  bool partsAreInner = isReduced.back();
  Shape threads = partsAreInner ? Shape{keptCount, parts} : Shape{parts, keptCount};
  forEachPosition(emit, threads, [&](ArrayRef<Index> thread) {
    Index kept = thread[!partsAreInner];
    Index part = thread[partsAreInner];
    Shape outer = unravel(emit, kept, getExtents(false));
    ValueRange totals =
        emit.emitFor(part, reducedCount, parts, getIdentities(), [&](Value term, ValueRange state) {
          return emitBody(interleave(outer, unravel(emit, term, getExtents(true))), state);
        });
    emitIf(emit, isWhole, [&] { finish(kept, totals); }, [&] { storeParts(part, kept, totals); });
  });
  if (isWhole.is(1))
    return;

  // A thread reads only the parts that come down to its own, so it can write over that.
  auto test = [&](OpBuilder &builder, Location location, ValueRange count) {
    scf::ConditionOp::create(builder, location, emit.less(kFanIn, count[0]).getScalar(), count);
  };
  auto fold = [&](OpBuilder &builder, Location location, ValueRange count) {
    Index fewer = divideUp(count[0], kFanIn);
    forEachPosition(emit, {fewer, keptCount}, [&](ArrayRef<Index> at) {
      storeParts(at[0], at[1], foldParts(at[1], at[0], count[0], fewer));
    });
    scf::YieldOp::create(builder, location, fewer.getScalar());
  };
  if (!emit.lessEqual(parts, kFanIn).is(1))
    parts = scf::WhileOp::create(emit.builder, emit.location, emit.builder.getI64Type(),
                                 emit.materialize(parts), test, fold)
                .getResult(0);
  emitKernel(emit, emit.select(isWhole, 0, keptCount),
             [&](Value kept) { finish(kept, foldParts(kept, 0, parts, 1)); });
  for (const Reduction &reduction : reductions)
    emit.release(reduction.parts.storage);
}

LogicalResult tgraph::shareAmongThreads(Emitter &emit, linalg::GenericOp op) {
  ThreadedNest nest(emit, op);
  if (failed(nest.read()))
    return op.emitOpError("needs views for operands, and one set of reduced axes with a plain "
                          "combiner for each output, to run on the device");
  if (nest.reductions.empty())
    nest.emitMap();
  else
    nest.emitReduction();
  SetVector<Operation *> views;
  for (Value operand : op->getOperands())
    if (auto view = operand.getDefiningOp<ViewOp>())
      views.insert(view);
  op.erase();
  for (Operation *view : views)
    if (view->use_empty())
      view->erase();
  return success();
}

Block *tgraph::findLoweredEntry(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  if (function && function.getNumArguments() > 0 &&
      isa<LLVM::LLVMPointerType>(function.getArgumentTypes()[0]))
    return &function.front();
  op->emitOpError("must be in a function that --convert-tgraph-to-linalg has made");
  return nullptr;
}
