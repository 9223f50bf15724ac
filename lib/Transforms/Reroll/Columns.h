#ifndef TGRAPH_LIB_TRANSFORMS_REROLL_COLUMNS_H
#define TGRAPH_LIB_TRANSFORMS_REROLL_COLUMNS_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "llvm/ADT/MapVector.h"

namespace tgraph {

/// Knows which values have become rows of a tensor, and stacks any values into one. Scalars from
/// several places pass through a pool: one long vector for each type, which is written in place.
class Columns {
public:
  struct Row {
    Value tensor;
    int64_t position = 0;
  };

  explicit Columns(ArrayBuilder &arrays) : arrays(arrays) {}

  void define(Value value, Row row) { rows[value] = row; }
  /// The tensor is null for a value that was not rolled.
  Row find(Value value) const { return rows.lookup(value); }

  /// Roughly how many ops `stack` or `pool` adds for these values.
  size_t estimateCost(ArrayRef<Value> values) const;
  /// The values along a new first axis.
  Value stack(ArrayRef<Value> values);
  /// A vector that holds these scalars, and where in it each is.
  std::pair<Value, SmallVector<int64_t>> pool(ArrayRef<Value> scalars);
  Value indexTable(ArrayRef<int64_t> numbers);

  /// Gives each pool its constants. Nothing may be added after this.
  void finish();

private:
  struct Pool {
    Value start, current;
    Numbers initial;
    /// Of scalars, and of the first rows of tensors.
    DenseMap<Value, int64_t> positions;
  };

  void stackLooseTensors(ArrayRef<Value> tensors);
  Value takeRows(Value tensor, ArrayRef<int64_t> positions);
  int64_t append(Pool &pool, Value vector);

  ArrayBuilder &arrays;
  DenseMap<Value, Row> rows;
  llvm::MapVector<Type, Pool> pools;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_REROLL_COLUMNS_H
