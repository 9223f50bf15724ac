#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENS_H

#include "Omen.h"

namespace tgraph {

/// All the omens of a solver's function, by block.
class Omens {
public:
  Omens(const Variation &variation, const Breaks &breaks);

  /// Whether there are any in this block, or in one inside it.
  bool areIn(Block &block) const { return omens.contains(&block); }
  bool areIn(Operation *op) const;
  /// Whether all are in the body itself, and keep their shapes.
  bool areWhole() const { return omens.size() == 1 && !courses.mayBeRagged(); }
  ArrayRef<Omen> get(Block &block) const { return omens.at(&block); }
  /// Whether the result of a solver's body has a factor of 0 at these points, which has omens of
  /// its own or is constant. Then its plain edges are of no account, and a likelihood has many.
  Formula hasVanished(Block &block, const Copies &copies, ArrayRef<size_t> points) const;

  const Courses courses;
  /// Whether a pulse could be made with no omen, as in a function that the host computes, or with
  /// one that is watched only in part.
  bool haveGaps = false;
  /// Whether some come from a value that is found only to a tolerance.
  bool mayBeNoise = false;
  bool haveDeterminants = false, haveCounts = false, haveTravel = false;

private:
  void find(Block &block, DenseSet<Value> &watched, bool mayBeDivided);

  const Variation &variation;
  const Breaks &breaks;
  DenseMap<Block *, SmallVector<Omen, 0>> omens;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENS_H
