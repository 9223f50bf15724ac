#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_VARIATION_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_VARIATION_H

#include "Jet.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {

/// How the derivatives around a solver will vary it.
class Variation {
public:
  enum class Mode : uint8_t { Forward, Reverse, Either };

  explicit Variation(Operation *op);

  /// Reports a value that varies and is no array.
  LogicalResult verify();
  Block &getBody() const { return op->getRegion(0).front(); }
  bool varies(Value value) const { return active.contains(value); }
  /// Has `parameters` stand for `varying`.
  IRMapping bind(ArrayRef<Formula> parameters) const;
  /// A copy of the op's body with those, on these arguments. `copies` gets its values.
  Formula call(const Parts &parameters, const Parts &arguments, IRMapping *copies = nullptr) const;
  /// Whether the body has a derivative in its last argument.
  bool isSmoothInState() const;
  /// Whether a copy of the body for each stage of a method would take long to compile.
  bool isLarge() const;

  /// Few numbers that `varying` follow from, and the ops on the way.
  struct Sources {
    Values values;
    SmallVector<Operation *> ops;
  };
  Sources findSources() const;
  Parts computeFrom(const Sources &sources, const Parts &values) const;

  Operation *op;
  /// From the innermost. None if nothing varies.
  SmallVector<Mode> modes;
  /// Among the op's operands, and the values that its body uses.
  Values varying;

private:
  void findActive(ArrayRef<Operation *> requests, ValueRange ends);

  DenseSet<Value> active;
};

/// The operands, and the values from outside that the regions use.
Values getAllInputs(Operation *op);
/// The elements of all these arrays, if that is known.
std::optional<int64_t> countStatically(ValueRange arrays);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_VARIATION_H
