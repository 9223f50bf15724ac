// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @distribute(
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg2, %arg1
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg0, [[MUL]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: distribute
// ARGS: -2.5; 0; 3
// GIVES: y + z * x
// ARGS: -2.5; 2; 3
// GIVES: (y / x + z) * x
func.func @distribute(%y: f64, %x: f64, %z: f64) -> f64 {
  %div = tgraph.div %y, %x : f64
  %add = tgraph.add %div, %z : f64
  %mul = tgraph.mul %add, %x : f64
  return %mul : f64
}

// SPARES: distribute
func.func @not_distribute(%y: f64, %x: f64, %z: f64) -> f64 {
  %div = tgraph.div %y, %x : f64
  %add = tgraph.add %div, %z : f64
  %mul = tgraph.mul %add, %y : f64
  return %mul : f64
}

// CHECK-LABEL: @cancel_through_write(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 4 : i64
// CHECK:       [[ALLOC:%[^ ]+]] = tgraph.alloc [[C]] to {{\[}}[[C_2]]]
// CHECK-NEXT:  [[INC_SUBTENSOR:%[^ ]+]] = tgraph.inc_subtensor [[ALLOC]]{{\[}}%arg0] add %arg1
// CHECK-NEXT:  return [[INC_SUBTENSOR]]
// FIRES: cancel-inside
// ARGS: 1; 0.75; [1, 0, 1, 1]
// GIVES: [0, x, 0, 0]
func.func @cancel_through_write(%k: i64, %x: f64, %s: tensor<4xf64>) -> tensor<4xf64> {
  %zero = tgraph.constant 0.0 : f64
  %c4 = tgraph.constant 4 : i64
  %alloc = tgraph.alloc %zero to [%c4] : f64 -> tensor<4xf64>
  %subtensor = tgraph.subtensor %s[%k] : tensor<4xf64> -> f64
  %div = tgraph.div %x, %subtensor : f64
  %write = tgraph.inc_subtensor %alloc[%k] add %div : (tensor<4xf64>, f64) -> tensor<4xf64>
  %mul = tgraph.mul %write, %s : tensor<4xf64>
  return %mul : tensor<4xf64>
}

// SPARES: cancel-inside
func.func @not_cancel_through_write(%k: i64, %x: f64, %s: tensor<4xf64>, %n: i64) -> tensor<4xf64> {
  %zero = tgraph.constant 0.0 : f64
  %c4 = tgraph.constant 4 : i64
  %alloc = tgraph.alloc %zero to [%c4] : f64 -> tensor<4xf64>
  %subtensor = tgraph.subtensor %s[%n] : tensor<4xf64> -> f64
  %div = tgraph.div %x, %subtensor : f64
  %write = tgraph.inc_subtensor %alloc[%k] add %div : (tensor<4xf64>, f64) -> tensor<4xf64>
  %mul = tgraph.mul %write, %s : tensor<4xf64>
  return %mul : tensor<4xf64>
}

// CHECK-LABEL: @cancel_inside_sum(
// CHECK-NOT:   tgraph.div
// CHECK:       return
// FIRES: cancel-inside
// ARGS: [1, 2]; 0
// GIVES: sum(v)
func.func @cancel_inside_sum(%v: tensor<?xf64>, %x: f64) -> f64 {
  %div = tgraph.div %v, %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  %sum = tgraph.reduce %div <add over [0]> : tensor<?xf64> -> f64
  %mul = tgraph.mul %sum, %x : f64
  return %mul : f64
}
