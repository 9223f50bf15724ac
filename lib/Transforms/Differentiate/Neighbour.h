#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_NEIGHBOUR_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_NEIGHBOUR_H

#include "Models.h"

namespace tgraph {

/// The values of a body at a point nearby, each computed just after its original.
class Neighbour {
public:
  enum class Role : uint8_t { Stays, Moves, Follows };
  /// Gives another value for one that moves.
  using Move = std::function<Formula(Formula)>;

  /// A value that follows is computed again, by an op that `canRepeat`.
  Neighbour(Models &models, std::function<Role(Value)> getRole, Move move)
      : models(&models), getRole(std::move(getRole)), move(std::move(move)) {}

  Value get(Value value);
  SmallVector<Value> get(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return get(value); });
  }

  /// Whether `op` can run on other numbers, with no error and no effect.
  static bool canRepeat(Operation *op);
  /// A small step up, or down, by another amount for each element so that no two stay tied.
  static Move stepAside(double sign);

private:
  Models *models;
  std::function<Role(Value)> getRole;
  Move move;
  DenseMap<Value, Value> copies;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_NEIGHBOUR_H
