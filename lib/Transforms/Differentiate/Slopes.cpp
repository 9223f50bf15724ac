#include "Slopes.h"

#include "Transforms/Utils/Shifts.h"
#include "tgraph/Dialect/Constants.h"
#include "tgraph/Runtime/Math.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

namespace tgraph {

static constexpr StringLiteral kWholeNumber = "its first operand is a whole number";

/// A `Link` from a function that gives the slope.
template <auto GetSlope>
static Formula times(const Point &point, unsigned by, Formula change) {
  return chain(change, GetSlope(point, by));
}

/// The same, from a function of the one operand and the result.
template <auto GetSlope>
static Formula ofOne(const Point &point, unsigned, Formula change) {
  return chain(change, GetSlope(point.x[0], point.y));
}

//===----------------------------------------------------------------------===//
// Arithmetic, which needs no product with a slope
//===----------------------------------------------------------------------===//

static Formula keep(const Point &, unsigned, Formula change) { return change; }
static Formula negate(const Point &, unsigned, Formula change) { return -change; }
static Formula subtract(const Point &, unsigned by, Formula change) {
  return by == 0 ? change : -change;
}

static Formula divide(const Point &point, unsigned by, Formula change) {
  Formula share = chain(change, 1 / point.x[1]);
  return by == 0 ? share : -chain(share, point.y);
}

static Formula followChoice(const Point &point, unsigned by, Formula change) {
  return by == 1 ? keepWhere(point.x[0], change) : dropWhere(point.x[0], change);
}

/// Equal operands share alike.
static Formula followExtreme(const Point &point, unsigned by, Formula change) {
  Formula isTie = apply<EqOp>(point.x[0], point.x[1]);
  return keepWhere(apply<EqOp>(point.x[by], point.y),
                   apply<SelectOp>(isTie, change.with(0.5), 1) * change);
}

static Formula followClip(const Point &point, unsigned by, Formula change) {
  Formula isBelow = apply<LtOp>(point.x[0], point.x[1]);
  if (by == 1)
    return keepWhere(isBelow, change);
  Formula isAbove = apply<LtOp>(point.x[2], point.x[0]);
  return dropWhere(isBelow, by == 2 ? keepWhere(isAbove, change) : dropWhere(isAbove, change));
}

static Formula multiplyOthers(const Point &point, unsigned by) {
  auto &[heads, tails] = point.partialProducts;
  size_t last = point.x.size() - 1;
  while (heads.size() < by)
    heads.push_back(heads.empty() ? point.x[0] : heads.back() * point.x[heads.size()]);
  while (tails.size() < last - by)
    tails.push_back(tails.empty() ? point.x[last] : point.x[last - tails.size()] * tails.back());
  if (by == 0)
    return last == 0 ? point.y.with(1.0) : tails[last - 1];
  return by == last ? heads[by - 1] : heads[by - 1] * tails[last - by - 1];
}

//===----------------------------------------------------------------------===//
// Elementary functions, and the error function's relatives
//===----------------------------------------------------------------------===//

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
  if (by == 0)
    return point.refuse(kWholeNumber);
  if (llvm::any_of(readNumbers(point.x[0]).value_or(Numbers()), isHighest))
    return point.refuse("a special function has only four in its parameters");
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

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

using F = Formula;
using std::numbers::ln10, std::numbers::ln2;

template <typename Op>
constexpr auto kLink = nullptr;

// clang-format off
template <> constexpr Link kLink<AddOp> = keep;
template <> constexpr Link kLink<CastOp> = keep;
template <> constexpr Link kLink<RoundHalfOp> = keep;
template <> constexpr Link kLink<SubOp> = subtract;
template <> constexpr Link kLink<NegOp> = negate;
template <> constexpr Link kLink<MulOp> = times<multiplyOthers>;
template <> constexpr Link kLink<DivOp> = divide;
template <> constexpr Link kLink<SelectOp> = followChoice;
template <> constexpr Link kLink<MaximumOp> = followExtreme;
template <> constexpr Link kLink<MinimumOp> = followExtreme;
template <> constexpr Link kLink<ClipOp> = followClip;
template <> constexpr Link kLink<AbsorbingMulOp> =
    times<[](const Point &point, unsigned by) { return point.x[1 - by]; }>;
template <> constexpr Link kLink<ModOp> = times<[](const Point &point, unsigned by) {
  return by == 0 ? point.y.with(1.0) : -apply<FloorDivOp>(point.x[0], point.x[1]);
}>;
template <> constexpr Link kLink<PowOp> = times<getPowerSlope>;
template <> constexpr Link kLink<Atan2Op> = times<getAngleSlope>;
template <> constexpr Link kLink<LogAddExpOp> = times<getShareOfSum>;
template <> constexpr Link kLink<AbsOp> = ofOne<[](F x, F) { return apply<SignOp>(x); }>;
template <> constexpr Link kLink<SqrtOp> = ofOne<[](F, F y) { return 0.5 / y; }>;
template <> constexpr Link kLink<ExpOp> = ofOne<[](F, F y) { return y; }>;
template <> constexpr Link kLink<Exp2Op> = ofOne<[](F, F y) { return ln2 * y; }>;
template <> constexpr Link kLink<Expm1Op> = ofOne<[](F x, F) { return apply<ExpOp>(x); }>;
template <> constexpr Link kLink<LogOp> = ofOne<[](F x, F) { return 1 / x; }>;
template <> constexpr Link kLink<Log2Op> = ofOne<[](F x, F) { return 1 / ln2 / x; }>;
template <> constexpr Link kLink<Log10Op> = ofOne<[](F x, F) { return 1 / ln10 / x; }>;
template <> constexpr Link kLink<Log1pOp> = ofOne<[](F x, F) { return 1 / (x + 1); }>;
template <> constexpr Link kLink<SigmoidOp> =
    ofOne<[](F x, F y) { return y * apply<SigmoidOp>(-x); }>;
template <> constexpr Link kLink<SoftplusOp> = ofOne<[](F x, F) { return apply<SigmoidOp>(x); }>;
// The bars give either zero the limit from below.
template <> constexpr Link kLink<Log1mexpOp> =
    ofOne<[](F x, F) { return -1 / apply<AbsOp>(apply<Expm1Op>(-x)); }>;
template <> constexpr Link kLink<SinOp> = ofOne<[](F x, F) { return apply<CosOp>(x); }>;
template <> constexpr Link kLink<CosOp> = ofOne<[](F x, F) { return -apply<SinOp>(x); }>;
template <> constexpr Link kLink<TanOp> = ofOne<[](F, F y) { return y * y + 1; }>;
template <> constexpr Link kLink<AsinOp> =
    ofOne<[](F x, F) { return 1 / apply<SqrtOp>((1 - x) * (x + 1)); }>;
template <> constexpr Link kLink<AcosOp> =
    ofOne<[](F x, F) { return -1 / apply<SqrtOp>((1 - x) * (x + 1)); }>;
template <> constexpr Link kLink<AtanOp> = ofOne<[](F x, F) { return 1 / (x * x + 1); }>;
template <> constexpr Link kLink<SinhOp> = ofOne<[](F x, F) { return apply<CoshOp>(x); }>;
template <> constexpr Link kLink<CoshOp> = ofOne<[](F x, F) { return apply<SinhOp>(x); }>;
template <> constexpr Link kLink<TanhOp> = ofOne<[](F, F y) { return 1 - y * y; }>;
template <> constexpr Link kLink<AsinhOp> = ofOne<getAsinhSlope>;
template <> constexpr Link kLink<AcoshOp> =
    ofOne<[](F x, F) { return 1 / (apply<SqrtOp>(x - 1) * apply<SqrtOp>(x + 1)); }>;
template <> constexpr Link kLink<AtanhOp> = ofOne<[](F x, F) { return 1 / ((1 - x) * (x + 1)); }>;
// These are ops of `arith` and `math` only.
template <> constexpr Link kLink<math::RsqrtOp> = ofOne<[](F x, F y) { return -0.5 * y / x; }>;
template <> constexpr Link kLink<math::CbrtOp> = ofOne<[](F, F y) { return 1.0 / 3 / (y * y); }>;
template <> constexpr Link kLink<math::FmaOp> = times<[](const Point &point, unsigned by) {
  return by == 2 ? point.y.with(1.0) : point.x[1 - by];
}>;
template <> constexpr Link kLink<arith::RemFOp> = times<[](const Point &point, unsigned by) {
  return by == 0 ? point.y.with(1.0)
                 : apply<RoundEvenOp>((point.y - point.x[0]) / point.x[1]);
}>;
template <> constexpr Link kLink<math::CopySignOp> = times<[](const Point &point, unsigned by) {
  return by == 0 ? apply<SignOp>(point.x[0]) * apply<SignOp>(point.y) : point.y.with(0.0);
}>;

template <> constexpr Link kLink<ErfOp> =
    ofOne<[](F x, F) { return kErfScale * apply<ExpOp>(-(x * x)); }>;
template <> constexpr Link kLink<ErfcOp> =
    ofOne<[](F x, F) { return -kErfScale * apply<ExpOp>(-(x * x)); }>;
template <> constexpr Link kLink<ErfcxOp> = ofOne<getErfcxSlope>;
template <> constexpr Link kLink<ErfinvOp> =
    ofOne<[](F, F y) { return 1 / kErfScale * apply<ExpOp>(y * y); }>;
template <> constexpr Link kLink<ErfcinvOp> =
    ofOne<[](F, F y) { return -1 / kErfScale * apply<ExpOp>(y * y); }>;
template <> constexpr Link kLink<LogNdtrOp> = ofOne<getNormalHazard>;
template <> constexpr Link kLink<NdtriExpOp> =
    ofOne<[](F x, F y) { return 1 / getNormalHazard(y, x); }>;
template <> constexpr Link kLink<OwensTOp> = times<getOwensSlope>;
template <> constexpr Link kLink<GammaOp> = ofOne<[](F x, F y) { return y * apply<DigammaOp>(x); }>;
template <> constexpr Link kLink<LgammaOp> = ofOne<[](F x, F) { return apply<DigammaOp>(x); }>;
template <> constexpr Link kLink<DigammaOp> =
    ofOne<[](F x, F) { return apply<PolygammaOp>(1, x); }>;
template <> constexpr Link kLink<PolygammaOp> = times<[](const Point &point, unsigned by) {
  return by == 0 ? point.refuse(kWholeNumber) : apply<PolygammaOp>(point.x[0] + 1, point.x[1]);
}>;
template <> constexpr Link kLink<GammaincOp> =
    times<ofShare<LogGammaincPartialOp, LogGammainccPartialOp, getGammaDensity, 1>>;
template <> constexpr Link kLink<GammainccOp> =
    times<ofShare<LogGammainccPartialOp, LogGammaincPartialOp, getGammaDensity, -1>>;
template <> constexpr Link kLink<BetaincOp> =
    times<ofShare<LogBetaincPartialOp, LogBetainccPartialOp, getBetaDensity, 1>>;
template <> constexpr Link kLink<GammaincinvOp> =
    times<ofQuantile<LogGammaincPartialOp, LogGammainccPartialOp, getGammaDensity, 1>>;
template <> constexpr Link kLink<GammainccinvOp> =
    times<ofQuantile<LogGammainccPartialOp, LogGammaincPartialOp, getGammaDensity, -1>>;
template <> constexpr Link kLink<BetaincinvOp> =
    times<ofQuantile<LogBetaincPartialOp, LogBetainccPartialOp, getBetaDensity, 1>>;
template <> constexpr Link kLink<LogGammaincOp> = times<ofRuntime<LogGammaincPartialOp>>;
template <> constexpr Link kLink<LogGammainccOp> = times<ofRuntime<LogGammainccPartialOp>>;
template <> constexpr Link kLink<LogBetaincOp> = times<ofRuntime<LogBetaincPartialOp>>;
template <> constexpr Link kLink<LogBetainccOp> = times<ofRuntime<LogBetainccPartialOp>>;
template <> constexpr Link kLink<J0Op> = ofOne<[](F x, F) { return -apply<J1Op>(x); }>;
template <> constexpr Link kLink<J1Op> =
    ofOne<[](F x, F) { return 0.5 * (apply<J0Op>(x) - apply<JvOp>(2, x)); }>;
template <> constexpr Link kLink<I0Op> = ofOne<[](F x, F) { return apply<I1Op>(x); }>;
template <> constexpr Link kLink<I1Op> = ofOne<getI1Slope>;
template <> constexpr Link kLink<JvOp> = times<getJvSlope>;
template <> constexpr Link kLink<IveOp> = times<getIveSlope>;
template <> constexpr Link kLink<KveOp> = times<getKveSlope>;
template <> constexpr Link kLink<Hyp2f1Op> = times<getHypergeometricSlope>;
template <> constexpr Link kLink<LogGammaincPartialOp> = times<ofPartial<LogGammaincPartialOp>>;
template <> constexpr Link kLink<LogGammainccPartialOp> = times<ofPartial<LogGammainccPartialOp>>;
template <> constexpr Link kLink<LogBetaincPartialOp> = times<ofPartial<LogBetaincPartialOp>>;
template <> constexpr Link kLink<LogBetainccPartialOp> = times<ofPartial<LogBetainccPartialOp>>;
template <> constexpr Link kLink<JvPartialOp> = times<ofPartial<JvPartialOp>>;
template <> constexpr Link kLink<IvePartialOp> = times<ofPartial<IvePartialOp>>;
template <> constexpr Link kLink<KvePartialOp> = times<ofPartial<KvePartialOp>>;
template <> constexpr Link kLink<Hyp2f1PartialOp> = times<ofPartial<Hyp2f1PartialOp>>;
// clang-format on

template <typename Op>
static constexpr Link getLink() {
  if constexpr (requires { requires Op::kFacts.slope == ElementFacts::Slope::None; }) {
    return [](const Point &, unsigned, Formula change) { return change.with(Value()); };
  } else {
    static_assert(std::is_same_v<decltype(kLink<Op>), const Link>,
                  "this op needs a row in the table");
    return kLink<Op>;
  }
}

using Functions = DenseMap<TypeID, ElementFunction>;

/// `Op` computes what `Same` does.
template <typename Op, typename Same = Op>
static Functions::value_type listOp() {
  return {TypeID::get<Op>(), ElementFunction{TypeID::get<Same>(), getLink<Same>()}};
}

template <typename Op>
static void addIfElementOp(Functions &functions) {
  if constexpr (requires { Op::kFacts; })
    functions.insert(listOp<Op>());
}

template <typename... Ops>
static Functions withElementOps(Functions functions) {
  (addIfElementOp<Ops>(functions), ...);
  return functions;
}

const ElementFunction *findElementFunction(OperationName name) {
  static const Functions functions = withElementOps<
#define GET_OP_LIST
#include "tgraph/Dialect/TGraphOps.cpp.inc"
      >({listOp<arith::AddFOp, AddOp>(),
         listOp<arith::SubFOp, SubOp>(),
         listOp<arith::MulFOp, MulOp>(),
         listOp<arith::DivFOp, DivOp>(),
         listOp<arith::NegFOp, NegOp>(),
         listOp<arith::ExtFOp, CastOp>(),
         listOp<arith::TruncFOp, CastOp>(),
         listOp<arith::MaximumFOp, MaximumOp>(),
         listOp<arith::MaxNumFOp, MaximumOp>(),
         listOp<arith::MinimumFOp, MinimumOp>(),
         listOp<arith::MinNumFOp, MinimumOp>(),
         listOp<arith::SelectOp, SelectOp>(),
         listOp<math::AbsFOp, AbsOp>(),
         listOp<math::PowFOp, PowOp>(),
         listOp<math::RoundOp, RoundAwayOp>(),
         listOp<math::RoundEvenOp, RoundEvenOp>(),
         listOp<math::CeilOp, CeilOp>(),
         listOp<math::FloorOp, FloorOp>(),
         listOp<math::TruncOp, TruncOp>(),
         listOp<math::SqrtOp, SqrtOp>(),
         listOp<math::ExpOp, ExpOp>(),
         listOp<math::Exp2Op, Exp2Op>(),
         listOp<math::ExpM1Op, Expm1Op>(),
         listOp<math::LogOp, LogOp>(),
         listOp<math::Log2Op, Log2Op>(),
         listOp<math::Log10Op, Log10Op>(),
         listOp<math::Log1pOp, Log1pOp>(),
         listOp<math::SinOp, SinOp>(),
         listOp<math::CosOp, CosOp>(),
         listOp<math::TanOp, TanOp>(),
         listOp<math::AsinOp, AsinOp>(),
         listOp<math::AcosOp, AcosOp>(),
         listOp<math::AtanOp, AtanOp>(),
         listOp<math::Atan2Op, Atan2Op>(),
         listOp<math::SinhOp, SinhOp>(),
         listOp<math::CoshOp, CoshOp>(),
         listOp<math::TanhOp, TanhOp>(),
         listOp<math::AsinhOp, AsinhOp>(),
         listOp<math::AcoshOp, AcoshOp>(),
         listOp<math::AtanhOp, AtanhOp>(),
         listOp<math::ErfOp, ErfOp>(),
         listOp<math::ErfcOp, ErfcOp>(),
         listOp<arith::RemFOp>(),
         listOp<math::RsqrtOp>(),
         listOp<math::CbrtOp>(),
         listOp<math::FmaOp>(),
         listOp<math::CopySignOp>()});
  auto found = functions.find(name.getTypeID());
  return found == functions.end() ? nullptr : &found->second;
}

} // namespace tgraph
