#ifndef TGRAPH_LIB_TRANSFORMS_STABILIZE_FAMILIES_H
#define TGRAPH_LIB_TRANSFORMS_STABILIZE_FAMILIES_H

#include "../Support/Algebra.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

void addLogarithmRules(Rules &rules);
void addFactorRules(Rules &rules);
void addIdentityRules(Rules &rules);

/// Wherever a sum of exponentials ends in a ratio or a logarithm, takes the largest exponent off
/// all of them first. Returns how many values it replaced.
size_t shiftExponents(Operation *root);

/// Whether `value` is a maximum, perhaps spread out or with its infinities replaced.
bool isLargest(Value value);

/// `weights[0] * exp(exponents[0]) + weights[1] * exp(exponents[1])`, with weights of one
/// magnitude.
struct ExponentialPair {
  static std::optional<ExponentialPair> of(Value value);

  /// The other exponent less the one at `own`, which is 0 for equal infinities.
  Value getGap(ArrayBuilder &arrays, unsigned own) const;

  std::array<Value, 2> exponents;
  std::array<double, 2> weights;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_STABILIZE_FAMILIES_H
