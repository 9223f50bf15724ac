// What upstream's passes ask of an op: whether it may move, where control goes, and its shapes.

#include "OpSupport.h"
#include "Utils/Extents.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace tgraph;

Speculation::Speculatability tgraph::findSpeculatability(Operation *op) {
  if (isa<IfElseOp>(op) && hasImpliedExtents(op))
    return Speculation::RecursivelySpeculatable;
  if (op->hasTrait<Solver>())
    return Speculation::NotSpeculatable;
  // An access to a table in a fused body stands for one at every position.
  bool isTableAccess = isa<ElemwiseOp>(op->getParentOp()) && !isa<ElementOp>(op);
  return !isTableAccess && cannotRaise(op) ? Speculation::Speculatable
                                           : Speculation::NotSpeculatable;
}

LogicalResult tgraph::reifyShapes(Operation *op, OpBuilder &builder,
                                  ReifiedRankedShapedTypeDims &shapes) {
  auto isKnown = [](ArrayRef<Index> shape) {
    return llvm::all_of(shape, std::mem_fn(&Index::isKnown));
  };
  // Upstream's passes take a failure to mean that nothing was built.
  if (!llvm::all_of(sketchShapes(op), isKnown))
    return failure();
  EmittingShapeContext context(builder, op->getLoc());
  cast<ShapedOp>(op).inferShapes(context);
  for (auto [result, shape] : llvm::zip(op->getResults(), context.results)) {
    SmallVector<OpFoldResult> &extents = shapes.emplace_back();
    for (auto [declared, extent] : llvm::zip(getShape(result), shape))
      extents.push_back(declared != kDynamic ? OpFoldResult(builder.getIndexAttr(declared))
                                             : builder.createOrFold<arith::IndexCastOp>(
                                                   op->getLoc(), builder.getIndexType(),
                                                   context.materialize(extent)));
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Branches and loops
//===----------------------------------------------------------------------===//

bool IfElseOp::areTypesCompatible(Type a, Type b) { return haveSameRankAndElements(a, b); }

void IfElseOp::getSuccessorRegions(RegionBranchPoint point,
                                   SmallVectorImpl<RegionSuccessor> &successors) {
  if (point.isParent())
    successors.append({&getThenRegion(), &getElseRegion()});
  else
    successors.emplace_back(getOperation(), getResults());
}

void IfElseOp::getEntrySuccessorRegions(ArrayRef<Attribute> constants,
                                        SmallVectorImpl<RegionSuccessor> &successors) {
  if (auto condition = dyn_cast_if_present<BoolAttr>(constants[0]))
    successors.emplace_back(condition.getValue() ? &getThenRegion() : &getElseRegion());
  else
    getSuccessorRegions(RegionBranchPoint::parent(), successors);
}

void IfElseOp::getRegionInvocationBounds(ArrayRef<Attribute> constants,
                                         SmallVectorImpl<InvocationBounds> &bounds) {
  auto condition = dyn_cast_if_present<BoolAttr>(constants[0]);
  for (bool isThen : {true, false})
    bounds.emplace_back(0, !condition || condition.getValue() == isThen);
}

bool ScanOp::areTypesCompatible(Type a, Type b) { return haveSameRankAndElements(a, b); }

/// Only the carries flow along an edge. The op itself makes the step index, rows and outputs.
void ScanOp::getSuccessorRegions(RegionBranchPoint, SmallVectorImpl<RegionSuccessor> &successors) {
  successors.emplace_back(&getRegion(), getCarryArgs());
  successors.emplace_back(getOperation(), getFinalCarries());
}

OperandRange ScanOp::getEntrySuccessorOperands(RegionSuccessor) { return getInits(); }

MutableOperandRange NextOp::getMutableSuccessorOperands(RegionSuccessor) {
  return getCarriesMutable();
}

namespace {
/// The interface demands one type for a carry's start, argument and next value, where a scan lets
/// their static extents differ. So this is an external model, which shows the carries only if it
/// can.
struct ScanAsLoop : LoopLikeOpInterface::ExternalModel<ScanAsLoop, ScanOp> {
  static bool showsCarries(ScanOp scan) {
    return llvm::equal(scan.getInits().getTypes(), scan.getFinalCarries().getTypes()) &&
           llvm::equal(scan.getInits().getTypes(), scan.getNext().getCarries().getTypes());
  }

  SmallVector<Region *> getLoopRegions(Operation *op) const { return {&op->getRegion(0)}; }
  std::optional<SmallVector<Value>> getLoopInductionVars(Operation *op) const {
    return SmallVector<Value>{cast<ScanOp>(op).getStepIndex()};
  }
  MutableArrayRef<OpOperand> getInitsMutable(Operation *op) const {
    auto scan = cast<ScanOp>(op);
    return showsCarries(scan) ? MutableArrayRef<OpOperand>(scan.getInitsMutable())
                              : MutableArrayRef<OpOperand>();
  }
  Block::BlockArgListType getRegionIterArgs(Operation *op) const {
    return cast<ScanOp>(op).getCarryArgs().take_front(getInitsMutable(op).size());
  }
  std::optional<MutableArrayRef<OpOperand>> getYieldedValuesMutable(Operation *op) const {
    return cast<ScanOp>(op).getNext()->getOpOperands().take_front(getInitsMutable(op).size());
  }
  std::optional<ResultRange> getLoopResults(Operation *op) const {
    return op->getResults().take_front(getInitsMutable(op).size());
  }
};

struct Inliner : DialectInlinerInterface {
  explicit Inliner(Dialect *dialect) : DialectInlinerInterface(dialect) {}

  static bool isLazy(Region *region) {
    auto function = region->getParentOfType<FunctionOpInterface>();
    return function && function->hasAttr(TGraphDialect::kLazyAttr);
  }

  /// Outside a lazy function, an op that only a branch needs would always run.
  bool isLegalToInline(Operation *op, Region *target, bool, IRMapping &) const override {
    return !isa<IfElseOp>(op) || !isLazy(op->getParentRegion()) || isLazy(target);
  }
  bool isLegalToInline(Region *target, Region *source, bool, IRMapping &) const override {
    return source->hasOneBlock() && !isa<ElemwiseOp>(target->getParentOp());
  }
};
} // namespace

void tgraph::attachUpstreamInterfaces(TGraphDialect &dialect) {
  dialect.addInterfaces<Inliner>();
  ScanOp::attachInterface<ScanAsLoop>(*dialect.getContext());
}
