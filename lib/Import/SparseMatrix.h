#ifndef TGRAPH_LIB_IMPORT_SPARSEMATRIX_H
#define TGRAPH_LIB_IMPORT_SPARSEMATRIX_H

#include "Transforms/Utils/Entries.h"
#include "tgraph/Import/GraphBuilder.h"

namespace tgraph::numpy {

/// A matrix in SciPy's CSR or CSC format. SciPy drops the zeros of a sum or a product. Here they
/// are only hidden, so that they keep their derivatives, and positions do not depend on values.
class SparseMatrix {
public:
  /// From the data, the indices, the pointers and the shape.
  static SparseMatrix fromArrays(GraphBuilder &graph, bool byRows, ValueRange arrays);
  /// With `mayVary`, the zeros are hidden rather than dropped.
  static SparseMatrix fromDense(GraphBuilder &graph, bool byRows, Value matrix, bool mayVary);
  /// The entries are in order already.
  static SparseMatrix fromRows(GraphBuilder &graph, const Entries &entries);
  static SparseMatrix stack(bool byRows, ArrayRef<SparseMatrix> blocks, bool isVertical);

  /// With `isDifferentiated`, a change of a hidden zero is NaN in the data.
  SmallVector<Value> toArrays(bool isDifferentiated) const;
  Value toDense() const;
  /// With the hidden zeros.
  const Entries &getEntries() const { return entries; }
  /// Those in f64. Raises unless the matrix is symmetric, to within its rounding.
  Entries getSymmetricEntries() const;
  bool hidesZeros() const { return static_cast<bool>(isStored); }

  SparseMatrix cast(Type element) const;
  SparseMatrix transpose() const;
  SparseMatrix sortIndices() const;
  SparseMatrix hideZeros() const;
  /// With one entry for each position, and no zeros.
  SparseMatrix tidy() const;
  /// `values` are a function of its own, which does not apply to hidden zeros.
  SparseMatrix mapStored(Value values) const;

  /// Of all entries, or along an axis.
  Value sum(std::optional<unsigned> axis) const;
  Value getDiagonal() const;
  /// The indices are scalars or vectors, and may be negative.
  Value read(Value rows, Value columns) const;
  /// The values of `other` at this one's entries, with zeros for any data past those.
  Value readLike(const SparseMatrix &other) const;

  // The operands of these have one element type.
  SparseMatrix add(const SparseMatrix &other) const;
  /// The two have the same entries.
  SparseMatrix addValues(const SparseMatrix &other) const;
  /// To the entries that are not zero.
  SparseMatrix addRow(Value row) const;
  SparseMatrix multiply(const SparseMatrix &other) const;
  /// By a scalar, a row or a matrix.
  SparseMatrix scale(Value factors) const;
  /// By `lhs @ rhs.T`.
  SparseMatrix scaleByProduct(Value lhs, Value rhs) const;
  /// `lhs @ rhs.T` at the entries, with zeros for any data past those.
  Value sampleProduct(Value lhs, Value rhs) const;
  /// By a vector or a matrix.
  Value dotDense(Value rhs) const;
  SparseMatrix dotSparse(const SparseMatrix &rhs) const;

private:
  SparseMatrix(GraphBuilder &graph, bool byRows, const Entries &entries, Value isStored = {})
      : graph(&graph), byRows(byRows), entries(entries), isStored(isStored) {}

  /// The rows of these are the lines of the format.
  Entries getLines() const { return byRows ? entries : entries.transposed(); }
  SparseMatrix merge() const;
  SparseMatrix withValues(Value values) const;
  SparseMatrix scaleEntries(Value factors) const;
  Value padToData(Value values) const;

  GraphBuilder *graph;
  bool byRows;
  /// Line by line.
  Entries entries;
  /// Null if all are.
  Value isStored;
  /// What it was made from, if its positions are still those.
  SmallVector<Value, 4> given;
};

} // namespace tgraph::numpy

#endif // TGRAPH_LIB_IMPORT_SPARSEMATRIX_H
