#include "tgraph/Pipelines/Pipeline.h"

#include <gtest/gtest.h>

using namespace tgraph;
using Names = std::vector<std::string>;

static Names resolve(const PhaseRegistry &registry, const PipelineOptions &options) {
  Names names;
  for (const Phase &phase : llvm::cantFail(registry.resolve(options)))
    names.push_back(phase.name);
  return names;
}

static Phase makePhase(std::string name, double position, Names tags) {
  return {std::move(name), position, std::move(tags),
          [](OpPassManager &, const PipelineOptions &) {}};
}

TEST(PhaseRegistry, AnEmbeddersPhaseRunsAtItsPosition) {
  PhaseRegistry registry = PhaseRegistry::global();
  llvm::cantFail(registry.add(makePhase("mine", 35, {"extra"})));
  EXPECT_EQ(resolve(registry, {.include = {"stabilize", "extra", "canonicalize"}}),
            (Names{"partition", "canonicalize", "mine", "stabilize", "solvers", "differentiate",
                   "legalize", "legality", "lowering"}));
  EXPECT_FALSE(llvm::is_contained(resolve(registry, {}), "mine"));
}

TEST(PhaseRegistry, ExcludingWinsExceptOverRequiredPhases) {
  EXPECT_EQ(resolve(PhaseRegistry::global(),
                    {.include = {"scan", "inplace"}, .exclude = {"scan", "lowering"}}),
            (Names{"partition", "solvers", "differentiate", "legalize", "legality", "in-place",
                   "lowering"}));
}

TEST(PhaseRegistry, RefusesATakenName) {
  PhaseRegistry registry = PhaseRegistry::global();
  EXPECT_EQ(llvm::toString(registry.add(makePhase("fusion", 1, {}))),
            "there is already a phase named 'fusion'");
}

TEST(PhaseRegistry, AnUnknownTagListsTheKnownOnes) {
  std::string message =
      llvm::toString(PhaseRegistry::global().resolve({.exclude = {"fuson"}}).takeError());
  EXPECT_TRUE(StringRef(message).starts_with("unknown tag 'fuson'; the tags are "));
  EXPECT_TRUE(StringRef(message).contains(" fusion, "));
}
