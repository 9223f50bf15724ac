#include "tgraph/Dialect/ElementTable.h"

#include <numbers>

namespace tgraph {

using enum Primitive;
using Args = ArrayRef<Lanes>;

template <typename... Rest>
static Lanes apply(Primitive primitive, Lanes first, Rest... rest) {
  return first.arithmetic->apply(primitive, {first, rest...});
}
template <typename... Rest>
static Lanes call(StringRef function, Lanes first, Rest... rest) {
  return first.arithmetic->call(function, {first, rest...});
}
static Lanes like(Lanes x, double value) {
  return x.arithmetic->constant(x.type, makeNumber(x.type, value));
}
static bool isReal(Lanes x) { return isa<FloatType>(x.type); }
static Lanes select(Lanes condition, Lanes a, Lanes b) { return apply(Select, condition, a, b); }

static Lanes operator+(Lanes a, Lanes b) { return apply(isBool(a.type) ? Or : Add, a, b); }
static Lanes operator*(Lanes a, Lanes b) { return apply(isBool(a.type) ? And : Mul, a, b); }
static Lanes operator-(Lanes a, Lanes b) { return apply(Sub, a, b); }
static Lanes operator/(Lanes a, Lanes b) { return apply(Div, a, b); }
static Lanes operator-(Lanes x) { return isReal(x) ? apply(Neg, x) : like(x, 0) - x; }
static Lanes operator&(Lanes a, Lanes b) { return apply(And, a, b); }
static Lanes below(Lanes x, double bound) { return apply(Lt, x, like(x, bound)); }
static Lanes above(Lanes x, double bound) { return apply(Lt, like(x, bound), x); }
static Lanes equals(Lanes x, double value) { return apply(Eq, x, like(x, value)); }

static Lanes abs(Lanes x) {
  if (isReal(x))
    return apply(Abs, x);
  return isSigned(x.type) ? apply(Max, x, -x) : x;
}

static Lanes sign(Lanes x) {
  Lanes atMostZero = x.type.isUnsignedInteger() ? x : select(below(x, 0), like(x, -1), abs(x));
  return select(above(x, 0), like(x, 1), atMostZero);
}

namespace {
struct Division {
  Lanes quotient, remainder;
};
} // namespace

/// Whether truncation rounded the quotient up.
static Lanes overshoots(Lanes remainder, Lanes divisor) {
  return apply(Ne, remainder, like(remainder, 0)) &
         apply(Xor, below(remainder, 0), below(divisor, 0));
}

/// A negative quotient is the complement of one of magnitudes, since floor(-n / d) = ~((n - 1) /
/// d). Division by zero gives zero.
static Division divideIntegers(Lanes a, Lanes b) {
  Lanes zero = like(a, 0);
  Lanes isReversed = below(b, 0);
  Lanes flip = select(select(isReversed, above(a, 0), below(a, 0)), like(a, -1), zero);
  Type natural =
      IntegerType::get(a.type.getContext(), a.type.getIntOrFloatBitWidth(), IntegerType::Unsigned);
  Lanes dividend = a.arithmetic->convert(apply(Xor, select(isReversed, -a, a), flip), natural);
  Lanes divisor = a.arithmetic->convert(select(equals(b, 0), like(b, 1), abs(b)), natural);
  Lanes quotient = apply(Xor, a.arithmetic->convert(dividend / divisor, a.type), flip);
  return {select(equals(b, 0), zero, quotient), select(equals(b, 0), zero, a - quotient * b)};
}

/// The quotient comes from the exact remainder: floor(1 / 0.1) is 10, but 1 // 0.1 is 9.
static Division divide(Lanes a, Lanes b) {
  if (!isReal(a))
    return divideIntegers(a, b);
  Lanes truncated = call("fmod", a, b);
  Lanes adjust = overshoots(truncated, b);
  Lanes nearlyWhole = (a - truncated) / b - select(adjust, like(a, 1), like(a, 0));
  Lanes whole = apply(Floor, nearlyWhole);
  whole = whole + select(above(nearlyWhole - whole, 0.5), like(a, 1), like(a, 0));
  return {select(equals(b, 0), a / b, apply(CopySign, whole, a / b)),
          apply(CopySign, select(adjust, truncated + b, truncated), b)};
}

/// SLEEF's log1p, which f32 uses, overflows near the top of the range. Scaling there costs no
/// accuracy.
static Lanes log1p(Lanes x) {
  if (x.type.isF64())
    return call("log1p", x);
  Lanes isHuge = above(x, 0x1p100);
  Lanes scaled = call("log1p", select(isHuge, x * like(x, 0x1p-30), x));
  return select(isHuge, scaled + like(x, 30 * std::numbers::ln2), scaled);
}

static Lanes sigmoid(Lanes x) {
  Lanes small = call("exp", -abs(x));
  return select(below(x, 0), small, like(x, 1)) / (like(x, 1) + small);
}

static Lanes softplus(Lanes x) {
  return select(below(x, 0), like(x, 0), x) + call("log1p", call("exp", -abs(x)));
}

static Lanes log1mexp(Lanes x) {
  return select(below(x, -std::numbers::ln2), call("log1p", -call("exp", x)),
                call("log", -call("expm1", x)));
}

static Lanes logAddExp(Lanes a, Lanes b) {
  // Equal infinities have no difference.
  Lanes gap = select(apply(Eq, a, b), like(a, 0), a - b);
  return apply(Max, a, b) + call("log1p", call("exp", -abs(gap)));
}

static Lanes logNdtr(Lanes z) {
  Lanes x = abs(z) * like(z, 1 / std::numbers::sqrt2);
  Lanes half = like(z, 0.5);
  return select(below(z, 0), call("log", half * call("erfcx", x)) - half * z * z,
                call("log1p", -half * call("erfc", x)));
}

/// Each test then becomes a mask, where their disjunction would become a branch.
static Lanes absorbingMul(Lanes a, Lanes b) {
  return select(equals(a, 0), like(a, 0), select(equals(b, 0), like(a, 0), a * b));
}

static Lanes clip(Args x) {
  return select(apply(Lt, x[0], x[1]), x[1], select(apply(Lt, x[2], x[0]), x[2], x[0]));
}

static Lanes roundAway(Lanes x) {
  Lanes whole = apply(Trunc, x);
  return select(below(abs(x - whole), 0.5), whole, whole + apply(CopySign, like(x, 1), x));
}

static Lanes isInfinite(Lanes x) { return isReal(x) ? equals(abs(x), INFINITY) : apply(Ne, x, x); }

static Lanes primitive(Primitive which, Args x) { return x[0].arithmetic->apply(which, x); }
static Lanes leftToRight(Args x, Lanes (*combine)(Lanes, Lanes)) {
  return std::accumulate(x.begin() + 1, x.end(), x[0], combine);
}

Lanes AddOp::compute(Args x, Type) { return leftToRight(x, operator+); }
Lanes MulOp::compute(Args x, Type) { return leftToRight(x, operator*); }
Lanes AbsorbingMulOp::compute(Args x, Type) { return absorbingMul(x[0], x[1]); }
Lanes SubOp::compute(Args x, Type) { return x[0] - x[1]; }
Lanes DivOp::compute(Args x, Type) { return x[0] / x[1]; }
Lanes FloorDivOp::compute(Args x, Type) { return divide(x[0], x[1]).quotient; }
Lanes ModOp::compute(Args x, Type) { return divide(x[0], x[1]).remainder; }
Lanes MaximumOp::compute(Args x, Type) { return primitive(Max, x); }
Lanes MinimumOp::compute(Args x, Type) { return primitive(Min, x); }
Lanes NegOp::compute(Args x, Type) { return -x[0]; }
Lanes AbsOp::compute(Args x, Type) { return abs(x[0]); }
Lanes SignOp::compute(Args x, Type) { return sign(x[0]); }
Lanes LtOp::compute(Args x, Type) { return primitive(Lt, x); }
Lanes LeOp::compute(Args x, Type) { return primitive(Le, x); }
Lanes EqOp::compute(Args x, Type) { return primitive(Eq, x); }
Lanes NeOp::compute(Args x, Type) { return primitive(Ne, x); }
Lanes IsNanOp::compute(Args x, Type) { return apply(Ne, x[0], x[0]); }
Lanes IsInfOp::compute(Args x, Type) { return isInfinite(x[0]); }
Lanes AndOp::compute(Args x, Type) { return primitive(And, x); }
Lanes OrOp::compute(Args x, Type) { return primitive(Or, x); }
Lanes XorOp::compute(Args x, Type) { return primitive(Xor, x); }
Lanes NotOp::compute(Args x, Type) { return apply(Xor, x[0], like(x[0], -1)); }
Lanes SelectOp::compute(Args x, Type) { return primitive(Select, x); }
Lanes ClipOp::compute(Args x, Type) { return clip(x); }
Lanes CastOp::compute(Args x, Type result) { return x[0].arithmetic->convert(x[0], result); }
Lanes FloorOp::compute(Args x, Type) { return primitive(Floor, x); }
Lanes CeilOp::compute(Args x, Type) { return primitive(Ceil, x); }
Lanes TruncOp::compute(Args x, Type) { return primitive(Trunc, x); }
Lanes RoundEvenOp::compute(Args x, Type) { return primitive(RoundEven, x); }
Lanes RoundAwayOp::compute(Args x, Type) { return roundAway(x[0]); }
Lanes SqrtOp::compute(Args x, Type) { return primitive(Sqrt, x); }
Lanes Log1pOp::compute(Args x, Type) { return log1p(x[0]); }
Lanes SigmoidOp::compute(Args x, Type) { return sigmoid(x[0]); }
Lanes SoftplusOp::compute(Args x, Type) { return softplus(x[0]); }
Lanes Log1mexpOp::compute(Args x, Type) { return log1mexp(x[0]); }
Lanes LogAddExpOp::compute(Args x, Type) { return leftToRight(x, logAddExp); }
Lanes LogNdtrOp::compute(Args x, Type) { return logNdtr(x[0]); }

Lanes applyElementOp(OperationName name, ArrayRef<Lanes> operands, Type type) {
  const ElementFacts &facts = name.getInterface<ElementOp>()->getFacts();
  return facts.compute ? facts.compute(operands, type)
                       : operands[0].arithmetic->call(facts.function, operands);
}

StringRef getCombinerOpName(Combiner combiner) {
  static constexpr std::array kNames = {
      AddOp::getOperationName(),     MulOp::getOperationName(), MaximumOp::getOperationName(),
      MinimumOp::getOperationName(), AndOp::getOperationName(), OrOp::getOperationName(),
      XorOp::getOperationName()};
  return kNames[static_cast<size_t>(combiner)];
}

Number getIdentity(Combiner combiner, Type type) {
  if (combiner == Combiner::Mul || combiner == Combiner::And)
    return makeNumber(type, combiner == Combiner::Mul ? 1 : -1);
  if (combiner != Combiner::Maximum && combiner != Combiner::Minimum)
    return makeNumber(type, 0);
  bool highest = combiner == Combiner::Minimum;
  if (isa<FloatType>(type))
    return makeNumber(type, highest ? INFINITY : -INFINITY);
  if (!isSigned(type))
    return makeNumber(type, highest ? -1 : 0);
  unsigned bits = type.getIntOrFloatBitWidth();
  return {highest ? llvm::maxIntN(bits) : llvm::minIntN(bits)};
}

} // namespace tgraph
