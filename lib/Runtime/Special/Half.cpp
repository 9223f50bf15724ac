#include "Functions.h"
#include "Symbols.h"

#include <algorithm>
#include <cmath>

extern "C" double tgraph_round_half(double x) {
  constexpr int kFractionBits = 10;
  constexpr int kLowestExponent = -14;
  constexpr double kLargest = 65504;
  if (x == 0 || !std::isfinite(x))
    return x;
  int unit = std::max(std::ilogb(x), kLowestExponent) - kFractionBits;
  double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -unit)), unit);
  return std::abs(rounded) > kLargest ? x * INFINITY : rounded;
}

tgraph::runtime::SymbolMap tgraph::runtime::getHalfSymbols() {
  return {TGRAPH_SYMBOL(tgraph_round_half)};
}
