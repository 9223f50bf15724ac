// RUN: tgraph-opt %s --tgraph-triangles | FileCheck %s
// RUN: %check-rules %s triangles

!matrix = tensor<?x?xf64>
!vector = tensor<?xf64>

// CHECK-LABEL: @kernel(
// CHECK:       tgraph.scan
// CHECK:       tgraph.exp
// CHECK:       tgraph.next
// CHECK:       tgraph.cholesky
// FIRES: lower-half-only
// ARGS: [0, 1, 2.5]
// GIVES: linalg.cholesky(exp(-(x[:, None] - x) ** 2))
// ARGS: [0, 4, 8, 12, 16, 20, 24, 28, 32, 33]
// GIVES: linalg.cholesky(exp(-(x[:, None] - x) ** 2))
func.func @kernel(%x: !vector) -> !matrix {
  %n = tgraph.dim %x[0] : !vector
  %column = tgraph.dimshuffle %x [0, x] : !vector -> tensor<?x1xf64>
  %row = tgraph.dimshuffle %x [x, 0] : !vector -> tensor<1x?xf64>
  %down = tgraph.broadcast %column axes [1] to [%n] : tensor<?x1xf64> -> !matrix
  %across = tgraph.broadcast %row axes [0] to [%n] : tensor<1x?xf64> -> !matrix
  %gap = tgraph.sub %down, %across : !matrix
  %square = tgraph.mul %gap, %gap : !matrix
  %exponent = tgraph.neg %square : !matrix
  %kernel = tgraph.exp %exponent : !matrix
  %factor = tgraph.cholesky %kernel : (!matrix) -> !matrix
  return %factor : !matrix
}

// What is above the diagonal is not read, and here it is at a pole.
// FIRES: lower-half-only
// LOUD: [[4, 0], [1, 9]]; [[1, 1], [0.5, 1]]
// ARGS: [[4, 0], [1, 9]]; [[1, 1], [0.5, 1]]
// GIVES: linalg.cholesky(array([[exp(sqrt(a[0, 0]) * b[0, 0]), 0], [exp(sqrt(a[1, 0]) * b[1, 0]), exp(sqrt(a[1, 1]) * b[1, 1])]]))
// ARGS: [[4, 0], [1, 9]]; [[1, 1, 1], [1, 1, 1]]
// GIVES: ValueError
func.func @whole_matrices(%a: !matrix, %b: !matrix) -> !matrix {
  %root = tgraph.sqrt %a : !matrix
  %product = tgraph.mul %root, %b : !matrix
  %kernel = tgraph.exp %product : !matrix
  %factor = tgraph.cholesky %kernel : (!matrix) -> !matrix
  return %factor : !matrix
}

// SPARES: lower-half-only
func.func @all_is_needed(%a: !matrix) -> (!matrix, !matrix) {
  %root = tgraph.sqrt %a : !matrix
  %kernel = tgraph.exp %root : !matrix
  %factor = tgraph.cholesky %kernel : (!matrix) -> !matrix
  return %factor, %kernel : !matrix, !matrix
}
