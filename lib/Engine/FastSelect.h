#ifndef TGRAPH_LIB_ENGINE_FASTSELECT_H
#define TGRAPH_LIB_ENGINE_FASTSELECT_H

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace tgraph {

/// Without optimisation, LLVM 22 folds the load of one float into x86's `vblendv`, which reads
/// 16 bytes, and so past the end of an array. It leaves a volatile load alone.
inline void keepLoadsOutOfSelects(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
          load && load->getType()->isFloatingPointTy() &&
          llvm::any_of(load->users(), llvm::IsaPred<llvm::SelectInst>))
        load->setVolatile(true);
}

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_FASTSELECT_H
