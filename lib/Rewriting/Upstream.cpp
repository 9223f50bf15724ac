#include "Upstream.h"

#include "mlir/Dialect/Math/IR/Math.h"

bool tgraph::isUpstreamElementOp(Operation *op) {
  auto isLowered = [](Type type) {
    return type.isIndex() || (isArrayType(type) && !getElementType(type).isUnsignedInteger());
  };
  StringRef dialect = op->getName().getDialectNamespace();
  bool isScalarConstant =
      op->hasTrait<OpTrait::ConstantLike>() && !isa<ShapedType>(op->getResultTypes()[0]);
  // These have no lowering to LLVM that tgraph could link.
  bool isRare =
      isa<math::IPowIOp, math::FPowIOp, math::IsInfOp, math::IsNormalOp, math::ClampFOp>(op);
  return (dialect == "arith" || dialect == "math") && !isRare && op->getNumResults() == 1 &&
         (isScalarConstant || OpTrait::hasElementwiseMappableTraits(op)) &&
         llvm::all_of(op->getOperandTypes(), isLowered) &&
         llvm::all_of(op->getResultTypes(), isLowered);
}
