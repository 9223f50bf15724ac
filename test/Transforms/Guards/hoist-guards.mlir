// RUN: tgraph-opt %s --tgraph-hoist-guards | FileCheck %s
// RUN: %check-rules %s hoist-guards

!vector = tensor<?xf64>

// CHECK-LABEL: @density(
// CHECK:       [[TERMS:%.+]] = tgraph.select %arg1
// CHECK:       [[SUM:%.+]] = tgraph.reduce [[TERMS]]
// CHECK:       tgraph.select %arg0, [[SUM]]
// FIRES: guard-out-of-select
// FIRES: guard-out-of-sum
// ARGS: true; [false, false]; [1, 2]
// GIVES: 3
// ARGS: false; [false, false]; [1, 2]
// GIVES: -inf
// ARGS: false; []; []
// GIVES: 0
func.func @density(%valid: i1, %outside: tensor<?xi1>, %x: !vector) -> f64 {
  %never = tgraph.constant 0xFFF0000000000000 : f64
  %guarded = tgraph.select %valid, %x, %never : (i1, !vector, f64) -> !vector
  %terms = tgraph.select %outside, %never, %guarded : (tensor<?xi1>, f64, !vector) -> !vector
  %sum = tgraph.reduce %terms <add over [0]> : !vector -> f64
  return %sum : f64
}

// SPARES: guard-out-of-select
// SPARES: guard-out-of-sum
func.func @other_numbers(%valid: i1, %outside: tensor<?xi1>, %x: !vector) -> (f64, !vector) {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %guarded = tgraph.select %valid, %x, %one : (i1, !vector, f64) -> !vector
  %terms = tgraph.select %outside, %zero, %guarded : (tensor<?xi1>, f64, !vector) -> !vector
  %sum = tgraph.reduce %guarded <add over [0]> : !vector -> f64
  return %sum, %terms : f64, !vector
}
