// RUN: %check-rules %s differentiate

!matrix = tensor<2x2xf64>

// The square of a matrix, by way of its eigenvalues.
// FIRES: mark-close-pairs
// ARGS: [[3, 0], [0, 3]]; [[1, 2], [2, 5]]
// GIVES: m @ change + change @ m
// ARGS: [[3, 1], [1, 4]]; [[1, 2], [2, 5]]
// GIVES: m @ change + change @ m
func.func @square(%m: !matrix, %change: !matrix) -> !matrix {
  %two = tgraph.constant 2 : i64
  %y, %rate = tgraph.jvp %m along %change : (!matrix, !matrix) -> (!matrix, !matrix) {
  ^bb0(%a: !matrix):
    %values, %vectors = tgraph.eigh %a lower : (!matrix) -> (tensor<2xf64>, !matrix)
    %row = tgraph.dimshuffle %values [x, 0] : tensor<2xf64> -> tensor<1x2xf64>
    %rows = tgraph.broadcast %row axes [0] to [%two] : tensor<1x2xf64> -> !matrix
    %scaled = tgraph.mul %vectors, %rows : !matrix
    %back = tgraph.dimshuffle %scaled [1, 0] : !matrix -> !matrix
    %square = tgraph.dot %scaled, %back : (!matrix, !matrix) -> !matrix
    tgraph.yield %square : !matrix
  }
  return %rate : !matrix
}

// SPARES: mark-close-pairs
// ARGS: [[3, 0], [0, 3]]; 2
// GIVES: seed * eye(2)
func.func @values_alone(%m: !matrix, %seed: f64) -> !matrix {
  %y, %slope = tgraph.vjp %m weighted %seed : (!matrix, f64) -> (f64, !matrix) {
  ^bb0(%a: !matrix):
    %values, %vectors = tgraph.eigh %a lower : (!matrix) -> (tensor<2xf64>, !matrix)
    %trace = tgraph.reduce %values <add over [0]> : tensor<2xf64> -> f64
    tgraph.yield %trace : f64
  }
  return %slope : !matrix
}
