// RUN: tgraph-opt %s --tgraph-sparse-data | FileCheck %s
// RUN: %check-rules %s sparse-data

// The array in a mark is a sample, which decides what pays. The calls pass other data.

!matrix = tensor<?x?xf64>

// CHECK-LABEL: @on_the_left(
// CHECK:       tgraph.ifelse
// CHECK:       tgraph.sparse_dot
// CHECK:       else
// CHECK:       tgraph.dot
// FIRES: sparse-data
// ARGS: [[0, 0, 2], [0, 0, 0]]; [[1, 2], [3, 4], [5, 6]]
// GIVES: w @ x
// ARGS: [[0, 0, 2], [0, 0, 0]]; [[inf], [3], [5]]
// GIVES: [[nan], [nan]]
// ARGS: [[0, nan, 0], [0, 0, 0]]; [[1], [0], [5]]
// GIVES: [[nan], [0]]
// ARGS: [[1, 2, 3], [4, 5, 6]]; [[1], [3], [5]]
// GIVES: w @ x
// ARGS: [[0, 0, 2], [0, 0, 0]]; [[1], [3], [5], [7]]
// GIVES: ValueError
func.func @on_the_left(%w: !matrix {tgraph.fixed = dense<0.0> : tensor<9x9xf64>}, %x: !matrix) -> !matrix {
  %y = tgraph.dot %w, %x : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

// FIRES: sparse-data
// ARGS: [[0, 0, 2], [0, 0, 0]]; [[3, inf]]
// GIVES: [[0, 0, 6]]
func.func @absorbing_on_the_right(%w: !matrix {tgraph.fixed = dense<0.0> : tensor<9x9xf64>}, %x: !matrix)
    -> !matrix {
  %y = tgraph.dot absorbing %x, %w : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

// SPARES: sparse-data
func.func @full(%w: !matrix {tgraph.fixed = dense<1.0> : tensor<9x9xf64>}, %x: !matrix) -> !matrix {
  %y = tgraph.dot %w, %x : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}
