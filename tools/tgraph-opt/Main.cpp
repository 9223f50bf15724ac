#include "../Tools.h"
#include "tgraph/Import/Source.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

using namespace mlir;

static void printCounts(const std::map<std::string, size_t> &counts) {
  llvm::errs() << "Rewrites fired:\n";
  for (const auto &[name, times] : counts)
    llvm::errs() << llvm::format("%8zu  ", times) << name << '\n';
}

static std::unique_ptr<llvm::MemoryBuffer> screen(std::unique_ptr<llvm::MemoryBuffer> input,
                                                  const DialectRegistry &registry) {
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  return input ? tgraph::screenSource(std::move(input), context) : nullptr;
}

/// A plain file is replaced in one step. That would destroy a link, a pipe or a device.
static llvm::Error writeResult(StringRef path, StringRef result) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status, /*follow=*/false) || is_regular_file(status))
    return llvm::writeToOutput(path, [&](raw_ostream &stream) {
      stream << result;
      return llvm::Error::success();
    });
  std::error_code problem;
  llvm::raw_fd_ostream stream(path, problem);
  if (problem)
    return llvm::createFileError(path, problem);
  stream << result;
  return llvm::Error::success();
}

int tgraph::runOpt(int argc, char **argv) {
  DialectRegistry registry;
  registerUsualDialects(registry);
  registerPasses();
  registerUpstreamPasses(registry);
  auto [inputPath, outputPath] =
      registerAndParseCLIOptions(argc, argv, "The tgraph optimiser\n", registry);

  std::unique_ptr<llvm::MemoryBuffer> input = screen(openSource(inputPath), registry);
  if (!input)
    return 1;

  const MlirOptMainConfig flags = MlirOptMainConfig::createFromCLOptions();
  MlirOptMainConfig config = flags;
  std::map<std::string, size_t> counts;
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    countRewrites(manager, counts);
    dropRepeatedRemarks(*manager.getContext());
    return flags.setupPassPipeline(manager);
  });
  // A failure must leave the output as it was, since it may also be the input.
  SmallString<0> result;
  llvm::raw_svector_ostream stream(result);
  LogicalResult status = MlirOptMain(stream, std::move(input), registry, config);
  if (failed(status) && outputPath != "-")
    return 1;
  if (llvm::Error error = writeResult(outputPath, result)) {
    llvm::errs() << llvm::toString(std::move(error)) << '\n';
    return 1;
  }
  if (llvm::cl::Option *statistics =
          llvm::cl::getRegisteredOptions().lookup("mlir-pass-statistics");
      statistics && statistics->getNumOccurrences() > 0)
    printCounts(counts);
  return failed(status);
}
