// Ops of upstream's dialects become tgraph's own, where those mean the same. Their arithmetic
// stays, since tgraph's rules may round differently.

#include "Adopter.h"
#include "Analysis/Upstream.h"
#include "Transforms/Utils/Phase.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace tgraph {
#define GEN_PASS_DEF_ADOPTPASS
#include "tgraph/Transforms/Passes.h.inc"

Value Adopter::convert(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (type.isIndex() || value.getType().isIndex())
    return builder.createOrFold<arith::IndexCastOp>(arrays.location, type, value);
  return arrays.shapeCast(arrays.cast(value, getElementType(type)), type);
}

/// `--remove-dead-values` leaves these where nothing depends on the value.
static Value adoptPoison(ArrayBuilder &arrays, ub::PoisonOp op) {
  auto extents = llvm::map_to_vector(getShape(op.getType()), [&](int64_t extent) {
    return arrays.index(std::max<int64_t>(extent, 0));
  });
  return arrays.alloc(arrays.number(0, op), extents);
}

static SmallVector<Value> buildOwn(Adopter &adopter, Operation *op, RewriteCounts &counts) {
  if (isa<scf::SCFDialect>(op->getDialect())) {
    counts.count("adopt-control-flow");
    return adoptControlFlow(adopter, op);
  }
  if (isa<math::MathDialect>(op->getDialect())) {
    counts.count("adopt-maths");
    return adoptMaths(adopter, op);
  }
  if (!isa<arith::ConstantOp, ub::PoisonOp>(op)) {
    counts.count("adopt-tensor-op");
    return {adoptTensorOp(adopter, op)};
  }
  counts.count("adopt-constant");
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return {
        ConstantOp::create(adopter.builder, op->getLoc(), constant.getType(), constant.getValue())};
  return {adoptPoison(adopter.arrays, cast<ub::PoisonOp>(op))};
}

/// Inner ops come first. What is inside an op that stays is that op's own affair.
static void adoptInside(Operation *parent, RewriteCounts &counts) {
  for (Region &region : parent->getRegions()) {
    for (Operation &op : llvm::make_early_inc_range(region.getOps())) {
      bool isOwn = isa_and_present<TGraphDialect>(op.getDialect());
      bool adopts = !isOwn && isAdoptable(&op);
      if (isOwn || adopts)
        adoptInside(&op, counts);
      if (!adopts)
        continue;
      Adopter adopter(&op);
      SmallVector<Value> results = buildOwn(adopter, &op, counts);
      for (auto [old, result] : llvm::zip(op.getResults(), results))
        old.replaceAllUsesWith(adopter.convert(result, old.getType()));
      op.erase();
    }
  }
}

void adoptUpstreamOps(func::FuncOp function, RewriteCounts &counts) {
  adoptInside(function, counts);
}

namespace {
struct AdoptPass : impl::AdoptPassBase<AdoptPass>, RewriteCounts {
  void runOnOperation() override {
    if (!isHostFunction(getOperation()))
      adoptUpstreamOps(getOperation(), *this);
  }
};
} // namespace
} // namespace tgraph
