#include "Rewriting/RuleLog.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Pipelines/Pipeline.h"
#include "tgraph/Rewriting/Driver.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/Format.h"

using namespace tgraph;

void tgraph::registerDialects(DialectRegistry &registry) {
  registry.insert<TGraphDialect, affine::AffineDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, linalg::LinalgDialect, LLVM::LLVMDialect, math::MathDialect,
                  memref::MemRefDialect, scf::SCFDialect, tensor::TensorDialect,
                  vector::VectorDialect>();
  func::registerInlinerExtension(registry);
  registerMathLibrary(registry);
}

namespace {
struct Flags : PassPipelineOptions<Flags> {
  ListOption<std::string> include{*this, "include",
                                  llvm::cl::desc("Tags of phases to run (default: fast_run)")};
  ListOption<std::string> exclude{*this, "exclude", llvm::cl::desc("Tags of phases to leave out")};
  Option<std::string> startAfter{*this, "start-after", llvm::cl::desc("The last phase to skip")};
  Option<std::string> stopAfter{*this, "stop-after", llvm::cl::desc("The last phase to run")};
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("The processor to generate code for"),
                          llvm::cl::init("host")};
  Option<std::string> device{*this, "device", llvm::cl::desc("cpu, or cuda for an NVIDIA GPU"),
                             llvm::cl::init("cpu")};
  Option<bool> printPhases{*this, "print-phases",
                           llvm::cl::desc("Print the chosen phases in order")};
  Option<bool> verifyEach{*this, "verify-each",
                          llvm::cl::desc("Verify the IR after each pass, as the tools always do")};
};
} // namespace

/// `include` is what to run unless the flags say otherwise.
static llvm::Expected<PipelineOptions> readFlags(Flags &flags, StringRef text,
                                                 std::vector<std::string> include) {
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (failed(flags.parseFromString(text, stream)))
    return llvm::createStringError(StringRef(problem).rtrim());
  if (!flags.include.empty())
    include.assign(flags.include.begin(), flags.include.end());
  return PipelineOptions{std::move(include), {flags.exclude.begin(), flags.exclude.end()},
                         flags.stopAfter,    flags.cpu,
                         flags.verifyEach,   flags.device,
                         flags.startAfter};
}

llvm::Expected<PipelineOptions> tgraph::parsePipelineOptions(StringRef text) {
  Flags flags;
  return readFlags(flags, text, PipelineOptions().include);
}

static void registerPipeline(StringRef name, StringRef description,
                             std::vector<std::string> include) {
  auto build = [include =
                    std::move(include)](OpPassManager &manager, StringRef text,
                                        function_ref<LogicalResult(const Twine &)> reportError) {
    Flags flags;
    llvm::Expected<PipelineOptions> options = readFlags(flags, text, include);
    if (!options)
      return reportError(llvm::toString(options.takeError()));
    llvm::Expected<std::vector<Phase>> phases = PhaseRegistry::global().resolve(*options);
    if (!phases)
      return reportError(llvm::toString(phases.takeError()));
    for (const Phase &phase : *phases) {
      if (flags.printPhases)
        llvm::errs() << llvm::format("%5g  ", phase.position) << phase.name << '\n';
      phase.populate(manager, *options);
    }
    return success();
  };
  registerPassPipeline(
      name, description, build,
      [](function_ref<void(const mlir::detail::PassOptions &)> handle) { handle(Flags()); });
}

void tgraph::registerPasses() {
  static llvm::cl::opt<std::string> debugRules(
      "tgraph-debug-rules", llvm::cl::value_desc("names or 'all'"),
      llvm::cl::desc("Print where these rules fire, and why they do not elsewhere"),
      llvm::cl::callback([](const std::string &names) {
        setenv(kDebugRulesVariable, names.c_str(), /*overwrite=*/1);
      }));
  registerTransformsPasses();
  registerConversionPasses();
  registerPipeline("tgraph-pipeline", "Run the chosen phases, from tgraph to the LLVM dialect",
                   {"fast_run"});
  registerPipeline("tgraph-lowering", "Lower tgraph to the LLVM dialect as it stands", {});
  PassPipelineRegistration<>("convert-tgraph-to-upstream",
                             "After --convert-tgraph-to-linalg, leave only upstream's ops",
                             [](OpPassManager &manager) {
                               manager.addPass(createConvertToArith());
                               manager.addPass(createConvertToMemRef());
                               manager.addPass(createConvertToControlFlow());
                             });
}
