#ifndef TGRAPH_LIB_TRANSFORMS_PLACE_CHOICE_H
#define TGRAPH_LIB_TRANSFORMS_PLACE_CHOICE_H

#include "Analysis/Device/Sides.h"

namespace tgraph {

/// Whether `op` is a view of all of a tensor. It has no side of its own: each side that reads it
/// gets a copy of the op, so that the tensor crosses before it is broadcast.
bool isWholeView(Operation *op);

/// Visits in order the ops that have a side: not those in a fused body, a precomputed region or a
/// scan that the device runs.
void forEachPlacedOp(func::FuncOp function, function_ref<void(Operation *)> visit);

/// Marks the ops, other than whole views, that the device is to run. With `takesAll`, those are all
/// that it can. Gives the sequences that a scan on the host is to read from the device.
DenseSet<OpOperand *> chooseSides(func::FuncOp function, bool takesAll);

/// Says in remarks what runs where, why, and how often the host waits.
void reportSides(func::FuncOp function, bool takesAll);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_PLACE_CHOICE_H
