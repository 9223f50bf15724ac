// An array that is linear in some inputs has a matrix, with a row for each of its elements and a
// column for each of theirs.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPARSE_TERMS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPARSE_TERMS_H

#include "Transforms/Utils/Dependence.h"
#include "Transforms/Utils/Entries.h"

namespace tgraph {

/// Some entries of that matrix, in arrays of one shape.
struct Term {
  /// Such a term has one entry for each element, in the array's own shape. Whatever moves the
  /// elements can then move the entries.
  bool isAligned() const { return !rows; }
  bool hasPositionsOf(const Term &other) const {
    return rows == other.rows && columns == other.columns;
  }

  Value values, columns, rows;
};

/// The matrix, as a sum. It stays one until that would cost more than merging it.
struct Terms : SmallVector<Term, 2> {
  using SmallVector::SmallVector;

  /// Whether the array may be other than zero when the inputs are, as where a derivative is lost.
  /// The entries are then differences from that, in f64 if the array is not of floats.
  bool hasOffset = false;
};

class TermBuilder {
public:
  TermBuilder(ArrayBuilder &arrays, Value width) : arrays(arrays), width(width) {}

  void add(Terms &sum, const Terms &more) const;
  /// The elements of `array` that a term's entries are for. A scalar stays one.
  Value sample(Value array, const Term &term) const;

  /// Several matrices for arrays like `like`, with the same positions, each once and row by row.
  SmallVector<Term> overlay(ArrayRef<Terms> matrices, Value like) const;
  Term merge(const Terms &terms, Value like) const { return overlay(terms, like)[0]; }

  /// For `move(input)`, each of whose elements is one of the input's.
  Terms pull(const Terms &terms, Value input, function_ref<Value(Value)> move) const;
  /// For an array to which each element is added, at the place that `destinations` has for it.
  Terms push(const Terms &terms, Value destinations) const;
  /// For `lhs` times the array, seen as a matrix with rows of this length.
  Terms multiply(const Entries &lhs, const Terms &terms, Value like, Value rowLength) const;

  ArrayBuilder &arrays;
  /// The elements of all the inputs.
  Value width;
};

/// The type of the entries for an array.
inline Type getEntryType(Value array) {
  return isFloat(array) ? getElementType(array) : Float64Type::get(array.getContext());
}

/// For a product or a convolution, of which one operand is linear and has these terms. A zero of
/// the other makes no entry, unless `fromParameters` has that.
std::optional<Terms> findForProduct(const TermBuilder &builder, Operation *op, Value varying,
                                    const Terms &terms, const Dependence &fromParameters);

using TermMap = DenseMap<Value, Terms>;

/// Adds the terms for the results of any op that `linear` has, by running it on batches.
void addDenseBlocks(const TermBuilder &builder, Operation *op, const Dependence &linear,
                    TermMap &terms);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPARSE_TERMS_H
