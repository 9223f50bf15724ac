#ifndef TGRAPH_LIB_ANALYSIS_BOTTOMUP_H
#define TGRAPH_LIB_ANALYSIS_BOTTOMUP_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// `derive(root)`, after `derive` of whatever `getSources` says that it needs, and so on. Each
/// value is derived once and kept in `known`. Nothing recurses.
template <typename T>
T deriveBottomUp(Value root, DenseMap<Value, T> &known,
                 function_ref<SmallVector<Value>(Value)> getSources,
                 std::type_identity_t<function_ref<T(Value)>> derive) {
  for (SmallVector<std::pair<Value, bool>> stack = {{root, false}}; !stack.empty();) {
    auto [value, isReady] = stack.pop_back_val();
    if (known.contains(value))
      continue;
    if (isReady) {
      T derived = derive(value);
      known[value] = derived;
      continue;
    }
    stack.emplace_back(value, true);
    for (Value source : getSources(value))
      stack.emplace_back(source, false);
  }
  return known.at(root);
}

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_BOTTOMUP_H
