#include "Jit.h"

#include "tgraph/Conversion/Passes.h"
#include "tgraph/Runtime/Symbols.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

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
} // namespace

/// It starts no threads, so it survives a fork. Each image has its own, because an ORC session
/// keeps a little of every library that it has ever linked.
struct LoadedImage::Linker {
  orc::ExecutionSession session{llvm::cantFail(orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))};
  orc::ObjectLinkingLayer layer{session};
  orc::JITDylib &dylib = session.createBareJITDylib("image");
};

LoadedImage::LoadedImage() : linker(std::make_unique<Linker>()) {
  linker->dylib.addGenerator(std::make_unique<RuntimeSymbols>());
}

LoadedImage::~LoadedImage() { llvm::consumeError(linker->session.endSession()); }

llvm::Error LoadedImage::defineGlobals(const Image &image, const Fingerprint &source) {
  auto keep = [&](AsmResourceBlob blob) {
    ArrayRef<char> data = constants.emplace_back(std::move(blob)).getData();
    return StringRef(data.data(), data.size());
  };
  orc::SymbolMap symbols;
  std::vector<StringRef> taken(source.resources.size());
  std::string scratch;
  for (const Image::Global &global : image.globals) {
    StringRef &content = contents.emplace_back();
    if (global.kind == Image::Global::Kind::Resource) {
      StringRef &own = taken[global.positions[0]];
      content = own = own.data() ? own : keep(std::move(*source.resources[global.positions[0]]));
    } else if (global.kind != Image::Global::Kind::Once) {
      StringRef bytes = global.getBytes(source, scratch);
      content = keep(HeapAsmResourceBlob::allocateAndCopyWithAlign({bytes.data(), bytes.size()},
                                                                   runtime::Arena::kAlignment));
    }
    const void *data = content.data();
    if (global.kind == Image::Global::Kind::Once)
      data = &precomputed.emplace_back();
    symbols[linker->session.intern(global.name)] = exportAddress(data);
  }
  return symbols.empty() ? llvm::Error::success()
                         : linker->dylib.define(orc::absoluteSymbols(symbols));
}

llvm::Error LoadedImage::load(const Image &image, const Fingerprint &source) {
  if (llvm::Error error = defineGlobals(image, source))
    return error;
  for (const std::string &object : image.objects)
    if (llvm::Error error = linker->layer.add(
            linker->dylib,
            llvm::MemoryBuffer::getMemBuffer(object, "", /*RequiresNullTerminator=*/false)))
      return error;
  for (const std::string &name : image.functions) {
    auto symbol = linker->session.lookup({&linker->dylib}, (kEntryPrefix + name).str());
    if (!symbol)
      return symbol.takeError();
    entryPoints[name] = symbol->getAddress().toPtr<runtime::EntryPoint>();
  }
  return llvm::Error::success();
}
