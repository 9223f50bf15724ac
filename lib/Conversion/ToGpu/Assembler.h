// The way to libTGraphPtx.so, which only those who use a GPU ever load.

#ifndef TGRAPH_LIB_CONVERSION_TOGPU_ASSEMBLER_H
#define TGRAPH_LIB_CONVERSION_TOGPU_ASSEMBLER_H

#include "llvm/Support/Error.h"

namespace tgraph {

/// The PTX of a `gpu.module`, given as text.
llvm::Expected<std::string> assemble(const std::string &kernels);

/// Differs wherever `assemble` might give other code.
std::string identifyAssembler();

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOGPU_ASSEMBLER_H
