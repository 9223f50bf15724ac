#ifndef TGRAPH_LIB_TRANSFORMS_SUPPORT_RULEPASS_H
#define TGRAPH_LIB_TRANSFORMS_SUPPORT_RULEPASS_H

#include "tgraph/Transforms/Passes.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

// The rules of each phase. Each includes those of the phases before it, which tidy what it makes.
inline void addNoRules(Rules &) {}
void addUselessRules(Rules &rules);
void addCanonicalRules(Rules &rules);

/// Whether any op in `root` is one of `Ops`.
template <typename... Ops>
bool contains(Operation *root) {
  return root->walk([](Operation *op) { return WalkResult(failure(isa<Ops...>(op))); })
      .wasInterrupted();
}

/// A pass that simplifies its function with the rules that `AddRules` adds. If it names `Subjects`,
/// it leaves alone a function that has none of those ops.
template <typename Base, void (*AddRules)(Rules &), typename... Subjects>
class RulePass : public Base, public RewriteCounts {
public:
  using Base::Base;

  void runOnOperation() override {
    if (hasSubject())
      applyRules();
  }

protected:
  bool hasSubject() {
    if constexpr (sizeof...(Subjects) > 0)
      return contains<Subjects...>(this->getOperation());
    return true;
  }

  bool applyRules() {
    if (!patterns) {
      Rules rules(&this->getContext());
      AddRules(rules);
      patterns = rules.freeze();
    }
    return simplify(this->getOperation(), *patterns, *this);
  }

private:
  std::optional<FrozenRewritePatternSet> patterns;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SUPPORT_RULEPASS_H
