// Functions of complex numbers, which the dialect keeps as real and imaginary parts.

#include "Kernel.h"

#include <complex>

namespace tgraph::runtime {

template <typename T>
static void split(std::complex<T> value, Vector<T> real, Vector<T> imaginary) {
  real(0) = value.real();
  imaginary(0) = value.imag();
}

template <typename T, auto Function>
static void unary(Workspace &, T x, T y, Vector<T> real, Vector<T> imaginary) {
  split<T>(Function(std::complex(x, y)), real, imaginary);
}

template <typename T, auto Function>
static void binary(Workspace &, T x, T y, T u, T v, Vector<T> real, Vector<T> imaginary) {
  split<T>(Function(std::complex(x, y), std::complex(u, v)), real, imaginary);
}

template <auto Function>
static void addUnary(RoutineTable &table, std::string_view name) {
  table.emplace_back(name, kKernels<unary<float, Function>, unary<double, Function>>);
}

template <auto Function>
static void addBinary(RoutineTable &table, std::string_view name) {
  table.emplace_back(name, kKernels<binary<float, Function>, binary<double, Function>>);
}

/// As in NumPy, small whole powers are products, and so exact where they can be.
template <typename T>
static std::complex<T> power(std::complex<T> base, std::complex<T> exponent) {
  T whole = exponent.real();
  if (exponent.imag() == 0 && std::abs(whole) < 100 && whole == std::trunc(whole))
    return std::pow(base, static_cast<int>(whole));
  if (base == T{0})
    return whole > 0 ? base : std::complex<T>(NAN, NAN);
  return std::exp(exponent * std::log(base));
}

void addComplexFunctions(RoutineTable &table) {
  addBinary<[](auto a, auto b) { return a / b; }>(table, "complex_div");
  addBinary<[](auto a, auto b) { return power(a, b); }>(table, "complex_pow");
  addUnary<[](auto z) { return std::abs(z); }>(table, "complex_abs");
  addUnary<[](auto z) { return std::sqrt(z); }>(table, "complex_sqrt");
  addUnary<[](auto z) { return std::exp(z); }>(table, "complex_exp");
  addUnary<[](auto z) { return std::log(z); }>(table, "complex_log");
  addUnary<[](auto z) { return std::sin(z); }>(table, "complex_sin");
  addUnary<[](auto z) { return std::cos(z); }>(table, "complex_cos");
  addUnary<[](auto z) { return std::tan(z); }>(table, "complex_tan");
  addUnary<[](auto z) { return std::asin(z); }>(table, "complex_asin");
  addUnary<[](auto z) { return std::acos(z); }>(table, "complex_acos");
  addUnary<[](auto z) { return std::atan(z); }>(table, "complex_atan");
  addUnary<[](auto z) { return std::sinh(z); }>(table, "complex_sinh");
  addUnary<[](auto z) { return std::cosh(z); }>(table, "complex_cosh");
  addUnary<[](auto z) { return std::tanh(z); }>(table, "complex_tanh");
  addUnary<[](auto z) { return std::asinh(z); }>(table, "complex_asinh");
  addUnary<[](auto z) { return std::acosh(z); }>(table, "complex_acosh");
  addUnary<[](auto z) { return std::atanh(z); }>(table, "complex_atanh");
}

} // namespace tgraph::runtime
