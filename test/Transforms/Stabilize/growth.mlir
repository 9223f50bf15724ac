// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

!vector = tensor<?xf64>

// CHECK-LABEL: @log_of_i0(
// CHECK:       tgraph.ive
// FIRES: take-logarithm
// ARGS: 0
// GIVES: mpmath.log(mpmath.besseli(0, x))
// ARGS: -800
// GIVES: mpmath.log(mpmath.besseli(0, x))
func.func @log_of_i0(%x: f64) -> f64 {
  %y = tgraph.i0 %x : f64
  %log = tgraph.log %y : f64
  return %log : f64
}

// FIRES: take-logarithm
// ARGS: 20
// GIVES: mpmath.log(mpmath.besseli(1, x))
// ARGS: 800
// GIVES: mpmath.log(mpmath.besseli(1, x))
// ARGS: -800
// GIVES: nan
func.func @log_of_i1(%x: f64) -> f64 {
  %y = tgraph.i1 %x : f64
  %log = tgraph.log %y : f64
  return %log : f64
}

// FIRES: take-logarithm
// ARGS: 0
// GIVES: mpmath.log(mpmath.cosh(x))
// ARGS: 1
// GIVES: mpmath.log(mpmath.cosh(x))
// ARGS: -800
// GIVES: mpmath.log(mpmath.cosh(x))
func.func @log_of_cosh(%x: f64) -> f64 {
  %y = tgraph.cosh %x : f64
  %log = tgraph.log %y : f64
  return %log : f64
}

// SPARES: take-logarithm
func.func @log_of_j0(%x: f64) -> f64 {
  %y = tgraph.j0 %x : f64
  %log = tgraph.log %y : f64
  return %log : f64
}

// CHECK-LABEL: @slope_of_tanh(
// CHECK-NOT:   tgraph.tanh
// CHECK:       return
// FIRES: take-logarithm
// ARGS: 0
// GIVES: -2 * mpmath.log(mpmath.cosh(x))
// ARGS: 400
// GIVES: -2 * mpmath.log(mpmath.cosh(x))
func.func @slope_of_tanh(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %tanh = tgraph.tanh %x : f64
  %square = tgraph.mul %tanh, %tanh : f64
  %slope = tgraph.sub %one, %square : f64
  %log = tgraph.log %slope : f64
  return %log : f64
}

// SPARES: take-logarithm
func.func @one_plus_square(%x: f64) -> f64 {
  %tanh = tgraph.tanh %x : f64
  %square = tgraph.mul %tanh, %tanh : f64
  %log = tgraph.log1p %square : f64
  return %log : f64
}

// CHECK-LABEL: @running_sums(
// CHECK:       tgraph.scan
// CHECK-NEXT:  tgraph.maximum
// CHECK:       tgraph.scan
// FIRES: take-logarithm
// ARGS: [-900, 900, 900]
// GIVES: [scipy.special.logsumexp(z[:k]) for k in (1, 2, 3)]
// ARGS: [-inf, 0, inf]
// GIVES: [scipy.special.logsumexp(z[:k]) for k in (1, 2, 3)]
func.func @running_sums(%z: !vector) -> !vector {
  %exp = tgraph.exp %z : !vector
  %sums = tgraph.cumulate %exp add along 0 : !vector -> !vector
  %log = tgraph.log %sums : !vector
  return %log : !vector
}

// FIRES: take-logarithm
// ARGS: [1, 3, 2]; [2, 0, -0.125]
// GIVES: log(cumsum(w * exp(z)))
// ARGS: [0, 900, 901]; [0, 3, -2]
// GIVES: [-inf, 900 + log(3), nan]
func.func @weighted_running_sums(%z: !vector, %w: !vector) -> !vector {
  %exp = tgraph.exp %z : !vector
  %terms = tgraph.mul %w, %exp : !vector
  %sums = tgraph.cumulate %terms add along 0 : !vector -> !vector
  %log = tgraph.log %sums : !vector
  return %log : !vector
}

// FIRES: take-logarithm
// ARGS: [[1, 3, 2], [0, -1, 4]]
// GIVES: log(cumsum(exp(z), axis=1))
func.func @along_rows(%z: tensor<?x3xf64>) -> tensor<?x3xf64> {
  %exp = tgraph.exp %z : tensor<?x3xf64>
  %sums = tgraph.cumulate %exp add along 1 : tensor<?x3xf64> -> tensor<?x3xf64>
  %log = tgraph.log %sums : tensor<?x3xf64>
  return %log : tensor<?x3xf64>
}

// SPARES: take-logarithm
func.func @running_maxima(%z: !vector) -> !vector {
  %exp = tgraph.exp %z : !vector
  %sums = tgraph.cumulate %exp maximum along 0 : !vector -> !vector
  %log = tgraph.log %sums : !vector
  return %log : !vector
}

// FIRES: merge-exponentials
// ARGS: 0
// GIVES: mpmath.besseli(1, x) / mpmath.besseli(0, x)
// ARGS: 800
// GIVES: mpmath.besseli(1, x) / mpmath.besseli(0, x)
func.func @ratio(%x: f64) -> f64 {
  %top = tgraph.i1 %x : f64
  %bottom = tgraph.i0 %x : f64
  %ratio = tgraph.div %top, %bottom : f64
  return %ratio : f64
}

// SPARES: merge-exponentials
func.func @product(%x: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %i0 = tgraph.i0 %x : f64
  %product = tgraph.mul %exp, %i0 : f64
  return %product : f64
}
