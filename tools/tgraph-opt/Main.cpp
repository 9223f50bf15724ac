#include "tgraph/Pipelines/Pipeline.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"

#include "mlir/Support/FileUtilities.h"

using namespace mlir;

static void printCounts(const std::map<std::string, size_t> &counts) {
  llvm::errs() << "Rewrites fired:\n";
  for (const auto &[name, times] : counts)
    llvm::errs() << llvm::format("%8zu  ", times) << name << '\n';
}

int main(int argc, char **argv) {
  llvm::InitLLVM session(argc, argv);
  DialectRegistry registry;
  tgraph::registerDialects(registry);
  tgraph::registerPasses();
  registerTransformsPasses();
  auto [inputPath, outputPath] =
      registerAndParseCLIOptions(argc, argv, "The tgraph optimiser\n", registry);

  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> input = openInputFile(inputPath, &problem);
  std::unique_ptr<llvm::ToolOutputFile> output =
      input ? openOutputFile(outputPath, &problem) : nullptr;
  if (!output) {
    llvm::errs() << problem << '\n';
    return 1;
  }

  const MlirOptMainConfig flags = MlirOptMainConfig::createFromCLOptions();
  MlirOptMainConfig config = flags;
  std::map<std::string, size_t> counts;
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    tgraph::countRewrites(manager, counts);
    return flags.setupPassPipeline(manager);
  });
  if (failed(MlirOptMain(output->os(), std::move(input), registry, config)))
    return 1;
  if (llvm::cl::Option *statistics =
          llvm::cl::getRegisteredOptions().lookup("mlir-pass-statistics");
      statistics && statistics->getNumOccurrences() > 0)
    printCounts(counts);
  output->keep();
  return 0;
}
