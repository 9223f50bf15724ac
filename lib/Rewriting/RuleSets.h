// The rules that several phases use. A phase adds those that tidy what it makes to its own.

#ifndef TGRAPH_LIB_REWRITING_RULESETS_H
#define TGRAPH_LIB_REWRITING_RULESETS_H

#include "Dialect/Canonicalization/Families.h"

namespace tgraph {

inline void addNoRules(Rules &) {}

/// The ops' canonicalization patterns, and the cancellation of floats.
void addRulesThatKeepMasks(Rules &rules);
/// Those, and the folding of masks, which must wait until they have been moved.
void addCanonicalRules(Rules &rules);

/// Write out logsumexp and its kin.
void addExpansionRules(Rules &rules);
/// Replace each `CoreOp` by routines.
void addRoutineRules(Rules &rules);

/// Adds the rules to `patterns`, with those that a driver other than `simplify` needs beside them.
inline void populate(RewritePatternSet &patterns, void (*addRules)(Rules &)) {
  Rules rules(patterns.getContext());
  addShapeRules(rules);
  addRules(rules);
  rules.moveTo(patterns);
}

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_RULESETS_H
