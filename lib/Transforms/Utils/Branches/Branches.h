// A graph has no scopes: a branch of an ifelse is whatever its result depends on. An imported
// function keeps that form while it is simplified and stabilised, so that no rule meets the edge of
// a region in the middle of a formula.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_BRANCHES_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_BRANCHES_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tgraph {

/// Marks a function whose ops run only if a branch that is taken needs them, wherever they stand.
constexpr llvm::StringLiteral kLazyAttr = TGraphDialect::kLazyAttr;

/// The id of a `tgraph.foreign` that gives a generator or an object that nothing reads. It takes an
/// empty list, and lowering passes that on without calling the host.
constexpr int64_t kStandInId = -1;

/// Puts each op of a marked function where it runs at most once and only if it is needed, and takes
/// the mark off. A pass calls this before it joins or moves ops that do not use each other.
void placeLazyOps(mlir::func::FuncOp function);

/// The same for any block, and the loops in it.
void placeLazyOps(mlir::Block &block);

/// Places branches that nest more than a few deep one after another instead, with the same ops
/// running. Returns how many blocks that changed, among `block` and the loops in it.
size_t unnestBranches(mlir::Block &block);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_BRANCHES_H
