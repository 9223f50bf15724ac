#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRALREADERS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRALREADERS_H

#include "Transforms/Utils/Dependence.h"

#include "llvm/ADT/SetVector.h"

namespace tgraph {

/// Some decompositions of one block, none of which depends on another, and the function of their
/// results that follows them. It stops short of further decompositions, and of ops whose
/// derivatives the compiler does not make itself.
struct Readers {
  SmallVector<Operation *> decompositions, ops;
  /// The function's results, and their uses.
  llvm::SetVector<Value> results;
  SmallVector<OpOperand *> uses;
  /// The first op that comes after the whole function, and before all of those uses.
  Operation *end = nullptr;
};

/// Those of the active decompositions of `block`, earliest first. It reorders the ops so that each
/// has an end.
SmallVector<Readers, 1> findReaders(Block &block, const Dependence &activity);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRALREADERS_H
