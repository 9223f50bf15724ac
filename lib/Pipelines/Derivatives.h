#ifndef TGRAPH_LIB_PIPELINES_DERIVATIVES_H
#define TGRAPH_LIB_PIPELINES_DERIVATIVES_H

#include "tgraph/Pipelines/PhaseRegistry.h"

namespace tgraph {

/// The passes of the phase `differentiate`.
void addDifferentiation(OpPassManager &manager, const PipelineOptions &options);

} // namespace tgraph

#endif // TGRAPH_LIB_PIPELINES_DERIVATIVES_H
