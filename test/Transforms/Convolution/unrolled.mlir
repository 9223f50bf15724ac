// RUN: tgraph-opt %s --tgraph-conv-unrolled | FileCheck %s
// RUN: %check-rules %s conv-unrolled

// CHECK-LABEL: @valid(
// CHECK-NOT:   tgraph.convolve
// CHECK:       return
// FIRES: unroll-convolution
// ARGS: [[1, 2, 4, 8]]; [[1, 10]]
// GIVES: [[12, 24, 48]]
func.func @valid(%signal: tensor<1x4xf64>, %kernel: tensor<1x2xf64>) -> tensor<1x3xf64> {
  %false = tgraph.constant false
  %y = tgraph.convolve %signal, %kernel full %false : (tensor<1x4xf64>, tensor<1x2xf64>) -> tensor<1x3xf64>
  return %y : tensor<1x3xf64>
}

// SPARES: unroll-convolution
func.func @full(%signal: tensor<1x4xf64>, %kernel: tensor<1x2xf64>) -> tensor<1x5xf64> {
  %true = tgraph.constant true
  %y = tgraph.convolve %signal, %kernel full %true : (tensor<1x4xf64>, tensor<1x2xf64>) -> tensor<1x5xf64>
  return %y : tensor<1x5xf64>
}
