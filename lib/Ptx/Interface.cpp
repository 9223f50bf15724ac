#include "Interface.h"

#include "Steps.h"

using namespace tgraph;

static bool assemble(const char *kernels, const char *libdevice, PtxAssembler::Receiver receive,
                     void *into) {
  llvm::LLVMContext context;
  llvm::Expected<std::unique_ptr<llvm::Module>> module = ptx::translate(kernels, context);
  llvm::Expected<std::string> code = module ? ptx::emit(**module, libdevice) : module.takeError();
  bool succeeded = static_cast<bool>(code);
  std::string text = succeeded ? std::move(*code) : llvm::toString(code.takeError());
  receive(into, text.data(), text.size());
  return succeeded;
}

extern "C" const PtxAssembler tgraphPtxAssembler = {TGRAPH_PTX_CHIP TGRAPH_PTX_VERSION, assemble};
