// Pairs of factors that overflow or underflow together, as naive gradients are full of.

#include "../Canonicalize/Families.h"
#include "Families.h"

namespace tgraph {

/// Replaces one factor from each list by `combine` of the two, if it gives a value for any pair.
static bool combinePair(Product &product, SmallVectorImpl<Value> &seconds,
                        function_ref<Value(Value first, Value second)> combine) {
  for (Value first : llvm::to_vector(product.numerators)) {
    if (Value combined =
            takeFactor(seconds, [&](Value second) { return combine(first, second); })) {
      *llvm::find(product.numerators, first) = combined;
      return true;
    }
  }
  return false;
}

/// Whether these are exp(x) and sigmoid(-x).
static bool isExpAndFlippedSigmoid(Value first, Value second) {
  Value x = getOperandOf<ExpOp>(first);
  Value y = getOperandOf<SigmoidOp>(second);
  return x && y && areOpposite(x, y);
}

/// Whether `exponent` is -x * x, but for the rounding of constants.
static bool isNegatedSquare(Value exponent, Value x) {
  Product square = Product::of(x);
  double coefficient = square.getCoefficient() * square.getCoefficient();
  square.numerators.append(llvm::to_vector(square.numerators));
  square.denominators.append(llvm::to_vector(square.denominators));
  Product actual = Product::of(exponent);
  double epsilon = getElementType(x).isF32() ? 0x1p-22 : 0x1p-51;
  return actual.hasSameFactors(square) &&
         std::abs(actual.getCoefficient() + coefficient) <= epsilon * coefficient;
}

/// `top / bottom` in a form that stays finite, or null.
static Value getStableQuotient(ArrayBuilder &arrays, Value top, Value bottom) {
  Value odds = getOperandOf<SigmoidOp>(top);
  if (Value against = getOperandOf<SigmoidOp>(bottom);
      odds && against && areOpposite(odds, against))
    return arrays.make<ExpOp>(odds);

  Value x = getOperandOf<ExpOp>(top);
  if (!x)
    return {};
  auto over = [&](double number, Value value) {
    return arrays.make<DivOp>(arrays.number(number, value), value);
  };
  if (getOperandOf<Expm1Op>(bottom) == x)
    return over(-1, arrays.make<Expm1Op>(arrays.make<NegOp>(x)));
  if (Value y = getOperandOf<ErfcOp>(bottom); y && isNegatedSquare(x, y))
    return over(1, arrays.make<ErfcxOp>(y));

  std::optional<ExponentialPair> pair = ExponentialPair::of(bottom);
  if (!pair || !llvm::is_contained(pair->exponents, x))
    return {};
  unsigned own = pair->exponents[0] == x ? 0 : 1;
  Value gap = pair->getGap(arrays, own);
  if (pair->weights[0] != pair->weights[1])
    return over(-1 / pair->weights[own], arrays.make<Expm1Op>(gap));
  return arrays.make<DivOp>(arrays.make<SigmoidOp>(arrays.make<NegOp>(gap)),
                            arrays.number(pair->weights[0], x));
}

/// 1 / (1 + exp(x)) -> sigmoid(-x), exp(x) * sigmoid(-x) -> sigmoid(x), and the quotients above.
static Value stabilizeFactors(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  if (!isFloat(result))
    return {};
  Product product = Product::of(result);
  Value logistic = takeFactor(product.denominators, [&](Value factor) {
    Sum sum = Sum::of(factor);
    Value x = sum.terms.size() == 1 && sum.terms[0].weight == sum.constant
                  ? getOperandOf<ExpOp>(sum.terms[0].value)
                  : Value();
    if (x)
      product.divisor *= sum.constant;
    return x;
  });
  if (logistic)
    product.numerators.push_back(arrays.make<SigmoidOp>(arrays.make<NegOp>(logistic)));

  auto multiply = [&](Value first, Value second) {
    return isExpAndFlippedSigmoid(first, second)
               ? arrays.make<SigmoidOp>(getOperandOf<ExpOp>(first))
               : Value();
  };
  auto divide = [&](Value top, Value bottom) { return getStableQuotient(arrays, top, bottom); };
  bool changed = logistic || combinePair(product, product.numerators, multiply) ||
                 combinePair(product, product.denominators, divide);
  return changed ? product.build(arrays, result) : Value();
}

/// The factors of a term, under any masks.
static Product getFactors(Value term) {
  constexpr size_t kMaxMasks = 4;
  peelMasks(term, kMaxMasks);
  return Product::of(term);
}

/// (a / x + b) * x -> a + b * x, and (a * x + b * x) / x -> a + b. A value with several users gets
/// a sum for its gradient, and that hides what would cancel.
static Value distribute(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  if (!isFloat(result))
    return {};
  Product product = Product::of(result);
  for (Value &factor : product.numerators) {
    if (!isa_and_present<AddOp, SubOp>(factor.getDefiningOp()) || !factor.hasOneUse())
      continue;
    Sum sum = Sum::of(factor);
    auto terms =
        llvm::map_to_vector(sum.terms, [](Sum::Term term) { return getFactors(term.value); });
    auto meetsSome = [&](Value other) {
      auto absorbs = [&](Value own) {
        return isExpAndFlippedSigmoid(own, other) || isExpAndFlippedSigmoid(other, own);
      };
      return other != factor && llvm::any_of(terms, [&](const Product &term) {
               return llvm::is_contained(term.denominators, other) ||
                      llvm::any_of(term.numerators, absorbs);
             });
    };
    auto dividesAll = [&](Value other) {
      return sum.constant == 0 && llvm::all_of(terms, [&](const Product &term) {
               return llvm::is_contained(term.numerators, other);
             });
    };
    Value *multiplier = llvm::find_if(product.numerators, meetsSome);
    bool multiplies = multiplier != product.numerators.end();
    Value *other = multiplies ? multiplier : llvm::find_if(product.denominators, dividesAll);
    if (!multiplies && other == product.denominators.end())
      continue;

    for (Sum::Term &term : sum.terms)
      term.value = multiplies ? arrays.make<MulOp>(term.value, *other)
                              : arrays.make<DivOp>(term.value, *other);
    if (sum.constant != 0)
      sum.terms.push_back({*other, std::exchange(sum.constant, 0)});
    factor = sum.build(arrays, result);
    (multiplies ? product.numerators : product.denominators).erase(other);
    return product.build(arrays, result);
  }
  return {};
}

/// Whether `read` takes from `tensor` just the positions that `write` writes.
static bool readsWritten(Operation *read, Value tensor, Operation *write) {
  if (!isa_and_present<SubtensorOp, GatherOp>(read) || read->getOperand(0) != tensor)
    return false;
  if (auto slice = dyn_cast<SubtensorOp>(read))
    return isa<IncSubtensorOp>(write) &&
           slice.getSubscripts() == cast<IncSubtensorOp>(write).getSubscripts();
  return isa<ScatterOp>(write) &&
         llvm::equal(cast<GatherOp>(read).getIndices(), cast<ScatterOp>(write).getIndices());
}

/// zeros[i].inc(g / z[i]) * z -> zeros[i].inc(g): the gradient of log(z[i]) where z[i] underflows.
static Value cancelThroughWrite(MulOp op, ArrayBuilder &arrays) {
  if (op.getNumOperands() != 2 || !isFloat(op))
    return {};
  for (unsigned side : {0, 1}) {
    Operation *write = op.getOperand(side).getDefiningOp();
    if (!isa_and_present<IncSubtensorOp, ScatterOp>(write) || !isZeros(write->getOperand(0)))
      continue;
    // A quotient by the read has the written shape already, so a broadcast of it does nothing.
    Value stretched = getOperandOf<BroadcastOp>(write->getOperand(1));
    Product value = Product::of(stretched ? stretched : write->getOperand(1));
    auto matchRead = [&](Value read) {
      return readsWritten(read.getDefiningOp(), op.getOperand(1 - side), write) ? read : Value();
    };
    if (!takeFactor(value.denominators, matchRead))
      continue;
    Value cancelled = value.build(arrays, op);
    Operation *copy = arrays.builder.clone(*write);
    copy->setOperand(1, cancelled);
    return copy->getResult(0);
  }
  return {};
}

void addFactorRules(Rules &rules) {
  rules.addForEach<MulOp, DivOp>("stabilize-factors", stabilizeFactors);
  rules.addForEach<MulOp, DivOp>("distribute", distribute);
  rules.add("cancel-through-write", cancelThroughWrite);
}

} // namespace tgraph
