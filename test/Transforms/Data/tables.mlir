// RUN: tgraph-opt %s --tgraph-data | FileCheck %s
// RUN: %check-rules %s data

// The array in a mark is a sample, which decides what pays. The calls pass other data.

!table = tensor<2x2x2xf64>
!rows = tensor<?x2x2xf64>
!columns = tensor<?x2x1xf64>
!labels = tensor<?xi64>

// CHECK-LABEL: @factor_once(
// CHECK:       tgraph.dot {{.*}} -> tensor<2x2x2xf64>
// CHECK:       tgraph.cholesky {{.*}} -> tensor<2x2x2xf64>
// FIRES: matrix-before-gather
// ARGS: [[[2, 1], [0, 1]], [[1, -1], [3, 2]]]; [1, 0, -1]
// GIVES: [linalg.cholesky(a[k] @ a[k].T) for k in group]
// A matrix that no row takes may have no factor.
// ARGS: [[[0, 0], [0, 0]], [[1, -1], [3, 2]]]; [1, 1]
// GIVES: [linalg.cholesky(a[k] @ a[k].T) for k in group]
// ARGS: [[[2, 1], [0, 1]], [[1, -1], [3, 2]]]; [2]
// GIVES: IndexError
func.func @factor_once(%a: !table, %group: !labels {tgraph.fixed = dense<1> : tensor<99xi64>}) -> !rows {
  %own = tgraph.gather %a[%group] : (!table, !labels) -> !rows
  %turned = tgraph.dimshuffle %own [0, 2, 1] : !rows -> !rows
  %square = tgraph.dot %own, %turned : (!rows, !rows) -> !rows
  %factor = tgraph.cholesky %square : (!rows) -> !rows
  return %factor : !rows
}

// SPARES: matrix-before-gather
func.func @each_row_has_its_own(%a: !table, %b: !rows,
                                %group: !labels {tgraph.fixed = dense<1> : tensor<99xi64>}) -> !rows {
  %own = tgraph.gather %a[%group] : (!table, !labels) -> !rows
  %product = tgraph.dot %own, %b : (!rows, !rows) -> !rows
  return %product : !rows
}

// CHECK-LABEL: @solve_together(
// CHECK:       tgraph.triangular_solve {{.*}} -> tensor<?x2x32xf64>
// FIRES: solve-by-groups
// ARGS: [[[2, 9], [1, 1]], [[1, 9], [3, 2]]]; [[[1], [2]], [[3], [5]], [[-1], [0]]]; [1, 0, -1]
// GIVES: [linalg.solve(tril(a[k]), own) for k, own in zip(group, b)]
// ARGS: [[[0, 0], [0, 0]], [[1, 9], [3, 2]]]; [[[1], [2]]]; [1]
// GIVES: [linalg.solve(tril(a[k]), own) for k, own in zip(group, b)]
// ARGS: [[[2, 9], [1, 1]], [[1, 9], [3, 2]]]; [[[1], [2]]]; [1, 0]
// GIVES: ValueError
// ARGS: [[[2, 9], [1, 1]], [[1, 9], [3, 2]]]; [[[1], [2]]]; [-3]
// GIVES: IndexError
func.func @solve_together(%a: !table, %b: !columns,
                          %group: !labels {tgraph.fixed = dense<1> : tensor<99xi64>}) -> !columns {
  %own = tgraph.gather %a[%group] : (!table, !labels) -> !rows
  %x = tgraph.triangular_solve %own, %b lower : (!rows, !columns) -> !columns
  return %x : !columns
}

// SPARES: solve-by-groups
func.func @groups_that_may_change(%a: !table, %b: !columns, %group: !labels) -> !columns {
  %own = tgraph.gather %a[%group] : (!table, !labels) -> !rows
  %x = tgraph.triangular_solve %own, %b lower : (!rows, !columns) -> !columns
  return %x : !columns
}
