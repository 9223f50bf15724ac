// The recurrence of a hidden Markov model, such as a = fit + logsumexp(a + moves), is linear in
// exp(a). A loop on those needs no exponential or logarithm between one step and the next. It notes
// its least probability, and if that was near underflow, the loop runs again as it was written.

#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"
#include "Steps.h"
#include "Transforms/Utils/Formula.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// Its square is in range, and so are the first two derivatives of its logarithm.
static constexpr double kLeastProbability = 1e-140;
static constexpr size_t kMaxScaledOrder = 2;
static constexpr int64_t kMinScaledSteps = 32;

/// The ops from the carry to its next value, if each is linear in the exponentials, and otherwise
/// nothing. Each reads the one before just once.
static SmallVector<OpOperand *> findLinearPath(const Loop::Carry &carry) {
  SmallVector<OpOperand *> path;
  Value value = carry.argument;
  for (; value != carry.next; value = path.back()->getOwner()->getResult(0)) {
    Operation *user = value.hasOneUse() ? *value.user_begin() : nullptr;
    if (!user || user->getBlock() != value.getParentBlock() ||
        !(isa<AddOp, LogSumExpOp, SpecifyShapeOp>(user) || arrangesAxes(user)) ||
        (isa<AddOp>(user) && getRank(value) != getRank(user->getResult(0))))
      return {};
    path.push_back(&*value.use_begin());
  }
  auto sums = [](OpOperand *use) { return isa<LogSumExpOp>(use->getOwner()); };
  return llvm::count_if(path, sums) == 1 ? path : SmallVector<OpOperand *>();
}

static Formula reduceAll(Combiner combiner, Formula x) {
  return x.with(x.arrays->reduce(combiner, x, llvm::to_vector(llvm::seq<int64_t>(getRank(x)))));
}

namespace {
class ScaledLoop {
public:
  explicit ScaledLoop(ScanOp original)
      : builder(original), arrays(builder, original.getLoc()),
        isDifferentiated(countDerivatives(original) > 0),
        loop(cast<ScanOp>(builder.clone(*original))) {}

  /// The logarithms after the last step, and whether they can be trusted.
  std::pair<Value, Value> build();

private:
  /// Any scale gives the same result, so none needs a derivative.
  Formula hold(Formula scale) const { return isDifferentiated ? fixed(scale) : scale; }
  /// `exp(logs - shift)`, which is at most 1, and the shift.
  std::pair<Formula, Formula> exponentiate(Formula logs) const {
    Formula shift = hold(reduceAll(Combiner::Maximum, logs));
    return {apply<ExpOp>(logs - shift), shift};
  }

  OpBuilder builder;
  ArrayBuilder arrays;
  bool isDifferentiated;
  Loop loop;
};
} // namespace

std::pair<Value, Value> ScaledLoop::build() {
  Loop::Carry state = loop.carries[0];
  SmallVector<OpOperand *> path = findLinearPath(state);
  builder.setInsertionPoint(loop.op);
  auto [start, firstShift] = exponentiate({arrays, state.init});
  loop.carries[0].init = arrays.shapeCast(start, state.init.getType());
  Formula least(arrays, loop.addCarry(arrays.fillLike(start.with(1.0), start)).argument);
  Formula shifts(arrays, loop.addCarry(firstShift).argument);

  builder.setInsertionPoint(loop.op.getNext());
  Formula shares(arrays, state.argument);
  // That of the last step, so that this one need not wait for it.
  Formula total = hold(reduceAll(Combiner::Add, shares));
  Formula shift = shares.with(0.0);
  for (OpOperand *use : path) {
    Operation *op = use->getOwner();
    if (auto sum = dyn_cast<LogSumExpOp>(op)) {
      shares.value = arrays.reduce(Combiner::Add, shares, sum.getAxes());
    } else if (isa<AddOp>(op)) {
      for (OpOperand &term : op->getOpOperands()) {
        if (&term == use)
          continue;
        // Once, if the term is the same at every step.
        if (isDefinedOutside(term.get(), loop.op))
          builder.setInsertionPoint(loop.op);
        auto [factor, own] = exponentiate({arrays, term.get()});
        builder.setInsertionPoint(loop.op.getNext());
        shares = shares * factor;
        shift = shift + own;
      }
    } else {
      shares.value = replay(arrays, op, shares);
    }
  }
  shares = shares * (1 / total);
  loop.carries[0].next = arrays.shapeCast(shares, state.next.getType());
  loop.carries[1].next = apply<MinimumOp>(least, hold(shares));
  loop.carries[2].next = shifts + shift;
  loop.outputs.push_back({total, {}});
  loop.commit();

  builder.setInsertionPointAfter(loop.op);
  auto getLast = [&](size_t position) { return Formula(arrays, loop.carries[position].result); };
  Formula scale =
      getLast(2) + reduceAll(Combiner::Add, apply<LogOp>(Formula(arrays, loop.outputs[0].result)));
  Formula lowest = apply<MinimumOp>(getLast(1), getLast(0));
  return {apply<LogOp>(getLast(0)) + scale,
          reduceAll(Combiner::And, apply<LeOp>(kLeastProbability, lowest))};
}

size_t tgraph::leaveLogSpace(ScanOp scan) {
  Loop loop(scan);
  // The loop that stands by has a select for its steps.
  if (loop.carries.size() != 1 || !loop.outputs.empty() || loop.until ||
      loop.steps.getDefiningOp<SelectOp>() || countDerivatives(scan) > kMaxScaledOrder ||
      matchInteger(loop.steps).value_or(kMinScaledSteps) < kMinScaledSteps)
    return 0;
  const Loop::Carry &carry = loop.carries[0];
  // The members of a batch would drift apart, and fill vectors as they are.
  if (carry.isResizable || getRank(carry.init) != 1 || !getElementType(carry.init).isF64() ||
      findLinearPath(carry).empty())
    return 0;

  auto [logs, isInRange] = ScaledLoop(scan).build();
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  scan.getStepsMutable().assign(arrays.make<SelectOp>(isInRange, arrays.index(0), loop.steps));
  builder.setInsertionPointAfter(scan);
  Value chosen = arrays.make<SelectOp>(isInRange, logs, carry.result);
  Value(carry.result)
      .replaceAllUsesExcept(arrays.shapeCast(chosen, carry.result.getType()),
                            chosen.getDefiningOp());
  return 1;
}
