// Far from 0, a hyperbolic or a modified Bessel function is exp(|x|) times something moderate. That
// form has a kink at 0 and loses digits near it, so it takes over only at a distance.

#include "Splits.h"

#include <numbers>

namespace tgraph {

static constexpr double kHyperbolicReach = 1;
/// The scaled Bessel functions are slower, so they wait until the plain ones are large.
static constexpr double kBesselReach = 20;

namespace {
/// An argument, in two parts of which one is 0.
struct NearOrFar {
  NearOrFar(ArrayBuilder &arrays, Value x, double reach) : arrays(arrays) {
    isNear = arrays.make<LtOp>(arrays.make<AbsOp>(x), arrays.number(reach, x));
    near = pick(x, arrays.number(0, x));
    far = pick(arrays.number(0, x), x);
    distance = arrays.make<AbsOp>(far);
  }

  Value pick(Value ifNear, Value ifFar) const {
    return arrays.make<SelectOp>(isNear, ifNear, ifFar);
  }

  ArrayBuilder &arrays;
  Value isNear, near, far, distance;
};

/// `scale * (1 + tanh(x))`, `scale * (1 - tanh(x))` or their product, by the sign 1, -1 or 0.
struct TanhComplement {
  static std::optional<TanhComplement> of(const Sum &sum);
  Value takeLogarithm(ArrayBuilder &arrays) const;

  Viewed x;
  double sign, scale;
};
} // namespace

static Value scaleBy(ArrayBuilder &arrays, double factor, Value x) {
  return arrays.make<MulOp>(arrays.number(factor, x), x);
}

/// log((1 + exp(x)) / 2).
static Value logOfMeanWithOne(ArrayBuilder &arrays, Value x) {
  return arrays.make<SubOp>(arrays.make<SoftplusOp>(x), arrays.number(std::numbers::ln2, x));
}

static Value logOfCosh(ArrayBuilder &arrays, const NearOrFar &x) {
  Value half = arrays.make<SinhOp>(scaleBy(arrays, 0.5, x.near));
  return x.pick(
      arrays.make<Log1pOp>(scaleBy(arrays, 2, arrays.make<MulOp>(half, half))),
      arrays.make<AddOp>(x.distance, logOfMeanWithOne(arrays, scaleBy(arrays, -2, x.distance))));
}

std::optional<TanhComplement> TanhComplement::of(const Sum &sum) {
  if (sum.terms.size() != 1 || !std::isnormal(sum.constant))
    return std::nullopt;
  Product term = Product::of(sum.terms[0].value);
  double ratio = sum.terms[0].weight * term.getCoefficient() / sum.constant;
  ArrayRef<Viewed> factors = term.numerators;
  if (factors.empty() || !factors[0].is<TanhOp>() || !term.denominators.empty())
    return std::nullopt;
  if (factors.size() == 1 && std::abs(ratio) == 1)
    return TanhComplement{factors[0].getOperand(0), ratio, sum.constant};
  if (factors.size() == 2 && factors[0] == factors[1] && ratio == -1)
    return TanhComplement{factors[0].getOperand(0), 0, sum.constant};
  return std::nullopt;
}

/// Without the scale.
Value TanhComplement::takeLogarithm(ArrayBuilder &arrays) const {
  Value argument = x.build(arrays);
  NearOrFar parts(arrays, sign < 0 ? arrays.make<NegOp>(argument) : argument, kHyperbolicReach);
  Value logCosh = logOfCosh(arrays, parts);
  if (sign == 0)
    return scaleBy(arrays, -2, logCosh);
  return parts.pick(arrays.make<SubOp>(parts.near, logCosh),
                    arrays.make<NegOp>(logOfMeanWithOne(arrays, scaleBy(arrays, -2, parts.far))));
}

static std::optional<TanhComplement> matchTanhComplement(Operation *op) {
  auto isConstant = [](Value operand) { return Viewed(operand).is<ConstantOp>(); };
  if (!isa<AddOp, SubOp>(op) || op->getNumOperands() != 2 ||
      llvm::none_of(op->getOperands(), isConstant))
    return std::nullopt;
  return TanhComplement::of(Sum::of(op->getResult(0)));
}

bool isGrowingFunction(Operation *op) {
  return isa<CoshOp, SinhOp, I0Op, I1Op>(op) || matchTanhComplement(op);
}

Split splitGrowingFunction(ArrayBuilder &arrays, Operation *op) {
  Value result = op->getResult(0);
  if (std::optional<TanhComplement> complement = matchTanhComplement(op))
    return {complement->takeLogarithm(arrays),
            complement->scale == 1 ? Value() : arrays.number(complement->scale, result)};
  NearOrFar x(arrays, op->getOperand(0), isa<I0Op, I1Op>(op) ? kBesselReach : kHyperbolicReach);
  if (isa<CoshOp>(op))
    return {logOfCosh(arrays, x)};
  Value scaled;
  if (isa<SinhOp>(op))
    scaled = arrays.make<MulOp>(arrays.number(-0.5, result), arrays.make<SignOp>(x.far),
                                arrays.make<Expm1Op>(scaleBy(arrays, -2, x.distance)));
  else
    scaled = arrays.make<IveOp>(arrays.number(isa<I1Op>(op), result), x.far);
  Value rest = x.pick(rebuild(arrays, op, x.near), scaled);
  if (isa<I0Op>(op))
    return {arrays.make<AddOp>(x.distance, arrays.make<LogOp>(rest))};
  return {x.distance, rest};
}

Value takeLogarithmOfTanh(ArrayBuilder &arrays, Log1pOp op) {
  Sum sum = Sum::of(op.getInput());
  sum.constant += 1;
  std::optional<TanhComplement> complement = TanhComplement::of(sum);
  return complement && complement->scale == 1 ? complement->takeLogarithm(arrays) : Value();
}

} // namespace tgraph
