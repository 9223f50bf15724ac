// A guard is a select with a scalar condition, one arm that is computed and one that is a number.
// Every rule here moves a guard later, so they cannot undo each other.

#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_HOISTGUARDSPASS
#include "tgraph/Transforms/Passes.h.inc"

namespace {
struct Guard {
  static std::optional<Guard> of(Value value) {
    auto select = value.getDefiningOp<SelectOp>();
    if (!select || getRank(select.getCondition()) > 0 || !isFloat(value))
      return std::nullopt;
    for (unsigned arm : {1U, 2U})
      if (std::optional<double> number = matchScalar(select->getOperand(3 - arm)))
        return Guard{select.getCondition(), arm, select->getOperand(arm), *number};
    return std::nullopt;
  }

  /// The same guard around another value.
  Value around(ArrayBuilder &arrays, Value value) const {
    Value number = arrays.number(otherwise, value);
    return arrays.make<SelectOp>(condition, liveArm == 1 ? value : number,
                                 liveArm == 1 ? number : value);
  }

  Value condition;
  unsigned liveArm;
  Value live;
  double otherwise;
};
} // namespace

/// select(c, k, select(g, x, k)) -> select(g, select(c, k, x), k), for a tensor c.
static Value guardOutOfSelect(SelectOp op, ArrayBuilder &arrays) {
  if (getRank(op.getCondition()) == 0)
    return {};
  for (unsigned arm : {1U, 2U}) {
    std::optional<Guard> guard = Guard::of(op->getOperand(arm));
    if (!guard || matchScalar(op->getOperand(3 - arm)) != guard->otherwise)
      continue;
    SmallVector<Value> operands = op->getOperands();
    operands[arm] = guard->live;
    return guard->around(arrays, arrays.make<SelectOp>(operands));
  }
  return {};
}

/// sum(select(g, x, k)) -> select(g, sum(x), k), where k is zero or infinite.
static Value guardOutOfSum(ReduceOp op, ArrayBuilder &arrays) {
  std::optional<Guard> guard = Guard::of(op.getInput());
  if (!guard || op.getCombiner() != Combiner::Add ||
      (guard->otherwise != 0 && !std::isinf(guard->otherwise)))
    return {};
  Value sum = arrays.reduce(Combiner::Add, guard->live, op.getAxes());
  Value guarded = guard->around(arrays, sum);
  if (guard->otherwise != 0)
    for (int64_t axis : op.getAxes())
      guarded = arrays.make<SelectOp>(
          arrays.make<EqOp>(arrays.dim(guard->live, axis), arrays.index(0)), sum, guarded);
  return guarded;
}

static void addGuardRules(Rules &rules) {
  rules.add("guard-out-of-select", guardOutOfSelect,
            "a tensor condition, and an arm that a scalar condition guards with the same number");
  rules.add("guard-out-of-sum", guardOutOfSum,
            "a sum of terms that a scalar condition replaces by 0 or an infinity");
}

void populateHoistGuardsPatterns(RewritePatternSet &patterns) { populate(patterns, addGuardRules); }

namespace {
struct HoistGuardsPass : RulePass<impl::HoistGuardsPassBase<HoistGuardsPass>, addGuardRules> {
  void transform() override {
    auto stopAtGuard = [](SelectOp op) {
      return WalkResult(failure(getRank(op.getType()) > 0 && Guard::of(op)));
    };
    if (getOperation().walk(stopAtGuard).wasInterrupted())
      applyRules();
  }
};
} // namespace
} // namespace tgraph
