// What the runtime knows of each instruction set.

#ifndef TGRAPH_LIB_RUNTIME_PROCESSOR_H
#define TGRAPH_LIB_RUNTIME_PROCESSOR_H

#include "tgraph/Runtime/Math.h"

#include <span>

namespace tgraph::runtime {

/// Those of this architecture, narrowest first. The processor may lack all but the first.
std::span<const VectorIsa> getArchitectureIsas();

/// As it ends the symbols of Vector/Kernels.cpp.
const char *getIsaName(VectorIsa isa);

/// SLEEF's routine for `function`, such as "exp", with an `accuracy` such as "u10".
MathRoutine selectSleefRoutine(std::string_view function, const char *accuracy, unsigned bits,
                               unsigned lanes, VectorIsa isa);

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_PROCESSOR_H
