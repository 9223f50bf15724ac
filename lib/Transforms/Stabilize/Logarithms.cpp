// Logarithms that need not form the number whose logarithm they are.

#include "Families.h"

namespace tgraph {

/// The op that gave `value` its elements, looking through a few that only move or pick them.
static Operation *findSource(Value value, SmallVectorImpl<Operation *> &moves) {
  constexpr size_t kMaxMoves = 6;
  Operation *op = value.getDefiningOp();
  while (moves.size() < kMaxMoves &&
         isa_and_present<SubtensorOp, GatherOp, DimShuffleOp, BroadcastOp, ReshapeOp,
                         SpecifyShapeOp, CheckOp>(op))
    op = moves.emplace_back(op)->getOperand(0).getDefiningOp();
  return op;
}

static Value repeatMoves(ArrayBuilder &arrays, ArrayRef<Operation *> moves, Value value) {
  for (Operation *move : llvm::reverse(moves)) {
    Operation *copy = arrays.builder.clone(*move);
    copy->setOperand(0, value);
    value = copy->getResult(0);
  }
  return value;
}

/// The logarithm of a function that is positive, but may underflow or overflow. Otherwise null.
static Value logOfPositive(ArrayBuilder &arrays, Value value) {
  SmallVector<Operation *> moves;
  Operation *function = findSource(value, moves);
  if (!isa_and_present<ExpOp, SigmoidOp, ErfcOp>(function))
    return {};
  Value x = repeatMoves(arrays, moves, function->getOperand(0));
  if (isa<ExpOp>(function))
    return x;
  if (isa<SigmoidOp>(function))
    return arrays.make<NegOp>(arrays.make<SoftplusOp>(arrays.make<NegOp>(x)));
  Value head = arrays.make<Log1pOp>(arrays.make<NegOp>(arrays.make<ErfOp>(x)));
  Value tail =
      arrays.make<SubOp>(arrays.make<LogOp>(arrays.make<ErfcxOp>(x)), arrays.make<MulOp>(x, x));
  return arrays.make<SelectOp>(arrays.make<LtOp>(x, arrays.number(0.5, x)), head, tail);
}

/// log(exp(a) * rest) -> a + log(rest), and likewise for sigmoid and erfc. Works through indexing,
/// as in log(softmax(x)[i]).
static Value logOfProduct(LogOp op, ArrayBuilder &arrays) {
  SmallVector<Operation *> moves;
  Operation *source = findSource(op.getInput(), moves);
  if (!isa_and_present<MulOp, DivOp>(source))
    return logOfPositive(arrays, op.getInput());

  Product rest = Product::of(source->getResult(0));
  auto takeLog = [&](Value factor) { return logOfPositive(arrays, factor); };
  Sum logs;
  while (Value log = takeFactor(rest.numerators, takeLog))
    logs.terms.push_back({log, 1});
  while (Value log = takeFactor(rest.denominators, takeLog))
    logs.terms.push_back({log, -1});
  if (logs.terms.empty())
    return {};
  bool isReciprocal = rest.numerators.empty() && rest.getCoefficient() == 1;
  if (isReciprocal)
    std::swap(rest.numerators, rest.denominators);
  logs.terms.push_back({arrays.make<LogOp>(rest.build(arrays, op)), isReciprocal ? -1.0 : 1.0});
  return repeatMoves(arrays, moves, logs.build(arrays, op));
}

/// log(erfc(x) / 2), the logarithm of a normal probability, is near zero for negative x.
static Value logOfNormalTail(LogOp op, ArrayBuilder &arrays) {
  Value x = getOperandOf<ErfcOp>(Product::of(op.getInput()).getMultipleOf(0.5));
  if (!x)
    return {};
  Value scaled = arrays.make<MulOp>(arrays.number(0.5, x), arrays.make<ErfcxOp>(x));
  Value square = arrays.make<MulOp>(x, x);
  Value rest =
      arrays.make<MulOp>(arrays.number(-0.5, x), arrays.make<ErfcOp>(arrays.make<NegOp>(x)));
  return arrays.make<SelectOp>(arrays.make<LtOp>(x, arrays.number(0, x)),
                               arrays.make<Log1pOp>(rest),
                               arrays.make<SubOp>(arrays.make<LogOp>(scaled), square));
}

/// x - (log(s) + max(x)) -> (x - max(x)) - log(s), where the first difference is exact.
static Value subtractLargestFirst(SubOp op, ArrayBuilder &arrays) {
  SmallVector<Operation *> moves;
  auto sum = dyn_cast_if_present<AddOp>(findSource(op.getRhs(), moves));
  if (!sum || sum.getNumOperands() != 2 || !sum.getOperand(0).getDefiningOp<LogOp>() ||
      getRank(sum.getOperand(0)) != getRank(sum.getOperand(1)) || !isLargest(sum.getOperand(1)))
    return {};
  return arrays.make<SubOp>(
      arrays.make<SubOp>(op.getLhs(), repeatMoves(arrays, moves, sum.getOperand(1))),
      repeatMoves(arrays, moves, sum.getOperand(0)));
}

/// log(1 + x) -> log1p(x).
static Value logOfOnePlus(LogOp op, ArrayBuilder &arrays) {
  Sum sum = Sum::of(op.getInput());
  // In (1 - a) + b, the difference may be exact where b - a is not.
  bool mayCancelFirst = sum.terms.size() > 1 &&
                        llvm::any_of(sum.terms, [](Sum::Term term) { return term.weight < 0; });
  if (sum.constant != 1 || mayCancelFirst)
    return {};
  sum.constant = 0;
  return arrays.make<Log1pOp>(sum.build(arrays, op));
}

/// log1p(exp(x)) -> softplus(x), log1p(-exp(x)) -> log1mexp(x), log1p(-sigmoid(x)) -> -softplus(x).
static Value log1pOfExponential(Log1pOp op, ArrayBuilder &arrays) {
  Product product = Product::of(op.getInput());
  if (Value x = getOperandOf<ExpOp>(product.getMultipleOf(1)))
    return arrays.make<SoftplusOp>(x);
  if (Value x = getOperandOf<ExpOp>(product.getMultipleOf(-1)))
    return arrays.make<Log1mexpOp>(x);
  Value x = getOperandOf<SigmoidOp>(product.getMultipleOf(-1));
  return x ? arrays.make<NegOp>(arrays.make<SoftplusOp>(x)) : Value();
}

/// log(-expm1(x)) -> log1mexp(x), and log(expm1(x)) -> x + log1mexp(-x).
static Value logOfExpm1(LogOp op, ArrayBuilder &arrays) {
  if (Value x = getOperandOf<Expm1Op>(Product::of(op.getInput()).getMultipleOf(-1)))
    return arrays.make<Log1mexpOp>(x);
  Value x = getOperandOf<Expm1Op>(op.getInput());
  return x ? arrays.make<AddOp>(x, arrays.make<Log1mexpOp>(arrays.make<NegOp>(x))) : Value();
}

/// log(exp(a) + exp(b)) -> max(a, b) + softplus(-|b - a|), log(exp(a) - exp(b)) -> a + log1mexp(b -
/// a).
static Value logOfExponentialPair(LogOp op, ArrayBuilder &arrays) {
  std::optional<ExponentialPair> pair = ExponentialPair::of(op.getInput());
  if (!pair || (pair->weights[0] < 0 && pair->weights[1] < 0))
    return {};
  unsigned positive = pair->weights[0] > 0 ? 0 : 1;
  Value gap = pair->getGap(arrays, positive);
  Value scale = arrays.number(std::log(pair->weights[positive]), op);
  if (pair->weights[0] != pair->weights[1])
    return arrays.make<AddOp>(pair->exponents[positive], arrays.make<Log1mexpOp>(gap), scale);
  Value smaller = arrays.make<SoftplusOp>(arrays.make<NegOp>(arrays.make<AbsOp>(gap)));
  return arrays.make<AddOp>(arrays.make<MaximumOp>(pair->exponents[0], pair->exponents[1]), smaller,
                            scale);
}

/// log(sqrt(x)) -> log(x) / 2, and log(x * x) -> 2 log|x|.
static Value logOfPower(LogOp op, ArrayBuilder &arrays) {
  if (Value x = getOperandOf<SqrtOp>(op.getInput()))
    return arrays.make<MulOp>(arrays.number(0.5, x), arrays.make<LogOp>(x));
  Value x = getSquared(op.getInput());
  return x ? arrays.make<MulOp>(arrays.number(2, x), arrays.make<LogOp>(arrays.make<AbsOp>(x)))
           : Value();
}

/// The product along some axes that `value` is, maybe after a change of precision.
static ReduceOp matchProd(Value value) {
  Value wide = getOperandOf<CastOp>(value);
  auto reduce = (wide ? wide : value).getDefiningOp<ReduceOp>();
  return reduce && reduce.getCombiner() == Combiner::Mul && isFloat(reduce) ? reduce : ReduceOp();
}

/// log|prod(x)| -> sum(log|x|). Without the bars, the signs decide whether it is NaN.
static Value logOfProd(LogOp op, ArrayBuilder &arrays) {
  Value unsignedInput = getOperandOf<AbsOp>(op.getInput());
  ReduceOp prod = matchProd(unsignedInput ? unsignedInput : op.getInput());
  if (!prod || prod.getInput().getDefiningOp<SignOp>())
    return {};
  Value x = prod.getInput();
  Value log =
      arrays.reduce(Combiner::Add, arrays.make<LogOp>(arrays.make<AbsOp>(x)), prod.getAxes());
  if (!unsignedInput && !isMagnitude(x))
    log = arrays.make<AddOp>(log, arrays.make<LogOp>(arrays.reduce(
                                      Combiner::Mul, arrays.make<SignOp>(x), prod.getAxes())));
  return arrays.cast(log, getElementType(op));
}

/// sign(prod(x)) -> prod(sign(x)), the other half of a product that is kept as a logarithm.
static Value signOfProd(SignOp op, ArrayBuilder &arrays) {
  ReduceOp prod = isFloat(op) ? matchProd(op.getInput()) : ReduceOp();
  if (!prod)
    return {};
  return arrays.cast(
      arrays.reduce(Combiner::Mul, arrays.make<SignOp>(prod.getInput()), prod.getAxes()),
      getElementType(op));
}

/// |exp(a) * rest| -> exp(a) * |rest|, and sign(exp(a) * rest) -> sign(rest) unless a is -inf or
/// NaN.
static Value exponentialOutOfSign(Operation *op, ArrayBuilder &arrays) {
  Value input = op->getOperand(0);
  if (!isFloat(input))
    return {};
  Product rest = Product::of(input);
  Value exponent = takeFactor(rest.numerators, getOperandOf<ExpOp>);
  if (!exponent)
    return {};
  Value factor = arrays.make<ExpOp>(exponent);
  if (isa<SignOp>(op))
    factor = arrays.make<SelectOp>(arrays.make<LtOp>(arrays.number(-INFINITY, input), exponent),
                                   arrays.number(1, input), factor);
  return arrays.make<MulOp>(
      factor, arrays.element(op->getName().getStringRef(), rest.build(arrays, input)));
}

void addLogarithmRules(Rules &rules) {
  rules.add("log-of-one-plus", logOfOnePlus);
  rules.add("log1p-of-exponential", log1pOfExponential);
  rules.add("log-of-expm1", logOfExpm1);
  rules.add("log-of-exponential-pair", logOfExponentialPair);
  rules.add("log-of-power", logOfPower);
  rules.add("log-of-normal-tail", logOfNormalTail);
  rules.add("log-of-product", logOfProduct);
  rules.add("subtract-largest-first", subtractLargestFirst);
  rules.add("log-of-prod", logOfProd);
  rules.add("sign-of-prod", signOfProd);
  rules.addForEach<AbsOp, SignOp>("exponential-out-of-sign", exponentialOutOfSign);
}

} // namespace tgraph
