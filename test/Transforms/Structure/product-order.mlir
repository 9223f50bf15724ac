// RUN: tgraph-opt %s --tgraph-structure | FileCheck %s
// RUN: %check-rules %s structure

!matrix = tensor<?x?xf64>
!column = tensor<?x1xf64>

// CHECK-LABEL: @thin_end_first(
// CHECK-NEXT:  [[INNER:%.+]] = tgraph.dot %arg1, %arg2
// CHECK-NEXT:  tgraph.dot %arg0, [[INNER]]
// FIRES: reorder-products
// ARGS: [[1, 2], [3, 4]]; [[5, 6, 7], [8, 9, 0]]; [[1], [2], [3]]
// GIVES: a @ b @ v
func.func @thin_end_first(%a: !matrix, %b: !matrix, %v: !column) -> !column {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %y = tgraph.dot %product, %v : (!matrix, !column) -> !column
  return %y : !column
}

// SPARES: reorder-products
func.func @unknown_sizes(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %y = tgraph.dot %product, %c : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @sum_of_products(
// CHECK-NOT:   -> tensor<?x?xf64>
// CHECK:       return
// FIRES: distribute-product
// ARGS: [[1, 2], [3, 4]]; [[5, 6], [8, 9]]; [[1], [2]]
// GIVES: (a @ b - b @ a) @ v
func.func @sum_of_products(%a: !matrix, %b: !matrix, %v: !column) -> !column {
  %first = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %second = tgraph.dot %b, %a : (!matrix, !matrix) -> !matrix
  %sum = tgraph.sub %first, %second : !matrix
  %y = tgraph.dot %sum, %v : (!matrix, !column) -> !column
  return %y : !column
}

// The terms of such a difference may cancel, as in a filter's Joseph form.
// SPARES: distribute-product
func.func @other_term(%a: !matrix, %b: !matrix, %v: !column) -> !column {
  %product = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  %sum = tgraph.sub %a, %product : !matrix
  %y = tgraph.dot %sum, %v : (!matrix, !column) -> !column
  return %y : !column
}
