// The rules of products, solves and factorisations.

// RUN: %check-derivatives %s

!matrix = tensor<?x?xf64>
!vector = tensor<?xf64>

// ARGS: [[1, 2, 3], [4, 5, 6]]; [[1, -1], [2, 0], [0.5, 3]]
// GIVES: a @ b
func.func @product(%a: !matrix, %b: !matrix) -> !matrix {
  %y = tgraph.dot %a, %b : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

// ARGS: [[1, 2, 3]]; [[2, -1]]
// GIVES: [[x[0, 1] * k[0, 0] + x[0, 0] * k[0, 1], x[0, 2] * k[0, 0] + x[0, 1] * k[0, 1]]]
func.func @convolution(%x: !matrix, %k: !matrix) -> !matrix {
  %full = tgraph.constant false
  %y = tgraph.convolve %x, %k full %full : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

// ARGS: [[1, 4], [3, 2]]; [[1], [-2]]
// GIVES: linalg.solve(a, b); linalg.inv(a)
func.func @general(%a: !matrix, %b: !matrix) -> (!matrix, !matrix) {
  %x = tgraph.solve %a, %b general : (!matrix, !matrix) -> !matrix
  %inverse = tgraph.inverse %a : (!matrix) -> !matrix
  return %x, %inverse : !matrix, !matrix
}

// Only one triangle is read.
// ARGS: [[2, 9], [3, 4]]; [[1], [-2]]
// GIVES: linalg.solve(tril(a), b)
func.func @triangular(%a: !matrix, %b: !matrix) -> !matrix {
  %x = tgraph.triangular_solve %a, %b lower : (!matrix, !matrix) -> !matrix
  return %x : !matrix
}

// ARGS: [[4, 9], [1, 3]]
// GIVES: linalg.cholesky(tril(a) + tril(a, -1).T)
func.func @cholesky(%a: !matrix) -> !matrix {
  %l = tgraph.cholesky %a : (!matrix) -> !matrix
  return %l : !matrix
}

// ARGS: [[1, 4], [3, 2]]
// GIVES: a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0]
// ARGS: [[1, 2], [2, 4]]
// GIVES: a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0]
func.func @determinant(%a: !matrix) -> f64 {
  %y = tgraph.det %a : (!matrix) -> f64
  return %y : f64
}

// ARGS: [[1, 4], [3, 2]]
// GIVES: log(-linalg.det(a))
func.func @log_determinant(%a: !matrix) -> f64 {
  %sign, %log = tgraph.slogdet %a : (!matrix) -> (f64, f64)
  return %log : f64
}

// ARGS: [[4, 9], [1, 3]]
// GIVES: (a[0, 0] + a[1, 1] + array([-1, 1]) * sqrt((a[0, 0] - a[1, 1]) ** 2 + 4 * a[1, 0] ** 2)) / 2
func.func @eigenvalues(%a: !matrix) -> !vector {
  %values, %vectors = tgraph.eigh %a lower : (!matrix) -> (!vector, !matrix)
  return %values : !vector
}

// ARGS: [[3], [4]]
// GIVES: [sqrt((a * a).sum())]
func.func @singular_value(%a: !matrix) -> !vector {
  %u, %values, %vt = tgraph.svd %a : (!matrix) -> (!matrix, !vector, !matrix)
  return %values : !vector
}

// ARGS: 0.5
// GIVES: [[cos(t), sin(t)], [-sin(t), cos(t)]]
func.func @exponential(%t: f64) -> tensor<2x2xf64> {
  %turn = tgraph.constant dense<[[0.0, 1.0], [-1.0, 0.0]]> : tensor<2x2xf64>
  %a = tgraph.mul %turn, %t : (tensor<2x2xf64>, f64) -> tensor<2x2xf64>
  %y = tgraph.expm %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}
