// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --canonicalize -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// CHECK-LABEL: @wins(
// CHECK-NEXT:  return %arg0, %arg1, %arg0
// ARGS: 2; [[1, 2, 3]]
// GIVES: x; m; x
func.func @wins(%x: f64, %m: tensor<?x?xf64>) -> (f64, tensor<?x?xf64>, f64) {
  %one = tgraph.constant 1.0 : f64
  %true = tgraph.constant true
  %same = tgraph.mul %x, %one : f64
  %once = tgraph.dimshuffle %m [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %twice = tgraph.dimshuffle %once [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %taken = tgraph.ifelse %true -> f64 {
    tgraph.yield %x : f64
  } else {
    tgraph.yield %one : f64
  }
  return %same, %twice, %taken : f64, tensor<?x?xf64>, f64
}

// The phase `canonicalize` cancels these. That changes an infinity, so it is not always a win.
// CHECK-LABEL: @cancellation(
// CHECK-NEXT:  tgraph.sub
func.func @cancellation(%x: f64) -> f64 {
  %zero = tgraph.sub %x, %x : f64
  return %zero : f64
}

// Sums and products round from left to right, so a constant stays where it is.
// CHECK-LABEL: @constants_stay(
// ARGS: -1e30; 1; 1e200
// GIVES: 1; 1e200
func.func @constants_stay(%x: f64, %y: f64, %big: f64) -> (f64, f64) {
  %c = tgraph.constant 1.0e30 : f64
  %a = tgraph.add %c, %x, %y : f64
  %tiny = tgraph.constant 1.0e-200 : f64
  %p = tgraph.mul %tiny, %big, %big : f64
  return %a, %p : f64, f64
}
