#ifndef TGRAPH_OPS_TD
#define TGRAPH_OPS_TD

include "tgraph/Dialect/ComplexOps.td"
include "tgraph/Dialect/ControlOps.td"
include "tgraph/Dialect/DecompositionOps.td"
include "tgraph/Dialect/DerivativeOps.td"
include "tgraph/Dialect/DeviceOps.td"
include "tgraph/Dialect/ElementOps.td"
include "tgraph/Dialect/EquationOps.td"
include "tgraph/Dialect/IndexingOps.td"
include "tgraph/Dialect/ListOps.td"
include "tgraph/Dialect/LoweredOps.td"
include "tgraph/Dialect/MatrixOps.td"
include "tgraph/Dialect/OrderOps.td"
include "tgraph/Dialect/OutlinedOps.td"
include "tgraph/Dialect/SoftmaxOps.td"
include "tgraph/Dialect/SolverOps.td"
include "tgraph/Dialect/SparseOps.td"
include "tgraph/Dialect/TensorOps.td"

#endif // TGRAPH_OPS_TD
