#include "Assembler.h"

#include "Ptx/Interface.h"
#include "tgraph/Runtime/Cuda.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <dlfcn.h>

using namespace tgraph;

static llvm::Expected<const PtxAssembler &> loadAssembler() {
  void *library = dlopen("libTGraphPtx.so", RTLD_LAZY);
  void *assembler = library ? dlsym(library, "tgraphPtxAssembler") : nullptr;
  if (!assembler)
    return llvm::createStringError("cannot load tgraph's GPU target: " + llvm::Twine(dlerror()));
  return *static_cast<const PtxAssembler *>(assembler);
}

/// Empty if there is none.
static std::string findLibdevice() {
  for (const std::string &folder : runtime::cuda::getFolders())
    if (std::string path = folder + "/nvvm/libdevice/libdevice.10.bc"; llvm::sys::fs::exists(path))
      return path;
  return {};
}

llvm::Expected<std::string> tgraph::assemble(const std::string &kernels) {
  llvm::Expected<const PtxAssembler &> assembler = loadAssembler();
  if (!assembler)
    return assembler.takeError();
  std::string answer;
  auto receive = [](void *into, const char *text, size_t size) {
    static_cast<std::string *>(into)->assign(text, size);
  };
  if (!assembler->assemble(kernels.c_str(), findLibdevice().c_str(), receive, &answer))
    return llvm::createStringError(answer);
  return answer;
}

std::string tgraph::identifyAssembler() {
  llvm::Expected<const PtxAssembler &> assembler = loadAssembler();
  if (!assembler)
    return llvm::toString(assembler.takeError());
  auto libdevice = llvm::MemoryBuffer::getFile(findLibdevice());
  return assembler->identity +
         (libdevice ? std::to_string(llvm::xxh3_64bits((*libdevice)->getBuffer())) : "");
}
