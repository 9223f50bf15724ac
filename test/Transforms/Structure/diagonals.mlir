// RUN: tgraph-opt %s --tgraph-structure | FileCheck %s
// RUN: %check-rules %s structure

!matrix = tensor<?x?xf64>
!vector = tensor<?xf64>
!positions = tensor<?xi64>

// CHECK-LABEL: @diagonal_of_a_difference(
// CHECK-NOT:   tgraph.dot
// CHECK:       return
// FIRES: diagonal-of-formula
// FIRES: diagonal-of-product
// ARGS: [[1, 2], [3, 4]]; [[5, 6, 7], [8, 9, 0]]; [[1, 2, 3], [4, 5, 6]]
// GIVES: diag(c - a @ b)
// ARGS: [[1, 2], [3, 4]]; [[5, 6, 7], [8, 9, 0]]; [[1, 2], [4, 5]]
// GIVES: ValueError
func.func @diagonal_of_a_difference(%a: !matrix, %b: !matrix, %c: !matrix) -> !vector {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %difference = tgraph.sub %c, %product : !matrix
  %n = tgraph.dim %a[0] : !matrix
  %i = tgraph.iota %n : !positions
  %diagonal = tgraph.gather %difference[%i, %i] : (!matrix, !positions, !positions) -> !vector
  return %diagonal : !vector
}

// SPARES: diagonal-of-formula
// SPARES: diagonal-of-product
// SPARES: diagonal-of-write
func.func @the_rest_is_needed(%a: !matrix, %b: !matrix, %n: i64) -> (!vector, !matrix) {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %i = tgraph.iota %n : !positions
  %diagonal = tgraph.gather %product[%i, %i] : (!matrix, !positions, !positions) -> !vector
  return %diagonal, %product : !vector, !matrix
}

// CHECK-LABEL: @written(
// CHECK-NOT:   tgraph.scatter
// CHECK:       return
// FIRES: diagonal-of-write
// ARGS: [[1, 2], [3, 4]]; [5, 6]
// GIVES: v
// ARGS: [[1, 2], [3, 4]]; [5, 6, 7]
// GIVES: IndexError
func.func @written(%a: !matrix, %v: !vector) -> !vector {
  %n = tgraph.dim %v[0] : !vector
  %i = tgraph.iota %n : !positions
  %new = tgraph.scatter %a[%i, %i] set %v : (!matrix, !vector, !positions, !positions) -> !matrix
  %diagonal = tgraph.gather %new[%i, %i] : (!matrix, !positions, !positions) -> !vector
  return %diagonal : !vector
}

// SPARES: diagonal-of-write
// ARGS: [[1, 2], [3, 4]]; [5, 6]
// GIVES: diag(a) + v
func.func @incremented(%a: !matrix, %v: !vector) -> !vector {
  %n = tgraph.dim %v[0] : !vector
  %i = tgraph.iota %n : !positions
  %new = tgraph.scatter %a[%i, %i] add %v : (!matrix, !vector, !positions, !positions) -> !matrix
  %diagonal = tgraph.gather %new[%i, %i] : (!matrix, !positions, !positions) -> !vector
  return %diagonal : !vector
}

// CHECK-LABEL: @one_from_each_row(
// CHECK:       tgraph.gather %arg0[%{{.+}}, %{{.+}}]
// CHECK-NEXT:  return
// FIRES: diagonal-of-gather
// ARGS: [[1, 2, 3], [4, 5, 6]]; [1, -2, 1]
// GIVES: diag(a[rows])
// ARGS: [[1, 2, 3], [4, 5, 6]]; [1, 2]
// GIVES: IndexError
func.func @one_from_each_row(%a: !matrix, %rows: !positions) -> !vector {
  %picked = tgraph.gather %a[%rows] : (!matrix, !positions) -> !matrix
  %n = tgraph.dim %rows[0] : !positions
  %i = tgraph.iota %n : !positions
  %diagonal = tgraph.gather %picked[%i, %i] : (!matrix, !positions, !positions) -> !vector
  return %diagonal : !vector
}

// SPARES: diagonal-of-gather
func.func @off_the_diagonal(%a: !matrix, %rows: !positions, %i: !positions) -> !vector {
  %picked = tgraph.gather %a[%rows] : (!matrix, !positions) -> !matrix
  %some = tgraph.gather %picked[%i, %i] : (!matrix, !positions, !positions) -> !vector
  return %some : !vector
}
