#ifndef TGRAPH_LIB_TRANSFORMS_CANONICALIZE_CONDITIONS_H
#define TGRAPH_LIB_TRANSFORMS_CANONICALIZE_CONDITIONS_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include <deque>

namespace tgraph {

/// `outer and test == wanted`. Null is a condition that always holds.
struct Condition {
  const Condition *outer;
  Value test;
  bool wanted;
  /// This link alone, and with all the outer ones, as bools.
  Value own;
  Value whole;
};

/// Makes conditions, so that equal ones in a block are one object.
class Conditions {
public:
  const Condition *get(ArrayBuilder &arrays, const Condition *outer, Value test,
                       bool wanted = true);
  const Condition *conjoin(ArrayBuilder &arrays, const Condition *a, const Condition *b);

  /// A condition that each of these is, or is directly inside. Null if there is none.
  static const Condition *findShared(ArrayRef<const Condition *> conditions);
  /// What `condition` asks beyond `shared`, or null.
  static Value getRest(const Condition *condition, const Condition *shared);

private:
  std::deque<Condition> made;
  DenseMap<std::tuple<const Condition *, Value, unsigned, Block *>, const Condition *> known;
};

/// `a and b`, where null stands for true.
Value conjoin(ArrayBuilder &arrays, Value a, Value b);

/// Whether one is the negation of the other.
bool areComplements(Value a, Value b);

/// Whether a tensor is sure not to vary along these axes.
bool isUniformAlong(Value truths, ArrayRef<int64_t> axes);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_CANONICALIZE_CONDITIONS_H
