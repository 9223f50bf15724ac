#ifndef TGRAPH_LIB_ANALYSIS_FIXEDDATA_H
#define TGRAPH_LIB_ANALYSIS_FIXEDDATA_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tgraph {

/// The values of a function that are the same at every call: constants, arguments that are marked
/// `tgraph.fixed`, and what is computed from those alone, outside loops and branches.
class FixedData {
public:
  /// With `takesLoops`, a whole loop counts as one op.
  explicit FixedData(func::FuncOp function, bool takesLoops = false);

  bool contains(Value value) const;
  /// Whether the ops of a block run at every call.
  static bool runsAlways(Block *block);
  /// The argument's `tgraph.fixed`, or null.
  static Attribute getMark(BlockArgument argument);

  /// In order.
  SmallVector<Operation *> ops;

private:
  void visit(Block &block);
  bool isFixedLoop(ScanOp loop) const;

  bool takesLoops;
  DenseSet<Value> computed;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_FIXEDDATA_H
