// Some ops have no formula in which to look for omens. Only the user can say how brief a pulse
// they may make.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_RESOLUTION_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_RESOLUTION_H

#include "Courses.h"

namespace tgraph {

/// Whether `op` has no formula, and reads more than truths and whole numbers that move. Those have
/// omens where they are made.
bool isOpaque(Operation *op, const Courses &courses);

/// Refuses an equation or an integral that has such an op and no resolution.
LogicalResult verifyResolution(Operation *solver);

/// The resolution of an equation or an integral, if it has a finite one.
std::optional<double> findLongestStride(Operation *solver);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_RESOLUTION_H
