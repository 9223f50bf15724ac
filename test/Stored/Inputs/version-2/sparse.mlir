!v = tensor<?xf64>
!i = tensor<?xi64>
module attributes {tgraph.version = 2} {
  func.func @main(%x: !v {tgraph.data}) -> (f64, !v, !v, tensor<?x1xf64>, tensor<?x1xf64>, !v, i64) {
    %values, %rows, %columns, %n = tgraph.matrix_entries %x : (!v) -> (!v, !i, !i, i64) {
    ^bb0(%change: !v):
      %scaled = tgraph.mul %x, %change : !v
      tgraph.yield %scaled : !v
    }
    %0:4 = tgraph.merge_positions %rows, %columns, %n, %n : (!i, !i, i64, i64) -> (!i, !i, !i, i64)
    %1:3 = tgraph.product_positions %rows, %columns, %rows, %columns, %0#3
        : (!i, !i, !i, !i, i64) -> (!i, !i, i64)
    %squares = tgraph.sparse_product %values, %rows, %columns, %values, %rows, %columns, %1#0, %1#1
        absorbing : (!v, !i, !i, !v, !i, !i, !i, !i) -> !v
    %log = tgraph.sparse_logdet %values, %rows, %columns, %n : (!v, !i, !i, i64) -> f64
    %row = tgraph.dimshuffle %squares [x, 0] : !v -> tensor<1x?xf64>
    %slopes = tgraph.sparse_inverse %values, %rows, %columns, %row, %n
        : (!v, !i, !i, tensor<1x?xf64>, i64) -> !v
    %step = tgraph.sparse_descent %values, %rows, %columns, %squares : (!v, !i, !i, !v) -> !v
    %column = tgraph.dimshuffle %x [0, x] : !v -> tensor<?x1xf64>
    %ones = tgraph.sparse_solve %values, %rows, %columns, %column
        : (!v, !i, !i, tensor<?x1xf64>) -> tensor<?x1xf64>
    %product = tgraph.sparse_dot %values, %rows, %columns, %column, %n absorbing
        : (!v, !i, !i, tensor<?x1xf64>, i64) -> tensor<?x1xf64>
    %mode, %failed, %area = tgraph.laplace %x {max_steps = 50, quiet} : (!v) -> (!v, i1, f64) {
    ^bb0(%u: !v):
      %rate = tgraph.exp %u : !v
      %gain = tgraph.mul %u, %x : !v
      %terms = tgraph.sub %gain, %rate : !v
      %density = tgraph.reduce %terms <add over [0]> : !v -> f64
      tgraph.yield %density : f64
    }
    %count = tgraph.once while_same %n : i64 -> i64 {
    ^bb0(%given: i64):
      tgraph.yield %given : i64
    }
    return %log, %slopes, %step, %ones, %product, %mode, %count
        : f64, !v, !v, tensor<?x1xf64>, tensor<?x1xf64>, !v, i64
  }
}
