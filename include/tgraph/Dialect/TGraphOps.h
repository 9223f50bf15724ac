#ifndef TGRAPH_DIALECT_TGRAPHOPS_H
#define TGRAPH_DIALECT_TGRAPHOPS_H

#include "tgraph/Dialect/CoreSignature.h"
#include "tgraph/Dialect/ElementFacts.h"
#include "tgraph/Dialect/Subscript.h"
#include "tgraph/Dialect/Traits.h"
#include "tgraph/Runtime/Tiles.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tgraph {

constexpr StringLiteral kNegativeSteps = "a scan cannot run a negative number of steps: {0}";

/// For each operand, the axis that runs along one of the result's. An operand that has none is read
/// whole at each position.
using AxisSources = SmallVector<std::optional<int64_t>, 4>;

class Batch;
class Lowering;
class Pullback;
class Pushforward;

} // namespace tgraph

#include "tgraph/Dialect/TGraphDialect.h.inc"
#include "tgraph/Dialect/TGraphEnums.h.inc"
#include "tgraph/Dialect/TGraphInterfaces.h.inc"
#define GET_ATTRDEF_CLASSES
#include "tgraph/Dialect/TGraphAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "tgraph/Dialect/TGraphTypes.h.inc"
#define GET_OP_CLASSES
#include "tgraph/Dialect/TGraphOps.h.inc"

namespace tgraph {
/// Whether `op` gives the same bits with its operands in any order. A sum of three floats does not.
bool isOrderFree(Operation *op);
} // namespace tgraph

#endif // TGRAPH_DIALECT_TGRAPHOPS_H
