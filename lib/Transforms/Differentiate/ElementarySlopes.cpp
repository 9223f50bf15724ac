#include "Rewriting/Shifts.h"
#include "Slopes.h"

#include <numbers>

namespace tgraph {

static Formula getPowerSlope(const Point &point, unsigned by) {
  auto [base, exponent] = std::pair(point.x[0], point.x[1]);
  return by == 0 ? chain(exponent, apply<PowOp>(base, exponent - 1))
                 : chain(point.y, apply<LogOp>(base));
}

static Formula getAngleSlope(const Point &point, unsigned by) {
  auto [rise, run] = std::pair(point.x[0], point.x[1]);
  // The squares would overflow or underflow long before the slope does.
  Formula size = fixed(apply<MaximumOp>(apply<AbsOp>(rise), apply<AbsOp>(run)));
  auto [up, along] = std::pair(rise / size, run / size);
  return dropWhere(apply<IsInfOp>(size),
                   (by == 0 ? along : -up) / (up * up + along * along) / size);
}

/// The square would overflow long before the slope underflows.
static Formula getAsinhSlope(Formula x, Formula) {
  Formula size = apply<AbsOp>(x);
  return 1 / apply<SelectOp>(apply<LtOp>(1e9, size), size, apply<SqrtOp>(x * x + 1));
}

/// Two equal infinities have equal shares.
static Formula getShareOfSum(const Point &point, unsigned by) {
  if (point.x.size() != 2)
    return apply<ExpOp>(point.x[by] - point.y);
  return apply<SigmoidOp>(point.y.with(getGap(*point.y.arrays, point.x[by], point.x[1 - by])));
}

Slope findElementarySlope(StringRef mnemonic) {
  using F = Formula;
  using std::numbers::ln10, std::numbers::ln2;
  static const llvm::StringMap<Slope> slopes = {
      {"absorbing_mul", [](const Point &point, unsigned by) { return point.x[1 - by]; }},
      {"mod",
       [](const Point &point, unsigned by) {
         return by == 0 ? point.y.with(1.0) : -apply<FloorDivOp>(point.x[0], point.x[1]);
       }},
      {"pow", getPowerSlope},
      {"atan2", getAngleSlope},
      {"logaddexp", getShareOfSum},
      {"abs", ofOne<[](F x, F) { return apply<SignOp>(x); }>},
      {"sqrt", ofOne<[](F, F y) { return 0.5 / y; }>},
      {"exp", ofOne<[](F, F y) { return y; }>},
      {"exp2", ofOne<[](F, F y) { return ln2 * y; }>},
      {"expm1", ofOne<[](F x, F) { return apply<ExpOp>(x); }>},
      {"log", ofOne<[](F x, F) { return 1 / x; }>},
      {"log2", ofOne<[](F x, F) { return 1 / ln2 / x; }>},
      {"log10", ofOne<[](F x, F) { return 1 / ln10 / x; }>},
      {"log1p", ofOne<[](F x, F) { return 1 / (x + 1); }>},
      {"sigmoid", ofOne<[](F x, F y) { return y * apply<SigmoidOp>(-x); }>},
      {"softplus", ofOne<[](F x, F) { return apply<SigmoidOp>(x); }>},
      // The bars give either zero the limit from below.
      {"log1mexp", ofOne<[](F x, F) { return -1 / apply<AbsOp>(apply<Expm1Op>(-x)); }>},
      {"sin", ofOne<[](F x, F) { return apply<CosOp>(x); }>},
      {"cos", ofOne<[](F x, F) { return -apply<SinOp>(x); }>},
      {"tan", ofOne<[](F, F y) { return y * y + 1; }>},
      {"asin", ofOne<[](F x, F) { return 1 / apply<SqrtOp>((1 - x) * (x + 1)); }>},
      {"acos", ofOne<[](F x, F) { return -1 / apply<SqrtOp>((1 - x) * (x + 1)); }>},
      {"atan", ofOne<[](F x, F) { return 1 / (x * x + 1); }>},
      {"sinh", ofOne<[](F x, F) { return apply<CoshOp>(x); }>},
      {"cosh", ofOne<[](F x, F) { return apply<SinhOp>(x); }>},
      {"tanh", ofOne<[](F, F y) { return 1 - y * y; }>},
      {"asinh", ofOne<getAsinhSlope>},
      {"acosh", ofOne<[](F x, F) { return 1 / (apply<SqrtOp>(x - 1) * apply<SqrtOp>(x + 1)); }>},
      {"atanh", ofOne<[](F x, F) { return 1 / ((1 - x) * (x + 1)); }>},
      // These are ops of `arith` and `math` only.
      {"rsqrt", ofOne<[](F x, F y) { return -0.5 * y / x; }>},
      {"cbrt", ofOne<[](F, F y) { return 1.0 / 3 / (y * y); }>},
      {"fma", [](const Point &point,
                 unsigned by) { return by == 2 ? point.y.with(1.0) : point.x[1 - by]; }},
      {"remf",
       [](const Point &point, unsigned by) {
         return by == 0 ? point.y.with(1.0)
                        : apply<RoundEvenOp>((point.y - point.x[0]) / point.x[1]);
       }},
      {"copysign",
       [](const Point &point, unsigned by) {
         return by == 0 ? apply<SignOp>(point.x[0]) * apply<SignOp>(point.y) : point.y.with(0.0);
       }},
  };
  return slopes.lookup(mnemonic);
}

} // namespace tgraph
