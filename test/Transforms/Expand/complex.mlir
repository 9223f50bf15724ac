// RUN: tgraph-opt %s --tgraph-expand | FileCheck %s
// RUN: %check-rules %s expand

!parts = tensor<?xf64>

// CHECK-LABEL: @size(
// CHECK-NOT:   tgraph.complex
// FIRES: expand-complex
// ARGS: [3, 1e300, 3e-320, inf, 0]; [-4, 1e300, 4e-320, nan, 0]
// GIVES: hypot(x, y)
func.func @size(%x: !parts, %y: !parts) -> !parts {
  %size, %zero = tgraph.complex_unary %x, %y abs : (!parts, !parts) -> (!parts, !parts)
  return %size : !parts
}

// FIRES: expand-complex
// ARGS: [3, -4, -4, 1.7e308, 0, -1e-320]; [4, 0.0, -0.0, 1.7e308, 0, 1e-320]
// GIVES: sqrt(vectorize(complex)(x, y)).real; sqrt(vectorize(complex)(x, y)).imag
func.func @root(%x: !parts, %y: !parts) -> (!parts, !parts) {
  %u, %v = tgraph.complex_unary %x, %y sqrt : (!parts, !parts) -> (!parts, !parts)
  return %u, %v : !parts, !parts
}

// FIRES: expand-complex
// ARGS: 0.5; [2, 0, -1e-300]
// GIVES: exp(x) * cos(y); exp(x) * sin(y)
// ARGS: 710; [1e-10]
// GIVES: [inf]; [mpmath.exp(x) * 1e-10]
func.func @exponential(%x: f64, %y: !parts) -> (!parts, !parts) {
  %u, %v = tgraph.complex_unary %x, %y exp : (f64, !parts) -> (!parts, !parts)
  return %u, %v : !parts, !parts
}

// FIRES: expand-complex
// ARGS: [3, 3, 1e308, 1]; [4, 4, 1e308, 1]; [2, 1, 1e308, inf]; [1, -2, 1e308, inf]
// GIVES: [2, -1, 1, 0]; [1, 2, 0, 0]
// CHECK-LABEL: @quotient(
// CHECK-NOT:   tgraph.complex
func.func @quotient(%a: !parts, %b: !parts, %c: !parts, %d: !parts) -> (!parts, !parts) {
  %u, %v = tgraph.complex_binary %a, %b, %c, %d div : (!parts, !parts, !parts, !parts) -> (!parts, !parts)
  return %u, %v : !parts, !parts
}

// CHECK-LABEL: @logarithm(
// CHECK:       tgraph.complex_unary
// SPARES: expand-complex
func.func @logarithm(%x: !parts, %y: !parts) -> (!parts, !parts) {
  %u, %v = tgraph.complex_unary %x, %y log : (!parts, !parts) -> (!parts, !parts)
  return %u, %v : !parts, !parts
}
