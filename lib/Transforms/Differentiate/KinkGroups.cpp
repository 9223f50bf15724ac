#include "KinkGroups.h"

#include "Dialect/Utils/Algebra.h"

#include <map>

namespace tgraph {

using Role = Neighbour::Role;
using GapKey = std::vector<std::pair<const void *, double>>;

/// The quantity that is 0 at a tie.
struct KinkGroups::Gap {
  /// Equal for gaps that vanish together.
  GapKey getKey() const;

  double constant = 0;
  /// The first of them is active.
  SmallVector<std::pair<Value, double>> terms = {};
  /// Whether it was read through another kink.
  bool isNested = false;
};

struct KinkGroups::Kink {
  Operation *op;
  /// Without any factors that do not vary, and with them.
  Gap gap, whole;
  /// The sign of the gap on the side to which the op counts the tie, or 0 if it shares it.
  double side;
};

GapKey KinkGroups::Gap::getKey() const {
  GapKey key;
  for (auto [term, weight] : terms)
    key.emplace_back(term.getAsOpaquePointer(), weight);
  llvm::sort(key, llvm::less_first());
  key.emplace_back(nullptr, constant);
  for (double scale = key[0].second; double &weight : llvm::make_second_range(key))
    weight /= scale;
  return key;
}

/// Of `a - b`, where null is 0. It has no terms if it does not vary.
KinkGroups::Gap KinkGroups::readGap(Value a, Value b, bool dropsData) {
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
  // A kink at 0 vanishes with its operand, as sin does, and a product with its one factor that can.
  for (unsigned depth = 0; depth < kNearOperands && gap.terms.size() == 1 && gap.constant == 0;
       ++depth) {
    auto [term, weight] = gap.terms[0];
    Operation *op = term.getDefiningOp();
    SmallVector<Value> inner;
    if (isa_and_present<AbsOp, MaximumOp, MinimumOp>(op)) {
      inner = llvm::filter_to_vector(op->getOperands(),
                                     [](Value own) { return matchScalar(own) != 0; });
    } else if (isa_and_present<SinOp, TanOp, AsinOp, AtanOp, SinhOp, TanhOp, AsinhOp, AtanhOp,
                               Expm1Op, Log1pOp, ErfOp, SignOp>(op)) {
      inner = op->getOperands();
    } else if (isa_and_present<MulOp, DivOp>(op)) {
      Product product = Product::of(term);
      weight *= product.getCoefficient();
      for (const Viewed &factor : product.numerators)
        if ((!dropsData || models.isActive(factor.getSource())) &&
            !facts.isPositive(factor.getSource()))
          inner.push_back(factor.getSource());
      if (!dropsData && !llvm::all_of(product.denominators, [&](const Viewed &divisor) {
            return facts.isPositive(divisor.getSource());
          }))
        break;
    }
    if (inner.size() != 1)
      break;
    gap.isNested |= isa<AbsOp, MaximumOp, MinimumOp>(op);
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

void KinkGroups::findKinks(Operation *op, SmallVectorImpl<Kink> &kinks) {
  auto add = [&](Value a, Value b, double side, bool isNested = false) {
    Kink kink{op, readGap(a, b, /*dropsData=*/true), readGap(a, b, /*dropsData=*/false), side};
    kink.gap.isNested |= isNested;
    if (!kink.gap.terms.empty() && !kink.whole.terms.empty())
      kinks.push_back(kink);
  };
  if (!isa<ElementOp>(op) || !isFloat(op->getOperand(0)))
    return;
  Value x = op->getOperand(0);
  if (isa<AbsOp, SignOp>(op))
    add(x, {}, isa<SignOp>(op));
  if (isa<MaximumOp, MinimumOp, LtOp, LeOp>(op))
    add(x, op->getOperand(1), isa<LtOp>(op) ? 1 : isa<LeOp>(op) ? -1 : 0);
  if (isa<IveOp>(op))
    add(op->getOperand(1), {}, 1);
  if (isa<ClipOp>(op)) {
    add(x, op->getOperand(1), 1);
    add(x, op->getOperand(2), -1);
  }
  if (isEdge(op)) {
    add(x, {}, isa<Log1mexpOp>(op) ? -1 : 1);
    return;
  }
  // A kink that comes after an edge may have only that side to go to.
  if (!isStep(op) && !isa<AbsOp, MaximumOp, MinimumOp, ClipOp>(op))
    return;
  llvm::SetVector<Value> sources = findNearSources(op, {});
  // Only an exponential brings a logarithm back from its edge.
  bool mayUndoLog = llvm::any_of(sources, [](Value value) {
    return isa<ExpOp, Expm1Op, SigmoidOp, SoftplusOp, LogAddExpOp>(value.getDefiningOp());
  });
  for (Value value : sources) {
    Operation *edge = value.getDefiningOp();
    if (!isEdge(edge) || (!isa<SqrtOp, PowOp>(edge) && !mayUndoLog))
      continue;
    add(edge->getOperand(0), {}, 0, /*isNested=*/true);
    Gap gap =
        readGap(x, op->getNumOperands() > 1 ? op->getOperand(1) : Value(), /*dropsData=*/true);
    if (llvm::count_if(gap.terms, [&](auto term) { return models.isActive(term.first); }) > 1)
      races[op] = edge->getOperand(0);
    break;
  }
}

bool KinkGroups::holdsOnlyAtTie(Operation *comparison) const {
  if (isa<EqOp, NeOp>(comparison))
    return true;
  unsigned zero = isa<LtOp>(comparison) ? 0 : 1;
  Value size = comparison->getOperand(1 - zero);
  return matchScalar(comparison->getOperand(zero)) == 0 && facts.isNonNegative(size) &&
         !facts.isPositive(size);
}

/// Whether the function is defined only to one side of where `op`'s operand is 0.
bool KinkGroups::isEdge(Operation *op) {
  double power = isa<PowOp>(op) ? matchScalar(op->getOperand(1)).value_or(0.5) : 0;
  return (isa<SqrtOp, LogOp, Log1mexpOp>(op) || power != std::round(power)) &&
         unguarded.contains(op->getResult(0)) && !facts.isNonNegative(op->getOperand(0));
}

/// Those that a neighbour can compute again, as far back as `last`.
llvm::SetVector<Value> KinkGroups::findNearSources(Operation *op, Value last) {
  llvm::SetVector<Value> found;
  auto visit = [&](Operation *user) {
    for (Value value : user->getOperands())
      if (Operation *source = value.getDefiningOp(); value != last &&
                                                     (models.isActive(value) || findSign(value)) &&
                                                     Neighbour::canRepeat(source))
        found.insert(value);
  };
  visit(op);
  for (size_t next = 0; next < found.size() && next < 4 * kNearOperands; ++next)
    visit(found[next].getDefiningOp());
  return found;
}

void KinkGroups::agreeOnSide(ArrayRef<Kink> group) {
  // Sharing is the mean over two opposite points, which is right for kinks side by side.
  auto takesSide = [](const Kink &kink) { return kink.side != 0 && !kink.gap.isNested; };
  auto isUneven = [](const Kink &kink) { return kink.side != 0 || kink.gap.isNested; };
  bool isAlone = group.size() < 2 && (order < 2 || !isa<SignOp>(group[0].op));
  if (isAlone || llvm::none_of(group, isUneven))
    return;
  // Unless the domain ends here, a comparison keeps its choice, since it may guard the other arm.
  auto getRank = [&](const Kink &kink) {
    return !takesSide(kink) ? 0 : isEdge(kink.op) ? 3 : isComparison(kink.op) ? 2 : 1;
  };
  const Kink &leader = *std::ranges::max_element(group, {}, getRank);
  // With the factors, if they all have the same, the direction holds whatever their signs are.
  bool keepsData =
      llvm::all_equal(llvm::map_range(group, [](const Kink &kink) { return kink.whole.getKey(); }));
  const Gap &gap = keepsData ? leader.whole : leader.gap;
  Value moved = gap.terms[0].first;
  bool isAtLeast =
      gap.constant == 0 && llvm::all_of(gap.terms, [&](auto term) {
        return term.second * gap.terms[0].second > 0 && facts.isNonNegative(term.first);
      });
  double sign = takesSide(leader) && !isAtLeast ? leader.side * gap.terms[0].second : 1;

  DenseSet<Value> between;
  for (const Kink &kink : group)
    between.insert_range(findNearSources(kink.op, moved));
  auto getRole = [moved, between = std::move(between)](Value value) {
    return value == moved ? Role::Moves : between.contains(value) ? Role::Follows : Role::Stays;
  };
  neighbours.emplace_back(models, getRole, Neighbour::stepAside(std::copysign(1, sign)));
  for (const Kink &kink : group)
    if (isEdge(leader.op) || !agreed.contains(kink.op))
      agreed[kink.op] = &neighbours.back();
}

/// A kink is tied whenever an earlier one is, if it compares that with one of its own operands, as
/// in min(max(x, y), y). It may be so after a sign too.
void KinkGroups::findInnerKinks(Operation *op, SmallVectorImpl<Kink> &kinks) {
  for (unsigned side : llvm::seq(isa<MaximumOp, MinimumOp>(op) ? 2 : 0)) {
    Operation *inner = op->getOperand(side).getDefiningOp();
    if (!isa_and_present<AbsOp, MaximumOp, MinimumOp, ClipOp, SelectOp>(inner) ||
        !llvm::is_contained(inner->getOperands(), op->getOperand(1 - side)))
      inner = findSign(op->getOperand(side));
    else if (isa<SelectOp>(inner))
      inner = inner->getOperand(0).getDefiningOp();
    size_t first = kinks.size();
    if (inner)
      findKinks(inner, kinks);
    for (Kink &kink : llvm::drop_begin(kinks, first)) {
      kink.op = op;
      kink.gap.isNested = true;
    }
  }
}

void KinkGroups::noteSign(Operation *op) {
  constexpr unsigned kMaxSteps = 12;
  if (isa<SignOp>(op) && isStep(op) && models.isActive(op->getOperand(0))) {
    afterSigns[op->getResult(0)] = {op, 0};
    return;
  }
  for (Value operand : op->getOperands())
    if (auto [sign, steps] = afterSigns.lookup(operand);
        sign && steps < kMaxSteps && Neighbour::canRepeat(op) && !isa<DotOp>(op))
      for (Value result : op->getResults())
        afterSigns.try_emplace(result, sign, steps + 1);
}

KinkGroups::KinkGroups(Models &models, ValueFacts &facts, unsigned order)
    : models(models), facts(facts), order(order) {
  unguarded.insert_range(models.body.back().getOperands());
  for (Operation &op : llvm::reverse(models.body))
    if (llvm::any_of(op.getResults(), [&](Value result) { return unguarded.contains(result); }))
      unguarded.insert_range(
          op.getOperands().take_front(isa<SelectOp>(op) ? 1 : op.getNumOperands()));

  SmallVector<Kink> kinks;
  models.body.walk([&](Operation *op) {
    noteSign(op);
    findKinks(op, kinks);
    findInnerKinks(op, kinks);
  });
  llvm::MapVector<GapKey, SmallVector<Kink, 1>, std::map<GapKey, unsigned>> byGap;
  for (const Kink &kink : kinks)
    byGap[kink.gap.getKey()].push_back(kink);
  for (ArrayRef<Kink> group : llvm::make_second_range(byGap))
    agreeOnSide(group);
}

} // namespace tgraph
