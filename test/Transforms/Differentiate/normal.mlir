// A Cholesky factor that only a normal density reads has a rule of its own.

// RUN: %check-derivatives %s

!matrix = tensor<2x2xf64>
!columns = tensor<2x2xf64>
!column = tensor<2x1xf64>

// ARGS: [[4, 9], [1, 3]]; [[1, 0.5], [-2, 3]]
// GIVES: (linalg.solve(linalg.cholesky(tril(a) + tril(a, -1).T), b) ** 2).sum(0); log(linalg.det(tril(a) + tril(a, -1).T)) / 2
func.func @squares(%a: !matrix, %b: !columns) -> (tensor<2xf64>, f64) {
  %i = tgraph.constant dense<[0, 1]> : tensor<2xi64>
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  %z = tgraph.triangular_solve %factor, %b lower : (!matrix, !columns) -> !columns
  %squares = tgraph.mul %z, %z : !columns
  %forms = tgraph.reduce %squares <add over [0]> : !columns -> tensor<2xf64>
  %diagonal = tgraph.gather %factor[%i, %i] : (!matrix, tensor<2xi64>, tensor<2xi64>) -> tensor<2xf64>
  %logs = tgraph.log %diagonal : tensor<2xf64>
  %half = tgraph.reduce %logs <add over [0]> : tensor<2xf64> -> f64
  return %forms, %half : tensor<2xf64>, f64
}

// ARGS: [[4, 9], [1, 3]]; [[1], [-2]]
// GIVES: linalg.solve(tril(a) + tril(a, -1).T, b)
func.func @both_solves(%a: !matrix, %b: !column) -> !column {
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  %z = tgraph.triangular_solve %factor, %b lower : (!matrix, !column) -> !column
  %upper = tgraph.dimshuffle %factor [1, 0] : !matrix -> !matrix
  %x = tgraph.triangular_solve %upper, %z : (!matrix, !column) -> !column
  return %x : !column
}

// Neither of these is a function of the inverse alone.
// ARGS: [[4, 9], [1, 3]]; [[1, 0.5], [-2, 3]]
// GIVES: (linalg.solve(linalg.cholesky(tril(a) + tril(a, -1).T), b) ** 2).sum(1)
func.func @summed_across(%a: !matrix, %b: !columns) -> tensor<2xf64> {
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  %z = tgraph.triangular_solve %factor, %b lower : (!matrix, !columns) -> !columns
  %squares = tgraph.mul %z, %z : !columns
  %forms = tgraph.reduce %squares <add over [1]> : !columns -> tensor<2xf64>
  return %forms : tensor<2xf64>
}

// ARGS: [[4, 9], [1, 3]]
// GIVES: log(diag(linalg.cholesky(tril(a) + tril(a, -1).T))); log(linalg.det(tril(a) + tril(a, -1).T)) / 2
func.func @logs_are_returned(%a: !matrix) -> (tensor<2xf64>, f64) {
  %i = tgraph.constant dense<[0, 1]> : tensor<2xi64>
  %factor = tgraph.cholesky %a : (!matrix) -> !matrix
  %diagonal = tgraph.gather %factor[%i, %i] : (!matrix, tensor<2xi64>, tensor<2xi64>) -> tensor<2xf64>
  %logs = tgraph.log %diagonal : tensor<2xf64>
  %half = tgraph.reduce %logs <add over [0]> : tensor<2xf64> -> f64
  return %logs, %half : tensor<2xf64>, f64
}
