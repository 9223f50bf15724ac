#include "tgraph/Dialect/IntegerRange.h"

#include "tgraph/Dialect/Constants.h"

using llvm::ConstantRange;

namespace tgraph {

/// Whether `product` counts the elements along some axes of one array.
static bool countsElements(Operation *product) {
  auto first = product->getOperand(0).getDefiningOp<DimOp>();
  llvm::SmallDenseSet<unsigned> axes;
  return first && llvm::all_of(product->getOperands(), [&](Value factor) {
           auto dim = factor.getDefiningOp<DimOp>();
           return dim && dim.getInput() == first.getInput() && axes.insert(dim.getAxis()).second;
         });
}

static bool isSize(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value))
    return isa_and_present<ScanOp>(argument.getOwner()->getParentOp()) &&
           argument.getArgNumber() == 0;
  Operation *op = value.getDefiningOp();
  return isa<DimOp>(op) || (isa<MulOp>(op) && countsElements(op));
}

static ConstantRange getRange(Value value, unsigned depth) {
  constexpr unsigned kMaxOperands = 4;
  unsigned bits = getElementType(value).getIntOrFloatBitWidth();
  if (isSize(value))
    return {APInt(bits, 0), APInt(bits, kLargestSize + 1)};
  if (std::optional<int64_t> constant = matchInteger(value))
    return {APInt(bits, *constant, /*isSigned=*/true)};
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || op->getNumOperands() > kMaxOperands)
    return ConstantRange::getFull(bits);

  auto of = [&](unsigned operand) { return getRange(op->getOperand(operand), depth - 1); };
  auto combine = [&](ConstantRange (ConstantRange::*step)(const ConstantRange &) const) {
    ConstantRange range = of(0);
    // Only a bound can say something of an unknown operand.
    bool isBound = isa<MinimumOp, MaximumOp>(op);
    for (unsigned operand : llvm::seq(1U, op->getNumOperands()))
      if (isBound || !range.isFullSet())
        range = (range.*step)(of(operand));
    return range;
  };
  if (isa<AddOp, SubOp>(op))
    return combine(isa<AddOp>(op) ? &ConstantRange::add : &ConstantRange::sub);
  if (isa<MulOp>(op))
    return combine(&ConstantRange::smul_fast);
  if (isa<MinimumOp, MaximumOp>(op))
    return combine(isa<MinimumOp>(op) ? &ConstantRange::smin : &ConstantRange::smax);
  if (isa<NegOp>(op))
    return ConstantRange(APInt(bits, 0)).sub(of(0));
  if (isa<SelectOp>(op)) {
    ConstantRange first = of(1);
    return first.isFullSet() ? first : first.unionWith(of(2), ConstantRange::Signed);
  }
  if (isa<CheckOp>(op))
    return of(0);
  // A quotient by a number that is not negative lies between the dividend and 0.
  if (isa<FloorDivOp>(op) && of(1).isAllNonNegative()) {
    ConstantRange dividend = of(0);
    APInt zero(bits, 0);
    return ConstantRange::getNonEmpty(llvm::APIntOps::smin(dividend.getSignedMin(), zero),
                                      llvm::APIntOps::smax(dividend.getSignedMax(), zero) + 1);
  }
  return ConstantRange::getFull(bits);
}

ConstantRange getIntegerRange(Value integer) { return getRange(integer, /*depth=*/5); }

bool isKnownNonNegative(Value scalar) {
  return isSigned(scalar.getType()) && getIntegerRange(scalar).isAllNonNegative();
}

} // namespace tgraph
