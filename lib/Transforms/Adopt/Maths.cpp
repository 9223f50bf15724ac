// The ops of `math` that no library has a function for.

#include "Adopter.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace tgraph;

/// A negative exponent leaves something only of 1 and -1.
static Value raiseInteger(ArrayBuilder &arrays, Value base, Value exponent) {
  Value zero = arrays.number(0, base);
  Value vanishes =
      arrays.make<AndOp>(arrays.make<LtOp>(exponent, zero),
                         arrays.make<NeOp>(arrays.make<AbsOp>(base), arrays.number(1, base)));
  return arrays.make<SelectOp>(vanishes, zero, arrays.make<PowOp>(base, exponent));
}

/// An exponent that a float cannot hold comes out even, so the sign is put back.
static Value raiseFloat(ArrayBuilder &arrays, Value base, Value exponent) {
  Type f64 = arrays.builder.getF64Type();
  Value whole = arrays.cast(exponent, arrays.builder.getI64Type());
  if (isBool(getElementType(exponent)))
    whole = arrays.make<NegOp>(whole);
  Value power = arrays.make<PowOp>(arrays.cast(base, f64), arrays.cast(whole, f64));
  Value isOdd = arrays.make<EqOp>(arrays.make<AndOp>(whole, arrays.index(1)), arrays.index(1));
  Value isNegative = arrays.make<AndOp>(isOdd, arrays.make<LtOp>(base, arrays.number(0, base)));
  Value hasLostSign =
      arrays.make<AndOp>(isNegative, arrays.make<LtOp>(arrays.number(0, power), power));
  return arrays.make<SelectOp>(hasLostSign, arrays.make<NegOp>(power), power);
}

static Value testNormal(ArrayBuilder &arrays, Value x) {
  Value size = arrays.make<AbsOp>(x);
  double least = getElementType(x).isF32() ? std::numeric_limits<float>::min()
                                           : std::numeric_limits<double>::min();
  return arrays.make<AndOp>(arrays.make<LeOp>(arrays.number(least, x), size),
                            arrays.make<LtOp>(size, arrays.number(INFINITY, x)));
}

SmallVector<Value> tgraph::adoptMaths(Adopter &adopter, Operation *op) {
  ArrayBuilder &arrays = adopter.arrays;
  ValueRange x = op->getOperands();
  if (isa<math::SincosOp>(op))
    return {arrays.make<SinOp>(x[0]), arrays.make<CosOp>(x[0])};
  return {llvm::TypeSwitch<Operation *, Value>(op)
              .Case([&](math::IPowIOp) {
                return isBool(getElementType(x[0]))
                           ? arrays.make<OrOp>(x[0], arrays.make<NotOp>(x[1]))
                           : raiseInteger(arrays, x[0], x[1]);
              })
              .Case([&](math::FPowIOp) { return raiseFloat(arrays, x[0], x[1]); })
              .Case([&](math::IsInfOp) { return arrays.make<IsInfOp>(x[0]); })
              .Case([&](math::IsNormalOp) { return testNormal(arrays, x[0]); })
              .Case([&](math::ClampFOp) { return arrays.make<ClipOp>(x[0], x[1], x[2]); })};
}
