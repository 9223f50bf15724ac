#ifndef TGRAPH_LIB_PTX_STEPS_H
#define TGRAPH_LIB_PTX_STEPS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tgraph::ptx {

/// The oldest that CUDA 13 knows. The driver compiles the PTX for the chip that it has.
#define TGRAPH_PTX_CHIP "sm_75"
#define TGRAPH_PTX_VERSION "+ptx70"

/// From the text of a `gpu.module`, through the NVVM dialect. The result still calls libdevice.
llvm::Expected<std::unique_ptr<llvm::Module>> translate(llvm::StringRef kernels,
                                                        llvm::LLVMContext &context);

/// Adds what `module` uses of a library of bitcode.
llvm::Error link(llvm::Module &module, llvm::MemoryBufferRef bitcode);

llvm::Expected<std::string> emit(llvm::Module &module, llvm::StringRef libdevice);

} // namespace tgraph::ptx

#endif // TGRAPH_LIB_PTX_STEPS_H
