// Sums of squares of what is linear in the columns of fixed data.

#ifndef TGRAPH_TRANSFORMS_DATA_SQUARES_H
#define TGRAPH_TRANSFORMS_DATA_SQUARES_H

#include "Rows.h"

namespace tgraph {

/// What a sum over the rows depends on in a linear way, and in no other.
struct LinearParts {
  LinearParts(ReduceOp sum, const FixedData &fixed);

  /// Vectors that are squared, after any scaling.
  SmallVector<Value> residuals;
  /// Fixed vectors that may as well be their means.
  SmallVector<Value> averaged;
};

/// A vector as a sum of fixed columns, each times a coefficient, and factors of that whole sum.
class Residual {
public:
  /// Nothing if it would have too many columns.
  static std::optional<Residual> read(Value vector, const FixedData &fixed);

  /// The vectors among the coefficients' factors. Within a group, their elements are all equal.
  SmallVector<Value> getVaryingFactors() const;
  /// The columns, as the rows of a matrix.
  Value buildColumns(ArrayBuilder &arrays, Value length) const;
  /// The product of the sum's fixed factors, or null.
  Value buildScales(ArrayBuilder &arrays) const;
  /// The vector, with `high + low` for the columns. `copies` has the varying factors.
  Value build(ArrayBuilder &arrays, Value high, Value low, const IRMapping &copies) const;

  Value vector;
  int64_t columnCount = 0;
  /// One of the fixed tensors in the columns, or null.
  Value data;

private:
  struct Factor {
    Value value;
    bool divides = false;
  };
  struct Term {
    SmallVector<Factor, 2> column, coefficient;
    bool isNegative = false;
    /// If set, its columns multiply `column`, each with one of `weights`, which is a row or a
    /// column.
    Value matrix, weights;

    int64_t countColumns() const {
      return matrix ? getStaticSize(getShape(weights)).value_or(0) : 1;
    }
  };

  Value takeFactors(Operation *product, Term &term, const FixedData &fixed);
  void addFactor(Factor factor, Term &term, const FixedData &fixed);
  bool expand(Value value, Term term, const FixedData &fixed, unsigned depth);
  static Value multiply(ArrayBuilder &arrays, ArrayRef<Factor> factors, const IRMapping &copies);

  SmallVector<Term, 4> terms;
  Term outer;
};

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_DATA_SQUARES_H
