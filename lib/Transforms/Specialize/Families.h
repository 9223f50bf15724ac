#ifndef TGRAPH_LIB_TRANSFORMS_SPECIALIZE_FAMILIES_H
#define TGRAPH_LIB_TRANSFORMS_SPECIALIZE_FAMILIES_H

#include "tgraph/Transforms/Rules.h"

namespace tgraph {

void addPowerRules(Rules &rules);
void addDivisionRules(Rules &rules);
void addAccumulationRules(Rules &rules);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SPECIALIZE_FAMILIES_H
