// tgraph's phases, in order.

#include "IfRequested.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Pipelines/PhaseRegistry.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"

using namespace tgraph;

static void addPartition(OpPassManager &manager, const PipelineOptions &options) {
  manager.addPass(createPartitionPass({options.standsAlone}));
}

/// A derivative is only as good as the function that it is taken of. So a function that asks for
/// one is first brought to its simplest form, and the phases before this one run again on the
/// result.
static void addDifferentiation(OpPassManager &manager, const PipelineOptions &options) {
  std::vector<Phase> phases =
      llvm::cantFail(PhaseRegistry::global().resolve({options.include, options.exclude}));
  OpPassManager passes(func::FuncOp::getOperationName());
  auto addIfChosen = [&](StringRef name, std::unique_ptr<Pass> pass) {
    if (std::ranges::find(phases, name, &Phase::name) != phases.end())
      passes.addPass(std::move(pass));
  };
  addIfChosen("structure", createStructurePass());
  addIfChosen("scan", createScanPass({.onlyShrink = true}));
  // A derivative would scatter the repeats that a large function has.
  addIfChosen("reroll", createRerollPass({.onlyDerivatives = true}));
  passes.addPass(createDifferentiatePass());
  addIfChosen("canonicalize", createCanonicalizePass());
  addIfChosen("stabilize", createStabilizePass());
  addIfRequested(manager, std::move(passes));
  // For markers that have no request around them.
  manager.addNestedPass<func::FuncOp>(createDifferentiatePass());
}

static void addExpansion(OpPassManager &manager, const PipelineOptions &options) {
  manager.addNestedPass<func::FuncOp>(createExpandPass({.forDevice = options.device == "cuda"}));
}

static void addLowering(OpPassManager &manager, const PipelineOptions &options) {
  manager.addPass(createConvertToLinalg({.inPipeline = true}));
  if (options.device == "cuda") {
    manager.addPass(createConvertToGpu());
    manager.addPass(createAssembleKernels());
  }
  // Each op guards its own shapes, and most of those guards repeat.
  manager.addNestedPass<func::FuncOp>(createMergePass());
  manager.addNestedPass<func::FuncOp>(createPackCalls());
  manager.addPass(createOutline());
  manager.addPass(createConvertToVector({options.cpu}));
  // LLVM runs no optimisation passes, so this is the last chance to share arithmetic.
  manager.addNestedPass<func::FuncOp>(createMergePass());
  manager.addPass(createSCFToControlFlowPass({/*allowPatternRollback=*/false}));
  manager.addPass(createConvertToLLVM({options.cpu}));
}

using PassFactory = std::unique_ptr<Pass> (*)();

static auto onFunctions(PassFactory create) {
  return [create](OpPassManager &manager, const PipelineOptions &) {
    manager.addNestedPass<func::FuncOp>(create());
  };
}

static auto onModule(PassFactory create) {
  return [create](OpPassManager &manager, const PipelineOptions &) { manager.addPass(create()); };
}

static std::unique_ptr<Pass> createPlaceAllPass() { return createPlacePass({/*all=*/true}); }

PhaseRegistry &PhaseRegistry::global() {
  static PhaseRegistry registry = [] {
    const std::vector<std::string> always = {"fast_compile", "fast_run"};
    const std::vector<std::string> forSpeed = {"fast_run"};
    PhaseRegistry own;
    own.phases = {
        {"partition", -10, always, addPartition, /*isRequired=*/true},
        {"inline", 0, always, onModule(createInlinePass)},
        {"adopt", 5, always, onFunctions(createAdoptPass)},
        {"merge", 10, always, onFunctions(createMergePass)},
        {"useless", 20, always, onFunctions(createUselessPass)},
        {"canonicalize", 30, always, onFunctions(createCanonicalizePass)},
        // Before any work leaves a loop, which could part a log from its exp.
        {"stabilize", 40, always, onFunctions(createStabilizePass)},
        // While a likelihood is one sum, whose terms no gradient reads.
        {"data", 41, {"fast_run", "precompute"}, onFunctions(createDataPass)},
        {"triangles", 41.2, forSpeed, onFunctions(createTrianglesPass), /*isRequired=*/false,
         "cpu"},
        // While it can still see which derivatives will be taken.
        {"solvers", 41.5, always, onFunctions(createSolversPass), /*isRequired=*/true},
        // While a logsumexp or a solve is still one op, with a rule of its own.
        {"differentiate", 42, always, addDifferentiation, /*isRequired=*/true},
        {"expand", 44, always, addExpansion},
        {"lift-random", 45, {}, onFunctions(createLiftRandomPass)},
        {"structure", 47, forSpeed, onFunctions(createStructurePass)},
        {"sparse-data",
         47.5,
         {"fast_run", "precompute"},
         onFunctions(createSparseDataPass),
         /*isRequired=*/false,
         "cpu"},
        // Before the scan phase, which can then take a factorisation out of a loop.
        {"routines", 48, always, onFunctions(createRoutinesPass)},
        {"scan", 50, forSpeed, onFunctions(createScanPass)},
        {"hoist-guards", 55, forSpeed, onFunctions(createHoistGuardsPass)},
        {"narrow-products",
         58,
         {"fast_run", "gpu"},
         onFunctions(createNarrowProductsPass),
         /*isRequired=*/false,
         "cuda"},
        {"blas", 60, forSpeed, onFunctions(createBlasPass)},
        {"conv-unrolled", 62, {"fast_run", "convolution"}, onFunctions(createConvUnrolledPass)},
        {"conv-direct",
         64,
         {"fast_compile", "fast_run", "convolution"},
         onFunctions(createConvDirectPass)},
        {"specialize", 70, forSpeed, onFunctions(createSpecializePass)},
        {"uncanonicalize", 80, forSpeed, onFunctions(createUncanonicalizePass)},
        {"scalarize", 90, always, onFunctions(createScalarizePass)},
        {"precompute", 95, forSpeed, onFunctions(createPrecomputePass)},
        {"reroll", 100, always, onFunctions(createRerollPass)},
        {"plain-first", 105, forSpeed, onFunctions(createPlainFirstPass), /*isRequired=*/false,
         "cpu"},
        // Fusion hides ops inside regions, so every rewrite of them comes first.
        {"fusion", 110, always, onFunctions(createFusionPass)},
        {"post-fusion", 120, always, onFunctions(createPostFusionPass)},
        {"tile", 125, forSpeed, onFunctions(createTilePass), /*isRequired=*/false, "cpu"},
        {"legalize", 129, always, onFunctions(createLegalizePass), /*isRequired=*/true},
        {"legality", 130, always, onModule(createLegalityPass), /*isRequired=*/true},
        {"place-all", 134, {}, onFunctions(createPlaceAllPass), /*isRequired=*/false, "cuda"},
        {"place", 135, {"gpu"}, onFunctions(createPlacePass), /*isRequired=*/true, "cuda"},
        {"in-place", 140, {"fast_run", "inplace"}, onFunctions(createInPlacePass)},
        {"profile", 145, {}, onFunctions(createProfilePass), /*isRequired=*/false, "cpu"},
        {"lowering", 150, always, addLowering, /*isRequired=*/true},
    };
    return own;
  }();
  return registry;
}
