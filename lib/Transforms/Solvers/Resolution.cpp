#include "Resolution.h"

namespace tgraph {

static FloatAttr getResolution(Operation *solver) {
  auto ode = dyn_cast<OdeOp>(solver);
  return ode ? ode.getResolutionAttr() : cast<IntegrateOp>(solver).getResolutionAttr();
}

bool isOpaque(Operation *op, const Courses &courses) {
  return isa<ForeignOp, RoutineOp>(op) && llvm::any_of(op->getOperands(), [&](Value operand) {
           return courses.moves(operand) && (!isArrayType(operand.getType()) || isFloat(operand));
         });
}

LogicalResult verifyResolution(Operation *solver) {
  if (!hasRange(solver) || getResolution(solver))
    return success();
  Block &body = solver->getRegion(0).front();
  Courses courses(body);
  WalkResult search = body.walk([&](Operation *op) -> WalkResult {
    if (!isOpaque(op, courses))
      return WalkResult::advance();
    auto foreign = dyn_cast<ForeignOp>(op);
    return emitError(solver->getLoc())
           << "the solver cannot see into "
           << (foreign ? foreign.getLabel() : cast<RoutineOp>(op).getCallee())
           << ", and could miss a pulse that it makes. Give the width of the narrowest as its "
              "resolution, or infinity if there is none";
  });
  return failure(search.wasInterrupted());
}

std::optional<double> findLongestStride(Operation *solver) {
  FloatAttr resolution = getResolution(solver);
  if (!resolution || resolution.getValue().isInfinity())
    return std::nullopt;
  return resolution.getValueAsDouble();
}

} // namespace tgraph
