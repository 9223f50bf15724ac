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
