#include "Lost.h"

#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"
#include "Models.h"

using namespace tgraph;

/// Beyond this many values, a cause is taken to depend on everything.
static constexpr size_t kMaxCauses = 64;

static Formula poison(Formula x) { return apply<SinOp>(x + NAN); }

LostDerivative::LostDerivative(ArrayBuilder &arrays, Operation *request) : request(request) {
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPoint(request);
  Type wide = arrays.builder.getF64Type();
  Formula total(arrays, arrays.constant(wide, Number::ofReal(NAN)));
  for (Operation *op : findDerivativesAround(request)) {
    outer.push_back(op);
    for (Value x : op->getRegion(0).getArguments())
      total = total + sumAlong(poison(total.with(arrays.cast(x, wide))),
                               llvm::to_vector(llvm::seq<int64_t>(getRank(x))));
  }
  anywhere = total;
}

Formula LostDerivative::get(Formula like, ValueRange causes) const {
  ArrayBuilder &arrays = *like.arrays;
  Formula everywhere = like.with(arrays.cast(anywhere, getElementType(like)));
  if (outer.empty() || causes.empty())
    return everywhere;
  // Through element ops, each element depends on a few others only.
  SmallVector<Viewed> seen(causes.begin(), causes.end());
  SmallVector<Viewed> varied;
  auto visit = [&](const Viewed &value) {
    if (isFloat(value.getSource()) && !llvm::is_contained(seen, value))
      seen.push_back(value);
  };
  for (size_t next = 0; next < seen.size(); ++next) {
    Viewed value = seen[next]; // NOLINT(performance-unnecessary-copy-initialization): `seen` grows.
    Operation *op = value.getOp();
    Operation *owner = value.getSource().getParentBlock()->getParentOp();
    if (!outer.back()->isAncestor(owner) || isa_and_present<ConstantOp, StopGradientOp>(op))
      continue;
    if (next == kMaxCauses)
      return everywhere;
    if (isa_and_present<ElementOp>(op) || getModel(op)) {
      for (unsigned position : llvm::seq(op->getNumOperands()))
        visit(value.getOperand(position));
    } else if (!op && llvm::is_contained(outer, owner)) {
      varied.push_back(value);
    } else if (!op && owner == request) {
      visit(value.withSource(
          owner->getOperand(cast<BlockArgument>(value.getSource()).getArgNumber())));
    } else {
      return everywhere;
    }
  }
  Formula total = like.with(NAN);
  for (const Viewed &value : varied)
    total = total + poison(like.with(arrays.cast(value.build(arrays), getElementType(like))));
  return total;
}
