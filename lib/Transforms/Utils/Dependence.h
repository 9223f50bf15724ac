#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_DEPENDENCE_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_DEPENDENCE_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// The values that lie on a path from a start to an end, through a block and the regions in it. It
/// takes one walk backwards and one forwards.
class Dependence {
public:
  /// A path may pass on any elements, or only what has a derivative.
  enum class Through : uint8_t { Elements, Derivatives };

  /// `isStart` is also asked about values outside the block, behind which nothing is looked at.
  Dependence(Block &block, ValueRange ends, function_ref<bool(Value)> isStart,
             Through through = Through::Derivatives);

  bool contains(Value value) const { return values.contains(value); }
  bool isStart(Value value) const { return starts.contains(value); }
  /// The next values on the paths through this one.
  ArrayRef<Value> getUsers(Value value) const { return users.at(value); }

private:
  DenseSet<Value> values, starts;
  DenseMap<Value, SmallVector<Value, 2>> users;
};

/// What has a derivative in the body of a request, on the way to its results or to `otherEnds`.
Dependence findActivity(Block &body, ArrayRef<Value> otherEnds = {});

/// The values from outside that `op`'s regions use, in the order of their first uses.
SmallVector<Value> getCaptures(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_DEPENDENCE_H
