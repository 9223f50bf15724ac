// RUN: tgraph-opt %s --tgraph-tile | tgraph-opt | FileCheck %s
// RUN: %check-rules %s tile

!vector = tensor<?xf64>

// The values between the two loops never leave a tile.
// CHECK-LABEL: @two_loops(
// CHECK:       [[SUM:%.+]] = tgraph.tiles {{.*}} split({{.*}}) reduce [<add>] -> f64 {
// CHECK-COUNT-2: tgraph.elemwise
// CHECK:       return [[SUM]]
// FIRES: tiled-loop
// ARGS: 0
// GIVES: scipy.special.gammaln(n + 1)
// ARGS: 10
// GIVES: scipy.special.gammaln(n + 1)
// ARGS: 100001
// GIVES: scipy.special.gammaln(n + 1)
func.func @two_loops(%n: i64) -> f64 {
  %counts = tgraph.iota %n : tensor<?xi64>
  %logs = tgraph.elemwise %counts : (tensor<?xi64>) -> !vector {
  ^bb0(%count: i64):
    %real = tgraph.cast %count : (i64) -> f64
    %log = tgraph.log1p %real : f64
    tgraph.yield %log : f64
  }
  %sum = tgraph.elemwise %logs reduce [<add over [0]>] : (!vector) -> f64 {
  ^bb0(%log: f64):
    tgraph.yield %log : f64
  }
  return %sum : f64
}

// CHECK-LABEL: @light_or_short(
// SPARES: tiled-loop
func.func @light_or_short(%v: !vector, %w: tensor<100xf64>) -> (!vector, tensor<100xf64>) {
  %twice = tgraph.elemwise %v : (!vector) -> !vector {
  ^bb0(%a: f64):
    %sum = tgraph.add %a, %a : f64
    tgraph.yield %sum : f64
  }
  %exps = tgraph.elemwise %w : (tensor<100xf64>) -> tensor<100xf64> {
  ^bb0(%a: f64):
    %exp = tgraph.exp %a : f64
    tgraph.yield %exp : f64
  }
  return %twice, %exps : !vector, tensor<100xf64>
}

// ARGS: [1, 2, 3, 4, 5]
// GIVES: ValueError
func.func @rows_that_do_not_stack(%v: !vector) -> !vector {
  %c2 = tgraph.constant 2 : i64
  %doubled = tgraph.tiles of %c2 tasks of %c2 split(%v : !vector) -> !vector {
  ^bb0(%tile: !vector):
    %joined = tgraph.join %tile, %tile along 0 : (!vector, !vector) -> !vector
    tgraph.yield %joined : !vector
  }
  return %doubled : !vector
}
