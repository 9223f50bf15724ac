#ifndef TGRAPH_RUNTIME_ROUTINES_DOUBLEDOUBLE_H
#define TGRAPH_RUNTIME_ROUTINES_DOUBLEDOUBLE_H

#include <cmath>

namespace tgraph::runtime {

/// A finite number of about 106 bits, as a sum of two doubles.
struct DoubleDouble {
  static DoubleDouble sum(double a, double b) {
    double high = a + b;
    double added = high - a;
    return {high, a - (high - added) + (b - added)};
  }

  DoubleDouble operator+(DoubleDouble other) const {
    DoubleDouble highs = sum(high, other.high);
    return sum(highs.high, highs.low + low + other.low);
  }
  DoubleDouble operator-(DoubleDouble other) const {
    return *this + DoubleDouble{-other.high, -other.low};
  }
  DoubleDouble operator*(DoubleDouble other) const {
    double product = high * other.high;
    return sum(product, std::fma(high, other.high, -product) + high * other.low + low * other.high);
  }
  DoubleDouble operator/(DoubleDouble other) const {
    double quotient = high / other.high;
    return sum(quotient, (*this - other * DoubleDouble{quotient}).high / other.high);
  }
  DoubleDouble sqrt() const {
    DoubleDouble root{std::sqrt(high)};
    return sum(root.high, (*this - root * root).high / (2 * root.high));
  }

  double high = 0;
  double low = 0;
};

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_ROUTINES_DOUBLEDOUBLE_H
