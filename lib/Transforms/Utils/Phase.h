// What the file of each of tgraph's own phases needs.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_PHASE_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_PHASE_H

#include "Dialect/Canonicalization/Families.h"
#include "tgraph/Transforms/Passes.h"
#include "tgraph/Transforms/Patterns.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

/// Attaches `DifferentiableOp` to the ops that have rules.
void registerDerivatives(DialectRegistry &registry);

/// Adds the rules to `patterns`, with those that a driver other than `simplify` needs beside them.
inline void populate(RewritePatternSet &patterns, void (*addRules)(Rules &)) {
  Rules rules(patterns.getContext());
  addShapeRules(rules);
  addRules(rules);
  rules.moveTo(patterns);
}

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_PHASE_H
