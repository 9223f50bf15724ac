// Arithmetic on vectors of any width. Everything here has internal linkage, and nothing comes from
// the standard library, or the linker could pick a copy that needs another processor.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_LANES_H
#define TGRAPH_LIB_RUNTIME_VECTOR_LANES_H

#include <cstdint>

#define TGRAPH_INLINE [[gnu::always_inline]] static inline

namespace tgraph::runtime {

#if defined(__AVX512F__)
constexpr int kRegisterBytes = 64;
#elif defined(__AVX2__)
constexpr int kRegisterBytes = 32;
#else
constexpr int kRegisterBytes = 16;
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
constexpr bool kFusesProducts = true;
#else
constexpr bool kFusesProducts = false;
#endif

template <typename T, int Width>
using Lanes = T __attribute__((ext_vector_type(Width)));

template <typename V>
constexpr int kWidth = sizeof(V) / sizeof(V{}[0]);

template <typename V>
using Bits = Lanes<uint64_t, kWidth<V>>;

constexpr double kInfinity = __builtin_inf();
constexpr double kNan = __builtin_nan("");

template <typename V>
TGRAPH_INLINE Bits<V> toBits(V x) {
  return __builtin_bit_cast(Bits<V>, x);
}

template <typename B>
TGRAPH_INLINE auto fromBits(B bits) {
  return __builtin_bit_cast(Lanes<double, kWidth<B>>, bits);
}

/// `a * b + c`, rounded once if the processor can.
template <typename V>
TGRAPH_INLINE V mulAdd(V a, decltype(a) b, decltype(a) c) {
  if constexpr (kFusesProducts)
    return __builtin_elementwise_fma(a, b, c);
  return a * b + c;
}

/// These keep a NaN in `x`.
template <typename V>
TGRAPH_INLINE V atMost(V x, double bound) {
  return V(bound) < x ? V(bound) : x;
}
template <typename V>
TGRAPH_INLINE V atLeast(V x, double bound) {
  return V(bound) > x ? V(bound) : x;
}

template <typename V>
TGRAPH_INLINE V magnitude(V x) {
  return __builtin_elementwise_abs(x);
}

/// Bytes compare to a mask of `char`, which has no sign on Arm.
template <typename T>
TGRAPH_INLINE bool hasTopBit(T lane) {
  return static_cast<__make_signed(T)>(lane) < 0;
}

template <typename Mask>
TGRAPH_INLINE bool any(Mask mask) {
  return hasTopBit(__builtin_reduce_or(mask));
}

template <typename Mask>
TGRAPH_INLINE bool all(Mask mask) {
  return hasTopBit(__builtin_reduce_and(mask));
}

/// Estrin's scheme on `Count` coefficients, whose steps depend on each other less than Horner's.
template <int Count, typename V>
TGRAPH_INLINE V sumPowers(V x, const double *coefficients) {
  if constexpr (Count == 1) {
    return coefficients[0];
  } else {
    constexpr int kLow = 1 << (31 - __builtin_clz(Count - 1));
    V power = x;
    for (int degree = 1; degree < kLow; degree *= 2)
      power *= power;
    return mulAdd(sumPowers<Count - kLow>(x, coefficients + kLow), power,
                  sumPowers<kLow>(x, coefficients));
  }
}

template <typename V, int Count>
TGRAPH_INLINE V polynomial(V x, const double (&coefficients)[Count]) {
  return sumPowers<Count>(x, coefficients);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_LANES_H
