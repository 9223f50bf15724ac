#include "Tools.h"
#include "tgraph/Import/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/Signals.h"

#include <sys/wait.h>
#include <unistd.h>

using namespace tgraph;

/// MLIR's reader trusts bytecode, and can crash or hang on a damaged file. So a child reads it
/// first.
static bool isSafeToRead(llvm::MemoryBufferRef bytecode) {
  pid_t child = fork();
  if (child == 0) {
    llvm::sys::unregisterHandlers();
    close(STDERR_FILENO);
    constexpr size_t kBytesPerSecond = 100'000;
    alarm(10 + bytecode.getBufferSize() / kBytesPerSecond);
    DialectRegistry registry;
    registerUsualDialects(registry);
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    llvm::SourceMgr sources;
    if (OwningOpRef<ModuleOp> module = parseModule(
            llvm::MemoryBuffer::getMemBuffer(bytecode, /*RequiresNullTerminator=*/false), sources,
            context))
      module->print(llvm::nulls(), OpPrintingFlags().assumeVerified().elideLargeResourceString());
    _exit(0);
  }
  int status = 0;
  return child < 0 || waitpid(child, &status, 0) < 0 || status == 0;
}

std::unique_ptr<llvm::MemoryBuffer> tgraph::openSource(StringRef path) {
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &problem);
  if (file && (!isBytecode(*file) || isSafeToRead(*file)))
    return file;
  llvm::errs() << (file ? path.str() + ": error: the bytecode is damaged" : problem) << '\n';
  return nullptr;
}
