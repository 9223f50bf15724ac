// REQUIRES: x86-64
// RUN: tgraph-opt %s --tgraph-pipeline='exclude=tile stop-after=in-place' \
// RUN:   --convert-tgraph-to-linalg --convert-tgraph-to-vector=cpu=x86-64-v3 | FileCheck %s

// The loop multiplies, and takes logarithms only where the product leaves its range.
// CHECK-LABEL: @tgraph_entry_only_summed(
// CHECK:       scf.for
// CHECK-NOT:   call
// CHECK:       llvm.intr.fma
// CHECK-NOT:   call
// CHECK:       } else {
// CHECK:       call @tgraph_log_
func.func @only_summed(%x: tensor<256xf64>) -> f64 {
  %logs = tgraph.log %x : tensor<256xf64>
  %sum = tgraph.reduce %logs <add over [0]> : tensor<256xf64> -> f64
  return %sum : f64
}

// CHECK-LABEL: @tgraph_entry_with_weights(
// CHECK-NOT:   llvm.intr.fma
func.func @with_weights(%x: tensor<256xf64>) -> f64 {
  %logs = tgraph.log %x : tensor<256xf64>
  %terms = tgraph.mul %x, %logs : tensor<256xf64>
  %sum = tgraph.reduce %terms <add over [0]> : tensor<256xf64> -> f64
  return %sum : f64
}
