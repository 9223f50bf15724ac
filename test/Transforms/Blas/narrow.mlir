// RUN: tgraph-opt %s --tgraph-narrow-products | FileCheck %s
// RUN: tgraph-opt %s --tgraph-narrow-products | %check-values %s
// RUN: %check-rules %s narrow-products

!tall = tensor<?x2xf64>
!column = tensor<?x1xf64>

// CHECK-LABEL: @there_and_back(
// CHECK-COUNT-2: tgraph.subtensor %arg0[:,
// CHECK-NOT:     tgraph.subtensor %arg0
// CHECK-NOT:     tgraph.dot
// FIRES: unroll-narrow-product
// ARGS: [[1, 2], [3, 4], [5, 7]]; [[2], [-3]]
// GIVES: a.T @ (a @ v)
// ARGS: [[1, 2]]; [[2], [-3], [1]]
// GIVES: ValueError
func.func @there_and_back(%a: !tall, %v: !column) -> tensor<2x1xf64> {
  %rows = tgraph.dot %a, %v : (!tall, !column) -> !column
  %wide = tgraph.dimshuffle %a [1, 0] : !tall -> tensor<2x?xf64>
  %result = tgraph.dot %wide, %rows : (tensor<2x?xf64>, !column) -> tensor<2x1xf64>
  return %result : tensor<2x1xf64>
}

// CHECK-LABEL: @vector_on_the_left(
// CHECK:       tgraph.absorbing_mul
// FIRES: unroll-narrow-product
// ARGS: [[0, 2, 3]]; [[inf, 2], [3, 4], [5, 7]]
// GIVES: v[:, 1:] @ a[1:]
// ARGS: [[1]]; [[1, 2], [3, 4]]
// GIVES: ValueError
func.func @vector_on_the_left(%v: tensor<1x?xf64>, %a: !tall) -> tensor<1x2xf64> {
  %result = tgraph.dot absorbing %v, %a : (tensor<1x?xf64>, !tall) -> tensor<1x2xf64>
  return %result : tensor<1x2xf64>
}

// CHECK-LABEL: @wide(
// SPARES: unroll-narrow-product
func.func @wide(%a: tensor<?x33xf64>, %v: tensor<33x1xf64>) -> !column {
  %result = tgraph.dot %a, %v : (tensor<?x33xf64>, tensor<33x1xf64>) -> !column
  return %result : !column
}

// SPARES: unroll-narrow-product
func.func @two_vectors(%a: !tall, %b: tensor<2x2xf64>) -> !tall {
  %result = tgraph.dot %a, %b : (!tall, tensor<2x2xf64>) -> !tall
  return %result : !tall
}
