#include "Upstream.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace tgraph;

static bool hasOnlyTypes(Operation *op, function_ref<bool(Type)> isAllowed) {
  return llvm::all_of(op->getOperandTypes(), isAllowed) &&
         llvm::all_of(op->getResultTypes(), isAllowed);
}

static bool isSignlessArray(Type type) {
  return type.isIndex() || (isArrayType(type) && !getElementType(type).isUnsignedInteger());
}

/// These have no lowering to LLVM that tgraph could link.
static bool isRareMaths(Operation *op) {
  return isa<math::IPowIOp, math::FPowIOp, math::IsInfOp, math::IsNormalOp, math::ClampFOp,
             math::SincosOp>(op);
}

bool tgraph::isUpstreamElementOp(Operation *op) {
  bool isScalarConstant =
      op->hasTrait<OpTrait::ConstantLike>() && !isa<ShapedType>(op->getResultTypes()[0]);
  return isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
         !isRareMaths(op) && op->getNumResults() == 1 &&
         (isScalarConstant || OpTrait::hasElementwiseMappableTraits(op)) &&
         hasOnlyTypes(op, isSignlessArray);
}

bool tgraph::isLinalgOnTensors(Operation *op) {
  auto nest = dyn_cast<linalg::LinalgOp>(op);
  if (!nest || !nest.hasPureTensorSemantics() || !hasOnlyTypes(op, isSignlessArray))
    return false;
  auto isOnScalars = [](Operation &inner) {
    return (isUpstreamElementOp(&inner) || isa<linalg::IndexOp, ElementOp, ConstantOp>(inner)) &&
           hasOnlyTypes(&inner, [](Type type) { return !isa<TensorType>(type); });
  };
  // The verifier has checked other accesses only if all extents are static.
  return llvm::all_of(nest.getBlock()->without_terminator(), isOnScalars) &&
         (nest.hasOnlyProjectedPermutations() || !nest.hasDynamicShape());
}

bool tgraph::isScalarCall(Operation *op) {
  return isa<func::CallOp>(op) && hasOnlyTypes(op, [](Type type) {
           return isSignlessArray(type) && !isa<TensorType>(type);
         });
}

static bool hasForwardStrides(OffsetSizeAndStrideOpInterface op) {
  return llvm::all_of(op.getStaticStrides(), [](int64_t stride) { return stride > 0; });
}

bool tgraph::isAdoptable(Operation *op) {
  if (isa<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(op))
    return hasOnlyTypes(op, [](Type type) { return type.isIndex() || isValueType(type); });
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isArrayType(constant.getType()) &&
           isa<IntegerAttr, FloatAttr, DenseElementsAttr, DenseResourceElementsAttr>(
               constant.getValue());
  if (isa<ub::PoisonOp>(op) || isRareMaths(op))
    return hasOnlyTypes(op, isArrayType);
  bool isKnown =
      llvm::TypeSwitch<Operation *, bool>(op)
          .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ConcatOp, tensor::DimOp,
                tensor::EmptyOp, tensor::ExpandShapeOp, tensor::ExtractOp, tensor::FromElementsOp,
                tensor::InsertOp, tensor::SplatOp>([](auto) { return true; })
          .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp>(hasForwardStrides)
          .Case([](tensor::PadOp pad) { return static_cast<bool>(pad.getConstantPaddingValue()); })
          .Default(false);
  return isKnown && hasOnlyTypes(op, [](Type type) { return type.isIndex() || isArrayType(type); });
}

bool tgraph::hasLowering(Operation *op) {
  if (isa<func::ReturnOp, cf::AssertOp>(op) || isUpstreamElementOp(op) || isLinalgOnTensors(op) ||
      isScalarCall(op))
    return true;
  // The phases have moved and merged ops as their values allowed.
  return isa<LowerableOp>(op) && isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
         hasOnlyTypes(op, isArrayType);
}

bool tgraph::hasOwnOps(func::FuncOp function) {
  auto stopAtOwn = [](Operation *op) {
    return WalkResult(
        failure(isa_and_present<TGraphDialect>(op->getDialect()) || isa<LowerableOp>(op)));
  };
  return llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<RngType, ListType, ObjectType>) ||
         function.getBody().walk<WalkOrder::PreOrder>(stopAtOwn).wasInterrupted();
}
