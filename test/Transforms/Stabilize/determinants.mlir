// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

!matrix = tensor<2x2xf64>

// CHECK-LABEL: @log_of_a_determinant(
// CHECK-NOT:   tgraph.exp
// CHECK:       return
// NOT-GREEDY: the pass splits before its other patterns, and joins after them
// FIRES: split-determinant
// ARGS: [[1e200, 1], [1, -1e200]]
// GIVES: 400 * log(10)
// ARGS: [[0, 2], [3, 4]]
// GIVES: log(abs(linalg.det(a)))
func.func @log_of_a_determinant(%a: !matrix) -> f64 {
  %det = tgraph.det %a : (!matrix) -> f64
  %size = tgraph.abs %det : f64
  %log = tgraph.log %size : f64
  return %log : f64
}

// CHECK-LABEL: @nothing_to_stabilise(
// CHECK-NEXT:  tgraph.det %arg0
// CHECK-NEXT:  tgraph.mul
// CHECK-NEXT:  return
// NOT-GREEDY: as above
// FIRES: join-determinant
// ARGS: [[1, 2], [3, 4]]; 5
// GIVES: k * linalg.det(a)
// ARGS: [[1, 2], [2, 4]]; 5
// GIVES: k * (a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0])
// ARGS: [[0, 0], [0, 0]]; 5
// GIVES: k * linalg.det(a)
// ARGS: [[1, 2], [2, 4]]; 0
// GIVES: k * linalg.det(a)
func.func @nothing_to_stabilise(%a: !matrix, %k: f64) -> f64 {
  %det = tgraph.det %a : (!matrix) -> f64
  %product = tgraph.mul %det, %k : f64
  return %product : f64
}

// SPARES: join-determinant
func.func @sign_of_another(%a: !matrix, %b: !matrix) -> f64 {
  %first = tgraph.det %a : (!matrix) -> f64
  %second = tgraph.det %b : (!matrix) -> f64
  %size = tgraph.abs %first : f64
  %sign = tgraph.sign %second : f64
  %product = tgraph.mul %size, %sign : f64
  return %product : f64
}

// As `sign * exp(log)`, it would have no slope here.
// SPARES: split-determinant
// ARGS: [[1, 2], [2, 4]]; 1
// GIVES: [[4, -2], [-2, 1]]
func.func @under_a_derivative(%m: !matrix, %seed: f64) -> !matrix {
  %y, %slope = tgraph.vjp %m weighted %seed : (!matrix, f64) -> (f64, !matrix) {
  ^bb0(%a: !matrix):
    %det = tgraph.det %a : (!matrix) -> f64
    tgraph.yield %det : f64
  }
  return %slope : !matrix
}
