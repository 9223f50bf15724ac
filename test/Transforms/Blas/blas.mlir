// RUN: tgraph-opt %s --tgraph-blas | FileCheck %s
// RUN: %check-rules %s blas

!matrix = tensor<?x?xf64>

// CHECK-LABEL: @scale_and_add(
// CHECK:       [[R:%.+]] = tgraph.routine "gemm"
// CHECK-NEXT:  return [[R]]
// FIRES: dot-as-gemm
// FIRES: merge-alpha
// FIRES: merge-beta
// ARGS: [[1, 2], [3, 4]]; [[5], [6]]; [[7], [8]]; 2
// GIVES: c - s * (a @ b)
// ARGS: [[1, 2], [3, 4]]; [[5], [6]]; [[7, 1], [8, 1]]; 2
// GIVES: ValueError
func.func @scale_and_add(%a: !matrix, %b: !matrix, %c: !matrix, %s: f64) -> !matrix {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %scaled = tgraph.mul %product, %s : (!matrix, f64) -> !matrix
  %result = tgraph.sub %c, %scaled : !matrix
  return %result : !matrix
}

// SPARES: merge-alpha
// SPARES: merge-beta
func.func @product_with_other_readers(%a: !matrix, %s: f64) -> (!matrix, !matrix) {
  %product = tgraph.dot %a, %a : (!matrix, !matrix) -> !matrix
  %scaled = tgraph.mul %product, %s : (!matrix, f64) -> !matrix
  %sum = tgraph.add %product, %a : !matrix
  return %scaled, %sum : !matrix, !matrix
}

// SPARES: dot-as-gemm
func.func @small(%a: tensor<4x4xf64>) -> tensor<4x4xf64> {
  %product = tgraph.dot %a, %a : (tensor<4x4xf64>, tensor<4x4xf64>) -> tensor<4x4xf64>
  return %product : tensor<4x4xf64>
}

// CHECK-LABEL: @shared_matrix(
// CHECK:       "gemm"{{.*}} -> tensor<?x?xf64>
// CHECK:       "gemm"{{.*}} -> tensor<?x?xf64>
// FIRES: batch-as-rows
// ARGS: [[1, 2], [3, 4]]; [[[1], [2]], [[3], [4]], [[5], [6]]]; [[[1, 2]], [[3, 4]], [[5, 6]]]
// GIVES: m @ columns; rows @ m
// ARGS: [[1, 2], [3, 4]]; [[[1], [2]], [[3], [4]], [[5], [6]]]; [[[1, 2]], [[3, 4]]]
// GIVES: ValueError
func.func @shared_matrix(%m: !matrix, %columns: tensor<?x?x1xf64>, %rows: tensor<?x?x?xf64>)
    -> (tensor<?x?x1xf64>, tensor<?x?x?xf64>) {
  %n = tgraph.dim %columns[0] : tensor<?x?x1xf64>
  %one = tgraph.dimshuffle %m [x, 0, 1] : !matrix -> tensor<1x?x?xf64>
  %many = tgraph.broadcast %one axes [0] to [%n] : tensor<1x?x?xf64> -> tensor<?x?x?xf64>
  %left = tgraph.dot %many, %columns : (tensor<?x?x?xf64>, tensor<?x?x1xf64>) -> tensor<?x?x1xf64>
  %right = tgraph.dot %rows, %many : (tensor<?x?x?xf64>, tensor<?x?x?xf64>) -> tensor<?x?x?xf64>
  return %left, %right : tensor<?x?x1xf64>, tensor<?x?x?xf64>
}

// SPARES: batch-as-rows
func.func @own_matrices(%a: tensor<?x?x?xf64>) -> tensor<?x?x?xf64> {
  %product = tgraph.dot %a, %a : (tensor<?x?x?xf64>, tensor<?x?x?xf64>) -> tensor<?x?x?xf64>
  return %product : tensor<?x?x?xf64>
}

// FIRES: transpose-into-product
// NOT-GREEDY: the product becomes a call first
// ARGS: [[1, 2, 3], [4, 5, 6]]; [[1, -1], [2, 0]]
// GIVES: (a.T @ b).T
func.func @turned_twice(%a: !matrix, %b: !matrix) -> !matrix {
  %turned = tgraph.dimshuffle %a [1, 0] : !matrix -> !matrix
  %product = tgraph.dot %turned, %b : (!matrix, !matrix) -> !matrix
  %y = tgraph.dimshuffle %product [1, 0] : !matrix -> !matrix
  return %y : !matrix
}

// SPARES: transpose-into-product
func.func @turned_once(%a: !matrix, %b: !matrix) -> !matrix {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %y = tgraph.dimshuffle %product [1, 0] : !matrix -> !matrix
  return %y : !matrix
}
