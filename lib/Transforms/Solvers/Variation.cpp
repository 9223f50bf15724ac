#include "Variation.h"

#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"
#include "Transforms/Utils/Dependence.h"

#include "mlir/IR/TypeUtilities.h"

namespace tgraph {

std::optional<int64_t> countStatically(ValueRange arrays) {
  int64_t total = 0;
  for (Value array : arrays) {
    std::optional<int64_t> size = getStaticSize(getShape(array));
    if (!size || *size > INT32_MAX)
      return std::nullopt;
    total += *size;
  }
  return total;
}

Values getAllInputs(Operation *op) {
  Values inputs = op->getOperands();
  inputs.append(getCaptures(op));
  return inputs;
}

static Variation::Mode getMode(Operation *request) {
  auto jacobian = dyn_cast<JacobianOp>(request);
  if (isa<JvpOp>(request) || (jacobian && jacobian.getMode() == JacobianMode::Forward))
    return Variation::Mode::Forward;
  return jacobian ? Variation::Mode::Either : Variation::Mode::Reverse;
}

Variation::Variation(Operation *op) : op(op) {
  SmallVector<Operation *> requests = findDerivativesAround(op);
  if (requests.empty())
    return;
  // Where a search starts makes no difference to where it ends.
  auto minimize = dyn_cast<MinimizeOp>(op);
  bool readsOperands =
      isa<OdeOp, IntegrateOp>(op) || (minimize && minimize.getMethod() == SearchMethod::Between);
  SetVector<Value> inputs(llvm::from_range, readsOperands ? getAllInputs(op) : getCaptures(op));
  findActive(requests, inputs.getArrayRef());
  varying = llvm::filter_to_vector(inputs, [&](Value input) { return varies(input); });
  if (!varying.empty())
    modes = llvm::map_to_vector(requests, getMode);
}

/// What a value may take a derivative from. For an op with regions, that is all that it reads.
static Values getPossibleSources(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Operation *owner = argument.getOwner()->getParentOp();
    return owner->hasTrait<Request>() ? Values{owner->getOperand(argument.getArgNumber())}
                                      : getAllInputs(owner);
  }
  Operation *op = value.getDefiningOp();
  return isa<StopGradientOp>(op) ? Values() : getAllInputs(op);
}

void Variation::findActive(ArrayRef<Operation *> requests, ValueRange ends) {
  DenseMap<Value, Values> users;
  Values pending;
  Values starts;
  auto reach = [&](Value value, Value user) {
    if (isa<IntegerType, IndexType, RngType>(getElementTypeOrSelf(value)) ||
        !requests.back()->isAncestor(value.getParentBlock()->getParentOp()))
      return;
    auto [entry, isNew] = users.try_emplace(value);
    if (user)
      entry->second.push_back(user);
    if (isNew)
      pending.push_back(value);
  };
  for (Value end : ends)
    reach(end, {});
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Operation *owner = value.getParentBlock()->getParentOp();
    if (isa<BlockArgument>(value) &&
        (isa<CustomDerivativeOp>(owner) || llvm::is_contained(requests, owner)))
      starts.push_back(value);
    for (Value source : getPossibleSources(value))
      reach(source, value);
  }
  while (!starts.empty())
    if (Value value = starts.pop_back_val(); active.insert(value).second)
      starts.append(users.at(value));
}

LogicalResult Variation::verify() {
  if (llvm::all_of(ValueRange(varying).getTypes(), isArrayType))
    return success();
  return emitError(op->getLoc()) << "'" << op->getName()
                                 << "' has no derivative in a value that is not an array";
}

IRMapping Variation::bind(ArrayRef<Formula> parameters) const {
  IRMapping copies;
  copies.map(varying, toValues(parameters.take_front(varying.size())));
  return copies;
}

Formula Variation::call(const Parts &parameters, const Parts &arguments, IRMapping *copies) const {
  ArrayBuilder &arrays = *arguments[0].arrays;
  Block &body = getBody();
  IRMapping own = bind(parameters);
  own.map(body.getArguments(), toValues(arguments));
  for (Operation &inner : body.without_terminator())
    refineTypes(arrays.builder, arrays.builder.clone(inner, own));
  if (copies)
    *copies = own;
  return {arrays, own.lookupOrDefault(body.back().getOperand(0))};
}

bool Variation::isSmoothInState() const {
  Block &body = getBody();
  Dependence activity = findActivity(body);
  auto stopAtRough = [&](Operation *inner) {
    bool hasRule = (isa<DifferentiableOp>(inner) && !isa<NoDerivativeOp, RandomOp>(inner)) ||
                   inner->hasTrait<Request>() || inner->hasTrait<Solver>();
    return WalkResult(success(hasRule || llvm::none_of(inner->getResults(), [&](Value result) {
                                return activity.contains(result);
                              })));
  };
  return !body.walk(stopAtRough).wasInterrupted();
}

bool Variation::isLarge() const {
  constexpr size_t kMaxCopiedOps = 150;
  size_t size = 0;
  op->getRegion(0).walk(
      [&](Operation *inner) { size += inner->hasTrait<Solver>() ? kMaxCopiedOps : 1; });
  return size << modes.size() > 2 * kMaxCopiedOps;
}

/// A pole on the way would give the solver an infinite direction.
static bool canDifferentiateFirst(Operation *op) {
  if (auto element = dyn_cast<ElementOp>(op))
    return element.getFacts().pole == ElementFacts::Pole::None;
  return movesElements(op) || isa<JoinOp, MakeVectorOp, DotOp, AllocOp, IncSubtensorOp>(op);
}

Variation::Sources Variation::findSources() const {
  constexpr size_t kMaxOps = 256;
  SetVector<Value> frontier(llvm::from_range, varying);
  Sources best{varying, {}};
  SmallVector<Operation *> crossed;
  for (Operation *earlier = op->getPrevNode(); earlier && crossed.size() < kMaxOps;
       earlier = earlier->getPrevNode()) {
    if (earlier->getNumResults() != 1 || !frontier.contains(earlier->getResult(0)) ||
        !canDifferentiateFirst(earlier))
      continue;
    crossed.push_back(earlier);
    frontier.remove(earlier->getResult(0));
    frontier.insert_range(llvm::make_filter_range(earlier->getOperands(),
                                                  [&](Value operand) { return varies(operand); }));
    if (countStatically(frontier.getArrayRef()).value_or(INT64_MAX) <
        countStatically(best.values).value_or(INT64_MAX))
      best = {Values(frontier.getArrayRef()), llvm::to_vector(llvm::reverse(crossed))};
  }
  return best;
}

Parts Variation::computeFrom(const Sources &sources, const Parts &values) const {
  if (sources.ops.empty())
    return values;
  ArrayBuilder &arrays = *values[0].arrays;
  IRMapping copies;
  copies.map(sources.values, toValues(values));
  for (Operation *step : sources.ops)
    refineTypes(arrays.builder, arrays.builder.clone(*step, copies));
  return llvm::map_to_vector(varying,
                             [&](Value own) { return Formula(arrays, copies.lookup(own)); });
}

} // namespace tgraph
