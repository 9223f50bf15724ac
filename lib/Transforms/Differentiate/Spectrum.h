#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRUM_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRUM_H

#include "Transforms/Utils/Formula.h"

namespace tgraph {

inline bool hasSpectrum(Operation *op) { return isa<EighOp, GeneralisedEighOp, SvdOp>(op); }

/// The results of such an op, and how they follow its matrices. A change moves the values, and
/// turns each pair of vectors by some amount over a gap that is linear in the values.
class Spectrum {
public:
  enum class Turn : uint8_t {
    /// Two vectors turn the same way in each basis, over the difference of their values.
    Alike,
    /// They turn opposite ways in the two bases, over the sum of their singular values.
    Opposite,
    /// A vector of the longer side leaves the span of its basis, over its singular value.
    OutOfLeft,
    OutOfRight
  };

  struct Change {
    Formula ofValues;
    /// For each turn.
    SmallVector<Formula> amounts;
    /// What keeps the vectors of a generalised problem orthonormal, or null.
    Formula stretch;
  };

  Spectrum(ArrayBuilder &arrays, Operation *op, function_ref<bool(Value)> isActive);

  /// From a tangent for each operand, which may be null.
  Change getChange(ArrayRef<Value> tangents) const;
  /// The tangents of the bases, from the angles of each turn.
  SmallVector<Formula> turnBases(ArrayRef<Formula> angles) const;

  /// The gaps that these values would have, in the shape of the turn's amounts.
  Formula getGaps(Turn turn, Formula perValue) const;
  /// For each gap, the sum over the values that it is made of.
  Formula addOverPairs(Turn turn, Formula perValue) const;
  /// The largest magnitude of each matrix's values, once for each of them.
  Formula getLargest(Formula perValue) const;
  /// Where dividing by the gap may magnify rounding errors too much.
  Formula isClose(Turn turn) const;
  /// 1 / gap, and 0 where the gap is close or there is no pair.
  Formula invertFarGaps(Turn turn) const;

  Value getValuesResult() const { return op->getResult(isa<SvdOp>(op)); }
  Value getBasisResult(size_t side) const { return op->getResult(isa<SvdOp>(op) ? 2 * side : 1); }
  /// Something like one of `bases`, as the op's result has it.
  Value asResult(size_t side, Formula basis) const;

  Operation *op;
  Formula values;
  /// With a column for each value.
  SmallVector<Formula, 2> bases;
  SmallVector<Turn, 4> turns = {Turn::Alike};

private:
  /// Something of the shape of the turn's amounts.
  Value getModel(Turn turn) const;
  Formula hasPair(Turn turn) const;
  Change getSingularChange(Formula tangent) const;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPECTRUM_H
