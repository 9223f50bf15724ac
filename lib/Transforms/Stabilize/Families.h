#ifndef TGRAPH_LIB_TRANSFORMS_STABILIZE_FAMILIES_H
#define TGRAPH_LIB_TRANSFORMS_STABILIZE_FAMILIES_H

#include "Transforms/Utils/Shifts.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

void addIdentityRules(Rules &rules);
void addLogarithmRules(Rules &rules);
void addTailRules(Rules &rules);
void addSoftmaxRules(Rules &rules);
void addFactorRules(Rules &rules);
void addDistributionRules(Rules &rules);
/// det(a) -> sign * exp(log), and back wherever the other rules have left it so.
void addSplittingRules(Rules &rules);
void addJoiningRules(Rules &rules);

// Steps over a whole function. Each returns how many values it replaced.

/// Applies the rules below, and cancels, where a sum or a product is too long for a pattern.
size_t simplifyLongChains(Operation *root);
/// Takes the logarithm of each exponential, and each sum of them, without forming it.
size_t takeLogarithms(Operation *root);
/// exp(a) * exp(b) -> exp(a + b), which may be finite where neither factor is.
size_t mergeExponentials(Operation *root);
/// Writes ratios of a sum of exponentials in terms of each exponential's share of it.
size_t divideIntoShares(Operation *root, bool sparesPairs);

Value logOfOnePlus(LogOp op, ArrayBuilder &arrays, Reach reach);
Value stabilizeFactors(Operation *op, ArrayBuilder &arrays, Reach reach);
Value distribute(Operation *op, ArrayBuilder &arrays, Reach reach);

/// `first * second` in a form that stays finite, or null.
Value getStableProduct(ArrayBuilder &arrays, const Viewed &first, const Viewed &second);
/// `top / bottom` in a form that stays finite, or null.
Value getStableQuotient(ArrayBuilder &arrays, const Viewed &top, const Viewed &bottom);

inline bool isSumAlongAxes(Operation *op) {
  auto reduce = dyn_cast_if_present<ReduceOp>(op);
  return reduce && reduce.getCombiner() == Combiner::Add && isFloat(reduce);
}

/// The operand of a select whose other arm is zero, or nothing if `op` is something else.
inline std::optional<unsigned> getLiveArm(Operation *op) {
  if (isa_and_present<SelectOp>(op))
    for (unsigned arm : {1, 2})
      if (matchScalar(op->getOperand(3 - arm)) == 0)
        return arm;
  return std::nullopt;
}

template <typename Op>
Value makeAlongAxes(ArrayBuilder &arrays, Value input, ArrayRef<int64_t> axes) {
  size_t rank = getRank(input) - (std::is_same_v<Op, LogSumExpOp> ? axes.size() : 0);
  return arrays.create<Op>(getDynamicArrayType(rank, getElementType(input)), input, axes);
}

/// `a - b`, which is 0 for equal infinities. Unlike `getGap`, it keeps the slope of an infinite
/// exponent, such as the logarithm of a weight of 0.
inline Value subtractExponents(ArrayBuilder &arrays, Value a, Value b) {
  Value gap = arrays.make<SubOp>(a, b);
  Value areInfinite = arrays.make<AndOp>(arrays.make<IsInfOp>(a), arrays.make<IsInfOp>(b));
  return arrays.make<SelectOp>(arrays.make<AndOp>(areInfinite, arrays.make<IsNanOp>(gap)),
                               arrays.number(0, gap), gap);
}

/// `weights[0] * exp(exponents[0]) + weights[1] * exp(exponents[1])`, with weights of one
/// magnitude.
struct ExponentialPair {
  static std::optional<ExponentialPair> of(const Viewed &value);

  /// The other exponent less the one at `own`.
  Value getGap(ArrayBuilder &arrays, unsigned own) const;

  std::array<Viewed, 2> exponents;
  std::array<double, 2> weights;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_STABILIZE_FAMILIES_H
