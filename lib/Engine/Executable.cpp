#include "tgraph/Engine/Executable.h"

#include "CodeGen.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Conversion/Target.h"
#include "tgraph/Runtime/Symbols.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <atomic>
#include <chrono>
#include <deque>

using namespace tgraph;
namespace orc = llvm::orc;

static orc::ExecutorSymbolDef exportAddress(const void *address) {
  return {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
}

namespace {
class RuntimeSymbols : public orc::DefinitionGenerator {
  llvm::Error tryToGenerate(orc::LookupState &, orc::LookupKind, orc::JITDylib &dylib,
                            orc::JITDylibLookupFlags, const orc::SymbolLookupSet &names) override {
    orc::SymbolMap found;
    for (const auto &[name, flags] : names)
      if (void *address = runtime::lookupSymbol(*name))
        found[name] = exportAddress(address);
    return found.empty() ? llvm::Error::success() : dylib.define(orc::absoluteSymbols(found));
  }
};

/// The process's one linker. It starts no threads, so it survives a fork, and it is never
/// destroyed, so executables may outlive `main`.
struct Linker {
  static Linker &get() {
    static auto *linker = new Linker();
    return *linker;
  }

  orc::ExecutionSession session{llvm::cantFail(orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))};
  orc::ObjectLinkingLayer layer{session};
  std::atomic<uint64_t> libraries = 0;
};
} // namespace

struct Executable::Library {
  Library() : dylib(linker.session.createBareJITDylib(std::to_string(linker.libraries++))) {
    dylib.addGenerator(std::make_unique<RuntimeSymbols>());
  }
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library() { llvm::consumeError(linker.session.removeJITDylib(dylib)); }

  /// Makes each constant array an external symbol, so that its data never passes through LLVM.
  llvm::Error adoptConstants(ModuleOp module) {
    orc::SymbolMap symbols;
    DenseMap<AsmResourceBlob *, const char *> adopted;
    for (auto global : module.getOps<LLVM::GlobalOp>()) {
      const void *data = nullptr;
      if (global.getName().starts_with(kOncePrefix)) {
        data = &precomputed.emplace_back();
      } else if (auto dense = dyn_cast_if_present<DenseElementsAttr>(global.getValueOrNull())) {
        data = keep(HeapAsmResourceBlob::allocateAndCopyWithAlign(dense.getRawData(),
                                                                  runtime::Arena::kAlignment));
      } else if (auto resource =
                     dyn_cast_if_present<DenseResourceElementsAttr>(global.getValueOrNull())) {
        AsmResourceBlob *blob = resource.getRawHandle().getBlob();
        data = adopted.contains(blob) ? adopted[blob] : adopted[blob] = keep(std::move(*blob));
      } else {
        continue;
      }
      symbols[linker.session.intern(global.getName())] = exportAddress(data);
      global.removeValueAttr();
      global.setLinkage(LLVM::Linkage::External);
    }
    return symbols.empty() ? llvm::Error::success() : dylib.define(orc::absoluteSymbols(symbols));
  }

  const char *keep(AsmResourceBlob blob) {
    return constants.emplace_back(std::move(blob)).getData().data();
  }

  llvm::Error load(ModuleOp module, llvm::StringMap<runtime::EntryPoint> &entryPoints) {
    if (llvm::Error error = adoptConstants(module))
      return error;
    llvm::Expected<ObjectFiles> objects = emitObjects(module);
    if (!objects)
      return objects.takeError();
    for (std::unique_ptr<llvm::MemoryBuffer> &object : *objects)
      if (llvm::Error error = linker.layer.add(dylib, std::move(object)))
        return error;
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      StringRef name = function.getName();
      if (!name.consume_front(kEntryPrefix))
        continue;
      auto symbol = linker.session.lookup({&dylib}, function.getName());
      if (!symbol)
        return symbol.takeError();
      entryPoints[name] = symbol->getAddress().toPtr<runtime::EntryPoint>();
    }
    return llvm::Error::success();
  }

  Linker &linker = Linker::get();
  orc::JITDylib &dylib;
  std::vector<AsmResourceBlob> constants;
  std::deque<runtime::Once> precomputed;
};

Executable::Executable() : library(std::make_unique<Library>()) {}
Executable::~Executable() = default;

std::unique_ptr<Executable> Executable::compile(ModuleOp module, const PipelineOptions &options,
                                                function_ref<void(PhaseReport)> afterPhase) {
  FailureOr<Target> target = Target::lookup(options.cpu, module.getLoc());
  if (failed(target))
    return nullptr;
  if (!target->runsOnHost()) {
    emitError(module.getLoc()) << "code for '" << options.cpu << "' cannot run on this processor";
    return nullptr;
  }
  PipelineOptions complete = options;
  complete.stopAfter.clear();
  if (failed(runPipeline(module, complete, afterPhase)))
    return nullptr;

  auto start = std::chrono::steady_clock::now();
  std::unique_ptr<Executable> executable(new Executable());
  if (llvm::Error error = executable->library->load(module, executable->entryPoints)) {
    emitError(module.getLoc(), llvm::toString(std::move(error)));
    return nullptr;
  }
  if (afterPhase)
    afterPhase({"codegen",
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
  return executable;
}
