// The gradient of a select is masked to zero where its arm was not chosen, and then multiplied by
// that arm's derivative, which may be NaN there. The mask has to be applied last.

#include "../Support/Algebra.h"
#include "Families.h"

namespace tgraph {

Value Mask::apply(ArrayBuilder &arrays, Value value) const {
  Value zero = arrays.number(0, value);
  return arrays.make<SelectOp>(condition, liveArm == 1 ? value : zero, liveArm == 1 ? zero : value);
}

SmallVector<Mask> peelMasks(Value &value, size_t limit) {
  SmallVector<Mask> masks;
  for (auto select = value.getDefiningOp<SelectOp>(); select && masks.size() < limit;
       select = value.getDefiningOp<SelectOp>()) {
    if (matchScalar(select.getOnTrue()) != 0 && matchScalar(select.getOnFalse()) != 0)
      break;
    masks.push_back({select.getCondition(), matchScalar(select.getOnFalse()) == 0 ? 1U : 2U});
    value = select->getOperand(masks.back().liveArm);
  }
  return masks;
}

/// select(c, a, 0) * y -> select(c, a * y, 0), and the same for a numerator and a negation.
static Value sinkIntoMask(Operation *op, ArrayBuilder &arrays) {
  if (!isFloat(op->getResult(0)))
    return {};
  SmallVector<Value> operands = op->getOperands();
  for (Value &operand : MutableArrayRef(operands).take_front(isa<DivOp>(op) ? 1 : operands.size()))
    if (SmallVector<Mask> masks = peelMasks(operand, 1); !masks.empty())
      return masks[0].apply(arrays, rebuild(arrays, op, operands));
  return {};
}

/// select(c, a, 0) + select(c, b, 0) -> select(c, a + b, 0), among other masks in any order.
static Value factorOutMask(Operation *op, ArrayBuilder &arrays) {
  constexpr size_t kMaxMasks = 4;
  if (!isFloat(op->getResult(0)) || !llvm::all_of(op->getOperands(), getOperandOf<SelectOp>))
    return {};
  SmallVector<Value> terms = op->getOperands();
  auto masks = llvm::map_to_vector(terms, [](Value &term) { return peelMasks(term, kMaxMasks); });
  const Mask *shared = llvm::find_if(masks[0], [&](Mask mask) {
    return llvm::all_of(masks, [&](ArrayRef<Mask> own) { return llvm::is_contained(own, mask); });
  });
  if (shared == masks[0].end())
    return {};
  for (auto [term, own] : llvm::zip(terms, masks))
    for (Mask mask : llvm::reverse(own))
      term = mask == *shared ? term : mask.apply(arrays, term);
  return shared->apply(arrays, rebuild(arrays, op, terms));
}

void addMaskRules(Rules &rules) {
  rules.addForEach<MulOp, DivOp, NegOp>("sink-into-mask", sinkIntoMask);
  rules.addForEach<AddOp, SubOp>("factor-out-mask", factorOutMask);
}

} // namespace tgraph
