#include "Hazards.h"

#include "Analysis/ValueFacts.h"
#include "ComplexRules.h"
#include "Dialect/Utils/Algebra.h"
#include "FatalZeros.h"
#include "Models.h"
#include "Singularity.h"
#include "Transforms/Utils/Dependence.h"

namespace tgraph {

static constexpr StringLiteral kHazardsName = "tgraph.hazards";

static ArrayRef<int8_t> getHazards(Operation *op) {
  auto hazards = op->getRawDictionaryAttrs().getAs<DenseI8ArrayAttr>(kHazardsName);
  return hazards ? hazards.asArrayRef() : ArrayRef<int8_t>();
}

bool hasHazard(Operation *op, unsigned operand, Hazard hazard) {
  ArrayRef<int8_t> hazards = getHazards(op);
  return !hazards.empty() && (hazards[operand] & llvm::to_underlying(hazard));
}

size_t countHazards(Operation *op, Hazard hazard) {
  return llvm::count_if(getHazards(op),
                        [&](int8_t own) { return own & llvm::to_underlying(hazard); });
}

static void addHazard(Operation *op, Hazard hazard, function_ref<bool(OpOperand &)> hasIt) {
  SmallVector<int8_t> hazards(getHazards(op));
  hazards.resize(op->getNumOperands());
  for (auto [own, operand] : llvm::zip(hazards, op->getOpOperands()))
    own = static_cast<int8_t>(own | (hasIt(operand) ? llvm::to_underlying(hazard) : 0));
  if (llvm::any_of(hazards, std::identity()))
    op->setDiscardableAttr(kHazardsName, DenseI8ArrayAttr::get(op->getContext(), hazards));
}

void dropHazards(Operation *root) {
  root->walk([&](Operation *op) {
    if (!getHazards(op).empty())
      op->removeDiscardableAttr(kHazardsName);
  });
}

bool isRearrangement(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<ReduceOp, CumulateOp>([](auto total) { return total.getCombiner() == Combiner::Add; })
      .Default(movesElements(op) ||
               isa<JoinOp, MakeVectorOp, IncSubtensorOp, ScatterOp, SortOp>(op));
}

namespace {
/// The values whose infinite slopes may be hidden, and those that may be infinite and yet count.
struct Meetings {
  SmallVector<Value> rough, infinite;
};

class HazardFinder {
public:
  HazardFinder(Block &body, unsigned order)
      : activity(findActivity(body)), fatalZeros(findFatalZeros(body, activity)), order(order) {}

  void run(Block &body);

private:
  Singularity getOwnPole(OpOperand &operand);
  bool isStrong(OpOperand &pole) const;
  bool mayCancel(Value sum) const;
  bool mayVanishSteeply(OpOperand &operand);
  void spreadSingularities(SmallVector<Value> pending);
  void markMeetings(Operation *op, Meetings &meetings);
  void markFactorsOfKinks(ArrayRef<OpOperand *> poles);
  void markSteepZeros(ArrayRef<OpOperand *> strongPoles, ArrayRef<Operation *> ops);

  Dependence activity;
  DenseSet<Value> fatalZeros;
  unsigned order;
  ValueFacts facts;
  DenseMap<Value, Singularity> singularities;
};
} // namespace

Singularity HazardFinder::getOwnPole(OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned position = operand.getOperandNumber();
  if (isComplexFunction(op) && activity.contains(operand.get()) && hasComplexPole(operand))
    return {true, Growth::Slow};
  if (!isa<ElementOp>(op) || !activity.contains(operand.get()) || isLinearIn(op, position) ||
      (isa<PowOp>(op) && position == 1) || facts.avoidsPoles(operand))
    return {};
  if (isa<SqrtOp, DivOp>(op) &&
      fatalZeros.contains(isa<SqrtOp>(op) ? op->getResult(0) : Viewed(operand.get()).getSource()))
    return {};
  if (isa<PowOp>(op)) {
    double power = matchScalar(op->getOperand(1)).value_or(-0.5);
    return {power < 1 && power != std::round(power), power < 0 ? Growth::Power : Growth::Bounded};
  }
  return describe(cast<ElementOp>(op).getFacts().pole);
}

void HazardFinder::spreadSingularities(SmallVector<Value> pending) {
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Singularity own = singularities.at(value);
    for (Value user : activity.getUsers(value)) {
      Operation *op = user.getDefiningOp();
      Singularity passed = own;
      if (op && !isa<AddOp, JoinOp, MakeVectorOp, ScanOp, IfElseOp>(op)) {
        passed.growth = Growth::Bounded;
        for (auto [position, operand] : llvm::enumerate(op->getOperands()))
          if (operand == value)
            passed = passed | Singularity{meetsInfinity(op, position, own),
                                          growThrough(op, position, own.growth)};
      }
      if (Singularity known = singularities.lookup(user); (known | passed) != known) {
        singularities[user] = known | passed;
        pending.push_back(user);
      }
    }
  }
}

/// Whether the slope in this operand may be 0 where the operands are finite.
static bool mayBeStationary(Operation *op) {
  auto element = dyn_cast<ElementOp>(op);
  return element ? element.getFacts().slope != ElementFacts::Slope::NonZero
                 : !isa<LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op);
}

/// Notes the operands whose poles a zero may hide: one of this op's slope, or of a sum with it.
void HazardFinder::markMeetings(Operation *op, Meetings &meetings) {
  auto getOwn = [&](OpOperand &operand) { return singularities.lookup(operand.get()); };
  if (llvm::none_of(op->getOpOperands(), getOwn))
    return;
  SmallVector<Value> rough;
  bool isCurved = false;
  addHazard(op, Hazard::Singular, [&](OpOperand &operand) { return !!getOwn(operand); });
  addHazard(op, Hazard::AfterPole, [&](OpOperand &operand) {
    Singularity own = getOwn(operand);
    unsigned position = operand.getOperandNumber();
    // In a derivative, a product may have absorbed an infinity that a later zero undoes.
    bool isSaturated = meetsInfinity(op, position, own) ||
                       (isa<AbsorbingMulOp>(op) && own.growth != Growth::Bounded &&
                        getOwn(op->getOpOperand(1 - position)).isRough);
    if (isSaturated)
      meetings.infinite.push_back(operand.get());
    if (!own.isRough)
      return isSaturated;
    rough.push_back(operand.get());
    isCurved |= !isLinearIn(op, position);
    return isSaturated || isBilinear(op) || (!isLinearIn(op, position) && mayBeStationary(op));
  });
  if (isa<MulOp, AbsorbingMulOp>(op))
    addHazard(op, Hazard::FixedFactor,
              [&](OpOperand &own) { return !activity.contains(own.get()); });
  addHazard(op, Hazard::FlatAtInfinity, [&](OpOperand &operand) {
    Growth growth = getOwn(operand).growth;
    return growth != Growth::Bounded && growth >= getFlatGrowth(op, operand.getOperandNumber());
  });
  // A smooth zero times anything continuous has a slope, to which the other factor's adds nothing.
  if (isCurved || (isBilinear(op) && rough.size() > 1))
    meetings.rough.append(rough);
}

//===----------------------------------------------------------------------===//
// Zeros before a pole
//===----------------------------------------------------------------------===//

// A function of a square is even, so its slope at 0 is 0 if it has one. And a pole no worse than a
// square root leaves a slope of 0 after any other stationary point. So an earlier zero may absorb,
// unless it is steeper than a square and the pole is strong.

bool HazardFinder::isStrong(OpOperand &pole) const {
  Operation *op = pole.getOwner();
  if (auto element = dyn_cast<ElementOp>(op);
      element && element.getFacts().pole == ElementFacts::Pole::Root)
    return order > 1;
  return !isa<PowOp>(op) || 2 * matchScalar(op->getOperand(1)).value_or(0) < order;
}

/// Whether `value` is a square, or a sum or a bound of some.
static bool isOfSquares(Value value) {
  SmallVector<Value> pending = {value};
  for (size_t next = 0; next < pending.size() && next < kNearOperands; ++next) {
    Viewed own = pending[next];
    if (getSquared(own))
      return true;
    if (own.is<AddOp, ReduceOp, JoinOp, MakeVectorOp, AbsOp, MaximumOp, ClipOp, SelectOp,
               CustomDerivativeOp>())
      llvm::append_range(pending, own.getOp()->getOperands());
  }
  return false;
}

/// Whether the slopes of its terms may cancel where their curvatures do not, as in x - sin(x).
bool HazardFinder::mayCancel(Value sum) const {
  auto terms = Sum::of(sum).terms;
  llvm::erase_if(terms,
                 [&](const Sum::Term &term) { return !activity.contains(term.value.getSource()); });
  auto isCurved = [](const Sum::Term &term) {
    Operation *op = term.value.getOp();
    return isa_and_present<ElementOp>(op) && op->getNumOperands() == 1 && !isa<AbsOp>(op) &&
           !isLinearIn(op, 0);
  };
  return llvm::any_of(terms, isCurved) && llvm::any_of(terms, [&](const Sum::Term &term) {
           return term.value.getSource() != terms[0].value.getSource();
         });
}

bool HazardFinder::mayVanishSteeply(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!activity.contains(operand.get()))
    return false;
  if (!isa<ElementOp>(op)) {
    auto reduce = dyn_cast<ReduceOp>(op);
    auto isActive = [&](Value value) { return activity.contains(value); };
    return order > 1 && (reduce ? reduce.getCombiner() == Combiner::Mul
                                : isa<DotOp>(op) && llvm::all_of(op->getOperands(), isActive));
  }
  Value result = op->getResult(0);
  auto isSteep = [&](double power) { return power > 1 && (order > 1 || std::fmod(power, 2) != 0); };
  if (isa<AddOp, SubOp>(op))
    return mayCancel(result);
  if (isa<PowOp>(op))
    return operand.getOperandNumber() == 0 && isSteep(matchScalar(op->getOperand(1)).value_or(3));
  if (!isa<MulOp>(op))
    return op->getNumOperands() == 1 && !isa<AbsOp>(op) && !isLinearIn(op, 0) &&
           mayBeStationary(op) && isSteep(2);
  if (Value base = getSquared(result); base && isOfSquares(base))
    return isSteep(4);
  auto factors = Product::of(result).numerators;
  llvm::erase_if(factors, [&](const Viewed &factor) {
    return !activity.contains(factor.getSource()) || facts.isPositive(factor.getSource());
  });
  // Factors that differ may each vanish to any order.
  return !llvm::all_equal(factors) ||
         (factors.size() > 2 && isSteep(static_cast<double>(factors.size())));
}

/// `starts`, and all that `getNext` leads to from them through values that `passes`.
static DenseSet<Value> findClosure(SmallVector<Value> starts,
                                   function_ref<ArrayRef<Value>(Value)> getNext,
                                   function_ref<bool(Value)> passes) {
  DenseSet<Value> found;
  while (!starts.empty())
    if (Value value = starts.pop_back_val(); passes(value) && found.insert(value).second)
      llvm::append_range(starts, getNext(value));
  return found;
}

namespace {
/// The edges of a `Dependence` that leave some values, turned round.
struct Sources {
  template <typename Values>
  Sources(const Dependence &activity, Values &&values) {
    for (Value value : values)
      for (Value user : activity.getUsers(value))
        edges[user].push_back(value);
  }
  ArrayRef<Value> operator()(Value value) const {
    auto found = edges.find(value);
    return found == edges.end() ? ArrayRef<Value>() : found->second;
  }

  DenseMap<Value, SmallVector<Value, 2>> edges;
};
} // namespace

/// The root of a steep zero is a kink whose slope is lost. A factor that vanishes there hides that
/// from a gradient, and yet the Hessian has the product of their slopes.
void HazardFinder::markFactorsOfKinks(ArrayRef<OpOperand *> poles) {
  auto isActive = [&](OpOperand &own) { return activity.contains(own.get()); };
  bool hasFactors = false;
  auto roots = llvm::map_to_vector(
      poles, [](OpOperand *pole) -> Value { return pole->getOwner()->getResult(0); });
  for (Value value : findClosure(
           roots, [&](Value own) { return activity.getUsers(own); },
           [&](Value own) { return singularities.lookup(own).isRough; })) {
    auto product = value.getDefiningOp<MulOp>();
    if (product && llvm::count_if(product->getOpOperands(), isActive) > 1) {
      addHazard(product, Hazard::AfterPole, isActive);
      hasFactors = true;
    }
  }
  for (OpOperand *pole : poles)
    addHazard(pole->getOwner(), Hazard::Pole,
              [&](OpOperand &own) { return hasFactors && &own == pole; });
}

void HazardFinder::markSteepZeros(ArrayRef<OpOperand *> strongPoles, ArrayRef<Operation *> ops) {
  auto isSteep = [&](OpOperand &operand) { return mayVanishSteeply(operand); };
  SmallVector<Value> zeros;
  for (Operation *op : ops)
    if (llvm::any_of(op->getOpOperands(), isSteep))
      zeros.push_back(op->getResult(0));
  DenseSet<Value> after = findClosure(
      zeros, [&](Value value) { return activity.getUsers(value); },
      [&](Value value) { return !facts.isPositive(value); });

  SmallVector<Value> met;
  SmallVector<OpOperand *> kinks;
  for (OpOperand *pole : strongPoles) {
    if (!after.contains(pole->get()))
      continue;
    addHazard(pole->getOwner(), Hazard::StrongPole, [&](OpOperand &own) { return &own == pole; });
    met.push_back(pole->get());
    kinks.push_back(pole);
  }
  if (order > 1)
    markFactorsOfKinks(kinks);
  DenseSet<Value> between = findClosure(met, Sources(activity, after), [](Value) { return true; });
  for (Operation *op : ops) {
    if (!between.contains(op->getResult(0)))
      continue;
    addHazard(op, Hazard::BeforePole, isSteep);
    addHazard(op, Hazard::AfterZero, [&](OpOperand &own) { return between.contains(own.get()); });
  }
}

void HazardFinder::run(Block &body) {
  SmallVector<Operation *> ops;
  SmallVector<OpOperand *> poles;
  SmallVector<Value> singular;
  body.walk([&](Operation *op) {
    if (llvm::none_of(op->getResults(), [&](Value result) { return activity.contains(result); }))
      return;
    ops.push_back(op);
    for (OpOperand &operand : op->getOpOperands()) {
      if (Singularity own = getOwnPole(operand)) {
        poles.push_back(&operand);
        for (Value result : op->getResults()) {
          if (!activity.contains(result))
            continue;
          singular.push_back(result);
          singularities[result] = singularities.lookup(result) | own;
        }
      }
    }
  });
  spreadSingularities(singular);

  Meetings meetings;
  for (Operation *op : ops)
    markMeetings(op, meetings);
  Sources sources(activity, llvm::make_first_range(singularities));
  DenseSet<Value> hiddenSlopes = findClosure(meetings.rough, std::cref(sources), [&](Value value) {
    return singularities.at(value).isRough;
  });
  DenseSet<Value> hiddenValues =
      findClosure(meetings.infinite, std::cref(sources),
                  [&](Value value) { return singularities.at(value).growth != Growth::Bounded; });
  // In a derivative, the slope at a pole is a factor, and so the slope in the other factor.
  for (Operation *op : ops)
    if (isa<AbsorbingMulOp>(op))
      addHazard(op, Hazard::Pole, [&](OpOperand &own) {
        Singularity other = singularities.lookup(op->getOperand(1 - own.getOperandNumber()));
        return activity.contains(own.get()) && other.growth != Growth::Bounded &&
               ((other.isRough && hiddenSlopes.contains(op->getResult(0))) ||
                hiddenValues.contains(op->getResult(0)));
      });
  SmallVector<OpOperand *> strongPoles;
  for (OpOperand *pole : poles) {
    Singularity own = getOwnPole(*pole);
    bool isHidden = llvm::any_of(pole->getOwner()->getResults(), [&](Value result) {
      return (own.isRough && hiddenSlopes.contains(result)) ||
             (own.growth != Growth::Bounded && hiddenValues.contains(result));
    });
    if (isHidden)
      addHazard(pole->getOwner(), Hazard::Pole, [&](OpOperand &use) { return &use == pole; });
    // Otherwise the function is not finite at the pole.
    if ((isHidden || own.isRough) && isStrong(*pole))
      strongPoles.push_back(pole);
  }
  if (!strongPoles.empty())
    markSteepZeros(strongPoles, ops);
}

void markHazards(Block &body, unsigned order) { HazardFinder(body, order).run(body); }

} // namespace tgraph
