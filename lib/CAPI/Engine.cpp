#include "tgraph-c/Engine.h"

#include "tgraph/Engine/Executable.h"
#include "tgraph/Import/Source.h"

using namespace tgraph;

TGraphExecutable *tgraphCompile(TGraphContext *context, const char *source, size_t length,
                                const char *options) {
  llvm::Expected<PipelineOptions> pipeline = parsePipelineOptions(options);
  if (!pipeline) {
    context->error = llvm::toString(pipeline.takeError());
    return nullptr;
  }
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext ir(registry, MLIRContext::Threading::DISABLED);
  ir.printOpOnDiagnostic(false);
  std::string report;
  llvm::raw_string_ostream stream(report);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &ir, stream);
  OwningOpRef<ModuleOp> module =
      parseModule(llvm::MemoryBuffer::getMemBufferCopy({source, length}, "<source>"), sources, ir);
  std::unique_ptr<Executable> executable =
      module ? Executable::compile(*module, *pipeline) : nullptr;
  if (!executable)
    context->error = StringRef(report).rtrim();
  return reinterpret_cast<TGraphExecutable *>(executable.release());
}

void tgraphExecutableDestroy(TGraphExecutable *executable) {
  delete reinterpret_cast<Executable *>(executable);
}

int tgraphCall(TGraphContext *context, const TGraphExecutable *executable, const char *function,
               const TGraphArray *arguments, size_t argumentCount, TGraphArray *results,
               size_t resultCount) {
  std::optional<runtime::Function> found =
      executable ? reinterpret_cast<const Executable *>(executable)->getFunction(function)
                 : std::nullopt;
  if (found)
    return !context->call(*found, {arguments, argumentCount}, {results, resultCount});
  context->error =
      ("there is no public function @" + StringRef(function) + " on arrays and generators").str();
  return 1;
}
