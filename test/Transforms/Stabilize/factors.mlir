// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @stabilize_factors(
// CHECK:       [[SIGMOID:%[^ ]+]] = tgraph.sigmoid %arg0
// CHECK-NEXT:  return [[SIGMOID]]
// FIRES: stabilize-factors
// ARGS: 800
// GIVES: 1
// ARGS: 0.5
func.func @stabilize_factors(%x: f64) -> f64 {
  %unit = tgraph.constant 1.0 : f64
  %exp = tgraph.exp %x : f64
  %add = tgraph.add %unit, %exp : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @not_stabilize_factors(%x: f64) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %exp = tgraph.exp %x : f64
  %add = tgraph.add %two, %exp : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// CHECK-LABEL: @stabilize_factors_2(
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg0
// CHECK-NEXT:  return [[EXP]]
// FIRES: stabilize-factors
// ARGS: 0.75
func.func @stabilize_factors_2(%x: f64) -> f64 {
  %sigmoid = tgraph.sigmoid %x : f64
  %neg = tgraph.neg %x : f64
  %sigmoid_2 = tgraph.sigmoid %neg : f64
  %div = tgraph.div %sigmoid, %sigmoid_2 : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @not_stabilize_factors_2(%x: f64, %y: f64) -> f64 {
  %sigmoid = tgraph.sigmoid %x : f64
  %neg = tgraph.neg %y : f64
  %sigmoid_2 = tgraph.sigmoid %neg : f64
  %div = tgraph.div %sigmoid, %sigmoid_2 : f64
  return %div : f64
}

// CHECK-LABEL: @stabilize_factors_3(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[ERFCX:%[^ ]+]] = tgraph.erfcx %arg0
// CHECK-NEXT:  [[DIV:%[^ ]+]] = tgraph.div [[C]], [[ERFCX]]
// CHECK-NEXT:  return [[DIV]]
// FIRES: stabilize-factors
// ARGS: 30
// GIVES: 53.2031236922639
// ARGS: 0.5
func.func @stabilize_factors_3(%x: f64) -> f64 {
  %neg = tgraph.neg %x : f64
  %mul = tgraph.mul %neg, %x : f64
  %exp = tgraph.exp %mul : f64
  %erfc = tgraph.erfc %x : f64
  %div = tgraph.div %exp, %erfc : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @not_stabilize_factors_3(%x: f64) -> f64 {
  %mul = tgraph.mul %x, %x : f64
  %exp = tgraph.exp %mul : f64
  %erfc = tgraph.erfc %x : f64
  %div = tgraph.div %exp, %erfc : f64
  return %div : f64
}

// CHECK-LABEL: @stabilize_factors_4(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[EQ:%[^ ]+]] = tgraph.eq %arg0, %arg1
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[EQ]], [[C]], %arg1
// CHECK-NEXT:  [[SELECT_2:%[^ ]+]] = tgraph.select [[EQ]], [[C]], %arg0
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub [[SELECT]], [[SELECT_2]]
// CHECK-NEXT:  [[NEG:%[^ ]+]] = tgraph.neg [[SUB]]
// CHECK-NEXT:  [[SIGMOID:%[^ ]+]] = tgraph.sigmoid [[NEG]]
// CHECK-NEXT:  return [[SIGMOID]]
// FIRES: stabilize-factors
// ARGS: 900; 900
// GIVES: 0.5
// ARGS: 1; -2.5
func.func @stabilize_factors_4(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %add = tgraph.add %exp, %exp_2 : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @not_stabilize_factors_4(%z: f64, %x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %z : f64
  %exp_2 = tgraph.exp %x : f64
  %exp_3 = tgraph.exp %y : f64
  %add = tgraph.add %exp_2, %exp_3 : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// CHECK-LABEL: @distribute(
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg2, %arg1
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg0, [[MUL]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: distribute
// ARGS: -2.5; 0; 3
// GIVES: -2.5
// ARGS: -2.5; 2; 3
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
// FIRES: cancel-through-write
// ARGS: 1; 0.75; [1, 0, 1, 1]
// GIVES: [0, 0.75, 0, 0]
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

// SPARES: cancel-through-write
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
