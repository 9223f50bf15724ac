func.func @main(%n: i64) -> tensor<?x?xf64> {
  %one = tgraph.constant 1.0 : f64
  %square = tgraph.alloc %one to [%n, %n] : f64 -> tensor<?x?xf64>
  return %square : tensor<?x?xf64>
}
