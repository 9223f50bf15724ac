// For one more run of a long loop, its tape grows at most as the root of its steps.

#include "Dialect/Utils/Remarks.h"
#include "Tape.h"
#include "Transforms/Data/Census.h"
#include "Transforms/Utils/Formula.h"

using namespace tgraph;

/// What an unknown extent counts as, in comparing one array with another.
static constexpr double kGuessedExtent = 1000;
/// A tape of a few times what the loop reads or keeps anyway is not worth running it twice.
static constexpr double kHarmlessRatio = 4;
/// The same for a few numbers in each of an unknown number of steps.
static constexpr double kHarmlessElements = 16;
/// The states of one block: 256 KB of f64.
static constexpr double kCachedElements = 1 << 15;

namespace {
/// The elements of some arrays together.
struct Footprint {
  void add(Value array) {
    double size = 1;
    for (int64_t extent : getShape(array))
      size *= extent == kDynamic ? kGuessedExtent : static_cast<double>(extent);
    elements += size;
    isKnown &= !llvm::is_contained(getShape(array), kDynamic);
  }

  double elements = 0;
  bool isKnown = true;
};
} // namespace

/// Whether the steps only write to a carry, and read parts of it that the tape has anyway.
static bool isOnlyTouched(Value carry, ArrayRef<Value> taped) {
  for (SmallVector<Value> versions = {carry}; !versions.empty();) {
    for (OpOperand &use : versions.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (isa<IncSubtensorOp, ScatterOp>(user) && use.getOperandNumber() == 0)
        versions.push_back(user->getResult(0));
      else if (!isa<DimOp, NextOp>(user) &&
               !(isa<SubtensorOp, GatherOp>(user) && llvm::is_contained(taped, user->getResult(0))))
        return false;
    }
  }
  return true;
}

/// Fixed data say how long a loop over them is.
static std::optional<int64_t> estimateSteps(const Loop &loop) {
  std::optional<int64_t> steps = matchInteger(loop.steps);
  for (const Loop::Sequence &sequence : loop.sequences)
    steps = steps ? steps : findSampledLength(sequence.tensor);
  return steps;
}

/// A carry that is only added to is not wanted again.
static bool isTapeLarge(const Loop &loop, int64_t maxTapeBytes) {
  Footprint tape;
  Footprint kept;
  SmallVector<Value> costly = findCostlyValues(loop.op);
  for (const Loop::Carry &carry : loop.carries)
    if (!getAccumulatedTerm(carry) &&
        (getRank(carry.argument) == 0 || !isOnlyTouched(carry.argument, costly)))
      tape.add(carry.argument);
  for (Value value : costly)
    tape.add(value);
  for (const Loop::Sequence &sequence : loop.sequences)
    kept.add(sequence.row);
  for (const Loop::Output &output : loop.outputs)
    if (output.window == 0)
      kept.add(output.row);

  std::optional<int64_t> steps = matchInteger(loop.steps);
  if (std::optional<int64_t> likely = estimateSteps(loop);
      likely && tape.isKnown &&
      tape.elements * static_cast<double>(*likely) * sizeof(double) <=
          static_cast<double>(maxTapeBytes))
    return false;
  // Two levels of so few steps would save next to nothing.
  constexpr int64_t kFewSteps = 16;
  return steps.value_or(INT64_MAX) > kFewSteps &&
         tape.elements > kHarmlessRatio * kept.elements + (steps ? 0 : kHarmlessElements);
}

/// Short enough for the states of a block to stay in cache, unless the checkpoints would then be
/// too many. The root of the steps takes the least memory.
static Value chooseBlockLength(ArrayBuilder &arrays, const Loop &loop, int64_t maxTapeBytes) {
  Type real = arrays.builder.getF64Type();
  Formula state(arrays, arrays.constant(real, Number::ofReal(1)));
  for (const Loop::Carry &carry : loop.carries)
    if (getRank(carry.init) > 0)
      state = state + state.with(arrays.cast(arrays.make<MulOp>(arrays.dims(carry.init)), real));
  Formula steps = apply<MaximumOp>(state.with(arrays.cast(loop.steps, real)), 1);
  double room = std::max(static_cast<double>(maxTapeBytes) / sizeof(double), 1.0);
  Formula needed = apply<MinimumOp>(2 / room * steps * state, apply<SqrtOp>(steps));
  Formula length = apply<MaximumOp>(needed, std::min(room, kCachedElements) / state);
  return arrays.cast(apply<CeilOp>(length), loop.steps.getType());
}

bool tgraph::addCheckpoints(ScanOp scan, int64_t maxTapeBytes) {
  Loop loop(scan);
  if (!isTapeLarge(loop, maxTapeBytes))
    return false;
  bool stops = static_cast<bool>(std::exchange(loop.until, {}));
  if (!canRunInBlocks(loop)) {
    remarkLimit(scan, "a loop keeps its whole tape, as its rows have no known shape");
    return false;
  }
  if (stops) {
    loop.steps = countSteps(scan);
    loop.commit();
  }
  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  runInBlocks(loop, chooseBlockLength(arrays, loop, maxTapeBytes));
  return true;
}
