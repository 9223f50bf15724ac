#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REMOVABLE_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REMOVABLE_H

#include "Models.h"

namespace tgraph {

/// For a select whose special arm stands in for 0 / 0 in the other, as in
/// `x == 0 ? 1 : sin(x) / x`. Gives `model`, but with the limit of the other arm where `isAtLimit`.
/// The limit has requests in it. Any other select keeps its model.
Value modelRemovableSingularities(Models &models, SelectOp op, Formula model, Formula isAtLimit);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REMOVABLE_H
