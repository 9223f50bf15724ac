#include "Slopes.h"
#include "tgraph/Dialect/Constants.h"
#include "tgraph/Runtime/Math.h"

#include <numbers>

namespace tgraph {

static constexpr double kErfScale = 2 * std::numbers::inv_sqrtpi;
static constexpr double kNormalScale = std::numbers::inv_sqrtpi / std::numbers::sqrt2;

static Formula evaluatePolynomial(Formula x, std::initializer_list<double> highestFirst) {
  Formula sum = x.with(*highestFirst.begin());
  for (double coefficient : llvm::drop_begin(highestFirst))
    sum = sum * x + coefficient;
  return sum;
}

/// The normal density at `z` over the distribution function, whose logarithm is `logShare`. Far in
/// the lower tail the exponents cancel, and the asymptotic series is exact (DLMF 7.12.1).
static Formula getNormalHazard(Formula z, Formula logShare) {
  Formula square = z * z;
  Formula series = evaluatePolynomial(
      1 / square, {-34459425, 2027025, -135135, 10395, -945, 105, -15, 3, -1, 1});
  return apply<SelectOp>(apply<LtOp>(z, -20), -z / series,
                         kNormalScale * apply<ExpOp>(-0.5 * square - logShare));
}

static Formula getErfcxSlope(Formula x, Formula y) {
  Formula small = 1 / (x * x);
  Formula series = evaluatePolynomial(
      small, {-15836.1328125, 2111.484375, -324.84375, 59.0625, -13.125, 3.75, -1.5, 1});
  return apply<SelectOp>(apply<LtOp>(20, x), -std::numbers::inv_sqrtpi * small * series,
                         2 * x * y - kErfScale);
}

static Formula getOwensSlope(const Point &point, unsigned by) {
  auto [h, a] = std::pair(point.x[0], point.x[1]);
  if (by == 0)
    return -kNormalScale / 2 * apply<ExpOp>(-0.5 * (h * h)) *
           apply<ErfOp>(1 / std::numbers::sqrt2 * chain(a, h));
  Formula spread = a * a + 1;
  return std::numbers::inv_pi / 2 * apply<ExpOp>(-0.5 * chain(h * h, spread)) / spread;
}

//===----------------------------------------------------------------------===//
// Derivatives that the runtime computes
//===----------------------------------------------------------------------===//

/// The first derivative in one operand, or one more on top of `orders`.
template <typename PartialOp>
static Formula getPartial(ArrayRef<Formula> x, unsigned by, std::optional<Formula> orders = {}) {
  Formula unit = x[0].with(std::pow(10, x.size() - 1 - by));
  SmallVector<Value> operands = {orders ? *orders + unit : unit};
  llvm::append_range(operands, x);
  return unit.with(unit.arrays->element(PartialOp::getOperationName(), operands));
}

template <typename PartialOp>
static Formula ofRuntime(const Point &point, unsigned by) {
  return getPartial<PartialOp>(point.x, by);
}

static int sumDigits(Number orders) {
  int sum = 0;
  for (auto rest = static_cast<int>(std::clamp(orders.real(), 0.0, 1e6)); rest > 0; rest /= 10)
    sum += rest % 10;
  return sum;
}

template <typename PartialOp>
static Formula ofPartial(const Point &point, unsigned by) {
  auto isHighest = [](Number orders) { return sumDigits(orders) >= runtime::kMaxPartialOrder; };
  if (by == 0 || llvm::any_of(readNumbers(point.x[0]).value_or(Numbers()), isHighest))
    return point.y.with(Value());
  return getPartial<PartialOp>(ArrayRef(point.x).drop_front(), by - 1, point.x[0]);
}

//===----------------------------------------------------------------------===//
// Distribution functions
//===----------------------------------------------------------------------===//

/// Whether `x` is 0, or no normal number parts it from 0. Unlike an equality, this holds all
/// around.
static Formula isAtZero(Formula x) {
  return apply<LtOp>(apply<AbsOp>(x), getElementType(x).isF32()
                                          ? std::numeric_limits<float>::min()
                                          : std::numeric_limits<double>::min());
}

/// `base ** exponent * exp(log)`. The power joins the exponential so that neither overflows, except
/// at a base of 0, where its logarithm has no derivatives.
static Formula multiplyByPower(Formula isAtEnd, Formula base, Formula exponent, Formula log) {
  // Beyond this, the power and the derivatives of it that anyone takes are 0 there.
  constexpr double kFlatExponent = 8;
  Formula isFlat = apply<AndOp>(isAtEnd, apply<LtOp>(kFlatExponent, exponent));
  return apply<PowOp>(apply<SelectOp>(isAtEnd, base, 1), exponent) *
         apply<ExpOp>(dropWhere(isFlat, log));
}

static Formula getGammaDensity(ArrayRef<Formula> operands) {
  auto [a, x] = std::pair(operands[0], operands[1]);
  Formula isAtEnd = isAtZero(x), isBeyond = apply<IsInfOp>(x);
  Formula finite = apply<SelectOp>(isBeyond, 1, x);
  Formula log =
      (a - 1) * apply<LogOp>(apply<SelectOp>(isAtEnd, 1, finite)) - finite - apply<LgammaOp>(a);
  return dropWhere(isBeyond, multiplyByPower(isAtEnd, x, a - 1, log));
}

static Formula getBetaDensity(ArrayRef<Formula> operands) {
  auto [a, b, x] = std::tuple(operands[0], operands[1], operands[2]);
  Formula logBeta = apply<LgammaOp>(a) + apply<LgammaOp>(b) - apply<LgammaOp>(a + b);
  Formula isLow = isAtZero(x), isHigh = isAtZero(1 - x);
  Formula log = (a - 1) * apply<LogOp>(apply<SelectOp>(isLow, 1, x)) +
                (b - 1) * apply<Log1pOp>(-dropWhere(isHigh, x)) - logBeta;
  return multiplyByPower(apply<OrOp>(isLow, isHigh), apply<SelectOp>(isLow, x, 1 - x),
                         apply<SelectOp>(isLow, a, b) - 1, log);
}

/// For a share whose slope in its last operand is `Sign` times the density. The two ops are the
/// derivatives of its logarithm, and of its complement's.
template <typename OwnOp, typename OtherOp, auto GetDensity, int Sign>
static Formula ofShare(const Point &point, unsigned by) {
  Formula x = point.x.back();
  if (by + 1 == point.x.size())
    return Sign * GetDensity(point.x);
  Formula slope = point.y * getPartial<OwnOp>(point.x, by);
  if (Sign < 0)
    return slope;
  // A lower share's logarithm has a pole at 0. Elsewhere, the second call is at 0 and costs little.
  Formula isAtEnd = isAtZero(x);
  SmallVector<Formula, 3> atEnd = point.x;
  atEnd.back() = keepWhere(isAtEnd, x);
  return apply<SelectOp>(isAtEnd, (point.y - 1) * getPartial<OtherOp>(atEnd, by), slope);
}

/// For the inverse of such a share, by the implicit function theorem.
template <typename OwnOp, typename OtherOp, auto GetDensity, int Sign>
static Formula ofQuantile(const Point &point, unsigned by) {
  Point share{point.x, point.x.back()};
  share.x.back() = point.y;
  Formula inShare = Sign / GetDensity(share.x);
  if (by + 1 == point.x.size())
    return inShare;
  // The quantile of 0 or 1 is the end of the range, whatever the shapes.
  Formula isPinned = apply<AndOp>(apply<IsInfOp>(inShare), isAtZero(share.y * (1 - share.y)));
  return dropWhere(isPinned, -inShare * ofShare<OwnOp, OtherOp, GetDensity, Sign>(share, by));
}

//===----------------------------------------------------------------------===//
// Bessel's functions and Gauss's
//===----------------------------------------------------------------------===//

/// Half the sum of the function at the orders beside this one, or half their difference.
template <typename Op>
static Formula meanOfNeighbours(const Point &point, double sign = 1) {
  auto [order, x] = std::pair(point.x[0], point.x[1]);
  return 0.5 * (apply<Op>(order - 1, x) + sign * apply<Op>(order + 1, x));
}

static Formula getJvSlope(const Point &point, unsigned by) {
  return by == 0 ? getPartial<JvPartialOp>(point.x, 0) : meanOfNeighbours<JvOp>(point, -1);
}

/// The scale exp(-|x|) has a kink at 0, which counts to the positive side, where every order is
/// real.
static Formula getIveSlope(const Point &point, unsigned by) {
  if (by == 0)
    return getPartial<IvePartialOp>(point.x, 0);
  Formula side = apply<SelectOp>(apply<LtOp>(point.x[1], 0), point.y.with(-1.0), 1);
  return meanOfNeighbours<IveOp>(point) - side * point.y;
}

static Formula getKveSlope(const Point &point, unsigned by) {
  return by == 0 ? getPartial<KvePartialOp>(point.x, 0) : point.y - meanOfNeighbours<KveOp>(point);
}

/// The exponential takes the same side at 0 as `ive` does.
static Formula getI1Slope(Formula x, Formula) {
  Formula size = apply<SelectOp>(apply<LtOp>(x, 0), -x, x);
  return 0.5 * (apply<I0Op>(x) + apply<IveOp>(2, x) * apply<ExpOp>(size));
}

static Formula getHypergeometricSlope(const Point &point, unsigned by) {
  if (by < 3)
    return getPartial<Hyp2f1PartialOp>(point.x, by);
  auto [a, b, c] = std::tuple(point.x[0], point.x[1], point.x[2]);
  return chain(a * b / c, apply<Hyp2f1Op>(a + 1, b + 1, c + 1, point.x[3]));
}

Slope findSpecialSlope(StringRef mnemonic) {
  using F = Formula;
  static const llvm::StringMap<Slope> slopes = {
      {"erf", ofOne<[](F x, F) { return kErfScale * apply<ExpOp>(-(x * x)); }>},
      {"erfc", ofOne<[](F x, F) { return -kErfScale * apply<ExpOp>(-(x * x)); }>},
      {"erfcx", ofOne<getErfcxSlope>},
      {"erfinv", ofOne<[](F, F y) { return 1 / kErfScale * apply<ExpOp>(y * y); }>},
      {"erfcinv", ofOne<[](F, F y) { return -1 / kErfScale * apply<ExpOp>(y * y); }>},
      {"log_ndtr", ofOne<getNormalHazard>},
      {"ndtri_exp", ofOne<[](F x, F y) { return 1 / getNormalHazard(y, x); }>},
      {"owens_t", getOwensSlope},
      {"gamma", ofOne<[](F x, F y) { return y * apply<DigammaOp>(x); }>},
      {"lgamma", ofOne<[](F x, F) { return apply<DigammaOp>(x); }>},
      {"digamma", ofOne<[](F x, F) { return apply<PolygammaOp>(1, x); }>},
      {"polygamma",
       [](const Point &point, unsigned by) {
         return by == 0 ? point.y.with(Value()) : apply<PolygammaOp>(point.x[0] + 1, point.x[1]);
       }},
      {"gammainc", ofShare<LogGammaincPartialOp, LogGammainccPartialOp, getGammaDensity, 1>},
      {"gammaincc", ofShare<LogGammainccPartialOp, LogGammaincPartialOp, getGammaDensity, -1>},
      {"betainc", ofShare<LogBetaincPartialOp, LogBetainccPartialOp, getBetaDensity, 1>},
      {"gammaincinv", ofQuantile<LogGammaincPartialOp, LogGammainccPartialOp, getGammaDensity, 1>},
      {"gammainccinv",
       ofQuantile<LogGammainccPartialOp, LogGammaincPartialOp, getGammaDensity, -1>},
      {"betaincinv", ofQuantile<LogBetaincPartialOp, LogBetainccPartialOp, getBetaDensity, 1>},
      {"log_gammainc", ofRuntime<LogGammaincPartialOp>},
      {"log_gammaincc", ofRuntime<LogGammainccPartialOp>},
      {"log_betainc", ofRuntime<LogBetaincPartialOp>},
      {"log_betaincc", ofRuntime<LogBetainccPartialOp>},
      {"j0", ofOne<[](F x, F) { return -apply<J1Op>(x); }>},
      {"j1", ofOne<[](F x, F) { return 0.5 * (apply<J0Op>(x) - apply<JvOp>(2, x)); }>},
      {"i0", ofOne<[](F x, F) { return apply<I1Op>(x); }>},
      {"i1", ofOne<getI1Slope>},
      {"jv", getJvSlope},
      {"ive", getIveSlope},
      {"kve", getKveSlope},
      {"hyp2f1", getHypergeometricSlope},
      {"log_gammainc_partial", ofPartial<LogGammaincPartialOp>},
      {"log_gammaincc_partial", ofPartial<LogGammainccPartialOp>},
      {"log_betainc_partial", ofPartial<LogBetaincPartialOp>},
      {"log_betaincc_partial", ofPartial<LogBetainccPartialOp>},
      {"jv_partial", ofPartial<JvPartialOp>},
      {"ive_partial", ofPartial<IvePartialOp>},
      {"kve_partial", ofPartial<KvePartialOp>},
      {"hyp2f1_partial", ofPartial<Hyp2f1PartialOp>},
  };
  return slopes.lookup(mnemonic);
}

} // namespace tgraph
