#include "Dialect/Utils/Matrices.h"
#include "Families.h"
#include "Transforms/Utils/Shifts.h"

namespace tgraph {

namespace {
/// What the products that a determinant is a factor of do with it, from the least to the most.
enum class Fate : uint8_t {
  /// It ends in logarithms or divisors, which have no derivative where it is 0.
  Singular,
  /// It is used as it is.
  Plain,
  /// Other factors or a logarithm may bring it back into range.
  Rescaled
};
} // namespace

/// How many values are followed from one.
static constexpr size_t kMaxFollowed = 32;

/// Whether a sum or a multiple of `log` is soon an exponent.
static bool becomesExponent(Value log) {
  llvm::SetVector<Value> sums;
  sums.insert(log);
  for (size_t next = 0; next < std::min(sums.size(), kMaxFollowed); ++next)
    for (Operation *user : sums[next].getUsers()) {
      if (isa<ExpOp>(user))
        return true;
      if (isa<AddOp, SubOp, NegOp, MulOp, DivOp, CastOp>(user) || isSumAlongAxes(user) ||
          movesElements(user))
        sums.insert(user->getResult(0));
    }
  return false;
}

static bool isPoleAtZero(OpOperand &use) {
  Operation *user = use.getOwner();
  if (auto power = dyn_cast<PowOp>(user))
    return use.getOperandNumber() == 0 && Viewed(power.getRhs()).getNumber().value_or(1) < 0;
  return isa<LogOp>(user) || (isa<DivOp>(user) && use.getOperandNumber() == 1);
}

/// Whether `op` may give a number in range from one that is out of it.
static bool mayRescale(Operation *op) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return reduce.getCombiner() == Combiner::Mul;
  auto varies = [](Value operand) { return !Viewed(operand).getNumber(); };
  return isa<SqrtOp, PowOp>(op) ||
         (isa<MulOp, DivOp>(op) && llvm::count_if(op->getOperands(), varies) > 1);
}

static Fate findFate(Value det) {
  bool endsPlain = false;
  bool isRescaled = false;
  llvm::SetVector<Value> products;
  products.insert(det);
  for (size_t next = 0; next < products.size(); ++next) {
    if (next == kMaxFollowed)
      return Fate::Rescaled;
    for (OpOperand &use : products[next].getUses()) {
      Operation *user = use.getOwner();
      isRescaled |= isPoleAtZero(use) || mayRescale(user);
      if (isPoleAtZero(use))
        endsPlain |= isa<LogOp>(user) && becomesExponent(user->getResult(0));
      else if (mayRescale(user) || isa<MulOp, DivOp, AbsOp, NegOp, CastOp>(user) ||
               movesElements(user))
        products.insert(user->getResult(0));
      else
        endsPlain |= !isa<SignOp, DimOp, ShapeOp, EqOp, NeOp, LtOp, LeOp>(user);
    }
  }
  if (!endsPlain)
    return Fate::Singular;
  return isRescaled ? Fate::Rescaled : Fate::Plain;
}

/// det(a) -> det(a / c) * exp(n * log(c)), for a fixed c that leaves the first factor near 1.
static Value rescaleDeterminant(DetOp op, ArrayBuilder &arrays) {
  Value matrix = op.getMatrix();
  auto hold = [&](Value x) -> Value { return arrays.create<StopGradientOp>(x.getType(), x); };
  Value log = arrays.apply<SLogDetOp>(matrix).getLog();
  Value isFinite = arrays.make<LtOp>(arrays.make<AbsOp>(log), arrays.number(INFINITY, log));
  log = arrays.make<SelectOp>(isFinite, log, arrays.number(0, log));
  int64_t rowAxis = getRank(matrix) - 2;
  Value order = arrays.cast(arrays.dim(matrix, rowAxis), getElementType(matrix));
  Value scale = hold(arrays.make<ExpOp>(arrays.make<DivOp>(arrays.make<NegOp>(log), order)));
  Value scaled = arrays.make<MulOp>(matrix, spread(arrays, scale, {rowAxis, rowAxis + 1}, matrix));
  return arrays.make<MulOp>(arrays.apply<DetOp>(scaled).getResult(), arrays.make<ExpOp>(hold(log)));
}

static bool hasFixedScale(DetOp op) {
  auto product = op.getMatrix().getDefiningOp<MulOp>();
  return product && llvm::any_of(product.getInputs(),
                                 [](Value factor) { return Viewed(factor).is<StopGradientOp>(); });
}

/// `sign * exp(log)` has no derivative at a singular matrix, though the determinant has.
static Value exposeExponent(DetOp op, ArrayBuilder &arrays) {
  Fate fate = countDerivatives(op) == 0 ? Fate::Singular : findFate(op);
  if (fate == Fate::Singular)
    return splitDeterminant(op, arrays);
  return fate == Fate::Rescaled && !hasFixedScale(op) ? rescaleDeterminant(op, arrays) : Value();
}

static Value joinDeterminant(MulOp op, ArrayBuilder &arrays) {
  for (Value factor : op.getInputs()) {
    Value log = getOperandOf<ExpOp>(factor);
    auto parts = log ? log.getDefiningOp<SLogDetOp>() : SLogDetOp();
    if (!parts || log != parts.getLog() || !llvm::is_contained(op.getInputs(), parts.getSign()))
      continue;
    SmallVector<Value> factors = op.getInputs();
    factors.erase(llvm::find(factors, parts.getSign()));
    *llvm::find(factors, factor) = arrays.apply<DetOp>(parts.getMatrix());
    return arrays.make<MulOp>(factors);
  }
  return {};
}

void addSplittingRules(Rules &rules) {
  rules.add("split-determinant", exposeExponent,
            "no derivative, or a product that may be out of range");
}

void addJoiningRules(Rules &rules) {
  rules.add("join-determinant", joinDeterminant, "the sign and exp(log) of one `slogdet`");
}

} // namespace tgraph
