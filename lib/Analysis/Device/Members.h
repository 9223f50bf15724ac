// Scans whose steps keep the elements of their tensors apart. Each position is then a member, whose
// whole loop one thread can run.

#ifndef TGRAPH_LIB_ANALYSIS_DEVICE_MEMBERS_H
#define TGRAPH_LIB_ANALYSIS_DEVICE_MEMBERS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// The subscripts `[:, step + offset]`, with the index on any one axis.
struct StepAccess {
  unsigned axis;
  int64_t offset;
};

/// For a subtensor or its update in the body.
std::optional<StepAccess> matchStepAccess(ScanOp scan, Operation *op);

/// A tape is a carry with an entry for each step, which the body only reads and updates at those.
/// The gradients of PyTensor's scans have them. Gives the axis of the steps.
std::optional<unsigned> findTapeAxis(ScanOp scan, BlockArgument carry);

bool runsByMembers(ScanOp scan);

/// The tensors from outside that the body reads.
SmallVector<Value> findCapturedTensors(ScanOp scan);

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_DEVICE_MEMBERS_H
