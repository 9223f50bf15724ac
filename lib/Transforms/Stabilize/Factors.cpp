// Pairs of factors that overflow or underflow together, as naive gradients are full of.

#include "Families.h"

namespace tgraph {

std::optional<ExponentialPair> ExponentialPair::of(const Viewed &value) {
  if (!value.is<AddOp, SubOp, NegOp>())
    return std::nullopt;
  Sum sum = Sum::of(value);
  if (sum.constant != 0 || sum.terms.size() != 2)
    return std::nullopt;
  ExponentialPair pair{
      {sum.terms[0].value.getOperandOf<ExpOp>(), sum.terms[1].value.getOperandOf<ExpOp>()},
      {sum.terms[0].weight, sum.terms[1].weight}};
  bool matches = pair.exponents[0] && pair.exponents[1] &&
                 std::abs(pair.weights[0]) == std::abs(pair.weights[1]);
  return matches ? std::optional(pair) : std::nullopt;
}

Value ExponentialPair::getGap(ArrayBuilder &arrays, unsigned own) const {
  return subtractExponents(arrays, exponents[1 - own].build(arrays), exponents[own].build(arrays));
}

/// As the gradient of erfc spells it, which holds however long a product x is.
static bool isSpelledAsNegatedSquare(const Viewed &exponent, const Viewed &x) {
  if (!exponent.is<MulOp>() || exponent.getOp()->getNumOperands() != 2)
    return false;
  return exponent.getOperand(1) == x && areOpposite(exponent.getOperand(0), x);
}

/// Whether `exponent` is -x * x, but for the rounding of constants.
static bool isNegatedSquare(const Viewed &exponent, const Viewed &x) {
  Product square = Product::of(x);
  double coefficient = square.getCoefficient() * square.getCoefficient();
  square.numerators.append(llvm::to_vector(square.numerators));
  square.denominators.append(llvm::to_vector(square.denominators));
  Product actual = Product::of(exponent);
  double epsilon = getElementType(x.getSource()).isF32() ? 0x1p-22 : 0x1p-51;
  return (actual.hasSameFactors(square) &&
          std::abs(actual.getCoefficient() + coefficient) <= epsilon * coefficient) ||
         isSpelledAsNegatedSquare(exponent, x);
}

/// A positive multiple of a product of exponentials.
static bool isExponential(const Viewed &value) {
  Product product = Product::of(value);
  auto factors = llvm::concat<Viewed>(product.numerators, product.denominators);
  return product.getCoefficient() > 0 && factors.begin() != factors.end() &&
         llvm::all_of(factors, std::mem_fn(&Viewed::is<ExpOp>));
}

static bool isPositiveExponentialSum(const Viewed &value) {
  if (isSumAlongAxes(value.getOp()))
    return isExponential(value.getOperand(0));
  auto hasOnlyExponentials = [&](Reach reach) {
    Sum sum = Sum::of(value, reach);
    return sum.constant >= 0 && llvm::all_of(sum.terms, [&](const Sum::Term &term) {
             return term.weight > 0 &&
                    (isExponential(term.value) || (reach == Reach::Near && term.value.is<AddOp>()));
           });
  };
  return value.is<AddOp>() && hasOnlyExponentials(Reach::Near) && hasOnlyExponentials(Reach::Whole);
}

Value getStableProduct(ArrayBuilder &arrays, const Viewed &first, const Viewed &second) {
  if (!first.is<ExpOp>() || !second.is<SigmoidOp, ExpOp>() ||
      !areOpposite(first.getOperand(0), second.getOperand(0)))
    return {};
  Value x = first.getOperand(0).build(arrays);
  return second.is<ExpOp>() ? arrays.number(1, x) : arrays.make<SigmoidOp>(x);
}

/// `x` and `scale` if `value` is `scale * (1 + exp(x))`. Otherwise `x` is null.
static std::pair<Viewed, double> matchOnePlusExponential(const Viewed &value) {
  Sum sum = value.is<AddOp, SubOp>() ? Sum::of(value) : Sum();
  bool matches = sum.terms.size() == 1 && sum.terms[0].weight == sum.constant;
  return {matches ? sum.terms[0].value.getOperandOf<ExpOp>() : Viewed(), sum.constant};
}

static Value divideSigmoid(ArrayBuilder &arrays, const Viewed &x, const Viewed &bottom) {
  if (bottom.is<SigmoidOp>() && areOpposite(x, bottom.getOperand(0)))
    return arrays.make<ExpOp>(x.build(arrays));
  return bottom.getOperandOf<ExpOp>() == x
             ? arrays.make<SigmoidOp>(arrays.make<NegOp>(x.build(arrays)))
             : Value();
}

static Value divideExponential(ArrayBuilder &arrays, const Viewed &x, const Viewed &bottom) {
  auto over = [&](double number, Value value) {
    return arrays.make<DivOp>(arrays.number(number, value), value);
  };
  if (bottom.getOperandOf<Expm1Op>() == x)
    return over(-1, arrays.make<Expm1Op>(arrays.make<NegOp>(x.build(arrays))));
  if (Viewed y = bottom.getOperandOf<ErfcOp>(); y && isNegatedSquare(x, y))
    return over(1, arrays.make<ErfcxOp>(y.build(arrays)));

  if (auto [y, scale] = matchOnePlusExponential(bottom); y && y == x) {
    Value share = arrays.make<SigmoidOp>(x.build(arrays));
    return arrays.make<DivOp>(share, arrays.number(scale, share));
  }
  if (std::optional<ExponentialPair> pair = ExponentialPair::of(bottom);
      pair && llvm::is_contained(pair->exponents, x)) {
    unsigned own = pair->exponents[0] == x ? 0 : 1;
    Value gap = pair->getGap(arrays, own);
    if (pair->weights[0] != pair->weights[1])
      return over(-1 / pair->weights[own], arrays.make<Expm1Op>(gap));
    return arrays.make<DivOp>(arrays.make<SigmoidOp>(arrays.make<NegOp>(gap)),
                              arrays.number(pair->weights[0], gap));
  }
  if (!isPositiveExponentialSum(bottom))
    return {};
  return arrays.make<ExpOp>(
      arrays.make<SubOp>(x.build(arrays), arrays.make<LogOp>(bottom.build(arrays))));
}

Value getStableQuotient(ArrayBuilder &arrays, const Viewed &top, const Viewed &bottom) {
  if (bottom.getOperandOf<AbsOp>() == top)
    return arrays.make<SignOp>(top.build(arrays));
  if (top.is<SigmoidOp>())
    return divideSigmoid(arrays, top.getOperand(0), bottom);
  if (top.is<ExpOp>())
    return divideExponential(arrays, top.getOperand(0), bottom);
  if (!isPositiveExponentialSum(top) || !(bottom.is<ExpOp>() || isPositiveExponentialSum(bottom)))
    return {};
  // As a reciprocal, it can cancel the share that other terms have.
  if (bottom.is<ExpOp>()) {
    Value share = divideExponential(arrays, bottom.getOperand(0), top);
    return arrays.make<DivOp>(arrays.number(1, share), share);
  }
  return arrays.make<ExpOp>(arrays.make<SubOp>(arrays.make<LogOp>(top.build(arrays)),
                                               arrays.make<LogOp>(bottom.build(arrays))));
}

/// Replaces one factor from each list by `combine` of the two, if it gives a value for any pair.
static bool combinePair(ArrayBuilder &arrays, Product &product, SmallVectorImpl<Viewed> &seconds,
                        Value (*combine)(ArrayBuilder &, const Viewed &, const Viewed &)) {
  bool hasAbs = llvm::any_of(seconds, std::mem_fn(&Viewed::is<AbsOp>));
  for (Viewed &first : product.numerators) {
    if (!hasAbs && !first.is<ExpOp, SigmoidOp, AddOp, ReduceOp>())
      continue;
    for (Viewed &second : seconds) {
      if (Value combined = &first == &second ? Value() : combine(arrays, first, second)) {
        first = combined;
        seconds.erase(&second);
        return true;
      }
    }
  }
  return false;
}

/// 1 / (1 + exp(x)) -> sigmoid(-x), exp(x) * sigmoid(-x) -> sigmoid(x), and the quotients above.
Value stabilizeFactors(Operation *op, ArrayBuilder &arrays, Reach reach) {
  Value result = op->getResult(0);
  if (!isFloat(result))
    return {};
  Product product = Product::of(result, reach);
  Viewed logistic = takeFactor(product.denominators, [&](const Viewed &factor) {
    auto [x, scale] = matchOnePlusExponential(factor);
    if (x)
      product.divisor *= scale;
    return x;
  });
  if (logistic)
    product.numerators.push_back(
        arrays.make<SigmoidOp>(arrays.make<NegOp>(logistic.build(arrays))));
  bool changed = logistic || combinePair(arrays, product, product.numerators, getStableProduct) ||
                 combinePair(arrays, product, product.denominators, getStableQuotient);
  return changed ? product.build(arrays, result) : Value();
}

void addFactorRules(Rules &rules) {
  rules.addForEach<MulOp, DivOp>(
      "stabilize-factors",
      [](Operation *op, ArrayBuilder &arrays) { return stabilizeFactors(op, arrays, Reach::Near); },
      "two factors that overflow or underflow together");
}

} // namespace tgraph
