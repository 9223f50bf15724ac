#include "Sweeps.h"

#include "ComplexRules.h"
#include "Hazards.h"
#include "Reach.h"
#include "Transforms/Utils/Formula.h"

using namespace tgraph;

/// Each waiting write keeps its value alive.
static constexpr size_t kMaxWaitingWrites = 8;

Sweep::Sweep(ArrayBuilder &arrays, bool &hasFailed, Operation *request)
    : arrays(arrays), hasFailed(hasFailed),
      poles(std::make_shared<Poles>(LostDerivative(arrays, request))) {}

Formula Sweep::loseWhere(Formula isLost, Formula change, ValueRange causes) {
  return apply<SelectOp>(isLost, poles->lost.get(change, causes), change);
}

Formula Sweep::exposeWhere(Formula varies, Formula change, Formula slope, Formula term) {
  // With no further derivative to come, the plain product will do, and costs next to nothing.
  if (!poles->lost.isDifferentiated())
    return apply<SelectOp>(varies, change * slope, term);
  return loseWhere(apply<AndOp>(varies, apply<NotOp>(isFiniteNumber(change))), term,
                   {change, slope});
}

void Sweep::refuse(Operation *op, const Twine &reason) {
  if (std::exchange(hasFailed, true))
    return;
  InFlightDiagnostic error = emitError(op->getLoc());
  if (op->hasTrait<Solver>() || isa<RecoverOp>(op)) {
    error << "'" << op->getName() << "' needs the phase 'solvers' before this one";
    return;
  }
  if (auto foreign = dyn_cast<ForeignOp>(op))
    error << foreign.getLabel();
  else if (isa<NoDerivativeOp>(op))
    error << "this";
  else
    error << "'" << op->getName() << "'";
  error << " has no derivative" << (reason.str().empty() ? "" : ": ") << reason;
}

SmallVector<Value> tgraph::copyBlock(ArrayBuilder &arrays, Block &block, IRMapping &copies) {
  for (Operation &op : block.without_terminator())
    refineTypes(arrays.builder, arrays.builder.clone(op, copies));
  return llvm::map_to_vector(block.back().getOperands(),
                             [&](Value value) { return copies.lookupOrDefault(value); });
}

SmallVector<Value> tgraph::copyBlock(ArrayBuilder &arrays, Block &block, ValueRange arguments) {
  IRMapping copies;
  copies.map(block.getArguments(), arguments);
  return copyBlock(arrays, block, copies);
}

//===----------------------------------------------------------------------===//
// Forward
//===----------------------------------------------------------------------===//

void ForwardSweep::setTangent(Value result, Value tangent) {
  tangents[result] = tangent ? arrays.fillLike(tangent, result) : Value();
}

/// The rule of a product or a factorisation may meet an infinite tangent with a zero that varies.
/// Wherever that can have happened, no tangent of the results stays finite.
static void exposePoles(Operation *op, ForwardSweep &sweep) {
  if (countHazards(op, Hazard::AfterPole) < (isBilinear(op) ? 2U : 1U) ||
      isa<ElementOp, ReduceOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op))
    return;
  ArrayBuilder &arrays = sweep.arrays;
  Formula isHidden(arrays, arrays.truth(isBilinear(op)));
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    if (!hasHazard(op, position, Hazard::AfterPole))
      continue;
    Formula isWild = apply<NotOp>(isFiniteNumber({arrays, sweep.getTangentOrZeros(operand)}));
    isWild = apply<AndOp>(isWild, sweep.isHit(operand));
    isWild = isComplexFunction(op) ? isWild : anyOf(isWild);
    isHidden = isBilinear(op) ? apply<AndOp>(isHidden, isWild) : apply<OrOp>(isHidden, isWild);
  }
  for (Value result : op->getResults())
    if (Formula tangent{arrays, sweep.getTangent(result)})
      sweep.setTangent(result, sweep.loseWhere(isHidden, tangent, /*causes=*/{}));
}

void ForwardSweep::run(Block &block) {
  OpBuilder::InsertionGuard guard(arrays.builder);
  llvm::SaveAndRestore location(arrays.location);
  auto hasTangent = [&](Value operand) { return static_cast<bool>(getTangent(operand)); };
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block.without_terminator()))) {
    if (hasFailed || llvm::none_of(op->getResults(), isActive) ||
        (op->getNumRegions() == 0 && llvm::none_of(op->getOperands(), hasTangent)))
      continue;
    arrays.builder.setInsertionPointAfter(op);
    arrays.location = op->getLoc();
    // The rule of a loop or a branch replaces it.
    bool stays = !isa<ScanOp, IfElseOp>(op);
    if (auto rules = dyn_cast<DifferentiableOp>(op))
      rules.pushForward(*this);
    else
      refuse(op);
    if (stays)
      exposePoles(op, *this);
  }
}

//===----------------------------------------------------------------------===//
// Reverse
//===----------------------------------------------------------------------===//

static Operation *getOpBefore(OpBuilder &builder) {
  Block::iterator point = builder.getInsertionPoint();
  return point == builder.getBlock()->begin() ? nullptr : &*std::prev(point);
}

ReverseSweep::ReverseSweep(Sweep shared, ValueRange ends, function_ref<bool(Value)> isStart)
    : Sweep(std::move(shared)), block(arrays.builder.getBlock()), last(getOpBefore(arrays.builder)),
      activity(*block, ends, isStart) {
  auto pole = llvm::find_if(*block, [](Operation &op) {
    auto stop = [](Operation *inner) {
      return WalkResult(failure(countHazards(inner, Hazard::Pole)));
    };
    return op.walk(stop).wasInterrupted();
  });
  if (pole == block->end())
    return;
  firstPole = &*pole;
  reach = std::make_unique<CotangentReach>(ReverseSweep(*this));
}

ReverseSweep::ReverseSweep(const ReverseSweep &other)
    : Pullback(other), Sweep(other), block(other.block), last(other.last),
      activity(other.activity) {}

ReverseSweep::ReverseSweep(ReverseSweep &&) noexcept = default;
ReverseSweep::~ReverseSweep() = default;

void ReverseSweep::seed(Value end, Value cotangent, Value weight) {
  seeded.insert(end);
  addCotangent(end, cotangent);
  if (reach && cotangent && isActive(end))
    reach->add(end, {arrays, weight ? weight : arrays.number(1, cotangent)});
}

Value ReverseSweep::getReach(Value value) { return reach ? reach->get(value).value : Value(); }

void ReverseSweep::noteStrongPoles(Operation *op) {
  if (isa<ScanOp, IfElseOp>(op))
    isPastStrongPole = arrays.truth(true);
  for (unsigned operand : llvm::seq(op->getNumOperands()))
    if (hasHazard(op, operand, Hazard::StrongPole))
      isPastStrongPole =
          arrays.make<OrOp>(isPastStrongPole, anyOf(isAtPole(*this, op, operand)).value);
}

void ReverseSweep::run() {
  llvm::SaveAndRestore location(arrays.location);
  auto isWaiting = [&](Value result) { return sums.contains(result) && !activity.isStart(result); };
  for (Operation *op = last, *earlier = nullptr; op && !hasFailed; op = earlier) {
    earlier = op->getPrevNode();
    if (llvm::none_of(op->getResults(), isWaiting))
      continue;
    arrays.location = op->getLoc();
    noteStrongPoles(op);
    bool isLastPole = op == firstPole;
    if (reach && !isLastPole)
      reach->pull(op);
    if (auto rules = dyn_cast<DifferentiableOp>(op))
      rules.pullBack(*this);
    else
      refuse(op);
    if (isLastPole)
      reach.reset();
  }
}

void ReverseSweep::addCotangent(Value operand, Value term) {
  if (!term || !isActive(operand))
    return;
  if (getRank(term) > getRank(operand))
    term = sumAlong({arrays, term},
                    llvm::to_vector(llvm::seq<int64_t>(getRank(term) - getRank(operand))));
  term = arrays.fillLike(term, operand);
  Value &terms = sums[operand].terms;
  terms = terms ? arrays.make<AddOp>(terms, term) : term;
}

void ReverseSweep::addInPlace(Value operand, Write write) {
  if (!isActive(operand))
    return;
  if (sums[operand].writes.size() == kMaxWaitingWrites)
    resume(operand, take(operand));
  sums[operand].writes.push_back(std::move(write));
}

void ReverseSweep::addLater(Value operand, std::function<Value()> build) {
  if (isActive(operand))
    sums[operand].later.push_back(std::move(build));
}

Value ReverseSweep::take(Value value) {
  auto found = sums.find(value);
  if (found == sums.end())
    return {};
  Sum sum = std::move(found->second);
  sums.erase(found);
  Formula terms(arrays, sum.terms);
  for (const auto &build : sum.later)
    terms = terms + Formula(arrays, build());
  Value total = Formula(arrays, sum.start) + terms;
  for (const Write &write : sum.writes)
    total = write(total ? total : makeZeros(value));
  return total;
}

Value ReverseSweep::getCotangent(Value result) {
  Value total = take(result);
  if (total)
    resume(result, total);
  return total;
}

SmallVector<Value> tgraph::applyTranspose(Sweep &sweep, ValueRange likes, LinearMap map,
                                          ArrayRef<Value> weights) {
  ArrayBuilder &arrays = sweep.arrays;
  // A block of its own keeps the sweep short, and an op around it keeps it in the function.
  auto holder = IfElseOp::create(arrays.builder, arrays.location, TypeRange(), arrays.truth(true));
  Block &scratch = holder.getThenRegion().emplaceBlock();
  SmallVector<Value> results;
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(&scratch);
    // A linear op's rule asks for no more than their shapes, so they end up unused.
    auto standIns = llvm::map_to_vector(likes, [&](Value like) -> Value {
      return arrays.create<StopGradientOp>(like.getType(), like);
    });
    SmallVector<Value> images = map(standIns);
    ReverseSweep linear(sweep, images,
                        [&](Value value) { return llvm::is_contained(standIns, value); });
    for (auto [image, weight] : llvm::zip(images, weights))
      if (image)
        linear.seed(image, weight);
    linear.run();
    results = llvm::map_to_vector(standIns, [&](Value standIn) { return linear.take(standIn); });
  }
  arrays.builder.getBlock()->getOperations().splice(arrays.builder.getInsertionPoint(),
                                                    scratch.getOperations());
  holder.erase();
  return results;
}

void ReverseSweep::transpose(DifferentiableOp op) {
  constexpr unsigned kMaxOpenTransposes = 16;
  if (openTransposes == kMaxOpenTransposes) {
    refuse(op, "its pushForward builds an op whose pullBack asks for the transpose of that again");
    return;
  }
  llvm::SaveAndRestore open(openTransposes, openTransposes + 1);
  llvm::SetVector<Value> operands;
  for (Value operand : op->getOperands())
    if (isActive(operand))
      operands.insert(operand);
  auto weights =
      llvm::map_to_vector(op->getResults(), [&](Value result) { return getCotangent(result); });
  auto hasWeight = [&](Value result) { return sums.contains(result); };
  auto pushForward = [&](ValueRange standIns) {
    ForwardSweep forward(*this, hasWeight);
    for (auto [operand, standIn] : llvm::zip(operands, standIns))
      forward.setTangent(operand, standIn);
    op.pushForward(forward);
    return llvm::map_to_vector(op->getResults(),
                               [&](Value result) { return forward.getTangent(result); });
  };
  for (auto [operand, term] :
       llvm::zip(operands, applyTranspose(*this, operands.getArrayRef(), pushForward, weights)))
    addCotangent(operand, term);
}
