// The build compiles this once for each instruction set. It names the getter and the set each time.

#include "Kernels.h"

#include "Compensated.h"
#include "Extremes.h"
#include "Incomplete.h"
#include "Panels.h"
#include "Products.h"
#include "Special.h"
#include "Transposes.h"
#include "Zeros.h"

namespace tgraph::runtime {

// Each width of each function has a symbol such as `tgraph_exp_d4_avx2`, for a linker to find.
#define TGRAPH_JOIN(name, width, isa) tgraph_##name##_d##width##_##isa
#define TGRAPH_NAME_IN(name, width, isa) TGRAPH_JOIN(name, width, isa)
#define TGRAPH_NAME(name, width) TGRAPH_NAME_IN(name, width, TGRAPH_ISA)

// `each` for the name of each operand.
#define TGRAPH_OPERANDS_1(each, width) each(a, width)
#define TGRAPH_OPERANDS_2(each, width) TGRAPH_OPERANDS_1(each, width), each(b, width)
#define TGRAPH_OPERANDS_3(each, width) TGRAPH_OPERANDS_2(each, width), each(c, width)
#define TGRAPH_OPERANDS_4(each, width) TGRAPH_OPERANDS_3(each, width), each(d, width)
#define TGRAPH_EXPORT(Result, name, count, width, take, pass)                                      \
  Result TGRAPH_NAME(name, width)(TGRAPH_OPERANDS_##count(take, width)) {                          \
    return narrow<Result>(name(TGRAPH_OPERANDS_##count(pass, width)));                             \
  }

template <int Width>
using Doubles = Lanes<double, Width>;

#ifdef __aarch64__
/// Clang returns this in two registers, as LLVM does a vector of twice the width.
template <int Width>
struct TwoRegisters {
  Doubles<Width / 2> low, high;
};
#else
template <int Width>
using TwoRegisters = Doubles<Width>;
#endif

template <typename Result, typename V>
TGRAPH_INLINE Result narrow(V lanes) {
  if constexpr (sizeof(Result) == sizeof(double))
    return lanes[0];
  else
    return __builtin_bit_cast(Result, lanes);
}

template <typename V>
TGRAPH_INLINE Doubles<2 * kWidth<V>> joinHalves(V low, V high) {
  Doubles<2 * kWidth<V>> whole;
  whole.lo = low;
  whole.hi = high;
  return whole;
}

#define TGRAPH_TAKE_SCALAR(x, width) double x
#define TGRAPH_PASS_SCALAR(x, width) Doubles<2>(x)
#define TGRAPH_SCALAR(name, count, width)                                                          \
  TGRAPH_EXPORT(double, name, count, width, TGRAPH_TAKE_SCALAR, TGRAPH_PASS_SCALAR)
#define TGRAPH_TAKE_ONE(x, width) Doubles<width> x
#define TGRAPH_PASS_ONE(x, width) x
#define TGRAPH_ONE_REGISTER(name, count, width)                                                    \
  TGRAPH_EXPORT(Doubles<width>, name, count, width, TGRAPH_TAKE_ONE, TGRAPH_PASS_ONE)
// LLVM passes and returns such a vector in two registers. Clang would take it from memory.
#define TGRAPH_TAKE_TWO(x, width) Doubles<(width) / 2> x##Low, Doubles<(width) / 2> x##High
#define TGRAPH_PASS_TWO(x, width) joinHalves(x##Low, x##High)
#define TGRAPH_TWO_REGISTERS(name, count, width)                                                   \
  TGRAPH_EXPORT(TwoRegisters<width>, name, count, width, TGRAPH_TAKE_TWO, TGRAPH_PASS_TWO)

#if defined(__AVX512F__)
#define TGRAPH_WIDTHS(name, n, scalar, one, two)                                                   \
  scalar(name, n, 1) one(name, n, 2) one(name, n, 4) one(name, n, 8) two(name, n, 16)
#elif defined(__AVX2__)
#define TGRAPH_WIDTHS(name, n, scalar, one, two)                                                   \
  scalar(name, n, 1) one(name, n, 2) one(name, n, 4) two(name, n, 8)
#else
#define TGRAPH_WIDTHS(name, n, scalar, one, two) scalar(name, n, 1) one(name, n, 2) two(name, n, 4)
#endif

// Each with the number of its operands.
// clang-format off
#define TGRAPH_FUNCTIONS(each)                                                                     \
  each(exp, 1) each(expm1, 1) each(log, 1) each(log1p, 1) each(tanh, 1) each(lgamma, 1)            \
  each(digamma, 1) each(erf, 1) each(erfc, 1) each(erfcx, 1)                                       \
  each(gammainc, 2) each(gammaincc, 2) each(log_gammainc, 2) each(log_gammaincc, 2)                \
  each(betainc, 3) each(log_betainc, 3) each(log_betaincc, 3)                                      \
  each(log_gammainc_partial, 3) each(log_gammaincc_partial, 3)                                     \
  each(log_betainc_partial, 4) each(log_betaincc_partial, 4)
// clang-format on

#define TGRAPH_DEFINE(name, count)                                                                 \
  TGRAPH_WIDTHS(name, count, TGRAPH_SCALAR, TGRAPH_ONE_REGISTER, TGRAPH_TWO_REGISTERS)
extern "C" {
TGRAPH_FUNCTIONS(TGRAPH_DEFINE)
}

#define TGRAPH_ADDRESS(name, count, width) reinterpret_cast<void *>(&TGRAPH_NAME(name, width)),
#define TGRAPH_DESCRIBE(name, count)                                                               \
  {#name, {TGRAPH_WIDTHS(name, count, TGRAPH_ADDRESS, TGRAPH_ADDRESS, TGRAPH_ADDRESS)}},

template <typename T>
static constexpr MatrixKernels<T> kMatrixKernels = {
    multiplyPlain<T>,   multiplyTransposed<T>, solvePanel<T>,
    kPanelColumns<T>,   addStrip<T>,           kStripRegisters *kWidth<Register<T>>,
    transposePadded<T>, kWidth<Register<T>>,   countEntries<T>,
    addByEntries<T>};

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
