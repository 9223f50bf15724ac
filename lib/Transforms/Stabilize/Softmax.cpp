// What logsumexp, softmax and their kin make of each other.

#include "Families.h"

namespace tgraph {

/// x - logsumexp(x) -> log_softmax(x).
static Value differenceFromLogSumExp(SubOp op, ArrayBuilder &arrays) {
  Viewed subtracted = op.getRhs();
  auto total = dyn_cast_if_present<LogSumExpOp>(subtracted.getOp());
  if (!total || total.getInput() != op.getLhs() || !isSpread(subtracted, total.getAxes()))
    return {};
  return makeAlongAxes<LogSoftmaxOp>(arrays, op.getLhs(), total.getAxes());
}

static Value exponentialOfLogSoftmax(ExpOp op, ArrayBuilder &arrays) {
  Viewed exponent = op.getInput();
  auto log = dyn_cast_if_present<LogSoftmaxOp>(exponent.getOp());
  if (!log)
    return {};
  return exponent.withSource(makeAlongAxes<SoftmaxOp>(arrays, log.getInput(), log.getAxes()))
      .build(arrays);
}

/// softmax(x - max(x)) -> softmax(x).
template <typename Op>
static Value dropShift(Op op, ArrayBuilder &arrays) {
  std::optional<Shift> shift = Shift::of(op.getInput(), op.getAxes());
  return shift ? makeAlongAxes<Op>(arrays, shift->unshifted[0], op.getAxes()) : Value();
}

/// logsumexp(x - max(x)) + max(x) -> logsumexp(x), and likewise for logaddexp.
static Value addShiftBack(AddOp op, ArrayBuilder &arrays) {
  Sum sum = isFloat(op) ? Sum::of(op.getResult()) : Sum();
  for (Sum::Term &term : sum.terms) {
    if (!term.value.is<LogSumExpOp, LogAddExpOp>())
      continue;
    Operation *total = term.value.getOp();
    auto reduction = dyn_cast<LogSumExpOp>(total);
    std::optional<Shift> shift = reduction ? Shift::of(reduction.getInput(), reduction.getAxes())
                                           : Shift::of(total->getOperands());
    auto isAmount = [&](const Sum::Term &other) {
      return other.weight == term.weight && other.value.getSource() == shift->amount &&
             (getRank(shift->amount) == 0 || other.value == term.value.withSource(shift->amount));
    };
    Sum::Term *amount = shift ? llvm::find_if(sum.terms, isAmount) : sum.terms.end();
    if (amount == sum.terms.end())
      continue;
    amount->weight = 0;
    term.value = term.value.withSource(rebuild(arrays, total, shift->unshifted));
    return sum.build(arrays, op);
  }
  return {};
}

/// select(isinf(max(x)), max(x), logsumexp(x)) -> logsumexp(x), which is infinite there itself.
static Value dropInfinityGuard(SelectOp op, ArrayBuilder &) {
  Viewed largest = op.getOnTrue(), guarded = op.getOnFalse();
  auto maximum = dyn_cast_if_present<ReduceOp>(largest.getOp());
  auto total = dyn_cast_if_present<LogSumExpOp>(guarded.getOp());
  if (!maximum || !total || maximum.getCombiner() != Combiner::Maximum ||
      maximum.getInput() != total.getInput() || maximum.getAxes() != total.getAxes() ||
      getOperandOf<IsInfOp>(op.getCondition()) != op.getOnTrue() ||
      guarded != largest.withSource(total))
    return {};
  return op.getOnFalse();
}

/// logaddexp(logaddexp(a, b), c) -> logaddexp(a, b, c), which takes one logarithm.
static Value flattenLogAddExp(LogAddExpOp op, ArrayBuilder &arrays) {
  auto isInner = [](Operation *inner) {
    return isa_and_present<LogAddExpOp>(inner) && inner->hasOneUse() &&
           isa<LogAddExpOp>(*inner->user_begin()) &&
           inner->getBlock() == inner->user_begin()->getBlock();
  };
  if (isInner(op))
    return {};
  SmallVector<Value> exponents;
  for (SmallVector<Value> stack = {op}; !stack.empty();) {
    Value value = stack.pop_back_val();
    if (value == op || isInner(value.getDefiningOp()))
      llvm::append_range(stack, llvm::reverse(value.getDefiningOp()->getOperands()));
    else
      exponents.push_back(value);
  }
  return exponents.size() > op.getNumOperands() ? arrays.make<LogAddExpOp>(exponents) : Value();
}

void addSoftmaxRules(Rules &rules) {
  rules.add("difference-from-logsumexp", differenceFromLogSumExp,
            "x - logsumexp(x), spread along the summed axes");
  rules.add("exponential-of-log-softmax", exponentialOfLogSoftmax,
            "an input that is a log_softmax");
  rules.add("drop-shift", dropShift<SoftmaxOp>,
            "an input less its own maximum along the same axes");
  rules.add("drop-shift", dropShift<LogSoftmaxOp>,
            "an input less its own maximum along the same axes");
  rules.add("add-shift-back", addShiftBack,
            "a logarithm of shifted exponentials, plus their shift");
  rules.add("drop-infinity-guard", dropInfinityGuard,
            "a logsumexp that is replaced where its maximum is infinite");
  rules.add("flatten-logaddexp", flattenLogAddExp,
            "an operand that is a logaddexp, which nothing else reads");
}

} // namespace tgraph
