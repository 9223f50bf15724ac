#ifndef TGRAPH_LIB_TRANSFORMS_SUPPORT_RULEPASS_H
#define TGRAPH_LIB_TRANSFORMS_SUPPORT_RULEPASS_H

#include "tgraph/Transforms/Passes.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

// The rules of each phase. Each includes those of the phases before it, which tidy what it makes.
void addUselessRules(Rules &rules);
void addCanonicalRules(Rules &rules);

/// A pass that simplifies its function with the rules that `AddRules` adds.
template <typename Base, void (*AddRules)(Rules &)>
class RulePass : public Base, public RewriteCounts {
public:
  LogicalResult initialize(MLIRContext *context) override {
    Rules rules(context);
    AddRules(rules);
    patterns = rules.freeze();
    return success();
  }

  void runOnOperation() override { applyRules(); }

protected:
  bool applyRules() { return simplify(this->getOperation(), patterns, *this); }

private:
  FrozenRewritePatternSet patterns;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SUPPORT_RULEPASS_H
