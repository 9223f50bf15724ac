// RUN: %check-rules %s structure

!matrix = tensor<?x?xf64>
!grid = tensor<?x?x?x?xf64>

// FIRES: multiply-by-parts
// FIRES: solve-by-parts
// FIRES: invert-by-parts
// FIRES: factor-by-parts
// FIRES: determinant-by-parts
// ARGS: [[4, 1], [1, 3]]; [[2, 1], [1, 5]]; [[1], [2], [4], [9]]
// GIVES: (m := kron(a, b)) @ y; linalg.solve(m, y); linalg.inv(m); round(linalg.cholesky(m), 15); log(linalg.det(m))
// ARGS: [[4, 1], [1, 3]]; [[2, 1], [1, 5]]; [[1], [2], [4]]
// GIVES: ValueError
func.func @kronecker(%a: !matrix, %b: !matrix, %y: !matrix)
    -> (!matrix, !matrix, !matrix, !matrix, f64) {
  %a0 = tgraph.dim %a[0] : !matrix
  %a1 = tgraph.dim %a[1] : !matrix
  %b0 = tgraph.dim %b[0] : !matrix
  %b1 = tgraph.dim %b[1] : !matrix
  %outer = tgraph.dimshuffle %a [0, x, 1, x] : !matrix -> tensor<?x1x?x1xf64>
  %inner = tgraph.dimshuffle %b [x, 0, x, 1] : !matrix -> tensor<1x?x1x?xf64>
  %as = tgraph.broadcast %outer axes [1, 3] to [%b0, %b1] : tensor<?x1x?x1xf64> -> !grid
  %bs = tgraph.broadcast %inner axes [0, 2] to [%a0, %a1] : tensor<1x?x1x?xf64> -> !grid
  %grid = tgraph.mul %as, %bs : !grid
  %rows = tgraph.mul %a0, %b0 : i64
  %columns = tgraph.mul %a1, %b1 : i64
  %whole = tgraph.reshape %grid to [%rows, %columns] : !grid -> !matrix
  %product = tgraph.dot %whole, %y : (!matrix, !matrix) -> !matrix
  %solution = tgraph.solve %whole, %y general : (!matrix, !matrix) -> !matrix
  %inverse = tgraph.inverse %whole : (!matrix) -> !matrix
  %factor = tgraph.cholesky %whole : (!matrix) -> !matrix
  %sign, %log = tgraph.slogdet %whole : (!matrix) -> (f64, f64)
  return %product, %solution, %inverse, %factor, %log : !matrix, !matrix, !matrix, !matrix, f64
}

// FIRES: multiply-by-parts
// FIRES: solve-by-parts
// FIRES: invert-by-parts
// FIRES: factor-by-parts
// FIRES: determinant-by-parts
// ARGS: [[4, 1], [1, 3]]; [[2, 1], [1, 5]]; [[1], [2], [4], [9]]
// GIVES: (m := scipy.linalg.block_diag(a, b)) @ y; linalg.solve(m, y); linalg.inv(m); round(linalg.cholesky(m), 15); log(linalg.det(m))
// ARGS: [[4, 1], [1, 3]]; [[2, 1], [1, 5]]; [[1], [2], [4]]
// GIVES: ValueError
func.func @blocks(%a: !matrix, %b: !matrix, %y: !matrix)
    -> (!matrix, !matrix, !matrix, !matrix, f64) {
  %a0 = tgraph.dim %a[0] : !matrix
  %a1 = tgraph.dim %a[1] : !matrix
  %b0 = tgraph.dim %b[0] : !matrix
  %b1 = tgraph.dim %b[1] : !matrix
  %rows = tgraph.add %a0, %b0 : i64
  %columns = tgraph.add %a1, %b1 : i64
  %fill = tgraph.constant 0.0 : f64
  %filled = tgraph.alloc %fill to [%rows, %columns] : f64 -> !matrix
  %first = tgraph.inc_subtensor %filled[:%a0, :%a1] set %a : (!matrix, !matrix) -> !matrix
  %whole = tgraph.inc_subtensor %first[%a0:, %a1:] set %b : (!matrix, !matrix) -> !matrix
  %product = tgraph.dot %whole, %y : (!matrix, !matrix) -> !matrix
  %solution = tgraph.solve %whole, %y general : (!matrix, !matrix) -> !matrix
  %inverse = tgraph.inverse %whole : (!matrix) -> !matrix
  %factor = tgraph.cholesky %whole : (!matrix) -> !matrix
  %sign, %log = tgraph.slogdet %whole : (!matrix) -> (f64, f64)
  return %product, %solution, %inverse, %factor, %log : !matrix, !matrix, !matrix, !matrix, f64
}

// SPARES: multiply-by-parts
// SPARES: solve-by-parts
// SPARES: invert-by-parts
// SPARES: factor-by-parts
// SPARES: determinant-by-parts
func.func @blocks_among_ones(%a: !matrix, %b: !matrix, %y: !matrix)
    -> (!matrix, !matrix, !matrix, !matrix, f64) {
  %a0 = tgraph.dim %a[0] : !matrix
  %a1 = tgraph.dim %a[1] : !matrix
  %b0 = tgraph.dim %b[0] : !matrix
  %b1 = tgraph.dim %b[1] : !matrix
  %rows = tgraph.add %a0, %b0 : i64
  %columns = tgraph.add %a1, %b1 : i64
  %fill = tgraph.constant 1.0 : f64
  %filled = tgraph.alloc %fill to [%rows, %columns] : f64 -> !matrix
  %first = tgraph.inc_subtensor %filled[:%a0, :%a1] set %a : (!matrix, !matrix) -> !matrix
  %whole = tgraph.inc_subtensor %first[%a0:, %a1:] set %b : (!matrix, !matrix) -> !matrix
  %product = tgraph.dot %whole, %y : (!matrix, !matrix) -> !matrix
  %solution = tgraph.solve %whole, %y general : (!matrix, !matrix) -> !matrix
  %inverse = tgraph.inverse %whole : (!matrix) -> !matrix
  %factor = tgraph.cholesky %whole : (!matrix) -> !matrix
  %sign, %log = tgraph.slogdet %whole : (!matrix) -> (f64, f64)
  return %product, %solution, %inverse, %factor, %log : !matrix, !matrix, !matrix, !matrix, f64
}
