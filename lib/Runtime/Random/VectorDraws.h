// The distributions that take or give a vector.

#ifndef TGRAPH_LIB_RUNTIME_RANDOM_VECTORDRAWS_H
#define TGRAPH_LIB_RUNTIME_RANDOM_VECTORDRAWS_H

#include "NumPySamplers.h"

namespace tgraph::runtime {

using Args = const Parameters &;

inline const char *refuseIf(bool condition, const char *problem) {
  return condition ? problem : nullptr;
}

inline bool isProbability(double p) { return p >= 0 && p <= 1; }

const char *checkDirichlet(Args p);
const char *checkMultinomial(Args p);
const char *checkChoice(Args p);
const char *checkWeightedChoice(Args p);

void drawCategorical(BitSource *bits, Args p, Slot *out);
/// The same draws as `count` of those, by bisection.
void drawManyCategorical(BitSource *bits, Args p, int64_t count, Slot *out);
void drawDirichlet(BitSource *bits, Args p, Slot *out);
void drawMultinomial(BitSource *bits, Args p, Slot *out);
void drawPermutation(BitSource *bits, Args p, Slot *out);
/// Positions without replacement.
void drawChoice(BitSource *bits, Args p, Slot *out);
void drawWeightedChoice(BitSource *bits, Args p, Slot *out);

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_RANDOM_VECTORDRAWS_H
