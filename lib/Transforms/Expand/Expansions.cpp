// Each op is written out by itself. Those of one input come to share their work by merging.

#include "Transforms/Utils/Phase.h"
#include "Transforms/Utils/RunningTotals.h"
#include "Transforms/Utils/Shifts.h"

namespace tgraph {

namespace {
/// The steps of a sum of exponentials along some axes.
struct ShiftedSum {
  ShiftedSum(ArrayBuilder &arrays, Value x, ArrayRef<int64_t> axes) : exponents(x) {
    if (!Shift::of(x, axes)) {
      shift = unlessInfinite(arrays, arrays.reduce(Combiner::Maximum, x, axes));
      exponents = arrays.make<SubOp>(x, spread(arrays, shift, axes, x));
    }
    terms = arrays.make<ExpOp>(exponents);
    // As for any other sum of float32.
    Value wide = arrays.cast(terms, arrays.builder.getF64Type());
    total = arrays.cast(arrays.reduce(Combiner::Add, wide, axes), getElementType(x));
  }

  Value shift;
  Value exponents;
  Value terms;
  Value total;
};
} // namespace

static Value expandLogSumExp(LogSumExpOp op, ArrayBuilder &arrays) {
  ShiftedSum sum(arrays, op.getInput(), op.getAxes());
  Value log = arrays.make<LogOp>(sum.total);
  return sum.shift ? arrays.make<AddOp>(log, sum.shift) : log;
}

static Value expandSoftmax(SoftmaxOp op, ArrayBuilder &arrays) {
  ShiftedSum sum(arrays, op.getInput(), op.getAxes());
  return arrays.make<DivOp>(sum.terms, spread(arrays, sum.total, op.getAxes(), op.getInput()));
}

static Value expandLogSoftmax(LogSoftmaxOp op, ArrayBuilder &arrays) {
  ShiftedSum sum(arrays, op.getInput(), op.getAxes());
  return arrays.make<SubOp>(
      sum.exponents, spread(arrays, arrays.make<LogOp>(sum.total), op.getAxes(), op.getInput()));
}

static Value expandLogAddExp(LogAddExpOp op, ArrayBuilder &arrays) {
  ValueRange exponents = op.getInputs();
  Value largest = exponents[0];
  for (Value exponent : exponents.drop_front())
    largest = arrays.make<MaximumOp>(largest, exponent);
  if (exponents.size() == 2) {
    Value distance = arrays.make<AbsOp>(getGap(arrays, exponents[0], exponents[1]));
    return arrays.make<AddOp>(arrays.make<SoftplusOp>(arrays.make<NegOp>(distance)), largest);
  }
  Value shift = unlessInfinite(arrays, largest);
  auto terms = llvm::map_to_vector(exponents, [&](Value exponent) {
    return arrays.make<ExpOp>(arrays.make<SubOp>(exponent, shift));
  });
  return arrays.make<AddOp>(arrays.make<LogOp>(arrays.make<AddOp>(terms)), shift);
}

/// The sum of exponentials that `log` is the logarithm of, or null.
static Viewed matchLogOfExponentials(const Viewed &log) {
  Viewed sum = log.getOperandOf<LogOp>();
  auto isExponential = [](Value term) { return Viewed(term).is<ExpOp>(); };
  bool isSum = sum.is<AddOp>() ||
               (sum.is<ReduceOp>() && cast<ReduceOp>(sum.getOp()).getCombiner() == Combiner::Add);
  return isSum && llvm::all_of(sum.getOp()->getOperands(), isExponential) ? sum : Viewed();
}

/// x - (log(s) + m) -> (x - m) - log(s) for the shift m, where the first difference may be exact.
static Value subtractLargestFirst(SubOp op, ArrayBuilder &arrays) {
  Viewed total = op.getRhs();
  if (!total.is<AddOp>() || total.getOp()->getNumOperands() != 2)
    return {};
  Viewed log = total.getOperand(0);
  Viewed shift = total.getOperand(1);
  bool isExpansion = log.is<SoftplusOp>() ? shift.is<MaximumOp>()
                                          : shift.getOperandOf<SelectOp>().is<IsInfOp>() &&
                                                matchLogOfExponentials(log);
  if (!isExpansion)
    return {};
  return arrays.make<SubOp>(arrays.make<SubOp>(op.getLhs(), shift.build(arrays)),
                            log.build(arrays));
}

/// exp((x - m) - log(s)) -> exp(x - m) / s, whose exponential is a term of s.
static Value reuseShiftedTerm(ExpOp op, ArrayBuilder &arrays) {
  auto difference = op.getInput().getDefiningOp<SubOp>();
  auto log = difference ? difference.getRhs().getDefiningOp<LogOp>() : LogOp();
  auto sum = log ? log.getInput().getDefiningOp<AddOp>() : AddOp();
  if (!sum)
    return {};
  for (Operation *user : difference.getLhs().getUsers())
    if (isa<ExpOp>(user) && llvm::is_contained(user->getUsers(), sum))
      return arrays.make<DivOp>(Value(user->getResult(0)), sum.getResult());
  return {};
}

void addExpansionRules(Rules &rules) {
  rules.add("totals-by-slices", cumulateBySlices);
  rules.add("expand-logsumexp", expandLogSumExp);
  rules.add("expand-softmax", expandSoftmax);
  rules.add("expand-log-softmax", expandLogSoftmax);
  rules.add("expand-logaddexp", expandLogAddExp);
  rules.add("subtract-largest-first", subtractLargestFirst,
            "a right operand that is an expanded logsumexp or logaddexp");
  rules.add("reuse-shifted-term", reuseShiftedTerm,
            "(x - m) - log(s), where exp(x - m) is a term of s");
}

} // namespace tgraph
