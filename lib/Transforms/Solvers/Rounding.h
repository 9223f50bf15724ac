// Terms that cancel leave noise, which crosses 0 at every point. So do the differences of a level
// state, and the sum of probabilities less 1.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_ROUNDING_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_ROUNDING_H

#include "Courses.h"
#include "Inside.h"

namespace tgraph {

/// How far the last few bits of their terms could move the sum of these floats, in one of the
/// copies. It follows only plain arithmetic, and so errs on the low side.
Formula estimateRounding(ValueRange terms, const Courses &courses, const Copies &copies,
                         size_t point);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_ROUNDING_H
