#ifndef TGRAPH_LIB_TRANSFORMS_EXPAND_COMPLEXFUNCTIONS_H
#define TGRAPH_LIB_TRANSFORMS_EXPAND_COMPLEXFUNCTIONS_H

#include "tgraph/Dialect/Rules.h"

namespace tgraph {

void addComplexExpansionRules(Rules &rules);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_EXPAND_COMPLEXFUNCTIONS_H
