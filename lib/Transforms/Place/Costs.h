// What work costs on either side, roughly in nanoseconds. The device is taken to be a card for data
// centres, on PCI Express.

#ifndef TGRAPH_LIB_TRANSFORMS_PLACE_COSTS_H
#define TGRAPH_LIB_TRANSFORMS_PLACE_COSTS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

constexpr double kLaunchCost = 4000;
/// For any transfer, and so for each scalar that the host reads.
constexpr double kLatency = 10000;

struct SideCosts {
  double host = 0;
  double device = 0;
};

/// For one run of an op that has device code. That of a scan is for a thread for each member, and
/// leaves out the host's.
SideCosts estimateSides(Operation *op);
double estimateTransfer(Value tensor);
/// How often the block runs in each call.
double estimateRuns(Block *block);

/// The index tensors of an op, each with whether the op writes through it.
SmallVector<std::pair<Value, bool>> findIndices(Operation *op);
/// Whether a kernel makes one index of several. The host then sorts it in every call.
bool combinesIndices(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_PLACE_COSTS_H
