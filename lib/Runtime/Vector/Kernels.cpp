// The build compiles this once for each instruction set, and names the getter each time.

#include "Kernels.h"

#include "Panels.h"
#include "Products.h"
#include "Special.h"

namespace tgraph::runtime {

/// An address that compiled code can call, or null for more than two registers.
template <typename Function, int Width>
static void *getEntry() {
  using V = Lanes<double, Width>;
  if constexpr (Width == 1)
    return reinterpret_cast<void *>(+[](double x) { return Function()(Lanes<double, 2>(x))[0]; });
  else if constexpr (sizeof(V) <= kRegisterBytes)
    return reinterpret_cast<void *>(+[](V x) { return Function()(x); });
  else if constexpr (sizeof(V) == 2 * kRegisterBytes)
    // LLVM passes and returns such a vector in two registers. Clang would take it from memory.
    return reinterpret_cast<void *>(
        +[](Lanes<double, Width / 2> low, Lanes<double, Width / 2> high) {
          V x;
          x.lo = low;
          x.hi = high;
          return Function()(x);
        });
  else
    return nullptr;
}

template <typename Function>
static VectorFunction describe(const char *name, Function) {
  return {name,
          {getEntry<Function, 1>(), getEntry<Function, 2>(), getEntry<Function, 4>(),
           getEntry<Function, 8>(), getEntry<Function, 16>()}};
}

#define TGRAPH_FUNCTION(name)                                                                      \
  describe(#name, [](auto x) __attribute__((always_inline)) { return name(x); })

const VectorKernels &TGRAPH_GETTER() {
  static const VectorKernels kernels = {
      {TGRAPH_FUNCTION(exp), TGRAPH_FUNCTION(expm1), TGRAPH_FUNCTION(log), TGRAPH_FUNCTION(log1p),
       TGRAPH_FUNCTION(tanh), TGRAPH_FUNCTION(lgamma), TGRAPH_FUNCTION(digamma),
       TGRAPH_FUNCTION(erf), TGRAPH_FUNCTION(erfc), TGRAPH_FUNCTION(erfcx)},
      {multiplyPlain<float>, multiplyTransposed<float>, solvePanel<float>, kPanelColumns<float>},
      {multiplyPlain<double>, multiplyTransposed<double>, solvePanel<double>,
       kPanelColumns<double>}};
  return kernels;
}

} // namespace tgraph::runtime
