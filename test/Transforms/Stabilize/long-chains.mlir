// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// Each has more operands than a pattern reads.

// CHECK-LABEL: @long_product(
// CHECK-NOT:   tgraph.div
// CHECK:       return
// FIRES: long-chain
// ARGS: 0; 2
// GIVES: y**48
func.func @long_product(%x: f64, %y: f64) -> f64 {
  %0 = tgraph.mul %x, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y : f64
  %1 = tgraph.mul %0, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y : f64
  %2 = tgraph.mul %1, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y : f64
  %3 = tgraph.div %2, %x : f64
  return %3 : f64
}

// SPARES: long-chain
func.func @nothing_cancels(%x: f64, %y: f64, %z: f64) -> f64 {
  %0 = tgraph.mul %x, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y : f64
  %1 = tgraph.mul %0, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y : f64
  %2 = tgraph.mul %1, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y : f64
  %3 = tgraph.div %2, %z : f64
  return %3 : f64
}

// FIRES: long-chain
// ARGS: [800, -1]; 2
// GIVES: scipy.special.expit(x[::-1]) * y**32; scipy.special.expit(-x)
func.func @pair_under_slices(%x: tensor<2xf64>, %y: f64) -> (tensor<2xf64>, tensor<2xf64>) {
  %back = tgraph.constant -1 : i64
  %minus = tgraph.neg %x : tensor<2xf64>
  %s = tgraph.sigmoid %minus : tensor<2xf64>
  %first = tgraph.subtensor %s[::%back] : tensor<2xf64> -> tensor<2xf64>
  %e = tgraph.exp %x : tensor<2xf64>
  %last = tgraph.subtensor %e[::%back] : tensor<2xf64> -> tensor<2xf64>
  %0 = tgraph.mul %first, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y
      : (tensor<2xf64>, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> tensor<2xf64>
  %1 = tgraph.mul %0, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y
      : (tensor<2xf64>, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> tensor<2xf64>
  %2 = tgraph.mul %1, %last : tensor<2xf64>
  return %2, %s : tensor<2xf64>, tensor<2xf64>
}

// SPARES: long-chain
// ARGS: [3, -1]; 2
// GIVES: scipy.special.expit(-x[::-1]) * exp(x) * y**32; scipy.special.expit(-x)
func.func @other_slices(%x: tensor<2xf64>, %y: f64) -> (tensor<2xf64>, tensor<2xf64>) {
  %back = tgraph.constant -1 : i64
  %minus = tgraph.neg %x : tensor<2xf64>
  %s = tgraph.sigmoid %minus : tensor<2xf64>
  %first = tgraph.subtensor %s[::%back] : tensor<2xf64> -> tensor<2xf64>
  %e = tgraph.exp %x : tensor<2xf64>
  %0 = tgraph.mul %first, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y
      : (tensor<2xf64>, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> tensor<2xf64>
  %1 = tgraph.mul %0, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y, %y
      : (tensor<2xf64>, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64, f64) -> tensor<2xf64>
  %2 = tgraph.mul %1, %e : tensor<2xf64>
  return %2, %s : tensor<2xf64>, tensor<2xf64>
}
