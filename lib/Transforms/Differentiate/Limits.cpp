// A function may be smooth where one of its steps is infinite: exp(log(w) + a) and 1 / (1 + k / x)
// at 0. Dividing the quantity that vanishes by its own size, held fixed, gives a factor that is 1,
// or 0 at the pole, and has all of its derivatives. The pole then cancels on paper, and what is
// left is in range whatever the size was.

#include "Analysis/BottomUp.h"
#include "Analysis/ValueFacts.h"
#include "Dialect/Utils/Algebra.h"
#include "Models.h"
#include "Transforms/Utils/Shifts.h"

#include <numbers>

namespace tgraph {

/// A quotient below this is far from its pole, and has more digits as it is written.
static constexpr double kLargeQuotient = 1024;

namespace {
/// `top / bottom`, or for a logarithm `log(top / bottom) + rest`. Null stands for a factor of 1.
struct Parts {
  Value top = {}, bottom = {}, rest = {};
};

class LimitModeller {
public:
  explicit LimitModeller(Block &body) : models(body) {}

  size_t run();

private:
  bool mayVanish(Value value) { return models.isActive(value) && !facts.isPositive(value); }
  /// The model of a sum of exponentials has weights, where the sum itself has none.
  Value resolve(Value value) const {
    return weighted.contains(models.lookup(value)) ? models.lookup(value) : value;
  }

  bool hasPole(Operation *op);
  Parts getFraction(Value value);
  Parts makeFraction(Value value);
  Value modelQuotient(Operation *op);

  bool hasWeight(Operation *op);
  Parts getWeights(Value value);
  Parts makeWeights(Value value);
  Parts weighLogarithm(Operation *op);
  Formula exponentiate(Formula exponent, Value shift = {}, Value isFlipped = {});
  Value modelSum(Operation *op);
  Value modelExponential(Operation *op);
  Value modelRoot(Operation *op);

  Models models;
  ValueFacts facts;
  /// The values that have a fraction, and those that have weights.
  DenseSet<Value> fractional, weighted;
  DenseMap<Value, Parts> fractions, weights;
};
} // namespace

static Formula orOne(Formula like, Value factor) {
  return factor ? like.with(factor) : like.with(1.0);
}

static Value multiplyFactors(ArrayBuilder &arrays, Value a, Value b) {
  return a && b ? arrays.make<MulOp>(a, b) : a ? a : b;
}

/// 1 where `x` is 0, and otherwise `x` held fixed.
static Formula getUnit(Formula x) { return fixed(apply<SelectOp>(apply<EqOp>(x, 0), 1, x)); }

/// `(top / bottom) ** power`, with no power that is negative.
static Parts raiseParts(const Parts &parts, Formula power) {
  Formula isNegative = apply<LtOp>(power, 0);
  Formula size = apply<SelectOp>(isNegative, -power, power);
  auto raise = [&](Value own, Value other) -> Value {
    Formula base = apply<SelectOp>(isNegative, orOne(power, other), orOne(power, own));
    if (auto inner = base.value.getDefiningOp<PowOp>())
      return apply<PowOp>(base.with(inner->getOperand(0)), base.with(inner->getOperand(1)) * size);
    return matchScalar(base) == 1 ? Value() : apply<PowOp>(base, size).value;
  };
  return {raise(parts.top, parts.bottom), raise(parts.bottom, parts.top)};
}

//===----------------------------------------------------------------------===//
// Quotients
//===----------------------------------------------------------------------===//

/// Whether `value` has one reader, or is odds that are read as in r / (1 + r).
static bool staysInOneFormula(Value value) {
  auto readers = llvm::filter_to_vector(value.getUsers(), std::not_fn(llvm::IsaPred<DimOp>));
  auto isShare = [&](Operation *reader) {
    Operation *sum = isa<DivOp>(reader) ? reader->getOperand(1).getDefiningOp() : reader;
    return isa_and_present<AddOp>(sum) && llvm::is_contained(sum->getOperands(), value) &&
           llvm::all_of(sum->getUsers(), llvm::IsaPred<DivOp, DimOp>);
  };
  return llvm::all_equal(readers) || llvm::all_of(readers, isShare);
}

static bool isReciprocalPower(Operation *op) {
  return isa<PowOp>(op) &&
         (matchScalar(op->getOperand(1)).value_or(0) < 0 || Viewed(op->getOperand(1)).is<NegOp>());
}

/// Only as far as one formula goes, in which each step has one use, and which divides by something
/// that is not a sum. Models of all that any quotient leads to would multiply the work.
bool LimitModeller::hasPole(Operation *op) {
  auto isFractional = [&](Value operand) { return fractional.contains(operand); };
  auto isPole = [&](Value divisor) { return mayVanish(divisor) && !Viewed(divisor).is<AddOp>(); };
  if (isa<DivOp>(op))
    return isPole(op->getOperand(1)) ||
           (isFractional(op->getOperand(0)) && !isFractional(op->getOperand(1)));
  if (isReciprocalPower(op))
    return isPole(op->getOperand(0));
  if (isa<AddOp, SubOp, MulOp>(op))
    return op->getNumOperands() <= 4 && llvm::any_of(op->getOperands(), isFractional);
  return (isa<NegOp, PowOp, SqrtOp, AbsOp>(op) || arrangesAxes(op) || keepsElementsInPlace(op)) &&
         isFractional(op->getOperand(0));
}

Parts LimitModeller::makeFraction(Value value) {
  if (!fractional.contains(value))
    return {value};
  Operation *op = value.getDefiningOp();
  ArrayBuilder &arrays = models.after(value);
  Formula y(arrays, value);
  Parts first = fractions.at(op->getOperand(0));
  if (isa<DivOp>(op) || isReciprocalPower(op)) {
    Formula x = y.with(op->getOperand(isa<DivOp>(op) ? 1 : 0));
    if (!mayVanish(x))
      return {y.with(first.top) / x, first.bottom};
    Formula isNear = apply<LtOp>(kLargeQuotient, apply<AbsOp>(y));
    Formula unit = apply<SelectOp>(isNear, getUnit(x), x);
    Formula factor = apply<SelectOp>(isNear, x / unit, 1);
    if (isa<DivOp>(op))
      return {y.with(first.top) / unit, multiplyFactors(arrays, first.bottom, factor)};
    Formula power = y.with(op->getOperand(1));
    return {apply<PowOp>(unit, power), apply<PowOp>(factor, -power)};
  }
  if (isa<PowOp>(op)) {
    Formula power = y.with(op->getOperand(1));
    Parts raised = raiseParts({{}, first.bottom}, power);
    return {multiplyFactors(arrays, apply<PowOp>(y.with(first.top), power), raised.top),
            raised.bottom};
  }
  if (!isa<ElementOp>(op))
    return {replay(arrays, op, first.top), replay(arrays, op, first.bottom)};
  if (op->getNumOperands() == 1)
    return {rebuild(arrays, op, first.top),
            isa<NegOp>(op) ? first.bottom : rebuild(arrays, op, first.bottom)};
  for (Value operand : op->getOperands().drop_front()) {
    auto [top, bottom, _] = fractions.at(operand);
    if (!isa<MulOp>(op)) {
      first.top = multiplyFactors(arrays, first.top, bottom);
      top = multiplyFactors(arrays, top, first.bottom);
    }
    first = {rebuild(arrays, op, {first.top, top}), multiplyFactors(arrays, first.bottom, bottom)};
  }
  return first;
}

Parts LimitModeller::getFraction(Value value) {
  auto getSources = [&](Value own) {
    return fractional.contains(own)
               ? llvm::to_vector(ValueRange(own.getDefiningOp()->getOperands()))
               : SmallVector<Value>();
  };
  return deriveBottomUp(value, fractions, getSources, [&](Value own) { return makeFraction(own); });
}

Value LimitModeller::modelQuotient(Operation *op) {
  double power = isa<PowOp>(op) ? matchScalar(op->getOperand(1)).value_or(0) : -1;
  if (!isa<DivOp, PowOp, AtanOp>(op) || !(power < 0) ||
      !fractional.contains(op->getOperand(isa<DivOp>(op) ? 1 : 0)))
    return {};
  Parts whole = getFraction(op->getOperand(isa<DivOp>(op) ? 1 : 0));
  Parts part = isa<DivOp>(op) ? getFraction(op->getOperand(0)) : Parts();
  ArrayBuilder &arrays = models.before(op);
  Formula top(arrays, whole.top);
  Formula bottom = orOne(top, whole.bottom);
  if (isa<AtanOp>(op))
    return apply<Atan2Op>(top, bottom);
  if (isa<PowOp>(op))
    return apply<PowOp>(bottom, -power) * apply<PowOp>(top, power);
  return top.with(part.top) * bottom / top.with(multiplyFactors(arrays, top, part.bottom));
}

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

/// As in a product through logarithms. Any other sum, such as a likelihood in a mixture, would pay
/// for a product of all its terms.
static bool isExponent(Operation *sum) {
  for (Operation *op = sum; op->hasOneUse();) {
    op = *op->user_begin();
    if (!isa<MulOp, DivOp, NegOp, CastOp>(op))
      return isa<ExpOp>(op);
  }
  return false;
}

/// Whether each element of the result is one of an operand's.
static bool picksElements(Operation *op) {
  auto update = op->getAttrOfType<UpdateAttr>("update");
  return isa<SelectOp, JoinOp, MakeVectorOp>(op) || (update && update.getValue() == Update::Set);
}

bool LimitModeller::hasWeight(Operation *op) {
  auto isWeighted = [&](Value operand) { return weighted.contains(resolve(operand)); };
  if (Value model = getModel(op))
    return isWeighted(model);
  if (isa<LogOp>(op))
    return mayVanish(op->getOperand(0));
  if (isa<Log1pOp, Log1mexpOp>(op))
    return !facts.isNonNegative(op->getOperand(0));
  if (auto sum = dyn_cast<ReduceOp>(op))
    return sum.getCombiner() == Combiner::Add && isWeighted(sum.getInput()) && isExponent(sum);
  if (isa<MulOp, AbsorbingMulOp>(op))
    return llvm::count_if(op->getOperands(), isWeighted) == 1;
  if (isa<AddOp, SubOp>(op) || picksElements(op))
    return llvm::any_of(op->getOperands(), isWeighted);
  return (isa<NegOp, AbsOp, DivOp>(op) || movesElements(op) || isFloatCast(op)) &&
         isWeighted(op->getOperand(0));
}

Parts LimitModeller::weighLogarithm(Operation *op) {
  Parts fraction = isa<LogOp>(op) ? getFraction(op->getOperand(0)) : Parts{op->getOperand(0)};
  Formula y(models.after(op->getResult(0)), op->getResult(0));
  Formula x = y.with(fraction.top);
  Formula weight = isa<LogOp>(op) ? x : isa<Log1pOp>(op) ? x + 1 : -apply<Expm1Op>(x);
  Formula unit = getUnit(weight);
  Formula rest = fraction.bottom ? apply<LogOp>(unit) : dropWhere(apply<EqOp>(weight, 0), y);
  return {apply<SelectOp>(apply<IsInfOp>(weight), 1, weight / unit), fraction.bottom, fixed(rest)};
}

Parts LimitModeller::makeWeights(Value value) {
  if (!weighted.contains(value))
    return {.rest = value};
  Operation *op = value.getDefiningOp();
  if (isa<LogOp, Log1pOp, Log1mexpOp>(op))
    return weighLogarithm(op);
  if (Value model = getModel(op))
    return weights.at(resolve(model));
  ArrayBuilder &arrays = models.after(value);
  Formula y(arrays, value);
  auto parts = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return weighted.contains(resolve(operand)) ? weights.at(resolve(operand))
                                               : Parts{.rest = operand};
  });
  auto getAll = [&](Value Parts::*member) {
    return llvm::map_to_vector(llvm::zip(parts, op->getOperands()), [&](auto pair) {
      auto [own, operand] = pair;
      Value part = isFloat(operand) ? orOne(y.with(operand), own.*member) : operand;
      return isa<ElementOp>(op) ? part : arrays.fillLike(part, operand);
    });
  };
  auto mapParts = [&](function_ref<Value(Value Parts::*)> build) {
    auto ifAny = [&](Value Parts::*member) {
      return llvm::any_of(parts, [&](const Parts &own) { return !!(own.*member); }) ? build(member)
                                                                                    : Value();
    };
    return Parts{ifAny(&Parts::top), ifAny(&Parts::bottom), build(&Parts::rest)};
  };
  if (picksElements(op))
    return mapParts([&](Value Parts::*member) { return rebuild(arrays, op, getAll(member)); });
  if (auto sum = dyn_cast<ReduceOp>(op))
    return mapParts([&](Value Parts::*member) {
      return arrays.reduce(member == &Parts::rest ? Combiner::Add : Combiner::Mul,
                           arrays.fillLike(parts[0].*member, sum.getInput()), sum.getAxes());
    });
  if (!isa<ElementOp>(op) || isa<CastOp>(op))
    return mapParts([&](Value Parts::*member) { return replay(arrays, op, parts[0].*member); });

  if (isa<AbsOp>(op)) {
    Formula sign = apply<SignOp>(y.with(op->getOperand(0)));
    Parts raised = raiseParts(parts[0], sign);
    return {raised.top, raised.bottom, sign * y.with(parts[0].rest)};
  }

  Parts result;
  SmallVector<Value> factors;
  for (auto [position, own] : llvm::enumerate(parts)) {
    bool isInverted = isa<NegOp>(op) || (isa<SubOp>(op) && position == 1);
    if (isa<MulOp, AbsorbingMulOp, DivOp>(op) &&
        (isa<DivOp>(op) ? position == 1 : !weighted.contains(resolve(op->getOperand(position))))) {
      own.rest = op->getOperand(position);
      factors.push_back(isa<DivOp>(op) ? 1 / y.with(own.rest) : own.rest);
      continue;
    }
    result.top = multiplyFactors(arrays, result.top, isInverted ? own.bottom : own.top);
    result.bottom = multiplyFactors(arrays, result.bottom, isInverted ? own.top : own.bottom);
  }
  if (!factors.empty())
    result = raiseParts(result, y.with(arrays.make<MulOp>(factors)));
  result.rest = rebuild(arrays, op, getAll(&Parts::rest));
  return result;
}

Parts LimitModeller::getWeights(Value value) {
  auto getSources = [&](Value own) {
    SmallVector<Value> sources;
    if (weighted.contains(own) && !isa<LogOp, Log1pOp, Log1mexpOp>(own.getDefiningOp()))
      for (Value operand : own.getDefiningOp()->getOperands())
        sources.push_back(resolve(operand));
    return sources;
  };
  return deriveBottomUp(resolve(value), weights, getSources,
                        [&](Value own) { return makeWeights(own); });
}

/// exp(exponent - shift), or exp(-exponent) where it is flipped. The weights must have been made.
Formula LimitModeller::exponentiate(Formula exponent, Value shift, Value isFlipped) {
  Parts parts = getWeights(exponent);
  Formula rest = exponent.with(parts.rest);
  Formula top = orOne(rest, parts.top);
  Formula bottom = orOne(rest, parts.bottom);
  auto pick = [&](Formula own, Formula other) {
    return isFlipped ? apply<SelectOp>(rest.with(isFlipped), other, own) : own;
  };
  return chain(pick(top, bottom) / pick(bottom, top),
               apply<ExpOp>(pick(rest, -rest) - rest.with(shift)));
}

/// For logaddexp, and for the ops that sum exponentials along axes.
Value LimitModeller::modelSum(Operation *op) {
  ArrayBuilder &arrays = models.before(op);
  Formula x(arrays, op->getOperand(0));
  ArrayRef<int64_t> axes =
      llvm::TypeSwitch<Operation *, ArrayRef<int64_t>>(op)
          .Case<LogSumExpOp, SoftmaxOp, LogSoftmaxOp>([](auto own) { return own.getAxes(); })
          .Default(ArrayRef<int64_t>());
  Formula largest = x.with(arrays.reduce(Combiner::Maximum, x, axes));
  for (Value other : op->getOperands().drop_front())
    largest = apply<MaximumOp>(largest, x.with(other));
  Formula shift = fixed(dropWhere(apply<IsInfOp>(largest), largest));
  Formula terms = x.with(Value());
  for (Value exponent : op->getOperands())
    terms = terms + exponentiate(x.with(exponent), spreadAlong(shift, axes, x));
  Formula total = sumAlong(terms.with(arrays.fillLike(terms, x)), axes);
  if (isa<SoftmaxOp>(op))
    return terms / spreadAlong(total, axes, x);

  // A mixture of mixtures has this for a weight.
  Formula log = apply<LogOp>(total);
  Formula whole = log + shift;
  models.addPart(total);
  weighted.insert_range(std::array{log.value, whole.value});
  return isa<LogSoftmaxOp>(op) ? x - spreadAlong(whole, axes, x) : whole;
}

Value LimitModeller::modelExponential(Operation *op) {
  if (!isa<ExpOp, Expm1Op, SigmoidOp, TanhOp, SoftplusOp, Log1mexpOp, LogAddExpOp, LogSumExpOp,
           SoftmaxOp, LogSoftmaxOp>(op) ||
      llvm::none_of(op->getOperands(), [&](Value own) { return weighted.contains(resolve(own)); }))
    return {};
  llvm::for_each(op->getOperands(), [&](Value operand) { getWeights(operand); });
  if (isa<LogAddExpOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op))
    return modelSum(op);
  Formula x(models.before(op), op->getOperand(0));
  if (isa<ExpOp, Expm1Op>(op))
    return exponentiate(x) - (isa<Expm1Op>(op) ? 1 : 0);
  if (isa<Log1mexpOp>(op))
    return apply<SelectOp>(apply<LtOp>(x, -std::numbers::ln2), apply<Log1pOp>(-exponentiate(x)),
                           apply<Log1mexpOp>(x));
  Formula isPositive = apply<LtOp>(0, x);
  Formula small = exponentiate(x, {}, isPositive);
  if (isa<SoftplusOp>(op))
    return keepWhere(isPositive, x) + apply<Log1pOp>(small);
  if (isa<TanhOp>(op)) {
    Formula size = (1 - small * small) / (small * small + 1);
    return apply<SelectOp>(isPositive, size, -size);
  }
  Formula share = small / (small + 1);
  return apply<SelectOp>(isPositive, 1 - share, share);
}

/// The root of a squared weight is that weight, and not its size: it has one side only.
Value LimitModeller::modelRoot(Operation *op) {
  double power = isa<PowOp>(op) ? matchScalar(op->getOperand(1)).value_or(0) : 0.5;
  Value exponent = isa<SqrtOp, PowOp>(op) ? getOperandOf<ExpOp>(op->getOperand(0)) : Value();
  if (!exponent || !(power > 0 && power < 1) || !weighted.contains(resolve(exponent)))
    return {};
  getWeights(exponent);
  Formula x(models.before(op), exponent);
  Value scaled = power * x;
  weighted.insert(scaled);
  getWeights(scaled);
  models.before(op);
  return exponentiate(x.with(scaled));
}

size_t LimitModeller::run() {
  for (Operation *op : models.ops) {
    if (op->getNumResults() != 1 || op->getNumOperands() == 0)
      continue;
    Value result = op->getResult(0);
    if (hasPole(op) && staysInOneFormula(result))
      fractional.insert(result);
    if (hasWeight(op))
      weighted.insert(result);
    if (Value quotient = modelQuotient(op)) {
      models.add(result, quotient);
    } else if (Value root = modelRoot(op)) {
      models.add(result, root);
    } else if (Value exponential = modelExponential(op)) {
      models.add(result, exponential);
      facts.allowZero(result);
    }
  }
  return models.apply();
}

size_t modelLimits(Block &body) { return LimitModeller(body).run(); }

} // namespace tgraph
