// Logarithms that have a function of their own. Exponents.cpp takes those of products and sums.

#include "Families.h"

namespace tgraph {

/// log(1 + x) -> log1p(x).
Value logOfOnePlus(LogOp op, ArrayBuilder &arrays, Reach reach) {
  Sum sum = Sum::of(op.getInput(), reach);
  // In (1 - a) + b, the difference may be exact where b - a is not.
  bool mayCancelFirst = sum.terms.size() > 1 && llvm::any_of(sum.terms, [](const Sum::Term &term) {
                          return term.weight < 0;
                        });
  if (sum.constant != 1)
    return {};
  if (mayCancelFirst)
    return arrays.refuse("one of several terms is subtracted, and may cancel the 1 exactly");
  sum.constant = 0;
  return arrays.make<Log1pOp>(sum.build(arrays, op));
}

/// log1p(exp(x)) -> softplus(x), log1p(-exp(x)) -> log1mexp(x), log1p(-sigmoid(x)) -> -softplus(x).
static Value log1pOfExponential(Log1pOp op, ArrayBuilder &arrays) {
  Product product = Product::of(op.getInput());
  if (Viewed x = product.getMultipleOf(1).getOperandOf<ExpOp>())
    return arrays.make<SoftplusOp>(x.build(arrays));
  if (Viewed x = product.getMultipleOf(-1).getOperandOf<ExpOp>())
    return arrays.make<Log1mexpOp>(x.build(arrays));
  Viewed x = product.getMultipleOf(-1).getOperandOf<SigmoidOp>();
  return x ? arrays.make<NegOp>(arrays.make<SoftplusOp>(x.build(arrays))) : Value();
}

/// log(-expm1(x)) -> log1mexp(x), and log(expm1(x)) -> x + log1mexp(-x).
static Value logOfExpm1(LogOp op, ArrayBuilder &arrays) {
  Product product = Product::of(op.getInput());
  if (Viewed x = product.getMultipleOf(-1).getOperandOf<Expm1Op>())
    return arrays.make<Log1mexpOp>(x.build(arrays));
  Value x = product.getMultipleOf(1).getOperandOf<Expm1Op>().build(arrays);
  return x ? arrays.make<AddOp>(x, arrays.make<Log1mexpOp>(arrays.make<NegOp>(x))) : Value();
}

/// log(exp(a) - exp(b)) -> a + log1mexp(b - a).
static Value logOfExponentialDifference(LogOp op, ArrayBuilder &arrays) {
  std::optional<ExponentialPair> pair = ExponentialPair::of(op.getInput());
  if (!pair || pair->weights[0] == pair->weights[1])
    return {};
  unsigned positive = pair->weights[0] > 0 ? 0 : 1;
  return arrays.make<AddOp>(pair->exponents[positive].build(arrays),
                            arrays.make<Log1mexpOp>(pair->getGap(arrays, positive)),
                            arrays.number(std::log(pair->weights[positive]), op));
}

/// log(sqrt(x)) -> log(x) / 2, log(x * x) -> 2 log|x|, and log(1 / x) -> -log(x).
static Value logOfPower(LogOp op, ArrayBuilder &arrays) {
  Viewed input = op.getInput();
  if (Value x = input.getOperandOf<SqrtOp>().build(arrays))
    return arrays.make<MulOp>(arrays.number(0.5, x), arrays.make<LogOp>(x));
  if (Value x = getSquared(input).build(arrays))
    return arrays.make<MulOp>(arrays.number(2, x), arrays.make<LogOp>(arrays.make<AbsOp>(x)));
  if (input.getOperandOf<DivOp>().getNumber() != 1)
    return {};
  return arrays.make<NegOp>(arrays.make<LogOp>(input.getOperand(1).build(arrays)));
}

/// The same views of another reduction of `prod`'s axes.
static Value reduceLike(ArrayBuilder &arrays, const Viewed &prod, Combiner combiner, Value input) {
  return prod.withSource(arrays.reduce(combiner, input, cast<ReduceOp>(prod.getOp()).getAxes()))
      .build(arrays);
}

/// The input of a product of floats along some axes, or null.
static Value getMultiplied(const Viewed &value) {
  auto reduce = dyn_cast_if_present<ReduceOp>(value.getOp());
  return reduce && reduce.getCombiner() == Combiner::Mul && isFloat(reduce) ? reduce.getInput()
                                                                            : Value();
}

/// log|prod(x)| -> sum(log|x|). Without the bars, the signs decide whether it is NaN.
static Value logOfProd(LogOp op, ArrayBuilder &arrays) {
  Viewed input = op.getInput();
  Viewed prod = input.is<AbsOp>() ? input.getOperand(0) : input;
  Value x = getMultiplied(prod);
  if (!x)
    return {};
  Value log = reduceLike(arrays, prod, Combiner::Add, arrays.make<LogOp>(arrays.make<AbsOp>(x)));
  if (input.is<AbsOp>() || isMagnitude(Viewed(x).getSource()))
    return log;
  // Not a logarithm of the signs' product, which this rule would match again.
  Value isNegative = arrays.make<LtOp>(
      reduceLike(arrays, prod, Combiner::Mul, arrays.make<SignOp>(x)), arrays.number(0, log));
  return arrays.make<SelectOp>(isNegative, arrays.number(NAN, log), log);
}

/// sign(prod(x)) -> prod(sign(x)), the other half of a product that is kept as a logarithm.
static Value signOfProd(SignOp op, ArrayBuilder &arrays) {
  Viewed prod = op.getInput();
  Value x = getMultiplied(prod);
  return x ? reduceLike(arrays, prod, Combiner::Mul, arrays.make<SignOp>(x)) : Value();
}

/// |exp(a) * rest| -> exp(a) * |rest|, and sign(exp(a) * rest) -> sign(rest) unless a is -inf or
/// NaN.
static Value exponentialOutOfSign(Operation *op, ArrayBuilder &arrays) {
  Value input = op->getOperand(0);
  if (!isFloat(input))
    return {};
  Product rest = Product::of(input);
  bool isDivisor = llvm::none_of(rest.numerators, std::mem_fn(&Viewed::is<ExpOp>));
  Viewed exponential =
      takeFactor(isDivisor ? rest.denominators : rest.numerators,
                 [](const Viewed &factor) { return factor.is<ExpOp>() ? factor : Viewed(); });
  if (!exponential)
    return {};
  Value factor = exponential.build(arrays);
  Value exponent = exponential.getOperand(0).build(arrays);
  if (isDivisor) {
    factor = arrays.make<DivOp>(arrays.number(1, input), factor);
    exponent = arrays.make<NegOp>(exponent);
  }
  if (isa<SignOp>(op))
    factor = arrays.make<SelectOp>(arrays.make<LtOp>(arrays.number(-INFINITY, input), exponent),
                                   arrays.number(1, input), factor);
  return arrays.make<MulOp>(factor, rebuild(arrays, op, rest.build(arrays, input)));
}

void addLogarithmRules(Rules &rules) {
  rules.add<LogOp>(
      "log-of-one-plus",
      [](LogOp op, ArrayBuilder &arrays) { return logOfOnePlus(op, arrays, Reach::Near); },
      "a sum whose constant is 1");
  rules.add("log1p-of-exponential", log1pOfExponential, "exp(x), -exp(x) or -sigmoid(x)");
  rules.add("log-of-expm1", logOfExpm1, "expm1(x) or its negation");
  rules.add("log-of-exponential-difference", logOfExponentialDifference,
            "a difference of two exponentials of equal weight");
  rules.add("log-of-power", logOfPower, "a root, a square or a reciprocal");
  rules.add("log-of-prod", logOfProd, "a product along axes, or its magnitude");
  rules.add("sign-of-prod", signOfProd, "a product along axes");
  rules.addForEach<AbsOp, SignOp>("exponential-out-of-sign", exponentialOutOfSign,
                                  "a factor that is an exponential");
}

} // namespace tgraph
