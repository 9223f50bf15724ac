#include "Courses.h"

#include "Dialect/Utils/Views.h"

namespace tgraph {

bool isRounding(Operation *op) {
  return isa<FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp, FloorDivOp>(op);
}

bool givesPosition(Operation *op) {
  return isa<SearchSortedOp>(op) ||
         (isa<CastOp>(op) && isFloat(op->getOperand(0)) && !isFloat(op->getResult(0)) &&
          !isBool(getElementType(op->getResult(0))));
}

/// Which part of a complex operand is a phase, if the other is an exponent.
static std::optional<unsigned> findComplexPhase(Operation *op) {
  using enum UnaryComplexFunction;
  auto unary = dyn_cast<ComplexUnaryOp>(op);
  if (unary && llvm::is_contained({Sin, Cos, Tan}, unary.getFunction()))
    return 0;
  if (unary && llvm::is_contained({Exp, Sinh, Cosh, Tanh}, unary.getFunction()))
    return 1;
  return std::nullopt;
}

Value getPhase(Operation *op) {
  if (std::optional<unsigned> part = findComplexPhase(op))
    return op->getOperand(*part);
  return isa<SinOp, CosOp, TanOp, ModOp>(op) || isRounding(op) ? op->getOperand(0) : Value();
}

ValueRange getExponents(Operation *op) {
  if (std::optional<unsigned> part = findComplexPhase(op))
    return op->getOperands().slice(1 - *part, 1);
  bool hasEdge = isa<LogSumExpOp, SoftmaxOp, LogSoftmaxOp, ExpmOp, AsinhOp>(op);
  if (auto element = dyn_cast<ElementOp>(op); element && !isa<DivOp, PowOp>(op) && !getPhase(op)) {
    const ElementFacts &facts = element.getFacts();
    hasEdge |= facts.slope != ElementFacts::Slope::None &&
               (facts.settling != ElementFacts::Settling::Never ||
                facts.growth == ElementFacts::Growth::Exponential);
  }
  return hasEdge ? op->getOperands() : ValueRange();
}

bool multipliesCurves(Operation *op, const Courses &courses) {
  if (isa<PowOp>(op))
    return courses.moves(op->getOperand(0)) && Viewed(op->getOperand(1)).getNumber() >= 2;
  return isa<MulOp, DotOp>(op) &&
         llvm::count_if(op->getOperands(), [&](Value factor) { return courses.moves(factor); }) > 1;
}

Course Course::join(const Course &other) const {
  return {other.root ? other.root : root,
          isCurved || other.isCurved,
          isExponential || other.isExponential,
          repeats || other.repeats,
          isIterate || other.isIterate,
          isChoppy || other.isChoppy,
          followsJump || other.followsJump,
          followsState || other.followsState,
          followsEquation || other.followsEquation,
          std::max(doublings, other.doublings)};
}

Courses::Courses(Block &body) {
  for (Value argument : body.getArguments())
    courses[argument] = {.root = argument, .followsState = argument != body.getArgument(0)};
  spreadFacts(
      body, [&](Operation *op) { follow(op); },
      [&](Value from, BlockArgument to) { return pass(from, to); });
}

Course Courses::get(ValueRange values) const {
  Course all;
  for (Value value : values) {
    Course own = get(value);
    all = all.root && own.root && getRank(own.root) < getRank(all.root) ? own.join(all)
                                                                        : all.join(own);
  }
  return all;
}

bool Courses::pass(Value from, BlockArgument to) {
  if (!moves(from))
    return false;
  // A track through a range is as straight as the ends of that.
  Operation *owner = to.getOwner()->getParentOp();
  Course given = hasRange(owner) && to.getArgNumber() == 0 ? get(owner->getOperands()) : get(from);
  given.root = to;
  given.isIterate |= given.isCurved && from.getParentBlock() == to.getOwner();
  Course &own = courses[to];
  Course earlier = std::exchange(own, own.join(given));
  return own != earlier;
}

void Courses::follow(Operation *op) {
  Values inputs = llvm::filter_to_vector(getAllInputs(op), [&](Value v) { return moves(v); });
  if (inputs.empty() || isa<DimOp, ShapeOp>(op))
    return;
  Course all = get(inputs);
  bool isLinear = isa<AddOp, SubOp, NegOp, JoinOp, MakeVectorOp>(op) || movesElements(op) ||
                  isFloatCast(op) || (isa<MulOp, DotOp>(op) && inputs.size() == 1) ||
                  (isa<DivOp>(op) && !moves(op->getOperand(1)));
  bool keepsRoot = isLinear && inputs.size() == 1 && isa<ElementOp>(op);
  bool repeats =
      givesPosition(op) || (isa<ElementOp>(op) ? getPhase(op) != Value() : moves(getPhase(op)));
  // A factor that is much shallower than the others adds little to their degree.
  if (multipliesCurves(op, *this) && (isa<PowOp>(op) || llvm::count_if(inputs, [&](Value factor) {
                                                          return get(factor).doublings + 1 >=
                                                                 all.doublings;
                                                        }) > 1))
    all.doublings = std::min(all.doublings + 1, kDeepProduct);
  // A test has no degree, so none builds up in a loop that only tests a product.
  if (llvm::none_of(op->getResults(), isFloat))
    all.doublings = 0;
  for (Value result : op->getResults())
    courses[result] =
        all.join({.root = keepsRoot ? all.root : result,
                  .isCurved = !isLinear,
                  .isExponential = isa<ElementOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op) &&
                                   !getExponents(op).empty(),
                  .repeats = repeats,
                  .isChoppy = all.isIterate && canJump(op),
                  .followsJump = canJump(op),
                  .followsEquation = isa<OdeOp>(op)});
  // Only whole numbers and truths decide a shape.
  isAnyRagged |= !isa<ElementOp>(op) && !llvm::all_of(inputs, isFloat) &&
                 llvm::any_of(op->getResults(), [](Value result) {
                   return isArrayType(result.getType()) && !getStaticSize(getShape(result));
                 });
}

} // namespace tgraph
