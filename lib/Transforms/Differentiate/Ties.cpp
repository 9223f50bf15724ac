// At a tie, each op picks a side or shares the slope, knowing nothing of the others. One kink alone
// has no derivative to lose. But several may make a smooth function, as max(z, 0) and |z| do in a
// logistic loss, and then they must all go the way of one neighbouring point.

#include "Analysis/BottomUp.h"
#include "Analysis/ValueFacts.h"
#include "Choices.h"
#include "Dialect/Utils/Algebra.h"
#include "Hazards.h"
#include "KinkGroups.h"
#include "Removable.h"

namespace tgraph {

using Role = Neighbour::Role;

namespace {
class TieModeller {
public:
  TieModeller(Block &body, unsigned order);

  size_t run();

private:
  SmallVector<Value> moveAside(Operation *op, ValueRange operands, Neighbour &neighbour);
  Value decide(Operation *op, ValueRange operands);
  Value getDecided(Value step);
  Value modelChoice(SelectOp op);
  void modelBranch(IfElseOp op);
  Value modelSteps(Operation *op);
  Value modelKink(Operation *op);
  Value modelPositivePart(Operation *op);
  Value modelExtreme(ReduceOp op);

  Models models;
  unsigned order;
  ValueFacts facts;
  /// To either side, in all that the body varies.
  std::array<Neighbour, 2> sides;
  KinkGroups groups{models, facts, order};
  DenseMap<Value, Value> decided;
};
} // namespace

static void settle(Operation *step) {
  OpBuilder builder(step);
  ArrayBuilder arrays(builder, step->getLoc());
  for (OpOperand &operand : step->getOpOperands())
    if (!isa_and_present<ConstantOp, StopGradientOp>(operand.get().getDefiningOp()))
      operand.set(fixed({arrays, operand.get()}));
}

TieModeller::TieModeller(Block &body, unsigned order)
    : models(body, findTested(body)), order(order), sides([&] {
        auto getRole = [this, order](Value value) {
          Operation *op = value.getDefiningOp();
          if (!models.isActive(value))
            return groups.findSign(value) ? Role::Follows : Role::Stays;
          // A first derivative must not pay for a second product.
          return Neighbour::canRepeat(op) && (order > 1 || !isa<DotOp>(op)) ? Role::Follows
                                                                            : Role::Moves;
        };
        return std::array{Neighbour(models, getRole, Neighbour::stepAside(1)),
                          Neighbour(models, getRole, Neighbour::stepAside(-1))};
      }()) {}

/// The operands of a kink at `neighbour`, or after a stationary edge at whichever side is inside
/// the domain.
SmallVector<Value> TieModeller::moveAside(Operation *op, ValueRange operands,
                                          Neighbour &neighbour) {
  SmallVector<Value> near = neighbour.get(operands);
  Value racer = groups.findRacer(op);
  if (!racer || &neighbour != groups.find(op))
    return near;
  for (Neighbour &side : llvm::reverse(sides)) {
    SmallVector<Value> moved = side.get(operands);
    Value distance = side.get(racer);
    ArrayBuilder &arrays = models.before(op);
    // Between a step aside and its square.
    double slow = getElementType(racer).isF32() ? 0x1p-12 : 0x1p-30;
    Formula isUnfit =
        apply<NotOp>(anyOf(apply<LtOp>(apply<AbsOp>(Formula(arrays, distance)), slow)));
    for (Value x : moved)
      isUnfit = apply<OrOp>(isUnfit, apply<IsNanOp>(isUnfit.with(x)));
    for (auto [own, x] : llvm::zip(near, moved))
      own = arrays.make<SelectOp>(isUnfit.value, own, x);
  }
  return near;
}

//===----------------------------------------------------------------------===//
// Comparisons and signs
//===----------------------------------------------------------------------===//

/// Whether `x` is `bound` only by rounding, as a sigmoid may be 1.
static bool onlyRoundsTo(Viewed x, double bound) {
  // A probability may have been kept off its other bound.
  if (x.is<SelectOp>() && x.getOperand(1).getNumber().value_or(bound) != bound)
    x = x.getOperand(2);
  return (x.is<SigmoidOp>() && bound == 1) || (x.is<TanhOp, ErfOp>() && std::abs(bound) == 1);
}

/// The step, as it is decided beside a tie.
Value TieModeller::decide(Operation *op, ValueRange operands) {
  Value own = op->getResult(0);
  // Only rounding, an overflow or an underflow gets to such a tie, and then it holds all around.
  for (auto [x, bound] :
       {std::pair(operands.front(), operands.back()), {operands.back(), operands.front()}})
    if (std::optional<double> number = Viewed(bound).getNumber();
        number &&
        (std::isinf(*number) || (*number == 0 && facts.isPositive(x)) || onlyRoundsTo(x, *number)))
      return own;
  SmallVector<Neighbour *> neighbours = {groups.find(op)};
  if (isComparison(op) && groups.holdsOnlyAtTie(op))
    neighbours = {sides.data()};
  else if (!neighbours[0] && order > 1)
    neighbours = isComparison(op) ? SmallVector<Neighbour *>{&sides[0], &sides[1]}
                                  : SmallVector<Neighbour *>{sides.data()};
  if (!neighbours[0] || llvm::none_of(operands, [&](Value x) { return models.isActive(x); }))
    return own;
  auto moved = llvm::map_to_vector(neighbours,
                                   [&](Neighbour *side) { return moveAside(op, operands, *side); });
  Formula x(models.after(own), operands[0]);
  auto verdicts = llvm::map_to_vector(
      moved, [&](ValueRange near) { return x.with(rebuild(*x.arrays, op, near)); });
  Formula isTied = apply<EqOp>(x, operands.size() > 1 ? x.with(operands[1]) : x.with(0.0));
  if (verdicts.size() > 1)
    isTied = apply<AndOp>(isTied, apply<EqOp>(verdicts[0], verdicts[1]));
  return apply<SelectOp>(isTied, verdicts[0], x.with(own));
}

/// `step`, with the comparisons and signs behind it decided so.
Value TieModeller::getDecided(Value step) {
  auto getSources = [&](Value value) {
    Operation *op = value.getDefiningOp();
    // A product or a select is where a step may cease to count, and has a model of its own.
    bool follows = Neighbour::canRepeat(op) && !isStep(op) && !getModel(op) &&
                   (!models.isActive(value) || groups.findSign(value) ||
                    !isa<MulOp, AbsorbingMulOp, SelectOp>(op) ||
                    (isa<MulOp>(op) && op->hasOneUse() && isa<MulOp>(*op->user_begin())));
    return follows ? llvm::to_vector(ValueRange(op->getOperands())) : SmallVector<Value>();
  };
  return deriveBottomUp(step, decided, getSources, [&](Value value) -> Value {
    Operation *op = value.getDefiningOp();
    if (isStep(op))
      return decide(op, op->getOperands());
    SmallVector<Value> sources = getSources(value);
    auto operands = llvm::map_to_vector(sources, [&](Value source) { return decided.at(source); });
    if (operands == sources)
      return value;
    ArrayBuilder &arrays = models.after(value);
    Formula other(arrays, rebuild(arrays, op, operands));
    // A copy of a kink does not have the side that the kink is given. Equal infinities are no sign
    // that the steps made no difference.
    bool isKink = models.isActive(value) && isa<AbsOp, MaximumOp, MinimumOp, ClipOp>(op);
    if (!isKink)
      return other;
    Formula own = other.with(value);
    return apply<SelectOp>(apply<AndOp>(apply<EqOp>(other, own), isFiniteNumber(own)), own, other);
  });
}

/// Where the arms are equal, either gives the value, and the neighbour's gives the slope.
Value TieModeller::modelChoice(SelectOp op) {
  auto isBound = [](Value arm) { return !std::isfinite(Viewed(arm).getNumber().value_or(0)); };
  if (isBound(op.getOnTrue()) || isBound(op.getOnFalse()))
    return {};
  Value other = getDecided(op.getCondition());
  if (other == op.getCondition())
    return {};
  Formula condition(models.before(op), op.getCondition());
  auto [onTrue, onFalse] =
      std::pair(condition.with(op.getOnTrue()), condition.with(op.getOnFalse()));
  Formula choice = apply<SelectOp>(apply<EqOp>(onTrue, onFalse), condition.with(other), condition);
  Formula model = apply<SelectOp>(choice, onTrue, onFalse);
  return modelRemovableSingularities(models, op, model, apply<NeOp>(choice, condition.with(other)));
}

/// Where a branch is taken at a tie alone, the arm that has the slope has not run.
void TieModeller::modelBranch(IfElseOp op) {
  Value other = getDecided(op.getCondition());
  if (other == op.getCondition())
    return;
  for (Value result : op.getResults()) {
    if (!isFloat(result) || result.use_empty())
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    Formula y(models.after(result), result);
    Formula isDisputed = apply<NeOp>(y.with(op.getCondition()), y.with(other));
    Value model = apply<SelectOp>(isDisputed, models.getLost(y), y);
    Value same = fixed(y);
    for (OpOperand *use : uses)
      use->set(same);
    models.add(same, model);
  }
}

/// The same for any op whose result the step does not change here, as in sign(x) * log1p(|x|).
Value TieModeller::modelSteps(Operation *op) {
  auto others = llvm::map_to_vector(op->getOperands(), [&](Value x) { return getDecided(x); });
  if (llvm::equal(others, op->getOperands()))
    return {};
  ArrayBuilder &arrays = models.before(op);
  Formula other(arrays, rebuild(arrays, op, others));
  Formula own = other.with(rebuild(arrays, op, op->getOperands()));
  return apply<SelectOp>(apply<EqOp>(other, own), other, own);
}

//===----------------------------------------------------------------------===//
// Ops with a kink of their own
//===----------------------------------------------------------------------===//

Value TieModeller::modelKink(Operation *op) {
  Neighbour *neighbour = groups.find(op);
  if (!neighbour && order < 2)
    return {};
  SmallVector<Value> near = moveAside(op, op->getOperands(), neighbour ? *neighbour : sides[0]);
  // By itself, a clip keeps a tie for its input unless that is out of bounds to either side.
  SmallVector<Value> far = isa<ClipOp>(op) && !neighbour ? sides[1].get(op->getOperands()) : near;
  Formula x(models.before(op), op->getOperand(0));
  if (isa<AbsOp>(op))
    return x * apply<SignOp>(apply<SelectOp>(apply<EqOp>(x, 0), x.with(near[0]), x));
  auto isBelow = [&](unsigned a, unsigned b) {
    auto compare = [&](ValueRange values) {
      return apply<LtOp>(x.with(values[a]), x.with(values[b]));
    };
    return apply<SelectOp>(apply<EqOp>(x.with(op->getOperand(a)), x.with(op->getOperand(b))),
                           apply<AndOp>(compare(near), compare(far)), compare(op->getOperands()));
  };
  if (isa<ClipOp>(op))
    return apply<SelectOp>(isBelow(0, 1), x.with(op->getOperand(1)),
                           apply<SelectOp>(isBelow(2, 0), x.with(op->getOperand(2)), x));
  return apply<SelectOp>(isa<MaximumOp>(op) ? isBelow(0, 1) : isBelow(1, 0),
                         x.with(op->getOperand(1)), x);
}

/// x + |x| is 0 all around a negative x, and not just a sum that cancels.
Value TieModeller::modelPositivePart(Operation *op) {
  for (unsigned side : llvm::seq(op->getNumOperands() == 2 ? 2 : 0)) {
    if (getOperandOf<AbsOp>(op->getOperand(side)) != op->getOperand(1 - side))
      continue;
    Formula x(models.before(op), op->getOperand(1 - side));
    return dropWhere(isa<AddOp>(op) ? apply<LtOp>(x, 0) : apply<LtOp>(0, x),
                     x.with(rebuild(*x.arrays, op, op->getOperands())));
  }
  return {};
}

/// 1 if an op ranks the equal elements of `x` by their positions, -1 if in reverse, or else 0.
static double findRankOfTies(Value x) {
  Value negated = getOperandOf<NegOp>(x);
  SmallVector<std::pair<Value, double>> pending = {{negated ? negated : x, negated ? -1 : 1}};
  for (size_t next = 0; next < pending.size() && next < kNearOperands; ++next) {
    auto [value, sign] = pending[next];
    for (Operation *user : value.getUsers()) {
      if (isa<SortOp, ArgSortRowsOp, ArgMaxOp>(user))
        return isa<ArgMaxOp>(user) ? -sign : sign;
      if (isa<NegOp, DimShuffleOp, ReshapeOp>(user) || keepsElementsInPlace(user))
        pending.emplace_back(user->getResult(0), isa<NegOp>(user) ? -sign : sign);
    }
  }
  return 0;
}

/// The mean of the extremes that are extreme nearby too.
Value TieModeller::modelExtreme(ReduceOp op) {
  double rank = findRankOfTies(op.getInput());
  if (rank == 0 && order < 2)
    return {};
  Value near = rank == 0 ? sides[0].get(op.getInput()) : Value();
  ArrayBuilder &arrays = models.before(op);
  Formula x(arrays, op.getInput());
  if (!near)
    near = rank * getPositions(x);
  auto isExtreme = [&](Formula values) {
    Formula extreme = x.with(arrays.reduce(op.getCombiner(), values, op.getAxes()));
    return apply<EqOp>(values, spreadAlong(extreme, op.getAxes(), x));
  };
  Formula isTied = isExtreme(x);
  double worst = op.getCombiner() == Combiner::Maximum ? -INFINITY : INFINITY;
  Formula isKnown = apply<AndOp>(isTied, apply<NotOp>(apply<IsNanOp>(x.with(near))));
  Formula isChosen = apply<AndOp>(isTied, isExtreme(apply<SelectOp>(isKnown, x.with(near), worst)));
  return sumAlong(keepWhere(isChosen, x), op.getAxes()) /
         sumAlong(keepWhere(isChosen, x.with(1.0)), op.getAxes());
}

size_t TieModeller::run() {
  SmallVector<IfElseOp> branches;
  models.body.walk([&](IfElseOp branch) { branches.push_back(branch); });
  for (Operation *op : models.ops) {
    Value model =
        llvm::TypeSwitch<Operation *, Value>(op)
            .Case([&](SelectOp select) { return modelChoice(select); })
            .Case<AbsOp, MaximumOp, MinimumOp, ClipOp>([&](auto) { return modelKink(op); })
            .Case<AddOp, SubOp>([&](auto) { return modelPositivePart(op); })
            .Case([&](ReduceOp reduce) {
              bool isExtreme =
                  llvm::is_contained({Combiner::Maximum, Combiner::Minimum}, reduce.getCombiner());
              return isExtreme ? modelExtreme(reduce) : Value();
            })
            .Default([&](auto) { return isa<ElementOp>(op) ? modelSteps(op) : Value(); });
    if (model)
      models.add(op->getResult(0), model);
  }
  // These replace results, which the other models may have read.
  for (IfElseOp branch : branches)
    modelBranch(branch);
  for (auto [step, verdict] : decided)
    if (step != verdict && isStep(step.getDefiningOp()))
      settle(step.getDefiningOp());
  return models.apply();
}

DenseSet<Operation *> findSteps(Operation *root) {
  DenseSet<Operation *> steps;
  root->walk([&](Operation *op) {
    if (isStep(op))
      steps.insert(op);
  });
  return steps;
}

void settleSteps(Operation *root, const DenseSet<Operation *> &written) {
  root->walk([&](Operation *op) {
    if (isStep(op) && !written.contains(op))
      settle(op);
  });
}

size_t modelTies(Block &body, unsigned order) {
  size_t exposed = exposeChoices(body, order);
  return exposed + TieModeller(body, order).run();
}

} // namespace tgraph
