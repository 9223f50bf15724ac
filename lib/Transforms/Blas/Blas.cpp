#include "../Support/RulePass.h"
#include "ScaleAndAdd.h"

namespace tgraph {
#define GEN_PASS_DEF_BLASPASS
#include "tgraph/Transforms/Passes.h.inc"

/// Whether `value`, perhaps after scaling, only goes into a sum.
static bool isOnlyAdded(Value value) {
  Operation *user = value.hasOneUse() ? *value.user_begin() : nullptr;
  if (isa_and_present<MulOp, NegOp>(user))
    user = user->hasOneUse() ? *user->user_begin() : nullptr;
  return isa_and_present<AddOp, SubOp>(user);
}

/// Whether a call beats loops of our own, which can fuse with their neighbours.
static bool isWorthACall(DotOp op) {
  constexpr int64_t kMaxInlineWork = 1024;
  int64_t rows = getShape(op.getLhs()).end()[-2];
  int64_t inner = getShape(op.getLhs()).back();
  int64_t columns = getShape(op.getRhs()).back();
  if (getStaticSize({rows, inner, columns}).value_or(INT64_MAX) <= kMaxInlineWork)
    return false;
  return inner != 1 || isOnlyAdded(op);
}

static Value dotAsGemm(DotOp op, ArrayBuilder &arrays) {
  return isFloat(op) && isWorthACall(op) ? callProduct(arrays, "gemm", op, op.getLhs(), op.getRhs())
                                         : Value();
}

static void addBlasRules(Rules &rules) {
  addUselessRules(rules);
  rules.add("dot-as-gemm", dotAsGemm);
  addScaleAndAddRules(rules);
}

namespace {
struct BlasPass : RulePass<impl::BlasPassBase<BlasPass>, addBlasRules, DotOp> {};
} // namespace
} // namespace tgraph
