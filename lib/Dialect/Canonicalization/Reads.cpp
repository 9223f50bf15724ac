// A subtensor moves towards the data, so that less is computed. Bounds merge only when the result
// is no more complicated, and an index keeps its range check.

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Remarks.h"
#include "Dialect/Utils/Replace.h"
#include "Families.h"

namespace tgraph {

static std::optional<int64_t> getBound(Value bound, int64_t absent) {
  std::optional<int64_t> constant = bound ? matchInteger(bound) : absent;
  // Small enough that sums of bounds cannot overflow.
  return constant && llvm::isInt<62>(*constant) ? constant : std::nullopt;
}

static Subscript toSubscript(ArrayBuilder &arrays, ConstantProgression positions, bool isIndex) {
  if (isIndex)
    return Subscript::at(arrays.index(positions.first));
  if (positions.count <= 1)
    return Subscript::slice(arrays.index(positions.count ? positions.first : 0),
                            arrays.index(positions.count ? positions.first + 1 : 0));
  int64_t stop =
      positions.first + (positions.count - 1) * positions.step + (positions.step > 0 ? 1 : -1);
  return Subscript::slice(arrays.index(positions.first), stop < 0 ? Value() : arrays.index(stop),
                          arrays.index(positions.step));
}

/// How many elements a slice `[front:-back]` takes off each end.
static std::optional<std::pair<int64_t, int64_t>> matchTrim(const Subscript &slice) {
  std::optional<int64_t> start = getBound(slice.start, 0);
  std::optional<int64_t> stop = getBound(slice.stop, 0);
  if (slice.index || slice.step || !start || !stop || *start < 0 || (slice.stop && *stop >= 0))
    return std::nullopt;
  return std::pair(*start, -*stop);
}

static bool isReversal(const Subscript &slice) {
  return !slice.index && !slice.start && !slice.stop && getBound(slice.step, 1) == -1;
}

namespace {
/// Composes two subscripts of one axis into one.
struct Composer {
  std::optional<Subscript> compose(const Subscript &first, const Subscript &second, unsigned axis) {
    if (first.isWhole() || second.isWhole())
      return first.isWhole() ? second : first;
    if (auto outer = resolveConstantSubscript(first, getShape(source)[axis]))
      if (auto inner = resolveConstantSubscript(second, outer->count))
        return composeConstants(*outer, *inner, static_cast<bool>(second.index));
    if (isReversal(first))
      return composeReversal(second);
    auto trim = matchTrim(first);
    return trim ? composeTrim(trim->first, trim->second, second, axis) : std::nullopt;
  }

  Subscript composeConstants(ConstantProgression outer, ConstantProgression inner, bool isIndex) {
    int64_t first = inner.count ? outer.first + (inner.first ? inner.first * outer.step : 0) : 0;
    return toSubscript(arrays, {first, inner.count > 1 ? inner.step * outer.step : 1, inner.count},
                       isIndex);
  }

  std::optional<Subscript> composeReversal(const Subscript &second) {
    if (isReversal(second))
      return Subscript();
    std::optional<int64_t> index = second.index ? getBound(second.index, 0) : std::nullopt;
    return index ? std::optional(Subscript::at(arrays.index(~*index))) : std::nullopt;
  }

  std::optional<Subscript> composeTrim(int64_t front, int64_t back, const Subscript &second,
                                       unsigned axis) {
    if (auto more = matchTrim(second)) {
      back += more->second;
      return Subscript::slice(arrays.index(front + more->first),
                              back ? arrays.index(-back) : Value());
    }
    std::optional<int64_t> index = second.index ? getBound(second.index, 0) : std::nullopt;
    if (!index)
      return std::nullopt;
    // The trimmed ends are in the source, so its own range check would let too much through.
    Value length = arrays.make<MaximumOp>(
        arrays.make<SubOp>(arrays.dim(source, axis), arrays.index(front + back)), arrays.index(0));
    Value isInRange = arrays.make<LtOp>(arrays.index(*index < 0 ? ~*index : *index), length);
    checks.push_back({isInRange, second.index, length});
    return Subscript::at(arrays.index(*index < 0 ? *index - back : *index + front));
  }

  ArrayBuilder &arrays;
  Value source;
  SmallVector<std::array<Value, 3>> checks = {};
};
} // namespace

static Value readOfRead(SubtensorOp op, ArrayBuilder &arrays) {
  auto inner = op.getInput().getDefiningOp<SubtensorOp>();
  if (!inner)
    return {};
  Composer composer{arrays, inner.getInput()};
  Subscripts merged = inner.getSubscripts();
  Subscripts outer = op.getSubscripts();
  const Subscript *second = outer.begin();
  for (auto [axis, first] : llvm::enumerate(merged)) {
    if (first.index)
      continue;
    std::optional<Subscript> composed = composer.compose(first, *second++, axis);
    if (!composed)
      return arrays.refuse("the merged bounds would be more complicated");
    first = *composed;
  }
  Value result = arrays.subtensor(inner.getInput(), merged);
  for (auto [isInRange, index, length] : composer.checks)
    result = arrays.check(result, isInRange, "IndexError", kIndexOutOfBounds, {index, length});
  return result;
}

/// Whether a read of `value` can move on to the operands of the op that gives it.
static bool isPassable(Value value) {
  Operation *op = value.getDefiningOp();
  // Inside a loop or a branch, the read could be made many times.
  return isa_and_present<ElementOp, DotOp, DimShuffleOp>(op) && getRank(value) > 0 &&
         op->hasOneUse() && op->getBlock() == op->user_begin()->getBlock();
}

/// A step would turn one strided access into several.
static bool hasStep(SubtensorOp op) {
  return llvm::any_of(op.getSubscripts(), std::mem_fn(&Subscript::step));
}

/// In a chain of ops and slices, every slice would pass every op before it. So one that has far to
/// go waits for the next, and merges with it.
static bool shouldWait(SubtensorOp op) {
  constexpr size_t kMaxOps = 32;
  if (getRank(op.getType()) < getRank(op.getInput()) || !op->hasOneUse())
    return false;
  SmallVector<Value, kMaxOps> passed = {op.getInput()};
  for (size_t next = 0; next < passed.size() && passed.size() <= kMaxOps; ++next)
    llvm::copy_if(passed[next].getDefiningOp()->getOperands(), std::back_inserter(passed),
                  isPassable);
  if (passed.size() <= kMaxOps)
    return false;

  Operation *user = *op->user_begin();
  while (user->getNumResults() == 1 && isPassable(user->getResult(0)))
    user = *user->user_begin();
  auto next = dyn_cast<SubtensorOp>(user);
  if (!next || hasStep(next) || next->getBlock() != op->getBlock())
    return false;
  if (next.getInput() == op.getResult())
    remarkLimit(op, "a formula of more than " + Twine(kMaxOps) +
                        " ops is computed in full before slices that do not merge");
  return true;
}

/// f(x, y)[i] -> f(x[i], y[i]) when nothing else needs f(x, y), for a whole formula at once.
static Value readOfElementOp(SubtensorOp op, ArrayBuilder &arrays) {
  auto isInFormula = [](Value value) {
    return isPassable(value) && value.getDefiningOp<ElementOp>();
  };
  if (!isInFormula(op.getInput()))
    return {};
  if (hasStep(op))
    return arrays.refuse("a step would make several strided accesses of one");
  if (shouldWait(op))
    return arrays.refuse("it waits to merge with a later slice");
  SmallVector<Value> formula = {op.getInput()};
  for (size_t next = 0; next < formula.size(); ++next)
    llvm::copy_if(llvm::reverse(formula[next].getDefiningOp()->getOperands()),
                  std::back_inserter(formula), isInFormula);

  Subscripts subscripts = op.getSubscripts();
  auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(op.getInput())));
  DenseMap<Value, Value> parts;
  Value first;
  auto getPart = [&](Value whole) {
    if (Value known = parts.lookup(whole))
      return known;
    first = first ? first : whole;
    // An index that is out of bounds is the read's fault.
    ArrayBuilder reading(arrays.builder, op.getLoc());
    // Slices of operands that differ in length could hide the mismatch.
    Value checked =
        whole == first ? whole : arrays.specifyShape(whole, axes, arrays.dims(first), "ValueError");
    return parts[whole] = reading.subtensor(checked, subscripts);
  };
  for (Value value : llvm::reverse(formula)) {
    arrays.location = value.getLoc();
    Value part = liftThrough(arrays, value.getDefiningOp(), getPart);
    parts[value] = part;
  }
  return parts.at(op.getInput());
}

/// x.T[i] -> x[:, i], and x[None][0] -> x.
static Value readOfShuffle(SubtensorOp op, ArrayBuilder &arrays) {
  auto shuffle = op.getInput().getDefiningOp<DimShuffleOp>();
  if (!shuffle)
    return {};
  Subscripts inner(getRank(shuffle.getInput()));
  SmallVector<int64_t> order;
  for (auto [subscript, axis] : llvm::zip(op.getSubscripts(), shuffle.getOrder())) {
    if (axis != DimShuffleOp::kNewAxis)
      inner[axis] = subscript;
    else if (auto positions = resolveConstantSubscript(subscript, 1);
             !positions || positions->count != 1)
      return {};
    if (!subscript.index)
      order.push_back(axis);
  }
  for (int64_t &axis : order)
    if (axis != DimShuffleOp::kNewAxis)
      axis -= llvm::count_if(ArrayRef(inner).take_front(axis), std::mem_fn(&Subscript::index));
  return arrays.dimshuffle(arrays.subtensor(shuffle.getInput(), inner), order);
}

/// A slice of a broadcast keeps showing that its elements repeat.
static Value readOfBroadcast(SubtensorOp op, ArrayBuilder &arrays) {
  auto broadcast = op.getInput().getDefiningOp<BroadcastOp>();
  Subscripts subscripts = op.getSubscripts();
  if (!broadcast || llvm::any_of(subscripts, std::mem_fn(&Subscript::index)))
    return {};
  SmallVector<Value> extents;
  for (int64_t axis : broadcast.getAxes()) {
    auto positions = resolveConstantSubscript(std::exchange(subscripts[axis], {}),
                                              getShape(broadcast.getType())[axis]);
    if (!positions || getShape(broadcast.getInput())[axis] != 1)
      return {};
    extents.push_back(arrays.index(positions->count));
  }
  return isSureToSucceed(broadcast)
             ? arrays.broadcast(arrays.subtensor(broadcast.getInput(), subscripts),
                                broadcast.getAxes(), extents)
             : Value();
}

/// (a @ b)[i, j] -> a[i] @ b[:, j].
static Value readOfDot(SubtensorOp op, ArrayBuilder &arrays) {
  auto dot = op.getInput().getDefiningOp<DotOp>();
  if (!dot || !dot->hasOneUse() || dot->getBlock() != op->getBlock() || shouldWait(op))
    return {};
  Subscripts subscripts = op.getSubscripts();
  if (subscripts.size() > 2) {
    // Slices of batches that differ in length could hide the mismatch.
    if (!isSureToSucceed(dot) || llvm::any_of(subscripts, std::mem_fn(&Subscript::index)))
      return arrays.refuse("a batched product takes only slices, and needs static extents");
    Subscripts left = subscripts;
    left.back() = subscripts.end()[-2] = Subscript();
    return arrays.dot(arrays.subtensor(dot.getLhs(), left),
                      arrays.subtensor(dot.getRhs(), subscripts), dot.getAbsorbing());
  }
  Value rows = arrays.subtensor(dot.getLhs(), subscripts[0]);
  Value columns = arrays.subtensor(dot.getRhs(), {Subscript(), subscripts[1]});
  Value product =
      arrays.dot(subscripts[0].index ? arrays.expandDims(rows, 0) : rows,
                 subscripts[1].index ? arrays.expandDims(columns, 1) : columns, dot.getAbsorbing());
  return arrays.dimshuffle(
      product, llvm::filter_to_vector(llvm::seq<int64_t>(2),
                                      [&](int64_t axis) { return !subscripts[axis].index; }));
}

/// A join of more inputs answers all its reads at once, rather than being examined for each.
static constexpr unsigned kMaxInputsPerRead = 64;

/// Where each input starts, and then the length. Empty unless the join is static and cannot raise.
static SmallVector<int64_t> findStarts(JoinOp join) {
  if (!isSureToSucceed(join))
    return {};
  SmallVector<int64_t> starts = {0};
  for (Value input : join.getInputs()) {
    int64_t length = getShape(input)[join.getAxis()];
    if (length == kDynamic || llvm::AddOverflow(starts.back(), length, length))
      return {};
    starts.push_back(length);
  }
  return starts;
}

/// join(a, b)[len(a):] -> b, and any other constant range within one input.
static Value readOneInput(SubtensorOp op, JoinOp join, ArrayRef<int64_t> starts,
                          ArrayBuilder &arrays) {
  Subscripts subscripts = op.getSubscripts();
  Subscript &along = subscripts[join.getAxis()];
  auto positions = starts.empty() ? std::nullopt : resolveConstantSubscript(along, starts.back());
  if (!positions || positions->count == 0)
    return {};
  int64_t span = positions->count > 1 ? (positions->count - 1) * positions->step : 0;
  auto [lowest, highest] = std::minmax({positions->first, positions->first + span});
  const int64_t *end = llvm::upper_bound(starts, lowest);
  if (highest >= *end)
    return {};
  positions->first -= end[-1];
  along = toSubscript(arrays, *positions, static_cast<bool>(along.index));
  return arrays.subtensor(join.getOperand(end - starts.begin() - 1), subscripts);
}

static Value readOfJoin(SubtensorOp op, ArrayBuilder &arrays) {
  auto join = op.getInput().getDefiningOp<JoinOp>();
  return join && join.getNumOperands() <= kMaxInputsPerRead
             ? readOneInput(op, join, findStarts(join), arrays)
             : Value();
}

static LogicalResult readsOfLongJoin(JoinOp join, PatternRewriter &rewriter) {
  if (join.getNumOperands() <= kMaxInputsPerRead)
    return rewriter.notifyMatchFailure(join, "each read examines a short join itself");
  SmallVector<int64_t> starts = findStarts(join);
  bool changed = false;
  for (Operation *user : llvm::filter_to_vector(join->getUsers(), llvm::IsaPred<SubtensorOp>)) {
    rewriter.setInsertionPoint(user);
    ArrayBuilder arrays(rewriter, user->getLoc());
    if (Value part = readOneInput(cast<SubtensorOp>(user), join, starts, arrays)) {
      replaceAdapting(rewriter, user, part);
      changed = true;
    }
  }
  return changed
             ? success()
             : rewriter.notifyMatchFailure(join, "no read is a constant range within one input");
}

/// x[i].set(v)[i] -> v, and x[i].set(v)[j] -> x[j] for different constants.
static Value readOfWrite(SubtensorOp op, ArrayBuilder &arrays) {
  auto write = op.getInput().getDefiningOp<IncSubtensorOp>();
  if (!write)
    return {};
  Subscripts read = op.getSubscripts();
  Subscripts written = write.getSubscripts();
  if (read == written) {
    Value old = arrays.subtensor(write.getInput(), read);
    if (write.getUpdate() == Update::Add)
      return write->hasOneUse() || isZeros(write.getInput())
                 ? arrays.make<AddOp>(old, write.getValue())
                 : Value();
    Value value = keepChecks(arrays, write, write.getValue());
    return getRank(old) > 0 ? arrays.fillLike(value, old) : value;
  }
  if (!write->hasOneUse() || !isSureToSucceed(write))
    return {};
  for (auto [mine, theirs, extent] : llvm::zip(read, written, getShape(op.getInput()))) {
    auto a = resolveConstantSubscript(mine, extent);
    auto b = resolveConstantSubscript(theirs, extent);
    if (a && b && a->step == 1 && b->step == 1 && a->count && b->count &&
        (a->first + a->count <= b->first || b->first + b->count <= a->first))
      return arrays.subtensor(write.getInput(), read);
  }
  return {};
}

void addReadRules(Rules &rules) {
  rules.add("read-of-read", readOfRead, "a subtensor of a subtensor");
  rules.add("read-of-element-op", readOfElementOp,
            "an element op in the same block that nothing else reads");
  rules.add("read-of-shuffle", readOfShuffle, "a dimshuffle whose new axes it reads whole");
  rules.add("read-of-broadcast", readOfBroadcast,
            "constant slices of a broadcast that is sure to succeed");
  rules.add("read-of-dot", readOfDot, "a product in the same block that nothing else reads");
  rules.add("read-of-join", readOfJoin, "a constant range within one input of a static join");
  rules.add("read-of-join", readsOfLongJoin);
  rules.add("read-of-write", readOfWrite,
            "a write to the same place, or to a constant one that does not overlap");
}

} // namespace tgraph
