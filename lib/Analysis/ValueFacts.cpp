#include "ValueFacts.h"

#include "BottomUp.h"
#include "Dialect/Utils/Algebra.h"

using namespace tgraph;

using Sign = ElementFacts::Sign;

/// The operands whose signs say something of the result's.
static SmallVector<Value> getSignedOperands(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !isFloat(value))
    return {};
  if (isa<CustomDerivativeOp>(op))
    return {op->getOperand(cast<OpResult>(value).getResultNumber())};
  Sign rule = getSignRule(op);
  if (rule == Sign::Any || rule == Sign::Positive)
    return {};
  return llvm::filter_to_vector(op->getOperands().take_front(rule == Sign::First ? 1 : SIZE_MAX),
                                isFloat);
}

ValueFacts::Bound ValueFacts::deriveSign(Value value) const {
  Operation *op = value.getDefiningOp();
  if (!op || !isFloat(value))
    return Bound::None;
  Sign rule = getSignRule(op);
  if (rule == Sign::Positive)
    return Bound::Positive;
  SmallVector<Value> operands = getSignedOperands(value);
  // An exponential has a derivative of its own because its exponent may be infinite.
  if (isa<CustomDerivativeOp>(op) && getSignRule(operands[0].getDefiningOp()) == Sign::Positive)
    return Bound::NonNegative;
  auto bounds = llvm::map_to_vector(operands, [&](Value operand) { return signs.at(operand); });
  for (Number number : readNumbers(value).value_or(Numbers()))
    bounds.push_back(number.real() > 0    ? Bound::Positive
                     : number.real() == 0 ? Bound::NonNegative
                                          : Bound::None);
  if (bounds.empty())
    return Bound::None;
  auto [least, most] = std::ranges::minmax(bounds);
  if (rule == Sign::Magnitude || getSquared(value))
    return std::max(least, Bound::NonNegative);
  return rule == Sign::Greatest || (rule == Sign::Sum && least != Bound::None) ? most : least;
}

ValueFacts::Bound ValueFacts::findSign(Value value) {
  return deriveBottomUp(value, signs, getSignedOperands,
                        [&](Value own) { return deriveSign(own); });
}

bool ValueFacts::avoidsPoles(OpOperand &operand) {
  using Place = ElementFacts::Place;
  const ElementFacts &facts = cast<ElementOp>(operand.getOwner()).getFacts();
  return facts.pole == ElementFacts::Pole::None ||
         (isa<DivOp>(operand.getOwner()) && operand.getOperandNumber() == 0) ||
         (facts.poleAt == Place::UpToZero && isPositive(operand.get())) ||
         (facts.poleAt == Place::BelowZero && isNonNegative(operand.get()));
}

/// Whether finite operands give finite results.
bool ValueFacts::keepsFinite(Operation *op) {
  if (isa<ConstantOp>(op))
    return llvm::all_of(readNumbers(op->getResult(0)).value_or(Numbers()),
                        [](Number number) { return std::isfinite(number.real()); });
  if (isa<ElementOp>(op))
    return llvm::all_of(op->getOpOperands(), [&](OpOperand &own) { return avoidsPoles(own); });
  return isa_and_present<TGraphDialect>(op->getDialect()) && !isa<CoreOp, ForeignOp>(op) &&
         op->getNumRegions() == 0;
}

bool ValueFacts::isFinite(Value value) {
  auto getSources = [](Value own) {
    Operation *op = isFloat(own) ? own.getDefiningOp() : nullptr;
    return op ? SmallVector<Value>(op->getOperands()) : SmallVector<Value>();
  };
  return deriveBottomUp(value, finite, getSources, [&](Value own) {
    Operation *op = isFloat(own) ? own.getDefiningOp() : nullptr;
    return !op || (keepsFinite(op) && llvm::all_of(op->getOperands(), [&](Value source) {
                     return finite.at(source);
                   }));
  });
}
