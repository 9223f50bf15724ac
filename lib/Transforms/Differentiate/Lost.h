#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_LOST_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_LOST_H

#include "Transforms/Utils/Formula.h"

namespace tgraph {

/// The NaN that stands for a derivative that was lost at a pole. A constant would have a derivative
/// of 0, so under further requests it is a function of what they vary, whose slopes are NaN too.
class LostDerivative {
public:
  LostDerivative(ArrayBuilder &arrays, Operation *request);

  bool isDifferentiated() const { return !outer.empty(); }
  /// For a derivative that depends on nothing but `causes`, which have its shape.
  Formula get(Formula like, ValueRange causes) const;

private:
  Operation *request;
  /// The requests around it, from the inside out.
  SmallVector<Operation *> outer;
  /// A scalar that depends on all that those vary.
  Value anywhere;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_LOST_H
