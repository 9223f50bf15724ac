#include "tgraph/Import/Source.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/thread.h"

#include <gtest/gtest.h>

using namespace mlir;

/// No tool writes this, since MLIR's writer recurses.
static std::string writeNestedModules(int depth) {
  std::string bytecode;
  llvm::thread(std::optional<unsigned>(1 << 30), [&] {
    MLIRContext context(MLIRContext::Threading::DISABLED);
    OpBuilder builder(&context);
    std::vector<ModuleOp> modules;
    while (std::ssize(modules) < depth) {
      modules.push_back(ModuleOp::create(builder, builder.getUnknownLoc()));
      builder.setInsertionPointToStart(modules.back().getBody());
    }
    llvm::raw_string_ostream stream(bytecode);
    // Writing a later version takes quadratic time.
    BytecodeWriterConfig config;
    config.setDesiredBytecodeVersion(1);
    EXPECT_TRUE(succeeded(writeBytecodeToFile(modules.front(), stream, config)));
    for (ModuleOp module : llvm::reverse(modules))
      module.erase();
  }).join();
  return bytecode;
}

TEST(Source, RefusesBytecodeThatIsNestedFarTooDeeply) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  std::string report;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &error) { report = error.str(); });
  llvm::SourceMgr sources;
  EXPECT_FALSE(tgraph::parseModule(
      llvm::MemoryBuffer::getMemBufferCopy(writeNestedModules(200'000)), sources, context));
  EXPECT_EQ(report, "loops and branches are nested more than 500 deep");
}
