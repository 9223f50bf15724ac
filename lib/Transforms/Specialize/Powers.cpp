// Cheaper powers and exponentials. These wait until stabilize has seen every exp.

#include "Dialect/Utils/Algebra.h"
#include "Families.h"

namespace tgraph {

/// x ** 5 -> products by squaring, and x ** 0.5 -> sqrt(x), as in NumPy.
static Value constantPower(PowOp op, ArrayBuilder &arrays) {
  // Each squaring doubles the rounding error so far.
  constexpr double kMaxExponent = 16;
  Value base = op.getLhs();
  double exponent = matchScalar(op.getRhs()).value_or(0);
  double magnitude = std::abs(exponent);
  bool isWhole = magnitude >= 2 && magnitude <= kMaxExponent && magnitude == std::floor(magnitude);
  if ((!isWhole && magnitude != 0.5) || (exponent < 0 && !isFloat(base)))
    return {};
  Value power = isWhole ? base : arrays.make<SqrtOp>(base);
  auto bits = static_cast<unsigned>(magnitude);
  for (unsigned bit = llvm::bit_floor(bits) / 2; bit > 0; bit /= 2) {
    power = arrays.make<MulOp>(power, power);
    if (bits & bit)
      power = arrays.make<MulOp>(power, base);
  }
  return exponent < 0 ? arrays.make<DivOp>(arrays.number(1, base), power) : power;
}

static Value unlessNegative(ArrayBuilder &arrays, Value tested, Value value) {
  return arrays.make<SelectOp>(arrays.make<LtOp>(tested, arrays.number(0, tested)),
                               arrays.number(NAN, value), value);
}

/// sqrt(x) * sqrt(x) -> x, or NaN for a negative x.
static Value squareOfRoot(MulOp op, ArrayBuilder &arrays) {
  Value x = getOperandOf<SqrtOp>(getSquared(op));
  return x ? unlessNegative(arrays, x, x) : Value();
}

/// exp(log(u)) -> u, or NaN for a negative u, for each way to write an exponential or a logarithm.
static Value exponentialOfLogarithm(Operation *op, ArrayBuilder &arrays) {
  Operation *log = op->getOperand(0).getDefiningOp();
  // softplus(softplus(x)) is finite where u overflows.
  if (!isa_and_present<LogOp, Log1pOp, Log1mexpOp, SoftplusOp>(log) ||
      (isa<SoftplusOp>(op) && !isa<LogOp>(log)))
    return {};
  Value x = log->getOperand(0);
  Value one = arrays.number(1, x);
  Value lessOne = llvm::TypeSwitch<Operation *, Value>(log)
                      .Case([&](LogOp) { return arrays.make<SubOp>(x, one); })
                      .Case([&](SoftplusOp) { return arrays.make<ExpOp>(x); })
                      .Case([&](Log1mexpOp) { return arrays.make<NegOp>(arrays.make<ExpOp>(x)); })
                      .Default(x);
  Value u = llvm::TypeSwitch<Operation *, Value>(log)
                .Case([&](LogOp) { return x; })
                .Case([&](Log1mexpOp) { return arrays.make<NegOp>(arrays.make<Expm1Op>(x)); })
                .Default([&](Operation *) { return arrays.make<AddOp>(one, lessOne); });
  if (isa<ExpOp, Expm1Op>(op))
    return unlessNegative(arrays, u, isa<ExpOp>(op) ? u : lessOne);
  if (isa<SoftplusOp>(op))
    return unlessNegative(arrays, u, arrays.make<Log1pOp>(u));
  if (isa<LogOp>(log))
    return unlessNegative(arrays, u, arrays.make<Log1pOp>(arrays.make<NegOp>(u)));
  return isa<Log1mexpOp>(log) ? unlessNegative(arrays, u, x) : Value();
}

void addPowerRules(Rules &rules) {
  rules.add("constant-power", constantPower, "a constant exponent of 0.5, or a whole one up to 16");
  rules.add("square-of-root", squareOfRoot, "sqrt(x) * sqrt(x)");
  rules.addForEach<ExpOp, Expm1Op, SoftplusOp, Log1mexpOp>(
      "exponential-of-logarithm", exponentialOfLogarithm, "an input that is a logarithm");
}

} // namespace tgraph
