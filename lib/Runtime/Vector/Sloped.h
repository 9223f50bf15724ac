#ifndef TGRAPH_LIB_RUNTIME_VECTOR_SLOPED_H
#define TGRAPH_LIB_RUNTIME_VECTOR_SLOPED_H

#include "Lanes.h"

namespace tgraph::runtime {

/// Lanes with their derivatives in one variable.
template <typename V>
struct Sloped {
  V value, slope;
};

template <typename V>
TGRAPH_INLINE Sloped<V> operator+(Sloped<V> a, Sloped<V> b) {
  return {a.value + b.value, a.slope + b.slope};
}
template <typename V>
TGRAPH_INLINE Sloped<V> operator+(Sloped<V> a, decltype(a.value) b) {
  return {a.value + b, a.slope};
}
template <typename V>
TGRAPH_INLINE Sloped<V> operator-(Sloped<V> a) {
  return {-a.value, -a.slope};
}
template <typename V>
TGRAPH_INLINE Sloped<V> operator*(Sloped<V> a, Sloped<V> b) {
  return {a.value * b.value, mulAdd(a.value, b.slope, a.slope * b.value)};
}
template <typename V>
TGRAPH_INLINE Sloped<V> operator*(Sloped<V> a, decltype(a.value) b) {
  return {a.value * b, a.slope * b};
}

// Each of these also serves plain lanes, so that one formula gives a value or a slope.

template <typename V>
TGRAPH_INLINE V invert(V x) {
  return 1 / x;
}
template <typename V>
TGRAPH_INLINE Sloped<V> invert(Sloped<V> x) {
  V inverse = 1 / x.value;
  return {inverse, -x.slope * inverse * inverse};
}

template <typename V>
TGRAPH_INLINE V valueOf(V x) {
  return x;
}
template <typename V>
TGRAPH_INLINE V valueOf(Sloped<V> x) {
  return x.value;
}

template <typename V>
TGRAPH_INLINE V magnitude(Sloped<V> x) {
  return magnitude(x.value) + magnitude(x.slope);
}

template <typename Mask, typename V>
TGRAPH_INLINE V choose(Mask mask, V a, V b) {
  return mask ? a : b;
}
template <typename Mask, typename V>
TGRAPH_INLINE Sloped<V> choose(Mask mask, Sloped<V> a, Sloped<V> b) {
  return {mask ? a.value : b.value, mask ? a.slope : b.slope};
}

template <bool HasSlope, typename V>
TGRAPH_INLINE auto withSlope(V value, double slope) {
  if constexpr (HasSlope)
    return Sloped<V>{value, V(slope)};
  else
    return value;
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_SLOPED_H
