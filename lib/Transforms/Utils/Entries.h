// Sparse matrices in the dialect's ops. Positions are never computed from values, so the phase
// `precompute` can do all the work on them once.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_ENTRIES_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_ENTRIES_H

#include "Formula.h"

namespace tgraph {

Value getSize(ArrayBuilder &arrays, Value array);
/// The elements in C order.
Value toVector(ArrayBuilder &arrays, Value array);
/// An array of the same shape, with each element's place in that order.
Value numberElements(ArrayBuilder &arrays, Value array);
/// The places of the elements that are not zero.
Value findNonzeros(ArrayBuilder &arrays, Value vector);
/// For each of `length` places, the sum of the values that have it.
Value addAtPlaces(ArrayBuilder &arrays, Value values, Value places, Value length);

/// The rows of a matrix whose entries are in order.
struct RowRuns {
  RowRuns(ArrayBuilder &arrays, Value rows, Value height);

  /// Every entry of each of some rows, and for each, the place of its row among those.
  struct Selection {
    Value entries, owners;
  };
  Selection select(Value wanted) const;

  ArrayBuilder &arrays;
  Value starts, counts;
};

/// A sparse matrix, as three vectors. Entries at one position add up.
struct Entries {
  /// With `keepsZeros`, one for each element.
  static Entries ofDense(ArrayBuilder &arrays, Value matrix, bool keepsZeros);

  Entries transposed() const { return {values, columns, rows, width, height}; }
  Entries with(Value others) const { return {others, rows, columns, height, width}; }
  Entries take(ArrayBuilder &arrays, Value places) const;
  /// One entry for each position, row by row, and which of those each of the old ones joins. Null
  /// values stay null.
  std::pair<Entries, Value> merge(ArrayBuilder &arrays) const;
  /// The value at each of these positions.
  Value lookUp(ArrayBuilder &arrays, Value atRows, Value atColumns) const;
  /// Merged.
  Entries multiply(ArrayBuilder &arrays, const Entries &rhs, bool isAbsorbing) const;

  Value values, rows, columns, height, width;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_ENTRIES_H
