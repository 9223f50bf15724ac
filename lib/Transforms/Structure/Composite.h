#ifndef TGRAPH_TRANSFORMS_STRUCTURE_COMPOSITE_H
#define TGRAPH_TRANSFORMS_STRUCTURE_COMPOSITE_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// A matrix that is made of smaller ones: their Kronecker product, or one with them on its
/// diagonal.
struct Composite {
  /// Nothing unless `matrix` is one, and large enough for that to matter.
  static std::optional<Composite> match(ArrayBuilder &arrays, Value matrix);

  /// For a matrix that must be square. It is singular unless each part is square too, so any other
  /// part becomes a square of zeros.
  void makeSquare(ArrayBuilder &arrays);
  Value build(ArrayBuilder &arrays) const;
  /// Applies the matrix to `columns` in some linear way, given how to do that for a part.
  Value apply(ArrayBuilder &arrays, Value columns,
              function_ref<Value(Value part, Value columns)> applyPart) const;

  bool isKronecker = false;
  SmallVector<Value> parts;
};

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_STRUCTURE_COMPOSITE_H
