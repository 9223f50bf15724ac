#ifndef TGRAPH_LIB_ANALYSIS_LIFETIMES_H
#define TGRAPH_LIB_ANALYSIS_LIFETIMES_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// The buffer plan's mark on an op: for each result, the number of the operand whose memory it may
/// take over, or -1. Lowering copies wherever it is missing, and wherever `Lifetimes` disagrees.
constexpr StringLiteral kOverwritesAttr = "tgraph.overwrites";

/// Marks an argument that the function may overwrite.
constexpr StringLiteral kMutableAttr = "tgraph.mutable";

/// Finds where the memory behind each value is last read. A value that looks into another's memory
/// is a view, and the value at the end of that chain is its root. Costs the number of uses times
/// their nesting depth.
class Lifetimes {
public:
  explicit Lifetimes(Operation *function);

  /// Scalars live in registers, and a value of another dialect's type is not tgraph's to keep.
  static bool hasStorage(Value value) {
    return getRank(value) > 0 ? isArrayType(value.getType())
                              : isa<RngType, ListType, ObjectType>(value.getType());
  }

  Value getRoot(Value value) const { return roots.lookup_or(value, value); }

  /// Whether code in `block` decides when `root` ends: it was made there, or it ends at the ifelse
  /// that `block` is a branch of. Constants, rows of sequences and arguments that are not mutable
  /// belong to someone else.
  bool isOwnedBy(Value root, Block *block) const;

  /// Whether nothing else reads the operand's memory during or after its op.
  bool isLastUse(OpOperand &operand) const;

  /// The roots that are owned by `op`'s block and not read after `op`.
  ArrayRef<Value> getEndingAt(Operation *op) const;

private:
  struct LastUse {
    Operation *op;
    unsigned count;
  };

  void findViews(Operation *function);
  void recordUse(Value root, Operation *user);

  DenseMap<Value, Value> roots;
  llvm::MapVector<std::pair<Value, Block *>, LastUse> lastUses;
  DenseMap<Operation *, SmallVector<Value, 2>> endings;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_LIFETIMES_H
