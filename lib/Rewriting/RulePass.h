#ifndef TGRAPH_LIB_REWRITING_RULEPASS_H
#define TGRAPH_LIB_REWRITING_RULEPASS_H

#include "RuleSets.h"
#include "TypePins.h"
#include "tgraph/Transforms/Passes.h"
#include "tgraph/Transforms/Patterns.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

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

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerMathLibrary(registry);
  }

  void runOnOperation() final {
    if constexpr (sizeof...(Subjects) > 0)
      if (!contains<Subjects...>(this->getOperation()))
        return;
    madeInvalidIR = false;
    TypePins pins(this->getOperation());
    transform();
    if (madeInvalidIR)
      this->signalPassFailure();
  }

protected:
  /// A pass that has steps of its own counts each, and then applies the rules.
  virtual void transform() { applyRules(); }

  bool applyRules(void (*addRules)(Rules &) = AddRules) {
    auto [patterns, isNew] = ruleSets.try_emplace(addRules);
    if (isNew) {
      Rules rules(&this->getContext());
      addRules(rules);
      patterns->second = rules.freeze();
    }
    return simplify(this->getOperation(), patterns->second, *this);
  }

private:
  llvm::SmallDenseMap<void (*)(Rules &), FrozenRewritePatternSet> ruleSets;
};

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_RULEPASS_H
