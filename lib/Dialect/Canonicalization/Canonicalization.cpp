#include "Dialect/OpSupport.h"
#include "Families.h"
#include "Vectors.h"

using namespace tgraph;

void tgraph::addCanonicalizationRules(Rules &rules) {
  addUselessRules(rules);
  addLayoutRules(rules);
  addConstantFoldingRules(rules);
  addVectorRules(rules);
  addLogicRules(rules);
  addArithmeticRules(rules);
  addReadRules(rules);
  addWriteRules(rules);
  addScanRules(rules);
}

void tgraph::addCanonicalizationPatternsOf(StringRef opName, RewritePatternSet &patterns) {
  Rules rules(patterns.getContext(), opName);
  addCanonicalizationRules(rules);
  rules.moveTo(patterns);
}

void TGraphDialect::getCanonicalizationPatterns(RewritePatternSet &patterns) const {
  Rules rules(getContext());
  addShapeRules(rules);
  rules.moveTo(patterns);
}
