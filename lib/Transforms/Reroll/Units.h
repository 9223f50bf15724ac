// A block cut into pieces, of which those of one form can be computed together.

#ifndef TGRAPH_LIB_TRANSFORMS_REROLL_UNITS_H
#define TGRAPH_LIB_TRANSFORMS_REROLL_UNITS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

struct Unit {
  enum class Kind : uint8_t {
    /// One op that stays as it is.
    Loose,
    /// An expression that occurs many times, on other constants and operands.
    Tree,
    /// A run of scalar additions, subtractions and multiplications. All are of one form.
    Chain,
    /// A run of additions of tensors.
    TensorSum,
  };

  Value getResult() const { return ops.back()->getResult(0); }

  Kind kind = Kind::Loose;
  /// Equal for units that can be computed together.
  unsigned form = 0;
  /// Each comes after those that it uses. Only the last has users outside.
  SmallVector<Operation *, 2> ops = {};
};

/// Every op but the constants and the terminator is in one unit. A unit comes after those it uses.
std::vector<Unit> findUnits(Block &block);

/// The operands of a unit's ops that come from outside it, in order and with repeats.
SmallVector<OpOperand *> getLeaves(const Unit &unit);

/// Calls `visit` on all units in an order that respects their dependences, with as many of one form
/// together as it can.
void forEachBatch(ArrayRef<Unit> units, function_ref<void(ArrayRef<const Unit *>)> visit);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_REROLL_UNITS_H
