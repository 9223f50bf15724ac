#include "tgraph/Import/Source.h"

#include "TextScreen.h"
#include "tgraph/Dialect/Limits.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/thread.h"

using namespace mlir;
using llvm::MemoryBuffer;

/// The module is not verified.
static OwningOpRef<ModuleOp> parseWithinLimits(const llvm::SourceMgr &sources,
                                               MLIRContext &context) {
  auto module =
      parseSourceFile<ModuleOp>(sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module || succeeded(tgraph::checkLimits(*module)))
    return module;
  // From the inside out, since a region's destructor visits everything that is still in it.
  module->getOperation()->dropAllReferences();
  module.release().walk([](Operation *op) { op->erase(); });
  return nullptr;
}

/// Nesting does not show in bytecode until it is read. So it is read on a stack that is deep enough
/// for any file of its size, up to millions of levels.
static OwningOpRef<ModuleOp> readBytecode(llvm::MemoryBufferRef source, MLIRContext &context) {
  constexpr size_t kStackPerByte = 128;
  auto stack = std::clamp<size_t>(kStackPerByte * source.getBufferSize(), 8 << 20, 512 << 20);
  OwningOpRef<ModuleOp> module;
  llvm::thread(std::optional<unsigned>(stack), [&] {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(source, false), llvm::SMLoc());
    module = parseWithinLimits(sources, context);
  }).join();
  return module;
}

/// Bytecode must be as aligned as its resources, and a small file is read to any address.
static std::unique_ptr<MemoryBuffer> align(std::unique_ptr<MemoryBuffer> source) {
  const llvm::Align page(4096);
  if (llvm::isAddrAligned(page, source->getBufferStart()))
    return source;
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      source->getBufferSize(), source->getBufferIdentifier(), page);
  if (!copy)
    return source;
  llvm::copy(source->getBuffer(), copy->getBufferStart());
  return copy;
}

std::unique_ptr<MemoryBuffer> tgraph::screenSource(std::unique_ptr<MemoryBuffer> source,
                                                   MLIRContext &context) {
  if (isBytecode(*source)) {
    source = align(std::move(source));
    return readBytecode(*source, context) ? std::move(source) : nullptr;
  }
  StringRef text = source->getBuffer();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    emitError(FileLineColLoc::get(&context, source->getBufferIdentifier(), 0, 0))
        << "the file is in UTF-16 or UTF-32; save it as UTF-8";
    return nullptr;
  }
  if (text.consume_front("\xEF\xBB\xBF"))
    source = MemoryBuffer::getMemBufferCopy(text, source->getBufferIdentifier());
  return succeeded(screenText(*source, context)) ? std::move(source) : nullptr;
}

OwningOpRef<ModuleOp> tgraph::parseModule(std::unique_ptr<MemoryBuffer> source,
                                          llvm::SourceMgr &sources, MLIRContext &context) {
  OwningOpRef<ModuleOp> module;
  if (isBytecode(*source)) {
    module = readBytecode(*align(std::move(source)), context);
  } else if (std::unique_ptr<MemoryBuffer> text = screenSource(std::move(source), context)) {
    sources.AddNewSourceBuffer(std::move(text), llvm::SMLoc());
    module = parseWithinLimits(sources, context);
  }
  return module && succeeded(verify(*module)) ? std::move(module) : nullptr;
}
