// RUN: tgraph-opt %s --tgraph-structure | FileCheck %s
// RUN: %check-rules %s structure

!matrix = tensor<2x2xf64>

// CHECK-LABEL: @triangular_solve(
// CHECK-NEXT:  [[X:%.+]] = tgraph.triangular_solve %arg0, %arg1 lower
// CHECK-NEXT:  return [[X]]
// FIRES: structured-solve
// ARGS: [[2, 0], [1, 4]]; [[1, 2], [3, 4]]
// GIVES: linalg.solve(m, b)
func.func @triangular_solve(%m: !matrix, %b: !matrix) -> !matrix {
  %a = tgraph.assume %m is lower : !matrix -> !matrix
  %x = tgraph.solve %a, %b general : (!matrix, !matrix) -> !matrix
  return %x : !matrix
}

// CHECK-LABEL: @masked_inverse_and_determinant(
// CHECK-NOT:   tgraph.inverse
// CHECK:       tgraph.triangular_solve
// CHECK-NOT:   tgraph.slogdet
// CHECK:       return
// FIRES: structured-inverse
// FIRES: structured-determinant
// ARGS: [[2, 1], [7, -4]]
// GIVES: linalg.inv(triu(m)); -1; log(abs(linalg.det(triu(m))))
// ARGS: [[2, 1], [7, 0]]
// GIVES: LinAlgError
func.func @masked_inverse_and_determinant(%m: !matrix) -> (!matrix, f64, f64) {
  %mask = tgraph.constant dense<[[1.0, 1.0], [0.0, 1.0]]> : !matrix
  %a = tgraph.mul %m, %mask : !matrix
  %inverse = tgraph.inverse %a : (!matrix) -> !matrix
  %sign, %log = tgraph.slogdet %a : (!matrix) -> (f64, f64)
  return %inverse, %sign, %log : !matrix, f64, f64
}

// CHECK-LABEL: @general(
// CHECK:       tgraph.solve
// SPARES: structured-solve
// SPARES: structured-inverse
// SPARES: structured-determinant
// SPARES: solve-columns-together
// SPARES: inverse-times
// SPARES: dot-with-diagonal
func.func @general(%a: !matrix, %b: !matrix) -> (!matrix, !matrix, !matrix, f64) {
  %x = tgraph.solve %a, %b general : (!matrix, !matrix) -> !matrix
  %inverse = tgraph.inverse %a : (!matrix) -> !matrix
  %product = tgraph.dot %inverse, %b : (!matrix, !matrix) -> !matrix
  %sign, %log = tgraph.slogdet %a : (!matrix) -> (f64, f64)
  return %x, %inverse, %product, %log : !matrix, !matrix, !matrix, f64
}

// CHECK-LABEL: @cholesky_of_a_square(
// CHECK-NOT:   tgraph.cholesky
// CHECK:       return
// FIRES: structured-cholesky
// ARGS: [[2, 0], [1, -4]]
// GIVES: linalg.cholesky(m @ m.T)
func.func @cholesky_of_a_square(%m: !matrix) -> !matrix {
  %l = tgraph.assume %m is lower : !matrix -> !matrix
  %t = tgraph.dimshuffle %l [1, 0] : !matrix -> !matrix
  %a = tgraph.dot %l, %t : (!matrix, !matrix) -> !matrix
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  return %factor : !matrix
}

// CHECK-LABEL: @scaled_square_of_unknown_shape(
// CHECK-NOT:   tgraph.cholesky
// CHECK-NOT:   tgraph.solve
// CHECK:       return
// FIRES: structured-cholesky
// FIRES: structured-solve
// ARGS: [[1, 0, 0], [1, 1e-9, 0]]; 4; [[0], [1]]
// GIVES: [[2, 0], [2, 2e-9]]; [[-1e18], [1e18]]
func.func @scaled_square_of_unknown_shape(%m: tensor<?x?xf64>, %s: f64, %b: tensor<?x?xf64>)
    -> (tensor<?x?xf64>, tensor<?x?xf64>) {
  %l = tgraph.assume %m is lower : tensor<?x?xf64> -> tensor<?x?xf64>
  %t = tgraph.dimshuffle %l [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %a = tgraph.dot %l, %t : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  %scaled = tgraph.mul %a, %s : (tensor<?x?xf64>, f64) -> tensor<?x?xf64>
  %factor = tgraph.cholesky %scaled : (tensor<?x?xf64>) -> tensor<?x?xf64>
  %x = tgraph.solve %a, %b general : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  return %factor, %x : tensor<?x?xf64>, tensor<?x?xf64>
}

// SPARES: structured-cholesky
func.func @square_scaled_by_a_matrix(%m: !matrix, %s: !matrix) -> !matrix {
  %l = tgraph.assume %m is lower : !matrix -> !matrix
  %t = tgraph.dimshuffle %l [1, 0] : !matrix -> !matrix
  %a = tgraph.dot %l, %t : (!matrix, !matrix) -> !matrix
  %scaled = tgraph.mul %a, %s : !matrix
  %factor = tgraph.cholesky %scaled : (!matrix) -> !matrix
  return %factor : !matrix
}

// SPARES: structured-cholesky
func.func @cholesky_with_an_upper_root(%m: !matrix) -> !matrix {
  %u = tgraph.assume %m is upper : !matrix -> !matrix
  %t = tgraph.dimshuffle %u [1, 0] : !matrix -> !matrix
  %a = tgraph.dot %u, %t : (!matrix, !matrix) -> !matrix
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  return %factor : !matrix
}

// CHECK-LABEL: @inverse_of_the_transpose_times(
// CHECK-NEXT:  tgraph.dimshuffle
// CHECK-NEXT:  tgraph.solve
// CHECK-NEXT:  return
// FIRES: inverse-times
// ARGS: [[1, 3], [5, 4]]; [[1, 2], [7, 5]]
// GIVES: linalg.solve(a.T, b)
func.func @inverse_of_the_transpose_times(%a: !matrix, %b: !matrix) -> !matrix {
  %t = tgraph.dimshuffle %a [1, 0] : !matrix -> !matrix
  %inverse = tgraph.inverse %t : (!matrix) -> !matrix
  %x = tgraph.dot %inverse, %b : (!matrix, !matrix) -> !matrix
  return %x : !matrix
}

// CHECK-LABEL: @batch_of_vectors(
// CHECK:       tgraph.triangular_solve{{.*}} -> tensor<2x3xf64>
// FIRES: solve-columns-together
// ARGS: [[2, 0], [1, 4]]; [[[1], [2]], [[3], [4]], [[5], [6]]]
// GIVES: [linalg.solve(tril(l), column) for column in b]
func.func @batch_of_vectors(%l: !matrix, %b: tensor<3x2x1xf64>) -> tensor<3x2x1xf64> {
  %x = tgraph.triangular_solve %l, %b lower : (!matrix, tensor<3x2x1xf64>) -> tensor<3x2x1xf64>
  return %x : tensor<3x2x1xf64>
}

// CHECK-LABEL: @diagonal_product(
// CHECK-NOT:   tgraph.dot
// FIRES: dot-with-diagonal
// ARGS: [[2, 0], [0, 3]]; [[1, 2], [3, 4]]
// GIVES: m @ b; b @ m
func.func @diagonal_product(%m: !matrix, %b: !matrix) -> (!matrix, !matrix) {
  %l = tgraph.assume %m is lower : !matrix -> !matrix
  %d = tgraph.assume %l is upper : !matrix -> !matrix
  %rows = tgraph.dot %d, %b : (!matrix, !matrix) -> !matrix
  %columns = tgraph.dot %b, %d : (!matrix, !matrix) -> !matrix
  return %rows, %columns : !matrix, !matrix
}

// Stored IR may have routines where the importer now makes whole ops.
// CHECK-LABEL: @stored_routines(
// CHECK-NEXT:  [[X:%.+]] = tgraph.triangular_solve %arg0, %arg1 lower
// CHECK-NEXT:  return [[X]]
// FIRES: raise-routine
// ARGS: [[2, 0], [1, 4]]; [[1, 2], [3, 4]]
// GIVES: linalg.solve(m, b)
func.func @stored_routines(%m: !matrix, %b: !matrix) -> !matrix {
  %a = tgraph.assume %m is lower : !matrix -> !matrix
  %lu, %p = tgraph.routine "lu_factor"(%a) : (!matrix) -> (!matrix, tensor<2xi64>)
  %x = tgraph.routine "lu_solve"(%lu, %p, %b) : (!matrix, tensor<2xi64>, !matrix) -> !matrix
  return %x : !matrix
}

// SPARES: raise-routine
func.func @pivots_of_another_matrix(%a: !matrix, %p: tensor<2xi64>, %b: !matrix) -> !matrix {
  %lu, %own = tgraph.routine "lu_factor"(%a) : (!matrix) -> (!matrix, tensor<2xi64>)
  %x = tgraph.routine "lu_solve"(%lu, %p, %b) : (!matrix, tensor<2xi64>, !matrix) -> !matrix
  return %x : !matrix
}

// FIRES: structured-determinant
// ARGS: [[0, 1], [7, 3]]
// GIVES: m[0, 0] * m[1, 1]; (m[0, 0] * m[1, 1]) ** 2
// ARGS: [[0, 0], [0, 0]]
// GIVES: m[0, 0] * m[1, 1]; (m[0, 0] * m[1, 1]) ** 2
func.func @singular_triangle(%m: !matrix) -> (f64, f64) {
  %mask = tgraph.constant dense<[[1.0, 0.0], [1.0, 1.0]]> : !matrix
  %lower = tgraph.mul %m, %mask : !matrix
  %upper = tgraph.dimshuffle %lower [1, 0] : !matrix -> !matrix
  %square = tgraph.dot %lower, %upper : (!matrix, !matrix) -> !matrix
  %det = tgraph.det %lower : (!matrix) -> f64
  %squared = tgraph.det %square : (!matrix) -> f64
  return %det, %squared : f64, f64
}

// FIRES: structured-cholesky
// FIRES: structured-solve
// FIRES: dot-with-diagonal
// ARGS: [[4, 0], [0, 9]]; [[0, 1], [0, 0]]
// GIVES: diag(sqrt(diag(m))); b / diag(m)[:, None]; b * diag(m)
func.func @diagonal_beside_zeros(%m: !matrix, %b: !matrix) -> (!matrix, !matrix, !matrix) {
  %mask = tgraph.constant dense<[[1.0, 0.0], [0.0, 1.0]]> : !matrix
  %a = tgraph.mul %m, %mask : !matrix
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  %x = tgraph.solve %a, %b general : (!matrix, !matrix) -> !matrix
  %product = tgraph.dot %b, %a : (!matrix, !matrix) -> !matrix
  return %factor, %x, %product : !matrix, !matrix, !matrix
}
