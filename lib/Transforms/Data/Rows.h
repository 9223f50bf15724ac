// Formulas that treat each row of a data set on its own. A row is an entry along the first axis.

#ifndef TGRAPH_TRANSFORMS_DATA_ROWS_H
#define TGRAPH_TRANSFORMS_DATA_ROWS_H

#include "Analysis/FixedData.h"
#include "tgraph/Dialect/ArrayBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {

/// If each row of the op's result is made from that row of some operands, and from the whole of the
/// others, this gives the former.
std::optional<SmallVector<Value>> getRowOperands(Operation *op, const FixedData &fixed);

/// A sum, maximum or the like over the rows, which needs each distinct row only once.
bool isRowReduction(Operation *op);

/// The ops that make some values row by row, from the rows of fixed data.
class RowFormula {
public:
  explicit RowFormula(const FixedData &fixed) : fixed(fixed) {}

  /// Takes in the ops behind `value`, up to `maxOps` in all. Fails if its rows depend on those of
  /// anything but fixed data.
  LogicalResult add(Value value, size_t maxOps = SIZE_MAX);
  /// In nanoseconds for each row.
  double estimateCost() const;
  /// Some estimate of the number of rows, if there is one.
  std::optional<int64_t> estimateLength() const;
  /// Raises unless `tensor` has as many rows as the ops ask for.
  Value checkLength(ArrayBuilder &arrays, Value tensor) const;
  /// Copies each op for `length` rows: at `setup` if it is fixed, and otherwise next to itself.
  /// `copies` must hold the keys.
  void copy(const OpBuilder &setup, IRMapping &copies, Value length) const;

  const FixedData &fixed;
  /// Values whose ops are not looked at.
  DenseSet<Value> ends;
  /// If set, `add` puts each op here, and fails at one that an earlier formula has put here.
  DenseSet<Operation *> *claimed = nullptr;
  /// Each comes after those that it uses.
  SetVector<Operation *> ops;
  /// The fixed tensors that the ops read by rows.
  SetVector<Value> keys;
};

/// The groups of rows that agree in all keys.
struct Groups {
  /// `labels` is a vector of zeros, with an element for each row.
  Groups(ArrayBuilder &arrays, Value labels, ArrayRef<Value> keys);

  /// For each row, its group.
  Value labels;
  /// For each group, one of its rows, and how many it has. These are null if there is no key.
  Value members, sizes;
  Value count;
};

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_DATA_ROWS_H
