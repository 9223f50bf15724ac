#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_CHOICES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_CHOICES_H

#include "Dialect/Utils/Views.h"
#include "Models.h"

namespace tgraph {

/// The values that decide a choice, whether or not a derivative passes through them.
SmallVector<Value> findTested(Block &body);

/// A comparison of varying floats that a condition is made from.
struct Test {
  Viewed comparison;
  /// Whether the condition holds where the comparison does not.
  bool isNegated = false;
};

/// Reads `condition` through logic and views. A test inside a reduction has another shape, and
/// counts only if `mayReduce`.
SmallVector<Test> findTests(const Models &models, Value condition, bool mayReduce);

/// Writes the choices of a request's body as comparisons and selects, wherever a tie may decide
/// them. Returns how many it changed.
size_t exposeChoices(Block &body, unsigned order);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_CHOICES_H
