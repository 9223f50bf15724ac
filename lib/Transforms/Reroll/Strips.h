#ifndef TGRAPH_LIB_TRANSFORMS_REROLL_STRIPS_H
#define TGRAPH_LIB_TRANSFORMS_REROLL_STRIPS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// The product of the static extents.
int64_t getKnownSize(Value array);

/// Makes loops of the ops on stacks that have an axis of unknown length. Each step takes a strip of
/// that axis, so that no stack is ever whole. Returns how many loops it made.
size_t cutIntoStrips(Operation *root);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_REROLL_STRIPS_H
