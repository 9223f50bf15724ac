// RUN: tgraph-opt %s --tgraph-routines | FileCheck %s
// RUN: %check-rules %s routines

!matrix = tensor<2x2xf64>

// CHECK-LABEL: @one_factorisation(
// CHECK-NEXT:  "lu_factor"(%arg0)
// CHECK-NEXT:  "lu_solve"
// CHECK-NEXT:  "lu_solve_transposed"
// CHECK-NEXT:  "lu_inverse"
// CHECK-NEXT:  "lu_slogdet"
// CHECK-NEXT:  return
// FIRES: call-routines
// ARGS: [[1, 3], [5, 4]]; [[1, 2], [7, 5]]
// GIVES: linalg.solve(a, b); linalg.solve(a.T, b); linalg.inv(a); log(11)
func.func @one_factorisation(%a: !matrix, %b: !matrix) -> (!matrix, !matrix, !matrix, f64) {
  %x = tgraph.solve %a, %b general : (!matrix, !matrix) -> !matrix
  %t = tgraph.dimshuffle %a [1, 0] : !matrix -> !matrix
  %y = tgraph.solve %t, %b general : (!matrix, !matrix) -> !matrix
  %inverse = tgraph.inverse %a : (!matrix) -> !matrix
  %sign, %log = tgraph.slogdet %a : (!matrix) -> (f64, f64)
  return %x, %y, %inverse, %log : !matrix, !matrix, !matrix, f64
}

// CHECK-LABEL: @values_alone(
// CHECK-NEXT:  "singular_values"
// ARGS: [[1, 3], [5, 4]]
// GIVES: linalg.svdvals(a)
func.func @values_alone(%a: !matrix) -> tensor<2xf64> {
  %u, %values, %vt = tgraph.svd %a : (!matrix) -> (!matrix, tensor<2xf64>, !matrix)
  return %values : tensor<2xf64>
}

// CHECK-LABEL: @repeated_matrix(
// CHECK:       "lu_factor"{{.*}} : (tensor<1x2x2xf64>)
// ARGS: [[[1, 3], [5, 4]]]; [[[1], [2]], [[7], [5]]]
// GIVES: linalg.solve(a, b)
func.func @repeated_matrix(%a: tensor<1x2x2xf64>, %b: tensor<?x2x1xf64>) -> tensor<?x2x1xf64> {
  %n = tgraph.dim %b[0] : tensor<?x2x1xf64>
  %all = tgraph.broadcast %a axes [0] to [%n] : tensor<1x2x2xf64> -> tensor<?x2x2xf64>
  %x = tgraph.solve %all, %b general : (tensor<?x2x2xf64>, tensor<?x2x1xf64>) -> tensor<?x2x1xf64>
  return %x : tensor<?x2x1xf64>
}

// SPARES: call-routines
func.func @already_a_routine(%a: !matrix) -> !matrix {
  %l = tgraph.routine "cholesky"(%a) : (!matrix) -> !matrix
  return %l : !matrix
}

// CHECK-LABEL: @one_sparse_factor(
// CHECK:       "order_pattern"
// CHECK-NEXT:  "plan_factor"
// CHECK-NEXT:  "planned_factor"
// CHECK-NEXT:  "planned_solve"
// CHECK-NEXT:  "planned_logdet"
// CHECK-NEXT:  return
// ARGS: [2, 2, 3]; [0, 0, 1]; [0, 1, 1]; [[1, 2], [7, 5]]
// GIVES: linalg.solve([[2, 1], [1, 3]], b); log(5)
// ARGS: [2, 2, 3]; [0, 0, 2]; [0, 1, 1]; [[1, 2], [7, 5]]
// GIVES: IndexError
func.func @one_sparse_factor(%x: tensor<3xf64>, %i: tensor<3xi64>, %j: tensor<3xi64>, %b: !matrix)
    -> (!matrix, f64) {
  %two = tgraph.constant 2 : i64
  %y = tgraph.sparse_solve %x, %i, %j, %b
      : (tensor<3xf64>, tensor<3xi64>, tensor<3xi64>, !matrix) -> !matrix
  %log = tgraph.sparse_logdet %x, %i, %j, %two
      : (tensor<3xf64>, tensor<3xi64>, tensor<3xi64>, i64) -> f64
  return %y, %log : !matrix, f64
}

// CHECK-LABEL: @compressed_rows(
// CHECK-NOT:   repeat_positions
// CHECK:       "compressed_dot"
// ARGS: [2, 4, 3]; [2, 1]; [0, 1, 1]; [[1, 2], [7, 5]]
// GIVES: [[2, 4], [0, 3]] @ b
// ARGS: [2, 4, 3]; [2, 2]; [0, 1, 1]; [[1, 2], [7, 5]]
// GIVES: ValueError
// ARGS: [2, 4, 3]; [2, 1]; [0, -1, 1]; [[1, 2], [7, 5]]
// GIVES: IndexError
func.func @compressed_rows(%x: tensor<3xf64>, %counts: tensor<2xi32>, %j: tensor<3xi32>, %b: !matrix)
    -> !matrix {
  %two = tgraph.constant 2 : i64
  %three = tgraph.constant 3 : i64
  %rows = tgraph.repeat_positions %counts, %three : (tensor<2xi32>, i64) -> tensor<3xi64>
  %columns = tgraph.cast %j : (tensor<3xi32>) -> tensor<3xi64>
  %y = tgraph.sparse_dot %x, %rows, %columns, %b, %two
      : (tensor<3xf64>, tensor<3xi64>, tensor<3xi64>, !matrix, i64) -> !matrix
  return %y : !matrix
}

// CHECK-LABEL: @not_a_plan(
// ARGS: [0, 0, 0, 0, 0, 0, 0, 0, 0]; [1]
// GIVES: ValueError
func.func @not_a_plan(%plan: tensor<9xi64>, %factor: tensor<1xf64>) -> f64 {
  %log = tgraph.routine "planned_logdet"(%plan, %factor) : (tensor<9xi64>, tensor<1xf64>) -> f64
  return %log : f64
}
