// The build compiles this once for each instruction set. It names the getter and the set each time.

#include "Kernels.h"

#include "Compensated.h"
#include "Extremes.h"
#include "Panels.h"
#include "Products.h"
#include "Special.h"
#include "Strips.h"

namespace tgraph::runtime {

// Each width of each function has a symbol such as `tgraph_exp_d4_avx2`, for a linker to find.
#define TGRAPH_JOIN(name, width, isa) tgraph_##name##_d##width##_##isa
#define TGRAPH_NAME_IN(name, width, isa) TGRAPH_JOIN(name, width, isa)
#define TGRAPH_NAME(name, width) TGRAPH_NAME_IN(name, width, TGRAPH_ISA)

#define TGRAPH_SCALAR(name, width)                                                                 \
  double TGRAPH_NAME(name, width)(double x) { return name(Lanes<double, 2>(x))[0]; }
#define TGRAPH_ONE_REGISTER(name, width)                                                           \
  Lanes<double, width> TGRAPH_NAME(name, width)(Lanes<double, width> x) { return name(x); }
// LLVM passes and returns such a vector in two registers. Clang would take it from memory.
#define TGRAPH_TWO_REGISTERS(name, width)                                                          \
  Lanes<double, width> TGRAPH_NAME(name, width)(Lanes<double, (width) / 2> low,                    \
                                                Lanes<double, (width) / 2> high) {                 \
    Lanes<double, width> x;                                                                        \
    x.lo = low;                                                                                    \
    x.hi = high;                                                                                   \
    return name(x);                                                                                \
  }

#if defined(__AVX512F__)
#define TGRAPH_WIDTHS(name, scalar, one, two)                                                      \
  scalar(name, 1) one(name, 2) one(name, 4) one(name, 8) two(name, 16)
#elif defined(__AVX2__)
#define TGRAPH_WIDTHS(name, scalar, one, two) scalar(name, 1) one(name, 2) one(name, 4) two(name, 8)
#else
#define TGRAPH_WIDTHS(name, scalar, one, two) scalar(name, 1) one(name, 2) two(name, 4)
#endif

#define TGRAPH_FUNCTIONS(each)                                                                     \
  each(exp) each(expm1) each(log) each(log1p) each(tanh) each(lgamma) each(digamma) each(erf)      \
      each(erfc) each(erfcx)

#define TGRAPH_DEFINE(name)                                                                        \
  TGRAPH_WIDTHS(name, TGRAPH_SCALAR, TGRAPH_ONE_REGISTER, TGRAPH_TWO_REGISTERS)
extern "C" {
TGRAPH_FUNCTIONS(TGRAPH_DEFINE)
}

#define TGRAPH_ADDRESS(name, width) reinterpret_cast<void *>(&TGRAPH_NAME(name, width)),
#define TGRAPH_DESCRIBE(name)                                                                      \
  {#name, {TGRAPH_WIDTHS(name, TGRAPH_ADDRESS, TGRAPH_ADDRESS, TGRAPH_ADDRESS)}},

template <typename T>
static constexpr MatrixKernels<T> kMatrixKernels = {
    multiplyPlain<T>, multiplyTransposed<T>, solvePanel<T>,
    kPanelColumns<T>, addStrip<T>,           kStripRegisters *kWidth<Register<T>>};

#define TGRAPH_FINDERS(isMaximum)                                                                  \
  {findExtreme<float, isMaximum>,   findExtreme<double, isMaximum>,                                \
   findExtreme<int64_t, isMaximum>, findExtreme<uint64_t, isMaximum>,                              \
   findExtreme<int32_t, isMaximum>, findExtreme<uint32_t, isMaximum>,                              \
   findExtreme<int16_t, isMaximum>, findExtreme<uint16_t, isMaximum>,                              \
   findExtreme<int8_t, isMaximum>,  findExtreme<uint8_t, isMaximum>}

const VectorKernels &TGRAPH_GETTER() {
  static const VectorKernels kernels = {{TGRAPH_FUNCTIONS(TGRAPH_DESCRIBE)},
                                        kMatrixKernels<float>,
                                        kMatrixKernels<double>,
                                        {TGRAPH_FINDERS(false), TGRAPH_FINDERS(true)},
                                        sumExactly};
  return kernels;
}

} // namespace tgraph::runtime
