// What a phase is made of: sets of rules, and a pass that applies one. A phase adds the rules that
// tidy what it makes to its own.

#ifndef TGRAPH_TRANSFORMS_RULES_H
#define TGRAPH_TRANSFORMS_RULES_H

#include "tgraph/Dialect/Functions.h"
#include "tgraph/Dialect/Rules.h"
#include "tgraph/Rewriting/Driver.h"
#include "tgraph/Rewriting/TypePins.h"

#include "mlir/Pass/Pass.h"

namespace tgraph {

inline void addNoRules(Rules &) {}
/// The ops' canonicalization patterns, and the cancellation of floats.
void addRulesThatKeepMasks(Rules &rules);
/// Those, and the folding of masks, which must wait until they have been moved.
void addCanonicalRules(Rules &rules);
/// Write out running totals, logsumexp and its kin.
void addExpansionRules(Rules &rules);
/// Replace each `CoreOp` by routines.
void addRoutineRules(Rules &rules);

/// Whether any op in `root` is one of `Ops`.
template <typename... Ops>
bool contains(Operation *root) {
  return root->walk([](Operation *op) { return WalkResult(failure(isa<Ops...>(op))); })
      .wasInterrupted();
}

/// A pass that simplifies its function with the rules that `AddRules` adds. If it names `Subjects`,
/// it leaves alone a function that has none of those ops, as it does any of the host's.
template <typename Base, void (*AddRules)(Rules &), typename... Subjects>
class RulePass : public Base, public RewriteCounts {
public:
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerMathLibrary(registry);
  }

  void runOnOperation() final {
    if (isHostFunction(this->getOperation()))
      return;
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

#endif // TGRAPH_TRANSFORMS_RULES_H
