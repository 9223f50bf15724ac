// The chain rule lets a zero absorb an infinity. That is right if the zero holds all around the
// point, and may be wrong if it is only the value of a varying quantity: cos(sqrt(x)) has slope
// -1/2 at 0. It takes a pole to make such an infinity, so the products that must give NaN instead
// are found beforehand, and all others stay as cheap as they are.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_HAZARDS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_HAZARDS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// What the slope of an op in one operand has to look out for.
enum class Hazard : uint8_t {
  /// It may be infinite, where a later slope is 0. The square root in cos(sqrt(x)).
  Pole = 1,
  /// It may be 0, where an earlier one is infinite. The cosine there.
  AfterPole = 2,
  /// It is 0 at an infinite operand, and so flat that no earlier pole counts. exp(-1 / x).
  FlatAtInfinity = 4,
  /// It may be 0, where a later one is infinite enough to make up for that. The cube in
  /// cbrt(x^3 + x^4).
  BeforePole = 8,
  /// It may be that later one. The cube root there.
  StrongPole = 16,
  /// The operand comes from a pole, whether or not this slope minds.
  Singular = 32,
  /// It lies between such a zero and its strong pole.
  AfterZero = 64,
  /// The operand does not vary, and multiplies one that comes from a pole.
  FixedFactor = 128,
};

/// Notes the hazards on the ops of a request's body, so that copies of those have them too. `order`
/// counts this request and those around it.
void markHazards(Block &body, unsigned order);
void dropHazards(Operation *root);

bool hasHazard(Operation *op, unsigned operand, Hazard hazard);
/// How many operands have it.
size_t countHazards(Operation *op, Hazard hazard);

/// Whether `op` is linear in each operand but not in all together.
inline bool isBilinear(Operation *op) {
  return isa<MulOp, AbsorbingMulOp, DotOp, ConvolveOp, SparseDotOp, SampledDotOp, SparseProductOp>(
      op);
}

/// Whether `op` only moves or adds up the elements of its floats.
bool isRearrangement(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_HAZARDS_H
