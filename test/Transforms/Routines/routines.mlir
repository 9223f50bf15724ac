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
