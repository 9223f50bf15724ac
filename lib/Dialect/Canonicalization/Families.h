#ifndef TGRAPH_LIB_DIALECT_CANONICALIZATION_FAMILIES_H
#define TGRAPH_LIB_DIALECT_CANONICALIZATION_FAMILIES_H

#include "Dialect/Utils/Views.h"
#include "tgraph/Dialect/Rules.h"

namespace tgraph {

/// The canonicalization patterns of all ops. None changes a value that is not a zero's sign.
void addCanonicalizationRules(Rules &rules);

/// Those of them that give an operand back.
void addUselessRules(Rules &rules);

void addConstantFoldingRules(Rules &rules);
void addControlRules(Rules &rules);
void addScanRules(Rules &rules);
void addLayoutRules(Rules &rules);
void addLogicRules(Rules &rules);
void addArithmeticRules(Rules &rules);
void addReadRules(Rules &rules);
void addWriteRules(Rules &rules);

/// What `simplify` does between patterns, as patterns for other drivers: it refines types, and
/// answers each `tgraph.dim`.
void addShapeRules(Rules &rules);

/// A constant for a mask whose operands are all constants, which does not fold by itself.
Value foldMask(SelectOp op, ArrayBuilder &arrays);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_CANONICALIZATION_FAMILIES_H
