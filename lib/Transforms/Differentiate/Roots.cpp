// A root has a pole at 0, which a product or a power of it may not have: sqrt(v) * y * sqrt(v) is
// modelled as v * y, and the cube of a norm as a power of its sum of squares.

#include "Analysis/ValueFacts.h"
#include "Dialect/Utils/Algebra.h"
#include "Models.h"

namespace tgraph {

static bool isWhole(double number) { return number == std::round(number); }

static ComplexUnaryOp getModulus(Value value) {
  auto op = value.getDefiningOp<ComplexUnaryOp>();
  bool isModulus =
      op && op.getFunction() == UnaryComplexFunction::Abs && value == op.getRealResult();
  return isModulus ? op : ComplexUnaryOp();
}

namespace {
struct Power {
  Viewed base;
  double exponent;
  /// Whether it is a power of the base's magnitude.
  bool isEven = false;
  /// Whether some part of it has an infinite slope where the base is 0.
  bool hasPole = false;
  /// How many roots and powers went into it.
  unsigned steps = 0;
};

class RootModeller {
public:
  explicit RootModeller(Block &body) : models(body) {}

  size_t run();

private:
  bool expand(const Power &power, SmallVectorImpl<Power> &pending, double &coefficient);
  Value modelProduct(Operation *op);
  Value modelCrossing(Operation *op, double exponent);
  Value modelUnknownPower(Operation *op);
  Value modelModulus(ComplexUnaryOp op);
  Value modelInnerProduct(DotOp op);

  Models models;
  ValueFacts facts;
};
} // namespace

/// Writes a power of a power, or of a product, in terms of what is inside.
bool RootModeller::expand(const Power &power, SmallVectorImpl<Power> &pending,
                          double &coefficient) {
  const Viewed &base = power.base;
  if (!models.isActive(base.getSource()) || models.lookup(base.getSource()) || power.isEven)
    return false;
  double inner = base.is<SqrtOp>()  ? 0.5
                 : base.is<PowOp>() ? base.getOperand(1).getNumber().value_or(0)
                                    : 0;
  if (inner > 0) {
    pending.push_back({base.getOperand(0), inner * power.exponent,
                       std::fmod(inner, 2) == 0 && !isWhole(power.exponent),
                       power.hasPole || inner < 1, power.steps + 1});
    return true;
  }
  if (!base.is<MulOp, DivOp, NegOp>())
    return false;
  Product product = Product::of(base);
  auto factors = llvm::concat<Viewed>(product.numerators, product.denominators);
  auto isSigned = [&](const Viewed &factor) { return !facts.isNonNegative(factor.getSource()); };
  double scale = std::pow(product.getCoefficient(), power.exponent);
  if (llvm::is_contained(factors, base) || !std::isnormal(scale) ||
      (!isWhole(power.exponent) && llvm::any_of(factors, isSigned)))
    return false;
  coefficient *= scale;
  for (const Viewed &factor : product.numerators)
    pending.push_back({factor, power.exponent, false, power.hasPole, power.steps});
  for (const Viewed &factor : product.denominators)
    pending.push_back({factor, -power.exponent, false, power.hasPole, power.steps});
  return true;
}

static Formula raise(ArrayBuilder &arrays, const Power &power) {
  // 3 * (1 / 3) must count as 1.
  double nearest = std::round(power.exponent);
  double exponent = std::abs(power.exponent - nearest) < 1e-7 ? nearest : power.exponent;
  Formula base(arrays, power.base.build(arrays));
  if (ComplexUnaryOp modulus = getModulus(power.base.getSource()); modulus && exponent >= 2) {
    auto square = [&](Value part) {
      return apply<PowOp>(base.with(power.base.withSource(part).build(arrays)), 2);
    };
    return apply<PowOp>(square(modulus.getReal()) + square(modulus.getImaginary()), exponent / 2);
  }
  if (power.isEven && std::fmod(exponent, 2) != 0)
    base = apply<AbsOp>(base);
  if (exponent == 1 || exponent == 2)
    return exponent == 1 ? base : base * base;
  return apply<PowOp>(base, exponent);
}

Value RootModeller::modelProduct(Operation *op) {
  Value result = op->getResult(0);
  double coefficient = 1;
  SmallVector<Power> powers;
  SmallVector<Power> pending = {{result, 1}};
  for (unsigned left = kNearOperands; !pending.empty();) {
    Power power = pending.pop_back_val();
    if (left > 0 && expand(power, pending, coefficient)) {
      --left;
      continue;
    }
    if (getModulus(power.base.getSource()))
      power = {power.base, power.exponent, false, true, power.steps + 1};
    auto *same = llvm::find_if(powers, [&](const Power &other) {
      return other.base == power.base && other.isEven == power.isEven;
    });
    if (same == powers.end())
      powers.push_back(power);
    else
      *same = {same->base, same->exponent + power.exponent, same->isEven,
               same->hasPole || power.hasPole, same->steps + power.steps};
  }
  if (llvm::none_of(powers, [&](const Power &power) {
        Value base = power.base.getSource();
        return power.hasPole && power.steps > 1 && power.exponent > 0.9 && models.isActive(base) &&
               !facts.isPositive(base);
      }))
    return {};
  ArrayBuilder &arrays = models.before(op);
  Formula model(arrays, arrays.number(coefficient, result));
  for (const Power &power : powers)
    model = model * raise(arrays, power);
  return model;
}

/// Where two factors under a root vanish, the slope in each is 0, and yet sqrt(x * abs(x)) has a
/// slope of 1. As a product of roots it shows its poles.
Value RootModeller::modelCrossing(Operation *op, double exponent) {
  Viewed radicand = op->getOperand(0);
  if (exponent > 0.5 || !radicand.is<MulOp, DivOp, NegOp>())
    return {};
  Product others = Product::of(radicand);
  SmallVector<Power> powers;
  llvm::erase_if(others.numerators, [&](const Viewed &factor) {
    if (!models.isActive(factor.getSource()) || facts.isPositive(factor.getSource()))
      return false;
    auto *same = llvm::find_if(powers, [&](const Power &power) { return power.base == factor; });
    (same == powers.end() ? powers.emplace_back(factor, 0) : *same).exponent += exponent;
    return true;
  });
  if (powers.size() < 2)
    return {};
  ArrayBuilder &arrays = models.before(op);
  Formula x(arrays, op->getOperand(0));
  Formula zeros = x.with(0.0);
  Formula roots = apply<PowOp>(apply<AbsOp>(x.with(others.build(arrays, x))), exponent);
  for (const Power &power : powers) {
    Formula factor = x.with(power.base.build(arrays));
    Formula isZero = apply<EqOp>(fixed(factor), 0);
    zeros = zeros + x.with(arrays.cast(isZero, getElementType(x)));
    // The bars would hide the pole of a root at 0.
    Formula size = apply<AbsOp>(factor);
    roots = roots * apply<PowOp>(power.exponent < 1 ? apply<SelectOp>(isZero, factor, size) : size,
                                 power.exponent);
  }
  Formula crosses = apply<AndOp>(apply<LtOp>(1, zeros), apply<EqOp>(fixed(x), 0));
  return apply<SelectOp>(crosses, roots, x.with(rebuild(arrays, op, op->getOperands())));
}

/// (x ** p) ** q is x ** (p * q) at 0, whatever p turns out to be.
Value RootModeller::modelUnknownPower(Operation *op) {
  Viewed square = getSquared(Viewed(op->getResult(0)));
  Viewed inner = isa<PowOp>(op) ? Viewed(op->getOperand(0)) : square;
  if (!inner.is<PowOp>() || inner.getOperand(1).getNumber() ||
      !models.isActive(inner.getOperand(0).getSource()) ||
      facts.isPositive(inner.getOperand(0).getSource()))
    return {};
  ArrayBuilder &arrays = models.before(op);
  Formula x(arrays, inner.getOperand(0).build(arrays));
  Formula power = x.with(inner.getOperand(1).build(arrays)) *
                  (square ? x.with(2.0) : x.with(op->getOperand(1)));
  return apply<SelectOp>(apply<EqOp>(fixed(x), 0), apply<PowOp>(x, power),
                         x.with(rebuild(arrays, op, op->getOperands())));
}

/// As a root, whose pole shows.
Value RootModeller::modelModulus(ComplexUnaryOp op) {
  Formula real(models.before(op), op.getReal());
  Formula imaginary = real.with(op.getImaginary());
  Formula size = apply<MaximumOp>(apply<AbsOp>(real), apply<AbsOp>(imaginary));
  Formula unit = fixed(apply<SelectOp>(apply<EqOp>(size, 0), 1, size));
  auto square = [&](Formula part) { return apply<PowOp>(part / unit, 2); };
  return unit * apply<SqrtOp>(square(real) + square(imaginary));
}

/// As a sum of products, in which roots and squares can be seen to meet.
Value RootModeller::modelInnerProduct(DotOp op) {
  auto isPower = [&](const Viewed &own) {
    return models.isActive(own.getSource()) && (own.is<SqrtOp, PowOp>() || getSquared(own));
  };
  Value side = Viewed(op.getLhs()).getSource();
  bool isNorm = side == Viewed(op.getRhs()).getSource() && side.getDefiningOp() &&
                llvm::any_of(op->getUsers(), [](Operation *view) {
                  return llvm::any_of(view->getUsers(), llvm::IsaPred<SqrtOp, PowOp>);
                });
  if (getShape(op) != ArrayRef<int64_t>{1, 1} || op.getAbsorbing() ||
      !(isNorm || llvm::all_of(op->getOperands(), isPower)))
    return {};
  ArrayBuilder &arrays = models.before(op);
  Value other = arrays.transpose(op.getRhs());
  Value terms = arrays.make<MulOp>(op.getLhs(), Viewed(other) == op.getLhs() ? op.getLhs() : other);
  models.addPart(terms);
  Value joined = modelProduct(terms.getDefiningOp());
  models.before(op);
  return arrays.expandDims(arrays.reduce(Combiner::Add, joined ? joined : terms, 1), 1);
}

size_t RootModeller::run() {
  // The values that are made of a root by products and powers alone.
  DenseSet<Value> rooted;
  for (Operation *op : models.ops) {
    Value result = op->getResult(0);
    bool isAfterRoot =
        llvm::any_of(op->getOperands(), [&](Value operand) { return rooted.contains(operand); });
    double power = isa<PowOp>(op) ? matchScalar(op->getOperand(1)).value_or(0) : 0;
    bool isRoot = isa<SqrtOp>(op) || (power > 0 && power < 1);
    Value model;
    if (ComplexUnaryOp modulus = getModulus(result))
      model = modelModulus(modulus);
    else if (auto dot = dyn_cast<DotOp>(op))
      model = modelInnerProduct(dot);
    else if (isRoot || (isAfterRoot && isa<MulOp, DivOp, PowOp>(op)))
      model = modelProduct(op);
    if (!model && isa<MulOp, PowOp>(op))
      model = modelUnknownPower(op);
    if (!model && isRoot)
      model = modelCrossing(op, isa<SqrtOp>(op) ? 0.5 : power);
    if (model)
      models.add(result, model);
    if (isRoot || getModulus(result) ||
        (isAfterRoot && (isa<MulOp, DivOp, NegOp, PowOp, CastOp>(op) || movesElements(op))))
      rooted.insert(result);
  }
  return models.apply();
}

size_t modelRoots(Block &body) { return RootModeller(body).run(); }

} // namespace tgraph
