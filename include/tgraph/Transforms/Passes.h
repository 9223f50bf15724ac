#ifndef TGRAPH_TRANSFORMS_PASSES_H
#define TGRAPH_TRANSFORMS_PASSES_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace tgraph {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tgraph/Transforms/Passes.h.inc"

struct RewriteCounts;

// What the passes of these names do, for another pass that must not depend on their having run.
void partition(ModuleOp module, bool standsAlone);
void adoptUpstreamOps(func::FuncOp function, RewriteCounts &counts);
void legalize(func::FuncOp function, RewriteCounts &counts);

/// Reports the first thing in `module` that lowering cannot handle.
LogicalResult checkLegality(ModuleOp module);

/// What the pass `tgraph-draw` writes.
void draw(ModuleOp module, raw_ostream &stream);

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_PASSES_H
