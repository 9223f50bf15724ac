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
