// The steps of the scan phase. Each returns how many changes it made, and leaves the tidying to
// `simplify`.

#ifndef TGRAPH_LIB_TRANSFORMS_SCAN_STEPS_H
#define TGRAPH_LIB_TRANSFORMS_SCAN_STEPS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Makes one value of carries, or of results, that are equal at every step.
size_t mergeCongruentValues(Operation *root);
/// Drops the carries, sequences and outputs that no result of `root` depends on.
size_t dropDeadState(Operation *root);
/// Makes one loop of those that run equally long and do not depend on each other.
size_t mergeSiblingLoops(Operation *root);

/// Replaces the row of a sequence whose rows are all alike by that value.
size_t forwardUniformSequences(ScanOp scan);
/// Replaces an output whose rows are all alike by a broadcast.
size_t broadcastInvariantOutputs(ScanOp scan);
/// Keeps only the rows of each output that are read.
size_t shortenTraces(ScanOp scan);
/// Stops after the last step whose row is read.
size_t shortenSteps(ScanOp scan);

/// Runs a recurrence of logsumexp on the exponentials, wherever their range allows.
size_t leaveLogSpace(ScanOp scan);

/// Moves invariant work that cannot raise, or any if the loop is sure to run, before the loop.
size_t hoistInvariants(ScanOp scan);
/// Moves the rest too, into a branch that is taken only if the loop runs.
size_t hoistGuardedInvariants(ScanOp scan);
/// Does work on rows of sequences for many steps at once, before they run.
size_t pushOutSequenceWork(ScanOp scan);
/// Turns a carry that only adds up outer products into a matrix product for each block of steps.
size_t pushOutAccumulatedDots(ScanOp scan);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SCAN_STEPS_H
