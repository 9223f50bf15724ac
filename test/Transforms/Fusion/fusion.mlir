// RUN: tgraph-opt %s --tgraph-fusion | FileCheck %s
// RUN: tgraph-opt %s --tgraph-fusion=max-ops=2 | FileCheck %s --check-prefix=SMALL
// RUN: %check-rules %s fusion

// CHECK-LABEL: @maps_and_sums(
// CHECK-NEXT:  [[R:%.+]]:3 = tgraph.elemwise %arg0, %arg1 reduce [<add over [0]>, <maximum over [0]>]
// CHECK:       return [[R]]#0, [[R]]#1, [[R]]#2
// SMALL-LABEL: @maps_and_sums(
// SMALL-COUNT-2: tgraph.elemwise
// FIRES: fused-loop
// ARGS: [1, 2, 3]; 2
// GIVES: exp(v) * x; sum(exp(v) * x); 3
func.func @maps_and_sums(%v: tensor<?xf64>, %x: f64) -> (tensor<?xf64>, f64, f64) {
  %exp = tgraph.exp %v : tensor<?xf64>
  %scaled = tgraph.mul %exp, %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  %sum = tgraph.reduce %scaled <add over [0]> : tensor<?xf64> -> f64
  %max = tgraph.reduce %v <maximum over [0]> : tensor<?xf64> -> f64
  return %scaled, %sum, %max : tensor<?xf64>, f64, f64
}

// CHECK-LABEL: @sum_ends_a_loop(
// CHECK-NEXT:  [[R:%.+]]:2 = tgraph.elemwise %arg0 reduce
// CHECK:       tgraph.elemwise [[R]]#0, [[R]]#1 :
// SMALL-LABEL: @sum_ends_a_loop(
// ARGS: [1, 2, 3]
// GIVES: scipy.special.softmax(v)
func.func @sum_ends_a_loop(%v: tensor<?xf64>) -> tensor<?xf64> {
  %exp = tgraph.exp %v : tensor<?xf64>
  %sum = tgraph.reduce %exp <add over [0]> : tensor<?xf64> -> f64
  %shares = tgraph.div %exp, %sum : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %shares : tensor<?xf64>
}

// CHECK-LABEL:   @unrelated_lengths(
// CHECK-COUNT-2: tgraph.elemwise
// ARGS: [1, 2, 3]; [4]
// GIVES: exp(v); exp(w)
func.func @unrelated_lengths(%v: tensor<?xf64>, %w: tensor<?xf64>) -> (tensor<?xf64>, tensor<?xf64>) {
  %a = tgraph.exp %v : tensor<?xf64>
  %b = tgraph.exp %w : tensor<?xf64>
  return %a, %b : tensor<?xf64>, tensor<?xf64>
}

// SPARES: fused-loop
func.func @scalars(%x: f64) -> f64 {
  %y = tgraph.exp %x : f64
  return %y : f64
}
