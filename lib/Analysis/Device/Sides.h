// Which memory each array is in, once the phase `place` has marked a function.

#ifndef TGRAPH_LIB_ANALYSIS_DEVICE_SIDES_H
#define TGRAPH_LIB_ANALYSIS_DEVICE_SIDES_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tgraph {

/// Marks a function that has been placed, and an op or a loop that runs on the device. On a scan or
/// an ifelse that the host runs, it has an entry for each result, true for those on the device.
constexpr StringLiteral kDeviceAttr = "tgraph.device";

/// Whether the op is done by the device, or is a view of its memory.
bool runsOnDevice(Operation *op);

/// Never true of a scalar.
bool liesOnDevice(Value value);
/// Whether a tensor is one number repeated, which needs no memory and so suits both sides.
bool suitsBothSides(Value tensor);

/// The result of a scan or an ifelse that this operand becomes a part of, or null.
OpResult getFedResult(OpOperand &operand);
/// Where the op needs a tensor to be. Nothing if either side will do.
std::optional<bool> isNeededOnDevice(OpOperand &operand);

/// Whether the tensor is an argument, a constant or precomputed, so that the device may have a copy
/// from before the call.
bool outlivesCall(Value tensor);

/// The narrower integers that these indices are a cast of, or else the indices.
Value getUnwidened(Value indices);

/// Reports marks that lowering could not follow.
LogicalResult verifySides(func::FuncOp function);

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_DEVICE_SIDES_H
