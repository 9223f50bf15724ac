#ifndef TGRAPH_LIB_TRANSFORMS_TILE_KERNELS_H
#define TGRAPH_LIB_TRANSFORMS_TILE_KERNELS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// Which axis of a value runs over the rows. Nothing for a value that every tile sees whole.
using RowAxis = std::optional<int64_t>;

/// A value, with the way that an op reads it.
struct RowUse {
  /// For a dimshuffle or a broadcast, the use that it makes of its input.
  std::optional<RowUse> throughView() const;
  /// What is left after all views.
  RowUse getSource() const;

  Value value;
  RowAxis axis;
};

/// An op that gives the right results when it is run on ranges of rows.
struct Kernel {
  static std::optional<Kernel> of(Operation *op);

  Operation *op;
  SmallVector<RowUse> operands = {};
  /// For each result, how tiles are combined. Nothing if they are stacked.
  SmallVector<std::optional<Combiner>> combiners = {};
  /// An operand with the shape of the op's loops, and so with a row axis.
  RowUse domain = {};
  /// In nanoseconds for each element of the domain.
  double cost = 0;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_TILE_KERNELS_H
