#ifndef TGRAPH_REWRITING_TYPEPINS_H
#define TGRAPH_REWRITING_TYPEPINS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Rewrites change static extents freely, which only tgraph's ops are sure to allow. While this
/// lives, every other op gets its tensors through a `tgraph.shape_cast`, whose type stays.
class TypePins {
public:
  explicit TypePins(Operation *root);
  ~TypePins();
  TypePins(const TypePins &) = delete;
  TypePins &operator=(const TypePins &) = delete;

  static bool isPin(Operation *op);

private:
  Operation *root;
  bool hasPinned = false;
};

} // namespace tgraph

#endif // TGRAPH_REWRITING_TYPEPINS_H
