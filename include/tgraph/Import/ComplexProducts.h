// Products of complex numbers. Each is a loop of plain arithmetic, and so has derivatives at zeros.

#ifndef TGRAPH_IMPORT_COMPLEXPRODUCTS_H
#define TGRAPH_IMPORT_COMPLEXPRODUCTS_H

#include "tgraph/Import/ArrayFunctions.h"

namespace tgraph::numpy {

/// The product of no rows, of the first row, of the first two, and so on up to that of all.
Complex multiplyRows(GraphBuilder &graph, Complex z);

/// A vector whose product is the determinant. Only its last element can be 0.
Complex factorDeterminant(GraphBuilder &graph, Complex a);

} // namespace tgraph::numpy

#endif // TGRAPH_IMPORT_COMPLEXPRODUCTS_H
