// With no context to record it in, a failure ends the program.

// UNSUPPORTED: sanitizers
// RUN: tgraph-opt %s --convert-tgraph-to-linalg --convert-tgraph-to-upstream -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: xargs -a %S/Inputs/to-llvm.txt mlir-opt %t.mlir | not --crash mlir-runner --entry-point-result=f32

func.func private @pick(%x: tensor<3xf32>, %i: i64) -> f32 {
  // CHECK: cf.assert {{.*}}failure.mlir:[[#@LINE+1]]: IndexError: index ? is out of bounds for an axis of size 3
  %y = tgraph.subtensor %x[%i] : tensor<3xf32> -> f32
  return %y : f32
}

func.func @main() -> f32 {
  %x = arith.constant dense<1.0> : tensor<3xf32>
  %i = arith.constant 3 : i64
  %y = call @pick(%x, %i) : (tensor<3xf32>, i64) -> f32
  return %y : f32
}
