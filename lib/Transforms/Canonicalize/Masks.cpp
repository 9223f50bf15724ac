// The gradient of a select is masked to zero where its arm was not chosen, and then multiplied by
// that arm's derivative, which may be NaN there. The mask has to be applied last.
//
// One forward walk describes each masked value as conditions and what lies under them. An op that
// keeps zeros is repeated on what lies under, so each op is copied at most once.

#include "Masks.h"
#include "Analysis/ValueFacts.h"
#include "Conditions.h"
#include "Dialect/Utils/Views.h"

namespace tgraph {

namespace {
/// `select(guard, select(mask, raw, 0), 0)`.
struct Masked {
  bool isPending() const { return guard || mask; }
  bool isMasked() const { return isPending() || support; }

  Value raw;
  /// A scalar condition. Kept apart, it can wait until a loop over the tensor is over.
  const Condition *guard = nullptr;
  const Condition *mask = nullptr;
  /// Where this is false, `raw` is zero already. It becomes a mask if a product needs one.
  Value support = {};
  /// Whether the support takes a pass of its own over the data, which only a singularity is worth.
  bool isCostly = false;
};

class MaskMover {
public:
  explicit MaskMover(MLIRContext *context)
      : builder(context), arrays(builder, builder.getUnknownLoc()) {}

  void visit(Operation *op);

  size_t moved = 0;

private:
  Masked describe(Value value) const {
    auto found = known.find(value);
    return found == known.end() ? Masked{value} : found->second;
  }
  Value apply(Value condition, Value value) {
    return condition ? arrays.make<SelectOp>(condition, value, arrays.number(0, value)) : value;
  }
  Value apply(const Condition *condition, Value value) {
    return apply(condition ? condition->whole : Value(), value);
  }
  void restrict(Masked &masked, Value test, bool wanted = true) {
    const Condition *&condition = getRank(test) == 0 ? masked.guard : masked.mask;
    condition = conditions.get(arrays, condition, test, wanted);
  }
  /// Where a tensor may be other than zero, whatever its guard says. Null if that is not known.
  static Value getLiveElements(const Masked &masked) {
    if (masked.mask)
      return masked.mask->whole;
    return masked.support && getRank(masked.support) > 0 ? masked.support : Value();
  }

  Masked throughSelect(SelectOp op);
  Masked throughView(Operation *op);
  Masked throughProduct(Operation *op);
  Masked throughSum(Operation *op);
  Masked throughReduction(ReduceOp op);
  Masked throughDot(DotOp op);
  Masked throughWrite(Operation *op);

  OpBuilder builder;
  ArrayBuilder arrays;
  Conditions conditions;
  ValueFacts facts;
  DenseMap<Value, Masked> known;
};
} // namespace

Masked MaskMover::throughSelect(SelectOp op) {
  for (unsigned arm : {1, 2}) {
    if (matchScalar(op->getOperand(3 - arm)) == 0) {
      Masked masked = describe(op->getOperand(arm));
      restrict(masked, op.getCondition(), arm == 1);
      return masked;
    }
  }
  auto getLive = [&](Value arm) {
    Masked masked = describe(arm);
    const Condition *both = conditions.conjoin(arrays, masked.guard, masked.mask);
    return both || masked.isCostly ? (both ? both->whole : Value()) : masked.support;
  };
  Masked result{op};
  if (Value onTrue = getLive(op.getOnTrue()), onFalse = getLive(op.getOnFalse()); onTrue && onFalse)
    result.support = arrays.make<SelectOp>(op.getCondition(), onTrue, onFalse);
  return result;
}

Masked MaskMover::throughView(Operation *op) {
  Masked masked = describe(op->getOperand(0));
  if (!masked.isMasked())
    return masked;
  bool movesNothing = isa<CastOp, CheckOp>(op) || (keepsElementsInPlace(op) && getRank(masked.raw));
  masked.raw = masked.isPending() ? replay(arrays, op, masked.raw) : op->getResult(0);
  if (movesNothing)
    return masked;
  if (masked.support && getRank(masked.support) > 0)
    masked.support = replay(arrays, op, masked.support);
  if (const Condition *mask = std::exchange(masked.mask, nullptr))
    restrict(masked, replay(arrays, op, mask->whole));
  return masked;
}

Masked MaskMover::throughProduct(Operation *op) {
  SmallVector<Value> factors = op->getOperands();
  Masked product;
  auto isDivisor = [&](unsigned position) { return isa<DivOp>(op) && position == 1; };
  // How many operands could turn a zero into NaN at all, and how many through a singularity.
  auto isRisky = [&](unsigned position) {
    std::optional<double> number = matchScalar(op->getOperand(position));
    return !number || !std::isfinite(isDivisor(position) ? 1 / *number : *number);
  };
  auto isSingular = [&](unsigned position) {
    Value operand = op->getOperand(position);
    return !facts.isFinite(operand) || (isDivisor(position) && !facts.isPositive(operand));
  };
  auto positions = llvm::seq(op->getNumOperands());
  int64_t risky = llvm::count_if(positions, isRisky);
  int64_t singular = llvm::count_if(positions, isSingular);

  for (unsigned position : llvm::make_filter_range(positions, std::not_fn(isDivisor))) {
    Masked factor = describe(factors[position]);
    factors[position] = factor.raw;
    product.guard = conditions.conjoin(arrays, product.guard, factor.guard);
    product.mask = conditions.conjoin(arrays, product.mask, factor.mask);
    if (!factor.support)
      continue;
    if (!isa<AbsorbingMulOp>(op) &&
        (factor.isCostly ? singular > isSingular(position) : risky > isRisky(position))) {
      restrict(product, factor.support);
    } else {
      product.support = factor.support;
      product.isCostly = factor.isCostly;
    }
  }
  product.raw = product.isPending() ? rebuild(arrays, op, factors) : op->getResult(0);
  return product;
}

/// Conditions that all terms share stay pending. Beyond those, the sum is zero where all terms are.
Masked MaskMover::throughSum(Operation *op) {
  auto terms = llvm::map_to_vector(op->getOperands(), [&](Value term) { return describe(term); });
  Masked sum{op->getResult(0)};
  if (!llvm::all_of(terms, std::mem_fn(&Masked::isMasked)))
    return sum;
  sum.guard = Conditions::findShared(llvm::map_to_vector(terms, std::mem_fn(&Masked::guard)));
  sum.mask = Conditions::findShared(llvm::map_to_vector(terms, std::mem_fn(&Masked::mask)));

  SmallVector<Value> operands;
  SmallVector<Value> supports;
  for (const Masked &term : terms) {
    Value guard = Conditions::getRest(term.guard, sum.guard);
    Value mask = Conditions::getRest(term.mask, sum.mask);
    if (sum.isPending())
      operands.push_back(apply(guard, apply(mask, term.raw)));
    supports.push_back(guard || mask ? conjoin(arrays, guard, mask) : term.support);
    sum.isCostly |= !guard && !mask && term.isCostly;
  }
  if (sum.isPending())
    sum.raw = rebuild(arrays, op, operands);
  if (llvm::is_contained(supports, Value()) ||
      (supports.size() == 2 && areComplements(supports[0], supports[1])))
    return sum;
  for (Value support : supports)
    sum.support = sum.support ? arrays.make<OrOp>(sum.support, support) : support;
  return sum;
}

Masked MaskMover::throughReduction(ReduceOp op) {
  Masked terms = describe(op.getInput());
  if (op.getCombiner() != Combiner::Add || !terms.isMasked())
    return {op};
  Masked sum{terms.guard ? rebuild(arrays, op, apply(terms.mask, terms.raw)) : op, terms.guard,
             nullptr, terms.support, terms.isCostly};
  if (Value live = getLiveElements(terms)) {
    sum.support = arrays.reduce(Combiner::Or, live, op.getAxes());
    sum.isCostly = (!terms.mask && terms.isCostly) || !isUniformAlong(live, op.getAxes());
  }
  return sum;
}

/// A row or column that is all masked meets one of the other operand's, which is masked to match.
Masked MaskMover::throughDot(DotOp op) {
  std::array<Masked, 2> sides = {describe(op.getLhs()), describe(op.getRhs())};
  Masked product{op, conditions.conjoin(arrays, sides[0].guard, sides[1].guard)};
  if (!sides[0].isMasked() && !sides[1].isMasked())
    return product;
  auto operands =
      llvm::map_to_vector(sides, [&](Masked side) { return apply(side.mask, side.raw); });
  int64_t last = getRank(op.getType()) - 1;
  auto anyAlong = [&](Value live, int64_t axis) {
    return arrays.expandDims(arrays.reduce(Combiner::Or, live, axis), axis);
  };
  bool hasMaskedOther = false;
  for (unsigned side : {0, 1}) {
    Value live = getLiveElements(sides[side]);
    if (!live)
      continue;
    int64_t summed = last - side;
    int64_t kept = last - 1 + side;
    Value otherExtent = arrays.dim(op->getOperand(1 - side), summed);
    product.support = arrays.broadcast(anyAlong(live, summed), summed, otherExtent);
    product.isCostly = sides[side].isCostly || !isUniformAlong(live, summed);
    if (!op.getAbsorbing() && !facts.isFinite(op->getOperand(1 - side))) {
      Value needed = arrays.broadcast(arrays.transpose(anyAlong(live, kept)), summed, otherExtent);
      operands[1 - side] = apply(needed, operands[1 - side]);
      hasMaskedOther = true;
    }
  }
  if (product.guard || hasMaskedOther)
    product.raw = arrays.dot(operands[0], operands[1], op.getAbsorbing());
  return product;
}

/// The gradient of a read writes into zeros.
Masked MaskMover::throughWrite(Operation *op) {
  Masked written = describe(op->getOperand(1));
  Masked result{op->getResult(0)};
  if (!written.isMasked() || !isZeros(op->getOperand(0)))
    return result;
  result = {result.raw, written.guard, nullptr, written.support, written.isCostly};
  SmallVector<Value> operands = op->getOperands();
  if (written.guard) {
    operands[1] = apply(written.mask, written.raw);
    result.raw = rebuild(arrays, op, operands);
  }
  if (Value live = getLiveElements(written)) {
    operands[0] = arrays.fillLike(arrays.truth(false), operands[0]);
    operands[1] = live;
    result.support = rebuild(arrays, op, operands);
    result.isCostly = (!written.mask && written.isCostly) || isa<ScatterOp>(op);
  }
  return result;
}

void MaskMover::visit(Operation *op) {
  bool isMove = movesElements(op) || isa<CastOp>(op);
  bool mayBeMasked = isa<SelectOp>(op) || llvm::any_of(op->getOperands(), [&](Value operand) {
                       return known.contains(operand);
                     });
  // Python's integers make `switch(c, 1, 0)` a mask of integers, until it is cast.
  if (!mayBeMasked || op->getNumResults() != 1 ||
      !(isMove || isa<SelectOp>(op) || isFloat(op->getResult(0))))
    return;
  builder.setInsertionPoint(op);
  arrays.location = op->getLoc();
  Value result = op->getResult(0);
  Masked masked =
      llvm::TypeSwitch<Operation *, Masked>(op)
          .Case([&](SelectOp select) { return throughSelect(select); })
          .Case<MulOp, AbsorbingMulOp, DivOp, NegOp>([&](auto) { return throughProduct(op); })
          .Case<AddOp, SubOp>([&](auto) { return throughSum(op); })
          .Case([&](ReduceOp reduce) { return throughReduction(reduce); })
          .Case([&](DotOp dot) { return throughDot(dot); })
          .Case<IncSubtensorOp, ScatterOp>([&](auto) { return throughWrite(op); })
          .Default([&](auto) { return isMove ? throughView(op) : Masked{result}; });
  if (!masked.isMasked())
    return;
  // A select or a view is cheap, and stays for those who want it as it is.
  if (!isMove && !isa<SelectOp>(op) && masked.raw != result) {
    Value replacement = apply(masked.guard, apply(masked.mask, masked.raw));
    facts.inherit(result, replacement);
    result.replaceAllUsesWith(replacement);
    result = replacement;
    ++moved;
  }
  known[result] = masked;
}

size_t applyMasksLast(Operation *root) {
  MaskMover mover(root->getContext());
  root->walk([&](Operation *op) { mover.visit(op); });
  return mover.moved;
}

} // namespace tgraph
