// At a tie, each op picks a side or shares the slope, knowing nothing of the others. One kink alone
// has no derivative to lose. But several may make a smooth function, as max(z, 0) and |z| do in a
// logistic loss, and then they must all go the way of one neighbouring point.

#include "Dialect/Utils/Algebra.h"
#include "Hazards.h"
#include "Neighbour.h"
#include "Removable.h"
#include "Rewriting/BottomUp.h"
#include "Rewriting/Signs.h"

#include <deque>
#include <map>

namespace tgraph {

using Role = Neighbour::Role;

namespace {
/// The quantity that is 0 at a tie.
struct Gap {
  /// Equal for gaps that vanish together.
  std::vector<std::pair<const void *, double>> getKey() const;
  double getWeight(Value term) const {
    return llvm::find_if(terms, [&](auto own) { return own.first == term; })->second;
  }

  double constant = 0;
  /// The first of them is active.
  SmallVector<std::pair<Value, double>> terms = {};
  /// Whether it was read through another kink.
  bool isNested = false;
};

struct Kink {
  Operation *op;
  Gap gap;
  /// The sign of the gap on the side to which the op counts the tie, or 0 if it shares it.
  double side;
};

class TieModeller {
public:
  TieModeller(Block &body, unsigned order);

  size_t run();

private:
  Gap readGap(Value a, Value b);
  void findKinks(Operation *op, SmallVectorImpl<Kink> &kinks);
  bool isEdge(Operation *op);
  llvm::SetVector<Value> findNearSources(Operation *op, Value last);
  void agreeOnSide(ArrayRef<Kink> group);
  bool holdsOnlyAtTie(Operation *comparison);
  Value decide(Operation *op, ValueRange operands);
  Value getDecided(Value step);
  Value modelChoice(SelectOp op);
  Value modelSteps(Operation *op);
  Value modelKink(Operation *op);
  Value modelPositivePart(Operation *op);
  Value modelExtreme(ReduceOp op);

  Models models;
  unsigned order;
  Signs signs;
  /// To either side, in all that the body varies.
  std::array<Neighbour, 2> sides;
  /// For the kinks that have the same gap.
  std::deque<Neighbour> groups;
  DenseMap<Operation *, Neighbour *> agreed;
  DenseMap<Value, Value> decided;
  /// The values that reach a result with no select on the way.
  DenseSet<Value> unguarded;
};
} // namespace

static bool isComparison(Operation *op) {
  return isa_and_present<LtOp, LeOp, EqOp, NeOp>(op) && isFloat(op->getOperand(0));
}

/// Whether `op` is flat, but for a jump at a tie.
static bool isStep(Operation *op) {
  return isComparison(op) || (isa_and_present<SignOp>(op) && isFloat(op->getResult(0)));
}

static void settle(Operation *step) {
  OpBuilder builder(step);
  ArrayBuilder arrays(builder, step->getLoc());
  for (OpOperand &operand : step->getOpOperands())
    if (!isa_and_present<ConstantOp, StopGradientOp>(operand.get().getDefiningOp()))
      operand.set(fixed({arrays, operand.get()}));
}

static SmallVector<Value> findTested(Block &body) {
  SmallVector<Value> tested;
  body.walk([&](Operation *op) {
    if (isStep(op))
      llvm::append_range(tested, op->getOperands());
  });
  return tested;
}

TieModeller::TieModeller(Block &body, unsigned order)
    : models(body, findTested(body)), order(order), sides([&] {
        auto getRole = [this, order](Value value) {
          Operation *op = value.getDefiningOp();
          if (!models.isActive(value))
            return Role::Stays;
          // A first derivative must not pay for a second product.
          return Neighbour::canRepeat(op) && (order > 1 || !isa<DotOp>(op)) ? Role::Follows
                                                                            : Role::Moves;
        };
        return std::array{Neighbour(models, getRole, Neighbour::stepAside(1)),
                          Neighbour(models, getRole, Neighbour::stepAside(-1))};
      }()) {}

//===----------------------------------------------------------------------===//
// Kinks that share a gap
//===----------------------------------------------------------------------===//

std::vector<std::pair<const void *, double>> Gap::getKey() const {
  std::vector<std::pair<const void *, double>> key;
  for (auto [term, weight] : terms)
    key.emplace_back(term.getAsOpaquePointer(), weight);
  llvm::sort(key, llvm::less_first());
  key.emplace_back(nullptr, constant);
  for (double scale = key[0].second; double &weight : llvm::make_second_range(key))
    weight /= scale;
  return key;
}

/// Of `a - b`, where null is 0. It has no terms if it does not vary.
Gap TieModeller::readGap(Value a, Value b) {
  Gap gap;
  SmallVector<Viewed> viewed;
  auto add = [&](Value value, double factor) {
    Sum sum = Sum::of(value);
    gap.constant += factor * sum.constant;
    for (const Sum::Term &term : sum.terms) {
      auto *same = llvm::find(viewed, term.value);
      if (same == viewed.end()) {
        viewed.push_back(term.value);
        gap.terms.emplace_back(term.value.getSource(), factor * term.weight);
      } else {
        gap.terms[same - viewed.begin()].second += factor * term.weight;
      }
    }
  };
  add(a, 1);
  if (b)
    add(b, -1);
  // A kink at 0 vanishes with its operand, and a product with its one factor that can.
  for (unsigned depth = 0; depth < kNearOperands && gap.terms.size() == 1 && gap.constant == 0;
       ++depth) {
    auto [term, weight] = gap.terms[0];
    Operation *op = term.getDefiningOp();
    SmallVector<Value> inner;
    if (isa_and_present<AbsOp, MaximumOp, MinimumOp>(op)) {
      inner = llvm::filter_to_vector(op->getOperands(),
                                     [](Value own) { return matchScalar(own) != 0; });
    } else if (isa_and_present<MulOp, DivOp>(op)) {
      Product product = Product::of(term);
      weight *= product.getCoefficient();
      for (const Viewed &factor : product.numerators)
        if (models.isActive(factor.getSource()) && !signs.isPositive(factor.getSource()))
          inner.push_back(factor.getSource());
    }
    if (inner.size() != 1)
      break;
    gap.isNested |= !isa<MulOp, DivOp>(op);
    gap.terms.clear();
    viewed.clear();
    add(inner[0], weight);
  }
  llvm::erase_if(gap.terms, [](auto term) { return term.second == 0; });
  auto *active = llvm::find_if(gap.terms, [&](auto term) { return models.isActive(term.first); });
  if (active == gap.terms.end() || !std::isfinite(gap.constant))
    return {};
  std::iter_swap(gap.terms.begin(), active);
  return gap;
}

void TieModeller::findKinks(Operation *op, SmallVectorImpl<Kink> &kinks) {
  auto add = [&](Value a, Value b, double side) {
    if (Gap gap = readGap(a, b); !gap.terms.empty())
      kinks.push_back({op, gap, side});
  };
  if (!isa<ElementOp>(op) || !isFloat(op->getOperand(0)))
    return;
  Value x = op->getOperand(0);
  if (isa<AbsOp, SignOp>(op))
    add(x, {}, 0);
  if (isa<MaximumOp, MinimumOp, LtOp, LeOp>(op))
    add(x, op->getOperand(1), isa<LtOp>(op) ? 1 : isa<LeOp>(op) ? -1 : 0);
  if (isa<IveOp>(op))
    add(op->getOperand(1), {}, 1);
  if (isa<ClipOp>(op)) {
    add(x, op->getOperand(1), 1);
    add(x, op->getOperand(2), -1);
  }
  if (isEdge(op)) {
    add(x, {}, 1);
    return;
  }
  // A kink that comes after an edge may have only that side to go to.
  if (!isStep(op) && !isa<AbsOp, MaximumOp, MinimumOp, ClipOp>(op))
    return;
  for (Value value : findNearSources(op, {})) {
    Operation *edge = value.getDefiningOp();
    if (!isa<SqrtOp, PowOp>(edge) || !isEdge(edge))
      continue;
    if (Gap gap = readGap(edge->getOperand(0), {}); !gap.terms.empty())
      kinks.push_back({op, {gap.constant, gap.terms, /*isNested=*/true}, 0});
    break;
  }
}

/// Whether the function is not defined where `op`'s operand is negative.
bool TieModeller::isEdge(Operation *op) {
  double power = isa<PowOp>(op) ? matchScalar(op->getOperand(1)).value_or(0) : 0;
  if (isa<PowOp>(op) && models.isActive(op->getOperand(1)))
    power = 0.5;
  return (isa<SqrtOp, LogOp>(op) || power != std::round(power)) &&
         unguarded.contains(op->getResult(0)) && !signs.isNonNegative(op->getOperand(0));
}

/// Those that element ops and views give, as far back as `last`.
llvm::SetVector<Value> TieModeller::findNearSources(Operation *op, Value last) {
  llvm::SetVector<Value> found;
  auto visit = [&](Operation *user) {
    for (Value value : user->getOperands())
      if (Operation *source = value.getDefiningOp();
          value != last && models.isActive(value) && source &&
          (isa<ElementOp>(source) || movesElements(source) || getModel(source)))
        found.insert(value);
  };
  visit(op);
  for (size_t next = 0; next < found.size() && next < 4 * kNearOperands; ++next)
    visit(found[next].getDefiningOp());
  return found;
}

void TieModeller::agreeOnSide(ArrayRef<Kink> group) {
  // Sharing is the mean over two opposite points, which is right for kinks side by side.
  auto takesSide = [](const Kink &kink) { return kink.side != 0 && !kink.gap.isNested; };
  auto isUneven = [](const Kink &kink) {
    return kink.side != 0 || kink.gap.isNested || isa<SignOp>(kink.op);
  };
  if (group.size() < 2 || llvm::none_of(group, isUneven))
    return;
  // Unless the domain ends here, a comparison keeps its choice, since it may guard the other arm.
  auto getRank = [&](const Kink &kink) {
    return !takesSide(kink) ? 0 : isEdge(kink.op) ? 3 : isComparison(kink.op) ? 2 : 1;
  };
  const Kink &leader = *std::ranges::max_element(group, {}, getRank);
  const Gap &gap = group[0].gap;
  Value moved = gap.terms[0].first;
  bool isAtLeast =
      gap.constant == 0 && llvm::all_of(gap.terms, [&](auto term) {
        return term.second * gap.terms[0].second > 0 && signs.isNonNegative(term.first);
      });
  double sign = takesSide(leader) && !isAtLeast ? leader.side * leader.gap.getWeight(moved) : 1;

  DenseSet<Value> between;
  for (const Kink &kink : group)
    between.insert_range(findNearSources(kink.op, moved));
  auto getRole = [moved, between = std::move(between)](Value value) {
    return value == moved ? Role::Moves : between.contains(value) ? Role::Follows : Role::Stays;
  };
  groups.emplace_back(models, getRole, Neighbour::stepAside(std::copysign(1, sign)));
  for (const Kink &kink : group)
    if (isEdge(leader.op) || !agreed.contains(kink.op))
      agreed[kink.op] = &groups.back();
}

//===----------------------------------------------------------------------===//
// Comparisons and signs
//===----------------------------------------------------------------------===//

/// An equality, or what comes to the same, such as `x * x > 0`.
bool TieModeller::holdsOnlyAtTie(Operation *comparison) {
  if (isa<EqOp, NeOp>(comparison))
    return true;
  unsigned zero = isa<LtOp>(comparison) ? 0 : 1;
  Value size = comparison->getOperand(1 - zero);
  return matchScalar(comparison->getOperand(zero)) == 0 && signs.isNonNegative(size) &&
         !signs.isPositive(size);
}

/// The step, as it is decided beside a tie.
Value TieModeller::decide(Operation *op, ValueRange operands) {
  Value own = op->getResult(0);
  SmallVector<Neighbour *> neighbours = {agreed.lookup(op)};
  if (isComparison(op) && holdsOnlyAtTie(op))
    neighbours = {sides.data()};
  else if (!neighbours[0] && order > 1)
    neighbours = isComparison(op) ? SmallVector<Neighbour *>{&sides[0], &sides[1]}
                                  : SmallVector<Neighbour *>{sides.data()};
  if (!neighbours[0] || llvm::none_of(operands, [&](Value x) { return models.isActive(x); }))
    return own;
  auto moved =
      llvm::map_to_vector(neighbours, [&](Neighbour *side) { return side->get(operands); });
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
    bool follows = op && (!models.isActive(value) || isa<AddOp, SubOp>(op)) && !isStep(op) &&
                   (movesElements(op) || isa<ElementOp>(op));
    return follows ? llvm::to_vector(ValueRange(op->getOperands())) : SmallVector<Value>();
  };
  return deriveBottomUp(step, decided, getSources, [&](Value value) -> Value {
    Operation *op = value.getDefiningOp();
    if (isStep(op))
      return decide(op, op->getOperands());
    SmallVector<Value> sources = getSources(value);
    auto operands = llvm::map_to_vector(sources, [&](Value source) { return decided.at(source); });
    return operands == sources ? value : rebuild(models.after(value), op, operands);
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
  Value limit =
      modelRemovableSingularity(models, op, model, apply<NeOp>(choice, condition.with(other)));
  return limit ? limit : model;
}

/// The same for a step that multiplies something that is 0 at the tie, as in sign(x) * log1p(|x|).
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
  Neighbour *neighbour = agreed.lookup(op);
  if (!neighbour && order < 2)
    return {};
  SmallVector<Value> near = (neighbour ? *neighbour : sides[0]).get(op->getOperands());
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

/// The mean of the extremes that are extreme nearby too.
Value TieModeller::modelExtreme(ReduceOp op) {
  Value near = sides[0].get(op.getInput());
  ArrayBuilder &arrays = models.before(op);
  Formula x(arrays, op.getInput());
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
  unguarded.insert_range(models.body.back().getOperands());
  for (Operation &op : llvm::reverse(models.body))
    if (llvm::any_of(op.getResults(), [&](Value result) { return unguarded.contains(result); }))
      unguarded.insert_range(
          op.getOperands().take_front(isa<SelectOp>(op) ? 1 : op.getNumOperands()));
  SmallVector<Kink> kinks;
  models.body.walk([&](Operation *op) { findKinks(op, kinks); });
  llvm::MapVector<std::vector<std::pair<const void *, double>>, SmallVector<Kink, 1>,
                  std::map<std::vector<std::pair<const void *, double>>, unsigned>>
      byGap;
  for (const Kink &kink : kinks)
    byGap[kink.gap.getKey()].push_back(kink);
  for (ArrayRef<Kink> group : llvm::make_second_range(byGap))
    agreeOnSide(group);

  for (Operation *op : models.ops) {
    Value model =
        llvm::TypeSwitch<Operation *, Value>(op)
            .Case([&](SelectOp select) { return modelChoice(select); })
            .Case<MulOp, AbsorbingMulOp>([&](auto) { return modelSteps(op); })
            .Case<AbsOp, MaximumOp, MinimumOp, ClipOp>([&](auto) { return modelKink(op); })
            .Case<AddOp, SubOp>([&](auto) { return modelPositivePart(op); })
            .Case([&](ReduceOp reduce) {
              bool isExtreme =
                  llvm::is_contained({Combiner::Maximum, Combiner::Minimum}, reduce.getCombiner());
              return isExtreme && order > 1 ? modelExtreme(reduce) : Value();
            })
            .Default(Value());
    if (model)
      models.add(op->getResult(0), model);
  }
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

size_t modelTies(Block &body, unsigned order) { return TieModeller(body, order).run(); }

} // namespace tgraph
