// Cancellation in sums and products. As in PyTensor, x / x is 1 and 0 * x is 0 for every x, which
// is what makes naive gradients finite.

#include "Dialect/Utils/Algebra.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {

/// Zeros of both signs, as a constant times 0 folds to.
static bool isZeroTable(Value value) {
  std::optional<Numbers> numbers =
      getRank(value) && isFloat(value) ? readNumbers(value) : std::nullopt;
  return numbers && llvm::all_of(*numbers, [](Number number) { return number.real() == 0; });
}

/// 0 * x, 0 / x -> 0.
static Value zeroFactor(Operation *op, ArrayBuilder &arrays) {
  ValueRange factors = op->getOperands().take_front(isa<DivOp>(op) ? 1 : op->getNumOperands());
  auto zero = llvm::find_if(factors, [](Value factor) { return matchScalar(factor) == 0; });
  if (zero != factors.end())
    return *zero;
  return llvm::any_of(factors, isZeroTable) ? arrays.number(0, op->getResult(0)) : Value();
}

/// x * y / x -> y. Also merges the constants around a single factor.
static Value normalizeProduct(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  if (!isFloat(result))
    return {};
  Product product = Product::of(result);
  if (product.cancel())
    return product.build(arrays, result);
  bool isMultiple = product.numerators.size() == 1 && product.denominators.empty();
  bool isQuotient = product.divisor != 1 && product.scale != 1;
  if (!isMultiple || product.constants < (isQuotient ? 3 : 2))
    return {};
  return product.build(arrays, result);
}

/// (x + y) - x -> y. Also merges the constants around a single term.
static Value normalizeSum(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  if (!isFloat(result))
    return {};
  Sum sum = Sum::of(result);
  bool mergesConstants = sum.terms.size() == 1 && sum.constants > 1;
  return sum.cancel() || mergesConstants ? sum.build(arrays, result) : Value();
}

/// Squares and reciprocals become factors that can cancel.
static Value smallPower(PowOp op, ArrayBuilder &arrays) {
  Value base = op.getLhs();
  std::optional<double> exponent = matchScalar(op.getRhs());
  if (exponent == 0)
    return arrays.number(1, base);
  if (exponent == 1)
    return base;
  if (exponent == 2)
    return arrays.make<MulOp>(base, base);
  // A reciprocal, and its first two derivatives.
  if (!isFloat(base) || !llvm::is_contained({-1.0, -2.0, -3.0}, exponent))
    return {};
  SmallVector<Value> factors(static_cast<size_t>(-*exponent), base);
  return arrays.make<DivOp>(arrays.number(1, base), arrays.make<MulOp>(factors));
}

/// x / 4 -> x * 0.25, which is exact.
static Value divideByPowerOfTwo(DivOp op, ArrayBuilder &arrays) {
  int exponent = 0;
  double divisor = matchScalar(op.getRhs()).value_or(0);
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || std::abs(exponent) > 100)
    return {};
  return arrays.make<MulOp>(arrays.number(1 / divisor, op), op.getLhs());
}

/// sum(a @ b, rows) -> sum(a, rows) @ b, and the same for the columns of b. The gradient of a bias
/// is such a sum.
static Value sumBeforeProduct(ReduceOp op, ArrayBuilder &arrays) {
  Value negated = getOperandOf<NegOp>(op.getInput());
  auto dot = (negated ? negated : op.getInput()).getDefiningOp<DotOp>();
  if (!dot || op.getCombiner() != Combiner::Add || op.getAxes().size() != 1)
    return {};
  int64_t axis = op.getAxes()[0];
  int64_t side = axis + 2 - getRank(dot.getType());
  if (side < 0 || !dot.getAbsorbing() || !dot->hasOneUse() || !op.getInput().hasOneUse())
    return {};
  SmallVector<Value> factors = dot.getOperands();
  factors[side] = arrays.expandDims(arrays.reduce(Combiner::Add, factors[side], axis), axis);
  auto kept = llvm::to_vector(llvm::seq<int64_t>(getRank(dot.getType())));
  llvm::erase(kept, axis);
  Value sum = arrays.dimshuffle(arrays.dot(factors[0], factors[1], /*isAbsorbing=*/true), kept);
  return negated ? arrays.make<NegOp>(sum) : sum;
}

void addRulesThatKeepMasks(Rules &rules) {
  addCanonicalizationRules(rules);
  rules.addForEach<MulOp, DivOp>("zero-factor", zeroFactor, "a factor that is the constant 0");
  rules.addForEach<MulOp, DivOp, NegOp>(
      "normalize-product", normalizeProduct,
      "floats with a factor on both sides of the bar, or constants to merge");
  rules.addForEach<AddOp, SubOp>("normalize-sum", normalizeSum,
                                 "floats with terms that cancel, or constants to merge");
  rules.add("sum-before-product", sumBeforeProduct,
            "a sum over the rows or columns of an absorbing product that nothing else reads");
  rules.add("small-power", smallPower, "a constant exponent from -3 to 2");
  rules.add("divide-by-power-of-two", divideByPowerOfTwo,
            "a divisor that is a constant power of 2");
}

void addCanonicalRules(Rules &rules) {
  addRulesThatKeepMasks(rules);
  rules.add("fold-mask", foldMask, "small constant operands");
}

} // namespace tgraph
