#ifndef TGRAPH_CONVERSION_TOVECTOR_DIVISIONS_H
#define TGRAPH_CONVERSION_TOVECTOR_DIVISIONS_H

#include "VectorEmitter.h"

namespace tgraph {

/// An integer division or remainder on vectors, for which processors have no instruction.
Value divideLanes(VectorEmitter &emit, Operation *op, ValueRange operands);

} // namespace tgraph

#endif // TGRAPH_CONVERSION_TOVECTOR_DIVISIONS_H
