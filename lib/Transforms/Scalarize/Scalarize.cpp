#include "Dialect/Canonicalization/Vectors.h"
#include "Dialect/Utils/Replace.h"
#include "Rewriting/RulePass.h"

namespace tgraph {
#define GEN_PASS_DEF_SCALARIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// Every op takes a scalar where it takes a rank-0 tensor, so only the types change.
static void retypeRankZero(func::FuncOp function) {
  auto scalarize = [](Type type) {
    return isArrayType(type) && getRank(type) == 0 ? getElementType(type) : type;
  };
  function.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(scalarize(argument.getType()));
    for (Operation &op : *block) {
      if (auto constant = dyn_cast<ConstantOp>(op); constant && getRank(constant.getType()) == 0) {
        std::optional<Numbers> number = readNumbers(constant.getResult());
        if (!number)
          continue;
        constant.setValueAttr(makeConstantAttr(getElementType(constant.getType()), *number));
      }
      for (Value result : op.getResults())
        result.setType(scalarize(result.getType()));
    }
  });
  function.setType(FunctionType::get(function.getContext(),
                                     llvm::map_to_vector(function.getArgumentTypes(), scalarize),
                                     llvm::map_to_vector(function.getResultTypes(), scalarize)));
}

/// f([a, b], [c, d]) -> [f(a, c), f(b, d)].
static Value mapOverScalars(ElementOp op, ArrayBuilder &arrays) {
  constexpr int64_t kMaxLength = 8;
  Value result = op->getResult(0);
  int64_t length = getRank(result) == 1 ? getShape(result)[0] : kDynamic;
  auto isMadeOfScalars = [&](Value operand) {
    return getRank(operand) == 0 || (isVectorOfScalars(operand) && getShape(operand)[0] == length);
  };
  // A conversion does no more work on scalars than the vector's own stores would.
  if (length == kDynamic || (length > kMaxLength && !isa<CastOp>(op)) ||
      !llvm::all_of(op->getOperands(), isMadeOfScalars))
    return {};
  auto elements = llvm::map_to_vector(llvm::seq(length), [&](int64_t position) {
    auto scalars = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return getRank(operand) == 0 ? operand : getVectorElement(arrays, operand, position);
    });
    return arrays.element(op->getName().getStringRef(), scalars, getElementType(result));
  });
  return arrays.makeVector(getElementType(result), elements);
}

static void addScalarizeRules(Rules &rules) {
  addUselessRules(rules);
  addVectorRules(rules);
  rules.add("map-over-scalars", mapOverScalars, "short vectors that are all made of scalars");
}

void populateScalarizePatterns(RewritePatternSet &patterns) {
  populate(patterns, addScalarizeRules);
}

namespace {
struct ScalarizePass : RulePass<impl::ScalarizePassBase<ScalarizePass>, addScalarizeRules> {
  void transform() override {
    // A call would no longer match the signature, and other dialects tell the two types apart.
    auto stopAtForeign = [](Operation *op) { return WalkResult(failure(needsExactTypes(op))); };
    if (!getOperation().isPrivate() && !getOperation().walk(stopAtForeign).wasInterrupted())
      retypeRankZero(getOperation());
    applyRules();
  }
};
} // namespace
} // namespace tgraph
