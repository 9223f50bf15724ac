// A Jacobian is a batch of products with the rows of an identity matrix, a few at a time.

#include "Dialect/Utils/Matrices.h"
#include "Requests.h"
#include "Sweeps.h"

using namespace tgraph;
using Shapes = SmallVector<SmallVector<Value>>;

/// The elements of the largest array, for all the directions that are swept together: 512 KB of
/// f64.
static constexpr int64_t kChunkElements = 1 << 16;
/// The most directions at a time where the size of some array is not known.
static constexpr int64_t kMaxUnsizedChunk = 64;

/// Of f64, in the widest vectors.
static constexpr int64_t kLanes = 8;

static Value countElements(ArrayBuilder &arrays, ValueRange extents) {
  return extents.empty() ? arrays.index(1) : arrays.make<MulOp>(extents);
}

static Value countAllElements(ArrayBuilder &arrays, const Shapes &shapes) {
  return arrays.make<AddOp>(llvm::map_to_vector(
      shapes, [&](ValueRange extents) { return countElements(arrays, extents); }));
}

static Shapes getShapes(ArrayBuilder &arrays, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return arrays.dims(value); });
}

/// Arrays like these, from consecutive parts of a vector.
static SmallVector<Value> unravel(ArrayBuilder &arrays, Value vector, const Shapes &shapes,
                                  TypeRange types) {
  SmallVector<Value> parts;
  Value start = arrays.index(0);
  for (auto [extents, type] : llvm::zip(shapes, types)) {
    Value stop = arrays.make<AddOp>(start, countElements(arrays, extents));
    Value part =
        extents.empty()
            ? arrays.subtensor(vector, Subscript::at(start))
            : arrays.reshape(arrays.subtensor(vector, Subscript::slice(start, stop)), extents);
    parts.push_back(arrays.cast(part, getElementType(type)));
    start = stop;
  }
  return parts;
}

static Value ravel(ArrayBuilder &arrays, ValueRange parts, const Shapes &shapes, Type element) {
  SmallVector<Value> vectors;
  for (auto [part, extents] : llvm::zip(parts, shapes))
    vectors.push_back(extents.empty() ? arrays.makeVector(element, arrays.cast(part, element))
                                      : arrays.reshape(arrays.cast(part, element),
                                                       countElements(arrays, extents)));
  return arrays.join(vectors, 0);
}

static SmallVector<Value> findActiveValues(JacobianOp op) {
  Block &body = *op.getBody();
  Dependence activity(body, body.back().getOperands(),
                      [&](Value value) { return llvm::is_contained(body.getArguments(), value); });
  SmallVector<Value> values;
  body.walk([&](Operation *inner) {
    llvm::copy_if(inner->getResults(), std::back_inserter(values), [&](Value result) {
      return activity.contains(result) && isArrayType(result.getType());
    });
  });
  return values;
}

/// The size of an array, where an extent that only a loop or a branch finds out counts as 1.
static Value estimateElements(ArrayBuilder &arrays, Value array) {
  auto isInScope = [&](Value value) {
    return value && value.getParentRegion()->isAncestor(arrays.builder.getBlock()->getParent());
  };
  SmallVector<Value> extents;
  for (unsigned axis : llvm::seq(getRank(array))) {
    Index extent = traceExtent(array, axis);
    if (extent.getConstant())
      extents.push_back(arrays.index(*extent.getConstant()));
    else if (isInScope(extent.getScalar()))
      extents.push_back(extent.getScalar());
    else if (isInScope(extent.getTensor()))
      extents.push_back(arrays.dim(extent.getTensor(), extent.getAxis()));
  }
  return countElements(arrays, extents);
}

namespace {
class JacobianBuilder {
public:
  JacobianBuilder(ArrayBuilder &arrays, JacobianOp op);
  Value build();
  /// The Jacobian times a vector, or in reverse its transpose.
  Value multiply(JacobianMode mode, Value vector, bool isLastUse);
  Value countSeeds(JacobianMode mode) const {
    return mode == JacobianMode::Forward ? columns : rows;
  }

private:
  Value sweepAll(JacobianMode mode, bool isLastUse);
  Value sweepChunk(JacobianMode mode, Value first, Value count, bool isLastUse);
  Value chooseChunk();

  ArrayBuilder &arrays;
  JacobianOp op;
  Type element;
  SmallVector<Type> outputTypes;
  Shapes inputs, outputs;
  Value columns, rows;
  /// The most elements in an array that has a copy for each direction.
  Value largest;
};
} // namespace

JacobianBuilder::JacobianBuilder(ArrayBuilder &arrays, JacobianOp op)
    : arrays(arrays), op(op), element(getElementType(op.getType())),
      inputs(getShapes(arrays, op.getInputs())) {
  SmallVector<Value> results = op.getBody()->back().getOperands();
  outputTypes = llvm::to_vector(ValueRange(results).getTypes());
  auto isSized = [](Value value) { return getStaticSize(getShape(value)).has_value(); };
  SmallVector<Value> active = findActiveValues(op);
  // A copy that only answers for its shapes, and so is dropped.
  IRMapping copies;
  if (!llvm::all_of(llvm::concat<Value>(results, active), isSized)) {
    copies.map(op.getBody()->getArguments(), op.getInputs());
    results = copyBlock(arrays, *op.getBody(), copies);
  }
  outputs = getShapes(arrays, results);
  columns = countAllElements(arrays, inputs);
  rows = countAllElements(arrays, outputs);

  largest = arrays.make<MaximumOp>(arrays.make<MaximumOp>(rows, columns), arrays.index(1));
  int64_t largestSized = 1;
  for (Value value : active) {
    if (isSized(value))
      largestSized = std::max(largestSized, *getStaticSize(getShape(value)));
    else
      largest = arrays.make<MaximumOp>(largest, estimateElements(arrays, copies.lookup(value)));
  }
  // An estimate may be short, so the arrays from outside count as well.
  if (!llvm::all_of(active, isSized)) {
    largestSized = std::max(largestSized, kChunkElements / kMaxUnsizedChunk);
    for (Value capture : getCaptures(op))
      largest = arrays.make<MaximumOp>(largest, countElements(arrays, arrays.dims(capture)));
  }
  largest = arrays.make<MaximumOp>(largest, arrays.index(largestSized));
}

/// The most directions that fit.
Value JacobianBuilder::chooseChunk() {
  // Whole vectors of directions, as long as an array of them is within 16 times the aim.
  Value fitting = arrays.make<FloorDivOp>(arrays.index(kChunkElements), largest);
  Value least =
      arrays.make<ClipOp>(arrays.make<FloorDivOp>(arrays.index(16 * kChunkElements), largest),
                          arrays.index(1), arrays.index(2 * kLanes));
  return arrays.make<MaximumOp>(arrays.make<AndOp>(fitting, arrays.index(-kLanes)), least);
}

Value JacobianBuilder::multiply(JacobianMode mode, Value vector, bool isLastUse) {
  bool isForward = mode == JacobianMode::Forward;
  OpBuilder &builder = arrays.builder;
  TypeRange inputTypes = op.getInputs().getTypes();
  SmallVector<Value> seeds = unravel(arrays, vector, isForward ? inputs : outputs,
                                     isForward ? inputTypes : TypeRange(outputTypes));
  SmallVector<Type> types = outputTypes;
  llvm::append_range(types, isForward ? TypeRange(outputTypes) : inputTypes);
  Operation *product =
      isForward
          ? JvpOp::create(builder, arrays.location, types, op.getInputs(), seeds).getOperation()
          : VjpOp::create(builder, arrays.location, types, op.getInputs(), seeds).getOperation();
  IRMapping copies;
  if (isLastUse)
    product->getRegion(0).takeBody(op.getRegion());
  else
    op.getRegion().cloneInto(&product->getRegion(0), copies);
  return ravel(arrays, product->getResults().drop_front(outputTypes.size()),
               isForward ? outputs : inputs, element);
}

/// `count` columns of the Jacobian as rows, or that many of its rows.
Value JacobianBuilder::sweepChunk(JacobianMode mode, Value first, Value count, bool isLastUse) {
  bool isForward = mode == JacobianMode::Forward;
  OpBuilder &builder = arrays.builder;
  Value directions = arrays.transpose(
      arrays.eye(isForward ? columns : rows, count, arrays.make<NegOp>(first), element));
  Type type = getArrayType(
      {getShape(directions)[0], matchInteger(isForward ? rows : columns).value_or(kDynamic)},
      element);
  auto batch = BatchOp::create(builder, arrays.location, type, directions,
                               /*membersLast=*/matchInteger(count).value_or(kLanes) > kLanes / 2);
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&batch.getRegion(), {}, getRowType(directions.getType()),
                                    arrays.location);

  YieldOp::create(builder, arrays.location, multiply(mode, body->getArgument(0), isLastUse));
  return batch.getResult(0);
}

Value JacobianBuilder::sweepAll(JacobianMode mode, bool isLastUse) {
  bool isForward = mode == JacobianMode::Forward;
  Value total = isForward ? columns : rows;
  Value width = isForward ? rows : columns;
  auto divideUp = [&](Value a, Value b) {
    return arrays.make<FloorDivOp>(arrays.make<AddOp>(a, b, arrays.index(-1)), b);
  };
  Value count =
      arrays.make<MinimumOp>(chooseChunk(), arrays.make<MaximumOp>(total, arrays.index(1)));
  // A few directions of zero cost less than a mask on the last vector of every row.
  if (int64_t known = matchInteger(count).value_or(0);
      known > 2 * kLanes || known % kLanes > kLanes / 2)
    count = arrays.index(llvm::alignTo(known, kLanes));
  Value chunks = divideUp(total, count);
  Value stack;
  if (matchInteger(chunks).value_or(2) <= 1) {
    stack = sweepChunk(mode, arrays.index(0), count, isLastUse);
  } else {
    // The last chunk is padded with directions of zero.
    Value noChunks = arrays.alloc(arrays.constant(element, {}), {arrays.index(0), count, width});
    ScanOp loop = arrays.scan({chunks, {}, {}, {{getRowType(noChunks.getType()), noChunks}}});
    {
      OpBuilder::InsertionGuard guard(arrays.builder);
      arrays.builder.setInsertionPointToEnd(loop.getBody());
      Value first = arrays.make<MulOp>(loop.getStepIndex(), count);
      arrays.next({}, sweepChunk(mode, first, count, isLastUse));
    }
    refineTypes(arrays.builder, loop);
    stack = arrays.reshape(loop.getOutputs()[0], {arrays.make<MulOp>(chunks, count), width});
  }
  stack = arrays.subtensor(stack, Subscript::slice({}, total));
  return isForward ? arrays.transpose(stack) : stack;
}

Value JacobianBuilder::build() {
  std::optional<JacobianMode> mode = op.getMode();
  if (!mode && op.walk([](CustomDerivativeOp) { return WalkResult::interrupt(); }).wasInterrupted())
    mode = JacobianMode::Reverse;
  Value isTall = arrays.make<LeOp>(columns, rows);
  if (std::optional<int64_t> known = matchInteger(isTall); known && !mode)
    mode = *known ? JacobianMode::Forward : JacobianMode::Reverse;
  Value matrix =
      mode ? sweepAll(*mode, /*isLastUse=*/true)
           : arrays.ifElse(
                 isTall, [&] { return SmallVector<Value>{sweepAll(JacobianMode::Forward, false)}; },
                 [&] { return SmallVector<Value>{sweepAll(JacobianMode::Reverse, true)}; })[0];
  return getStaticSize(getShape(matrix))
             ? matrix
             : arrays.create<ShapeHintOp>(matrix.getType(), matrix, ValueRange{rows, columns});
}

FailureOr<SmallVector<Value>> tgraph::expandRequest(ArrayBuilder &arrays, JacobianOp op) {
  return SmallVector<Value>{JacobianBuilder(arrays, op).build()};
}

//===----------------------------------------------------------------------===//
// Readers that need less than the whole
//===----------------------------------------------------------------------===//

/// How the use is a product with the matrix, which may be transposed, if it is.
static std::optional<JacobianMode> findProduct(OpOperand &use, bool isTransposed) {
  std::optional<bool> isForward;
  if (auto dot = dyn_cast<DotOp>(use.getOwner())) {
    bool isLeft = use.getOperandNumber() == 0;
    if (getShape(dot.getType())[isLeft] == 1 && dot.getLhs() != dot.getRhs())
      isForward = isLeft;
  } else if (auto read = dyn_cast<SubtensorOp>(use.getOwner())) {
    Subscripts subscripts = read.getSubscripts();
    if (subscripts[0].index || subscripts[1].index)
      isForward = !subscripts[0].index;
  }
  if (!isForward)
    return std::nullopt;
  return *isForward != isTransposed ? JacobianMode::Forward : JacobianMode::Reverse;
}

static void answerReader(JacobianOp op, OpOperand &use, JacobianMode mode) {
  Operation *reader = use.getOwner();
  OpBuilder builder(reader);
  ArrayBuilder arrays(builder, reader->getLoc());
  JacobianBuilder jacobian(arrays, op);
  Value length = jacobian.countSeeds(mode);
  Value result;
  if (auto read = dyn_cast<SubtensorOp>(reader)) {
    Subscripts subscripts = read.getSubscripts();
    bool isColumn = !subscripts[0].index;
    Value unit = arrays.incSubtensor(Update::Set, arrays.alloc(arrays.number(0, op), length),
                                     subscripts[isColumn], arrays.number(1, op));
    result = arrays.subtensor(jacobian.multiply(mode, unit, false), subscripts[!isColumn]);
  } else {
    int64_t other = 1 - use.getOperandNumber();
    Value vector = arrays.dimshuffle(reader->getOperand(other), 1 - other);
    vector = arrays.specifyShape(vector, 0, length, "ValueError");
    result = arrays.expandDims(jacobian.multiply(mode, vector, false), other);
  }
  reader->getResult(0).replaceAllUsesWith(arrays.shapeCast(result, reader->getResultTypes()[0]));
  reader->erase();
}

size_t tgraph::answerReaders(JacobianOp op) {
  constexpr size_t kMaxReaders = 4;
  // The rules of such an op may serve one mode only.
  bool hasOwnRules =
      op.walk([](CustomDerivativeOp) { return WalkResult::interrupt(); }).wasInterrupted();
  SmallVector<std::pair<OpOperand *, JacobianMode>> readers;
  SmallVector<Value> views = {op};
  for (size_t next = 0; next < views.size(); ++next) {
    for (OpOperand &use : views[next].getUses()) {
      Operation *user = use.getOwner();
      if (isa<DimOp>(user))
        continue;
      if (next == 0 && isa<DimShuffleOp>(user) && getRank(user->getResult(0)) == 2 &&
          getTransposed(user->getResult(0))) {
        views.push_back(user->getResult(0));
        continue;
      }
      std::optional<JacobianMode> mode = findProduct(use, /*isTransposed=*/next > 0);
      if (!mode || user->getBlock() != op->getBlock() || readers.size() == kMaxReaders ||
          (hasOwnRules && mode != op.getMode().value_or(JacobianMode::Reverse)) ||
          llvm::any_of(readers, [&](auto reader) { return reader.first->getOwner() == user; }))
        return 0;
      readers.emplace_back(&use, *mode);
    }
  }
  for (auto [use, mode] : readers)
    answerReader(op, *use, mode);
  for (Value view : llvm::drop_begin(views))
    if (view.use_empty())
      view.getDefiningOp()->erase();
  return readers.size();
}
