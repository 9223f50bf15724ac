// Linear algebra, sorting and the other ops that the phase `routines` replaces.

func.func @apply_pivots(%pivots: tensor<2xi64>, %n: i64) -> (tensor<?xi64>) {
  %order = tgraph.apply_pivots %pivots, %n : (tensor<2xi64>, i64) -> tensor<?xi64>
  return %order : tensor<?xi64>
}

func.func @argmax(%x: tensor<3xf64>) -> (i64) {
  %position = tgraph.argmax %x : (tensor<3xf64>) -> i64
  return %position : i64
}

func.func @argsort_rows(%m: tensor<3x2xi64>) -> (tensor<3xi64>) {
  %order = tgraph.argsort_rows %m : (tensor<3x2xi64>) -> tensor<3xi64>
  return %order : tensor<3xi64>
}

func.func @cholesky(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>) {
  %l = tgraph.cholesky %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
  return %l : tensor<2x2xf64>
}

func.func @complex_binary(%a: f64, %b: f64, %c: f64, %d: f64) -> (f64, f64) {
  %real, %imaginary = tgraph.complex_binary %a, %b, %c, %d div
      : (f64, f64, f64, f64) -> (f64, f64)
  return %real, %imaginary : f64, f64
}

func.func @complex_unary(%x: f64, %y: f64) -> (f64, f64) {
  %real, %imaginary = tgraph.complex_unary %x, %y sqrt : (f64, f64) -> (f64, f64)
  return %real, %imaginary : f64, f64
}

func.func @det(%a: tensor<2x2xf64>) -> (f64) {
  %y = tgraph.det %a : (tensor<2x2xf64>) -> f64
  return %y : f64
}

func.func @eig(%a: tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>) {
  %wr, %wi, %vr, %vi = tgraph.eig %a
      : (tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>)
  return %wr, %wi, %vr, %vi : tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>
}

func.func @eigh(%a: tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2x2xf64>) {
  %values, %vectors = tgraph.eigh %a lower
      : (tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2x2xf64>)
  return %values, %vectors : tensor<2xf64>, tensor<2x2xf64>
}

func.func @expm(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>) {
  %y = tgraph.expm %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

func.func @fft(%x: tensor<2xf64>, %y: tensor<2xf64>, %n: i64) -> (tensor<?xf64>, tensor<?xf64>) {
  %real, %imaginary = tgraph.fft %x, %y, %n
      : (tensor<2xf64>, tensor<2xf64>, i64) -> (tensor<?xf64>, tensor<?xf64>)
  return %real, %imaginary : tensor<?xf64>, tensor<?xf64>
}

func.func @generalised_eigh(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2x2xf64>) {
  %values, %vectors = tgraph.generalised_eigh %a, %b lower
      : (tensor<2x2xf64>, tensor<2x2xf64>) -> (tensor<2xf64>, tensor<2x2xf64>)
  return %values, %vectors : tensor<2xf64>, tensor<2x2xf64>
}

func.func @householder(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2xi64>) {
  %factors, %scales, %order = tgraph.householder %a pivoting
      : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2xi64>)
  return %factors, %scales, %order : tensor<2x2xf64>, tensor<2xf64>, tensor<2xi64>
}

func.func @inverse(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>) {
  %y = tgraph.inverse %a : (tensor<2x2xf64>) -> tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}

func.func @irfft(%real: tensor<3xf64>, %imaginary: tensor<3xf64>, %n: i64) -> (tensor<?xf64>) {
  %x = tgraph.irfft %real, %imaginary, %n
      : (tensor<3xf64>, tensor<3xf64>, i64) -> tensor<?xf64>
  return %x : tensor<?xf64>
}

func.func @lu(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xi64>) {
  %factors, %pivots = tgraph.lu %a : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xi64>)
  return %factors, %pivots : tensor<2x2xf64>, tensor<2xi64>
}

func.func @pinv(%a: tensor<2x3xf64>, %cutoff: f64) -> (tensor<3x2xf64>) {
  %y = tgraph.pinv %a, %cutoff : (tensor<2x3xf64>, f64) -> tensor<3x2xf64>
  return %y : tensor<3x2xf64>
}

func.func @qr(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xi64>) {
  %q, %r, %order = tgraph.qr %a pivoting
      : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xi64>)
  return %q, %r, %order : tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xi64>
}

func.func @qz(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>) {
  %s, %t, %real, %imaginary, %beta, %q, %z = tgraph.qz %a, %b unsorted
      : (tensor<2x2xf64>, tensor<2x2xf64>)
      -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>)
  return %s, %t, %real, %imaginary, %beta, %q, %z : tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>
}

func.func @repeat_positions(%counts: tensor<3xi64>, %total: i64) -> (tensor<?xi64>) {
  %positions = tgraph.repeat_positions %counts, %total : (tensor<3xi64>, i64) -> tensor<?xi64>
  return %positions : tensor<?xi64>
}

func.func @rfft(%x: tensor<3xf64>, %n: i64) -> (tensor<?xf64>, tensor<?xf64>) {
  %real, %imaginary = tgraph.rfft %x, %n
      : (tensor<3xf64>, i64) -> (tensor<?xf64>, tensor<?xf64>)
  return %real, %imaginary : tensor<?xf64>, tensor<?xf64>
}

func.func @sampled_dot(%rows: tensor<2xi64>, %columns: tensor<2xi64>, %a: tensor<2x2xf64>, %b: tensor<2x2xf64>) -> (tensor<2xf64>) {
  %y = tgraph.sampled_dot %rows, %columns, %a, %b
      : (tensor<2xi64>, tensor<2xi64>, tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2xf64>
  return %y : tensor<2xf64>
}

func.func @schur(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>) {
  %form, %vectors = tgraph.schur %a unsorted
      : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>)
  return %form, %vectors : tensor<2x2xf64>, tensor<2x2xf64>
}

func.func @search_sorted(%x: tensor<3xf64>, %keys: tensor<2xf64>) -> (tensor<2xi64>) {
  %positions = tgraph.search_sorted %x, %keys right
      : (tensor<3xf64>, tensor<2xf64>) -> tensor<2xi64>
  return %positions : tensor<2xi64>
}

func.func @slogdet(%a: tensor<2x2xf64>) -> (f64, f64) {
  %sign, %log = tgraph.slogdet %a : (tensor<2x2xf64>) -> (f64, f64)
  return %sign, %log : f64, f64
}

func.func @solve(%a: tensor<2x2xf64>, %b: tensor<2x1xf64>) -> (tensor<2x1xf64>) {
  %x = tgraph.solve %a, %b general : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
  return %x : tensor<2x1xf64>
}

func.func @sort(%x: tensor<3xf64>) -> (tensor<3xf64>) {
  %y = tgraph.sort %x : (tensor<3xf64>) -> tensor<3xf64>
  return %y : tensor<3xf64>
}

func.func @sparse_correlate(%values: tensor<2xf64>, %rows: tensor<2xi64>, %columns: tensor<2xi64>, %noise: tensor<1x2xf64>) -> (tensor<1x2xf64>) {
  %y = tgraph.sparse_correlate %values, %rows, %columns, %noise
      : (tensor<2xf64>, tensor<2xi64>, tensor<2xi64>, tensor<1x2xf64>) -> tensor<1x2xf64>
  return %y : tensor<1x2xf64>
}

func.func @sparse_dot(%values: tensor<2xf64>, %rows: tensor<2xi64>, %columns: tensor<2xi64>, %b: tensor<2x1xf64>, %height: i64) -> (tensor<?x1xf64>) {
  %y = tgraph.sparse_dot %values, %rows, %columns, %b, %height
      : (tensor<2xf64>, tensor<2xi64>, tensor<2xi64>, tensor<2x1xf64>, i64) -> tensor<?x1xf64>
  return %y : tensor<?x1xf64>
}

func.func @svd(%a: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>) {
  %u, %values, %vt = tgraph.svd %a
      : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>)
  return %u, %values, %vt : tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>
}

func.func @triangular_solve(%l: tensor<2x2xf64>, %b: tensor<2x1xf64>) -> (tensor<2x1xf64>) {
  %x = tgraph.triangular_solve %l, %b lower
      : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
  return %x : tensor<2x1xf64>
}

func.func @triangular_sylvester(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>, %c: tensor<2x2xf64>) -> (tensor<2x2xf64>) {
  %x = tgraph.triangular_sylvester %a, %b, %c
      : (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  return %x : tensor<2x2xf64>
}

func.func @tridiagonal_factor(%below: tensor<2xf64>, %diagonal: tensor<3xf64>, %above: tensor<2xf64>) -> (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>, tensor<1xf64>, tensor<3xi64>) {
  %l, %d, %u, %fill, %pivots = tgraph.tridiagonal_factor %below, %diagonal, %above
      : (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>)
      -> (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>, tensor<1xf64>, tensor<3xi64>)
  return %l, %d, %u, %fill, %pivots : tensor<2xf64>, tensor<3xf64>, tensor<2xf64>, tensor<1xf64>, tensor<3xi64>
}

func.func @tridiagonal_solve(%l: tensor<2xf64>, %d: tensor<3xf64>, %u: tensor<2xf64>, %fill: tensor<1xf64>, %pivots: tensor<3xi64>, %b: tensor<3x1xf64>) -> (tensor<3x1xf64>) {
  %x = tgraph.tridiagonal_solve %l, %d, %u, %fill, %pivots, %b
      : (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>, tensor<1xf64>, tensor<3xi64>, tensor<3x1xf64>)
      -> tensor<3x1xf64>
  return %x : tensor<3x1xf64>
}
