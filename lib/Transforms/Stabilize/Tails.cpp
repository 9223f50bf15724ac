// Distribution functions whose logarithms are wanted far in a tail, where they or their complements
// underflow.

#include "Families.h"
#include "Transforms/Utils/Shifts.h"

#include <numbers>

namespace tgraph {

/// Of selects and checks around a logarithm, as a density's bounds and parameters bring.
static constexpr unsigned kMaxGuards = 6;

static SmallVector<Value> buildOperands(ArrayBuilder &arrays, const Viewed &value) {
  return llvm::map_to_vector(llvm::seq(value.getOp()->getNumOperands()), [&](unsigned position) {
    return value.getOperand(position).build(arrays);
  });
}

template <typename Op>
static Value applyToOperands(ArrayBuilder &arrays, const Viewed &value) {
  return arrays.element(Op::getOperationName(), buildOperands(arrays, value));
}

/// The logarithm of a share, or of its complement. Null for anything but the functions here, of
/// which erfc is twice a share, and erf is that less 1.
static Value getLogShare(ArrayBuilder &arrays, const Viewed &share, bool isComplement) {
  if (share.is<ErfOp, ErfcOp>()) {
    Value x = share.getOperand(0).build(arrays);
    double sign = share.is<ErfOp>() == isComplement ? -1 : 1;
    return arrays.make<LogNdtrOp>(
        arrays.make<MulOp>(arrays.number(sign * std::numbers::sqrt2, x), x));
  }
  if (share.is<GammaincOp, GammainccOp>())
    return share.is<GammaincOp>() == isComplement ? applyToOperands<LogGammainccOp>(arrays, share)
                                                  : applyToOperands<LogGammaincOp>(arrays, share);
  if (!share.is<BetaincOp>())
    return {};
  return isComplement ? applyToOperands<LogBetainccOp>(arrays, share)
                      : applyToOperands<LogBetaincOp>(arrays, share);
}

static bool isWholeShare(const Viewed &share, double weight) {
  return !share.is<ErfOp>() && weight == (share.is<ErfcOp>() ? 0.5 : 1);
}

/// log(gammainc(a, x)) -> log_gammainc(a, x), log(erfc(x) / 2) -> log_ndtr(-sqrt(2) x) and their
/// kin.
static Value logOfTail(LogOp op, ArrayBuilder &arrays) {
  Product product = Product::of(op.getInput());
  Viewed share = product.getMultipleOf(product.getCoefficient());
  return isWholeShare(share, product.getCoefficient()) ? getLogShare(arrays, share, false)
                                                       : Value();
}

/// log1p(-gammainc(a, x)) -> log_gammaincc(a, x), and its kin.
static Value logOfOtherTail(Log1pOp op, ArrayBuilder &arrays) {
  Product product = Product::of(op.getInput());
  Viewed share = product.getMultipleOf(product.getCoefficient());
  return isWholeShare(share, -product.getCoefficient()) ? getLogShare(arrays, share, true)
                                                        : Value();
}

/// `value`, or NaN where `x` is above `bound`.
static Value unlessAbove(ArrayBuilder &arrays, Value x, double bound, Value value) {
  return arrays.make<SelectOp>(arrays.make<LtOp>(arrays.number(bound, x), x), arrays.number(NAN, x),
                               value);
}

/// log(1 - exp(log)) without the exponential, or null if no part of `log` has such a form.
static Value getLogComplement(ArrayBuilder &arrays, const Viewed &log, unsigned guards = 0) {
  if (log.is<SelectOp>() && guards < kMaxGuards) {
    SmallVector<Value> operands = {log.getOperand(0).build(arrays)};
    for (unsigned arm : {1, 2})
      operands.push_back(getLogComplement(arrays, log.getOperand(arm), guards + 1));
    if (!operands[1] && !operands[2])
      return {};
    for (unsigned arm : {1, 2})
      if (!operands[arm])
        operands[arm] = arrays.make<Log1mexpOp>(log.getOperand(arm).build(arrays));
    return arrays.make<SelectOp>(operands);
  }
  if (log.is<LogGammaincOp>())
    return applyToOperands<LogGammainccOp>(arrays, log);
  if (log.is<LogGammainccOp>())
    return applyToOperands<LogGammaincOp>(arrays, log);
  if (log.is<LogBetaincOp>())
    return applyToOperands<LogBetainccOp>(arrays, log);
  if (log.is<LogBetainccOp>())
    return applyToOperands<LogBetaincOp>(arrays, log);
  if (Value x = log.getOperandOf<NegOp>().getOperandOf<SoftplusOp>().build(arrays))
    return arrays.make<NegOp>(arrays.make<SoftplusOp>(arrays.make<NegOp>(x)));
  if (!log.is<LogNdtrOp, Log1mexpOp, Log1pOp>())
    return {};
  Value x = log.getOperand(0).build(arrays);
  if (log.is<Log1mexpOp>())
    return unlessAbove(arrays, x, 0, x);
  Value negated = arrays.make<NegOp>(x);
  return log.is<LogNdtrOp>() ? arrays.make<LogNdtrOp>(negated)
                             : unlessAbove(arrays, negated, 1, arrays.make<LogOp>(negated));
}

/// log1mexp(log1mexp(x)) -> x, log1mexp(log_ndtr(x)) -> log_ndtr(-x), and their kin.
static Value complementOfTail(Log1mexpOp op, ArrayBuilder &arrays) {
  return getLogComplement(arrays, op.getInput());
}

/// Whether `log` is that of a share which only an infinite argument takes to 0 or 1.
static bool isEndless(const Viewed &log, unsigned guards = 0) {
  if (log.is<SelectOp>() && guards < kMaxGuards)
    return isEndless(log.getOperand(1), guards + 1) && isEndless(log.getOperand(2), guards + 1);
  return log.is<LogNdtrOp, ConstantOp>() || log.getOperandOf<NegOp>().is<SoftplusOp>();
}

/// log(p - q), from the logarithms of p, q, 1 - p and 1 - q. Above the middle, the last two have
/// the digits.
static Value subtractShares(ArrayBuilder &arrays, Value p, Value q, Value notP, Value notQ) {
  Value isHigh = arrays.make<LtOp>(notQ, q);
  Value larger = arrays.make<SelectOp>(isHigh, notQ, p);
  Value smaller = arrays.make<SelectOp>(isHigh, notP, q);
  if (isEndless(p) && isEndless(q))
    return arrays.make<AddOp>(larger, arrays.make<Log1mexpOp>(getGap(arrays, smaller, larger)));

  // At an end of the range the smaller logarithm has a pole, and that of its complement has none.
  // The square of the larger share must stay in range, for the second derivative.
  double lowest = getElementType(p).isF32() ? -40 : -300;
  Value gap = subtractExponents(arrays, smaller, larger);
  Value isNearEnd = arrays.make<AndOp>(arrays.make<LtOp>(gap, arrays.number(-1, gap)),
                                       arrays.make<LtOp>(arrays.number(lowest, larger), larger));
  Value lessSmaller = arrays.make<Expm1Op>(arrays.make<SelectOp>(isHigh, p, notQ));
  Value exponent = arrays.make<SelectOp>(isNearEnd, larger, arrays.number(0, larger));
  Value lessRatio = arrays.make<DivOp>(lessSmaller, arrays.make<ExpOp>(exponent));
  return arrays.make<AddOp>(larger,
                            arrays.make<SelectOp>(isNearEnd, arrays.make<Log1pOp>(lessRatio),
                                                  arrays.make<Log1mexpOp>(gap)));
}

/// `p` and `q`, if `sum` is `p + log1mexp(q - p)`.
static std::pair<Viewed, Viewed> matchLogDifference(const Viewed &sum) {
  if (sum.is<AddOp>() && sum.getOp()->getNumOperands() == 2)
    for (unsigned side : {0, 1}) {
      Viewed p = sum.getOperand(side), gap = sum.getOperand(1 - side).getOperandOf<Log1mexpOp>();
      if (gap.is<SubOp>() && gap.getOperand(1) == p)
        return {p, gap.getOperand(0)};
    }
  return {};
}

/// Whether `op` is `select(q == -inf, p, p + log1mexp(q - p))`, as PyMC's `logdiffexp` is, where a
/// finite argument can make `q` infinite.
static bool guardsEnd(Operation *op) {
  if (!isa<SelectOp>(op))
    return false;
  auto [p, q] = matchLogDifference(op->getOperand(2));
  Viewed test = op->getOperand(0);
  return p && p == op->getOperand(1) && test.is<EqOp>() && test.getOperand(0) == q &&
         test.getOperand(1).getNumber() == -INFINITY && !isEndless(q);
}

/// p + log1mexp(q - p), for the logarithms of two shares. An arm for a `q` of -inf goes with it,
/// because it has no slope in the bound.
static Value differenceOfLogTails(Operation *op, ArrayBuilder &arrays) {
  if (isa<SelectOp>(op) ? !guardsEnd(op) : op->hasOneUse() && guardsEnd(*op->user_begin()))
    return {};
  auto [p, q] = matchLogDifference(isa<SelectOp>(op) ? op->getOperand(2) : op->getResult(0));
  Value notP = p ? getLogComplement(arrays, p) : Value();
  Value notQ = notP ? getLogComplement(arrays, q) : Value();
  return notQ ? subtractShares(arrays, p.build(arrays), q.build(arrays), notP, notQ) : Value();
}

/// log(erfc(x) - erfc(y)), and the same for the other shares.
static Value logOfTailDifference(LogOp op, ArrayBuilder &arrays) {
  Sum sum = Sum::of(op.getInput());
  if (sum.constant != 0 || sum.terms.size() != 2 || sum.terms[0].weight != -sum.terms[1].weight)
    return {};
  auto [p, weight] = sum.terms[sum.terms[0].weight < 0];
  Viewed q = sum.terms[sum.terms[0].weight > 0].value;
  if (!p.is<ErfOp, ErfcOp, GammaincOp, GammainccOp, BetaincOp>() || !q.getOp() ||
      p.getOp()->getName() != q.getOp()->getName())
    return {};
  std::array logs = {getLogShare(arrays, p, false), getLogShare(arrays, q, false),
                     getLogShare(arrays, p, true), getLogShare(arrays, q, true)};
  Value log =
      arrays.make<AddOp>(subtractShares(arrays, logs[0], logs[1], logs[2], logs[3]),
                         arrays.number(std::log(weight * (p.is<ErfOp, ErfcOp>() ? 2 : 1)), op));
  if (!p.is<ErfOp>())
    return log;
  // Near 0, erf has digits that a share has not. The bars keep this rule off the result.
  auto isSmall = [&](const Viewed &erf) {
    return arrays.make<LtOp>(arrays.make<AbsOp>(erf.build(arrays)), arrays.number(0.5, op));
  };
  Value whole = op.getInput();
  return arrays.make<SelectOp>(arrays.make<AndOp>(arrays.make<AndOp>(isSmall(p), isSmall(q)),
                                                  arrays.make<LeOp>(arrays.number(0, op), whole)),
                               arrays.make<LogOp>(arrays.make<AbsOp>(whole)), log);
}

void addTailRules(Rules &rules) {
  rules.add("log-of-tail", logOfTail, "erfc(x) / 2, gammainc, gammaincc or betainc");
  rules.add("log-of-other-tail", logOfOtherTail, "-erfc(x) / 2, -gammainc, -gammaincc or -betainc");
  rules.add("complement-of-tail", complementOfTail,
            "the logarithm of a share whose complement has a form of its own");
  rules.addForEach<AddOp, SelectOp>("difference-of-log-tails", differenceOfLogTails,
                                    "p + log1mexp(q - p), for the logarithms of two shares");
  rules.add("log-of-tail-difference", logOfTailDifference,
            "a difference of two values of erf, erfc, gammainc, gammaincc or betainc");
}

} // namespace tgraph
