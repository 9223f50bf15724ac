// Stands in for libTGraphPtx.so. It takes the real one's steps as far as LLVM IR, which the double
// of the driver then runs. If TGRAPH_DOUBLE_PTX names a folder, the real PTX is left there.

#include "Ptx/Interface.h"
#include "Ptx/Steps.h"

#include "llvm/Support/raw_ostream.h"

static llvm::Error keepPtx(llvm::Module &module, const char *libdevice) {
  const char *folder = std::getenv("TGRAPH_DOUBLE_PTX");
  if (!folder)
    return llvm::Error::success();
  llvm::Expected<std::string> code = tgraph::ptx::emit(module, libdevice);
  if (!code)
    return code.takeError();
  std::string path = std::string(folder) + "/" + std::to_string(llvm::hash_value(*code)) + ".ptx";
  return llvm::writeToOutput(path, [&](llvm::raw_ostream &file) {
    file << *code;
    return llvm::Error::success();
  });
}

static bool stopAtLlvm(const char *kernels, const char *libdevice,
                       tgraph::PtxAssembler::Receiver receive, void *into) {
  llvm::LLVMContext context;
  std::string text;
  llvm::Expected<std::unique_ptr<llvm::Module>> module = tgraph::ptx::translate(kernels, context);
  if (module)
    llvm::raw_string_ostream(text) << **module;
  llvm::Error error = module ? keepPtx(**module, libdevice) : module.takeError();
  bool succeeded = !error;
  if (error)
    text = llvm::toString(std::move(error));
  receive(into, text.data(), text.size());
  return succeeded;
}

extern "C" const tgraph::PtxAssembler tgraphPtxAssembler = {"the test double", stopAtLlvm};
