// RUN: tgraph-opt %s --tgraph-scalarize | FileCheck %s
// RUN: %check-rules %s scalarize

// CHECK-LABEL: @map_over_scalars(
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg0
// CHECK-NEXT:  [[EXP_2:%[^ ]+]] = tgraph.exp %arg1
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add [[EXP]], [[EXP_2]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: map-over-scalars
// ARGS: 0.75; -2.5
// GIVES: exp(x) + exp(y)
func.func @map_over_scalars(%x: f64, %y: f64) -> f64 {
  %vector = tgraph.make_vector(%x, %y) : (f64, f64) -> tensor<2xf64>
  %exp = tgraph.exp %vector : tensor<2xf64>
  %reduce = tgraph.reduce %exp <add over [0]> : tensor<2xf64> -> f64
  return %reduce : f64
}

// SPARES: map-over-scalars
func.func @not_map_over_scalars(%s: tensor<4xf64>) -> f64 {
  %exp = tgraph.exp %s : tensor<4xf64>
  %reduce = tgraph.reduce %exp <add over [0]> : tensor<4xf64> -> f64
  return %reduce : f64
}

// CHECK-LABEL: @rank_zero(%arg0: f64, %arg1: i64) -> f64
// CHECK-NOT:   tensor
// ARGS: 2; 3
// GIVES: 256
func.func @rank_zero(%x: tensor<f64>, %n: i64) -> tensor<f64> {
  %last = tgraph.scan %i < %n carries(%s = %x : tensor<f64>) {
    %square = tgraph.mul %s, %s : tensor<f64>
    tgraph.next carries(%square : tensor<f64>)
  }
  return %last : tensor<f64>
}

// CHECK-LABEL: @pair_in_a_loop(
// CHECK:       tgraph.scan
// CHECK-NOT:   tensor
// CHECK:       tgraph.next
// FIRES: write-among-scalars
// FIRES: split-carry
// ARGS: [1, 2]; 3
// GIVES: [x[0], x[1] + n * x[0]]
func.func @pair_in_a_loop(%x: tensor<2xf64>, %n: i64) -> tensor<2xf64> {
  %c0 = tgraph.constant 0 : i64
  %c1 = tgraph.constant 1 : i64
  %last = tgraph.scan %i < %n carries(%y = %x : tensor<2xf64>) {
    %first = tgraph.subtensor %y[%c0] : tensor<2xf64> -> f64
    %next = tgraph.inc_subtensor %y[%c1] add %first : (tensor<2xf64>, f64) -> tensor<2xf64>
    tgraph.next carries(%next : tensor<2xf64>)
  }
  return %last : tensor<2xf64>
}

// SPARES: write-among-scalars
// SPARES: split-carry
func.func @unknown_position(%x: tensor<2xf64>, %n: i64, %term: f64) -> tensor<2xf64> {
  %last = tgraph.scan %i < %n carries(%y = %x : tensor<2xf64>) {
    %next = tgraph.inc_subtensor %y[%i] add %term : (tensor<2xf64>, f64) -> tensor<2xf64>
    tgraph.next carries(%next : tensor<2xf64>)
  }
  return %last : tensor<2xf64>
}
