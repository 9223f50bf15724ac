// RUN: tgraph-opt %s --tgraph-precompute | FileCheck %s
// RUN: %check-rules %s precompute

!data = tensor<5000xf64>

// CHECK-LABEL: @costly(
// CHECK:       [[LOGS:%.+]] = tgraph.once -> tensor<5000xf64> {
// CHECK:         tgraph.lgamma
// CHECK:       }
// CHECK-NEXT:  tgraph.mul [[LOGS]], %arg0
// FIRES: precomputed-value
// ARGS: 2
// GIVES: x * scipy.special.gammaln(arange(5000) + 1).sum()
func.func @costly(%x: f64) -> f64 {
  %n = tgraph.constant 5000 : i64
  %counts = tgraph.iota %n : tensor<5000xi64>
  %reals = tgraph.cast %counts : (tensor<5000xi64>) -> !data
  %exp = tgraph.exp %x : f64
  %one = tgraph.constant 1.0 : f64
  %next = tgraph.add %reals, %one : (!data, f64) -> !data
  %logs = tgraph.lgamma %next : !data
  %terms = tgraph.mul %logs, %x : (!data, f64) -> !data
  %sum = tgraph.reduce %terms <add over [0]> : !data -> f64
  return %sum : f64
}

// SPARES: precomputed-value
func.func @cheap(%x: !data) -> !data {
  %data = tgraph.constant dense<3.0> : !data
  %square = tgraph.mul %data, %data : !data
  %y = tgraph.add %square, %x : !data
  return %y : !data
}
