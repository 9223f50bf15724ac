// The derivatives of the ops, which are external models so that the dialect need not know them.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_RULES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_RULES_H

#include "Sweeps.h"
#include "Transforms/Utils/Formula.h"

namespace tgraph {

// Each of these attaches `DifferentiableOp` to a family of ops.
void attachElementRules(MLIRContext *context);
void attachUpstreamRules(MLIRContext *context, StringRef dialect);
void attachTensorRules(MLIRContext *context);
void attachReductionRules(MLIRContext *context);
void attachProductRules(MLIRContext *context);
void attachSolverRules(MLIRContext *context);
void attachSparseRules(MLIRContext *context);
void attachDecompositionRules(MLIRContext *context);
void attachComplexRules(MLIRContext *context);
void attachBranchRules(MLIRContext *context);
void attachLoopRules(MLIRContext *context);

template <typename Op>
void transposeForward(Op op, ReverseSweep &sweep) {
  sweep.transpose(cast<DifferentiableOp>(static_cast<Operation *>(op)));
}

template <typename Op>
Op viewAs(Operation *op) {
  if constexpr (std::is_pointer_v<Op>)
    return op;
  else
    return cast<Op>(op);
}

/// tgraph's own rules see all of a sweep, since some of them start others.
template <typename Op, void (*Forward)(Op, ForwardSweep &), void (*Reverse)(Op, ReverseSweep &)>
struct RuleModel : DifferentiableOp::FallbackModel<RuleModel<Op, Forward, Reverse>> {
  void pushForward(Operation *op, Pushforward &sweep) const {
    Forward(viewAs<Op>(op), static_cast<ForwardSweep &>(sweep));
  }
  void pullBack(Operation *op, Pullback &sweep) const {
    Reverse(viewAs<Op>(op), static_cast<ReverseSweep &>(sweep));
  }
};

/// A rule may take its own op, or any. Without a reverse rule, the forward one is transposed.
template <typename Op, auto Forward, auto Reverse = transposeForward<Op>>
void attach(MLIRContext *context) {
  constexpr auto kForward = +[](Op op, ForwardSweep &sweep) { Forward(op, sweep); };
  constexpr auto kReverse = +[](Op op, ReverseSweep &sweep) { Reverse(op, sweep); };
  OperationName(Op::getOperationName(), context)
      .attachInterface<RuleModel<Op, kForward, kReverse>>();
}

/// The forward rule of an op that is linear in all its floats together.
void pushThroughLinear(Operation *op, ForwardSweep &sweep);

inline Formula getTangent(ForwardSweep &sweep, Value operand) {
  return {sweep.arrays, sweep.getTangent(operand)};
}

inline Formula getCotangent(ReverseSweep &sweep, Value result) {
  return {sweep.arrays, sweep.getCotangent(result)};
}

/// The x for which `matrix @ x = rhs`, where only one triangle of the matrix is read.
Formula solveTriangle(Formula matrix, Formula rhs, bool isLower, bool hasUnitDiagonal = false);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_RULES_H
