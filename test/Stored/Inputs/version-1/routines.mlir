// ARGS: [[4, 1], [1, 3]]; [[1, 2], [7, 5]]
// GIVES: linalg.solve(arg0, arg1); linalg.cholesky(arg0); linalg.solve(arg0, arg1); linalg.inv(arg0); 11; linalg.eigvalsh(arg0); linalg.svdvals(arg0); abs(linalg.qr(arg0).R); scipy.linalg.expm(arg0); 2
func.func @main(%arg0: tensor<?x?xf64> {tgraph.name = "a"}, %arg1: tensor<?x?xf64> {tgraph.name = "b"}) -> (tensor<?x?xf64>, tensor<?x?xf64>, tensor<?x?xf64>, tensor<?x?xf64>, f64, tensor<?xf64>, tensor<?xf64>, tensor<?x?xf64>, tensor<?x?xf64>, i64) {
  %cst = tgraph.constant 0.000000e+00 : f64
  %c1 = tgraph.constant 1 : i64
  %c0 = tgraph.constant 0 : i64
  %false = tgraph.constant false
  %true = tgraph.constant true
  %0:2 = tgraph.routine "lu_factor"(%arg0) : (tensor<?x?xf64>) -> (tensor<?x?xf64>, tensor<?xi64>)
  %1 = tgraph.routine "lu_solve"(%0#0, %0#1, %arg1) : (tensor<?x?xf64>, tensor<?xi64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  %2 = tgraph.routine "cholesky"(%arg0) : (tensor<?x?xf64>) -> tensor<?x?xf64>
  %3 = tgraph.dimshuffle %arg0 [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %4 = tgraph.routine "cholesky"(%3) : (tensor<?x?xf64>) -> tensor<?x?xf64>
  %5 = tgraph.dimshuffle %4 [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %6 = tgraph.routine "solve_lower"(%4, %arg1) : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  %7 = tgraph.routine "solve_upper"(%5, %6) : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  %8 = tgraph.routine "lu_inverse"(%0#0, %0#1) : (tensor<?x?xf64>, tensor<?xi64>) -> tensor<?x?xf64>
  %9:2 = tgraph.routine "lu_slogdet"(%0#0, %0#1) : (tensor<?x?xf64>, tensor<?xi64>) -> (f64, f64)
  %10 = tgraph.exp %9#1 : f64
  %11 = tgraph.mul %9#0, %10 : f64
  %12 = tgraph.dim %arg0[0] : tensor<?x?xf64>
  %13 = tgraph.dim %arg0[1] : tensor<?x?xf64>
  %14:2 = tgraph.routine "eigh"(%arg0, %true, %false, %13) : (tensor<?x?xf64>, i1, i1, i64) -> (tensor<?xf64>, tensor<?x?xf64>)
  %15 = tgraph.routine "singular_values"(%arg0) : (tensor<?x?xf64>) -> tensor<?xf64>
  %16:3 = tgraph.routine "qr_factor"(%arg0, %false) : (tensor<?x?xf64>, i1) -> (tensor<?x?xf64>, tensor<?xf64>, tensor<?xi64>)
  %17 = tgraph.iota %12 : tensor<?xi64>
  %18 = tgraph.dimshuffle %17 [0, x] : tensor<?xi64> -> tensor<?x1xi64>
  %19 = tgraph.iota %13 : tensor<?xi64>
  %20 = tgraph.add %19, %c1 : (tensor<?xi64>, i64) -> tensor<?xi64>
  %21 = tgraph.dimshuffle %20 [x, 0] : tensor<?xi64> -> tensor<1x?xi64>
  %22 = tgraph.broadcast %18 axes [1] to [%13] : tensor<?x1xi64> -> tensor<?x?xi64>
  %23 = tgraph.broadcast %21 axes [0] to [%12] : tensor<1x?xi64> -> tensor<?x?xi64>
  %24 = tgraph.le %23, %22 : (tensor<?x?xi64>, tensor<?x?xi64>) -> tensor<?x?xi1>
  %25 = tgraph.select %24, %cst, %16#0 : (tensor<?x?xi1>, f64, tensor<?x?xf64>) -> tensor<?x?xf64>
  %26 = tgraph.abs %25 : tensor<?x?xf64>
  %27 = tgraph.routine "expm"(%arg0) : (tensor<?x?xf64>) -> tensor<?x?xf64>
  %28 = tgraph.dim %arg1[0] : tensor<?x?xf64>
  %29 = tgraph.dim %arg1[1] : tensor<?x?xf64>
  %30 = tgraph.mul %28, %29 : i64
  %31 = tgraph.reshape %arg1 to [%30] : tensor<?x?xf64> -> tensor<?xf64>
  %32 = tgraph.routine "argmax"(%31) : (tensor<?xf64>) -> i64
  %33 = tgraph.lt %c0, %30 : (i64, i64) -> i1
  %34 = tgraph.check %32 if %33 else "ValueError" "attempt to get argmax of an empty sequence" : i64 -> i64
  return %1, %2, %7, %8, %11, %14#0, %15, %26, %27, %34 : tensor<?x?xf64>, tensor<?x?xf64>, tensor<?x?xf64>, tensor<?x?xf64>, f64, tensor<?xf64>, tensor<?xf64>, tensor<?x?xf64>, tensor<?x?xf64>, i64
}
