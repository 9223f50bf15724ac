// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @shift_exponents(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[REDUCE:%[^ ]+]] = tgraph.reduce %arg0 <maximum over [0]>
// CHECK-NEXT:  [[ISINF:%[^ ]+]] = tgraph.isinf [[REDUCE]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[ISINF]], [[C]], [[REDUCE]]
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub %arg0, [[SELECT]]
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[SUB]]
// CHECK-NEXT:  [[REDUCE_2:%[^ ]+]] = tgraph.reduce [[EXP]] <add over [0]>
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.log [[REDUCE_2]]
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add [[LOG]], [[SELECT]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: shift-exponents
// ARGS: [900, 900]
// GIVES: 900.6931471805599
// ARGS: [-inf]
// GIVES: -inf
// ARGS: []
// GIVES: -inf
func.func @shift_exponents(%v: tensor<?xf64>) -> f64 {
  %exp = tgraph.exp %v : tensor<?xf64>
  %reduce = tgraph.reduce %exp <add over [0]> : tensor<?xf64> -> f64
  %log = tgraph.log %reduce : f64
  return %log : f64
}

// SPARES: shift-exponents
func.func @not_shift_exponents(%v: tensor<?xf64>, %w: tensor<?xf64>) -> f64 {
  %exp = tgraph.exp %v : tensor<?xf64>
  %mul = tgraph.mul %exp, %w : tensor<?xf64>
  %reduce = tgraph.reduce %mul <add over [0]> : tensor<?xf64> -> f64
  %log = tgraph.log %reduce : f64
  return %log : f64
}

// CHECK-LABEL: @shift_exponents_2(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK:       [[REDUCE:%[^ ]+]] = tgraph.reduce %arg0 <maximum over [1]>
// CHECK-NEXT:  [[ISINF:%[^ ]+]] = tgraph.isinf [[REDUCE]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[ISINF]], [[C]], [[REDUCE]]
// CHECK-NEXT:  [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle [[SELECT]] [0, x]
// CHECK-NEXT:  [[BROADCAST:%[^ ]+]] = tgraph.broadcast [[DIMSHUFFLE]] axes [1] to {{\[}}[[C_2]]]
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub %arg0, [[BROADCAST]]
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[SUB]]
// CHECK-NEXT:  [[REDUCE_2:%[^ ]+]] = tgraph.reduce [[EXP]] <add over [1]>
// CHECK-NEXT:  [[DIMSHUFFLE_2:%[^ ]+]] = tgraph.dimshuffle [[REDUCE_2]] [0, x]
// CHECK-NEXT:  [[BROADCAST_2:%[^ ]+]] = tgraph.broadcast [[DIMSHUFFLE_2]] axes [1] to {{\[}}[[C_2]]]
// CHECK-NEXT:  [[DIV:%[^ ]+]] = tgraph.div [[EXP]], [[BROADCAST_2]]
// CHECK-NEXT:  return [[DIV]]
// FIRES: shift-exponents
// ARGS: [[900, 900], [0, -inf]]
// GIVES: [[0.5, 0.5], [1, 0]]
func.func @shift_exponents_2(%p: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %c2 = tgraph.constant 2 : i64
  %exp = tgraph.exp %p : tensor<2x2xf64>
  %reduce = tgraph.reduce %exp <add over [1]> : tensor<2x2xf64> -> tensor<2xf64>
  %dimshuffle = tgraph.dimshuffle %reduce [0, x] : tensor<2xf64> -> tensor<2x1xf64>
  %broadcast = tgraph.broadcast %dimshuffle axes [1] to [%c2] : tensor<2x1xf64> -> tensor<2x2xf64>
  %div = tgraph.div %exp, %broadcast : tensor<2x2xf64>
  return %div : tensor<2x2xf64>
}

// SPARES: shift-exponents
func.func @not_shift_exponents_2(%p: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %c2 = tgraph.constant 2 : i64
  %exp = tgraph.exp %p : tensor<2x2xf64>
  %reduce = tgraph.reduce %exp <add over [1]> : tensor<2x2xf64> -> tensor<2xf64>
  %dimshuffle = tgraph.dimshuffle %reduce [x, 0] : tensor<2xf64> -> tensor<1x2xf64>
  %broadcast = tgraph.broadcast %dimshuffle axes [0] to [%c2] : tensor<1x2xf64> -> tensor<2x2xf64>
  %div = tgraph.div %exp, %broadcast : tensor<2x2xf64>
  return %div : tensor<2x2xf64>
}

// CHECK-LABEL: @shift_exponents_3(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[MAXIMUM:%[^ ]+]] = tgraph.maximum %arg0, %arg1
// CHECK-NEXT:  [[MAXIMUM_2:%[^ ]+]] = tgraph.maximum [[MAXIMUM]], %arg2
// CHECK-NEXT:  [[ISINF:%[^ ]+]] = tgraph.isinf [[MAXIMUM_2]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[ISINF]], [[C]], [[MAXIMUM_2]]
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub %arg0, [[SELECT]]
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[SUB]]
// CHECK-NEXT:  [[SUB_2:%[^ ]+]] = tgraph.sub %arg1, [[SELECT]]
// CHECK-NEXT:  [[EXP_2:%[^ ]+]] = tgraph.exp [[SUB_2]]
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add [[EXP]], [[EXP_2]]
// CHECK-NEXT:  [[SUB_3:%[^ ]+]] = tgraph.sub %arg2, [[SELECT]]
// CHECK-NEXT:  [[EXP_3:%[^ ]+]] = tgraph.exp [[SUB_3]]
// CHECK-NEXT:  [[ADD_2:%[^ ]+]] = tgraph.add [[ADD]], [[EXP_3]]
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.log [[ADD_2]]
// CHECK-NEXT:  [[ADD_3:%[^ ]+]] = tgraph.add [[LOG]], [[SELECT]]
// CHECK-NEXT:  return [[ADD_3]]
// FIRES: shift-exponents
// ARGS: -900; -900; -900
// GIVES: -898.9013877113318
func.func @shift_exponents_3(%x: f64, %y: f64, %z: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %add = tgraph.add %exp, %exp_2 : f64
  %exp_3 = tgraph.exp %z : f64
  %add_2 = tgraph.add %add, %exp_3 : f64
  %log = tgraph.log %add_2 : f64
  return %log : f64
}

// SPARES: shift-exponents
func.func @not_shift_exponents_3(%x: f64, %y: f64, %z: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %add = tgraph.add %exp, %exp_2 : f64
  %add_2 = tgraph.add %add, %z : f64
  %log = tgraph.log %add_2 : f64
  return %log : f64
}

// CHECK-LABEL: @log_softmax(
// CHECK:       [[SHIFTED:%[^ ]+]] = tgraph.sub %arg0
// CHECK:       [[LOG:%[^ ]+]] = tgraph.log
// CHECK-NEXT:  tgraph.sub [[SHIFTED]], [[LOG]]
// FIRES: subtract-largest-first
// ARGS: [1e9, 1e9]
// GIVES: [-0.6931471805599453, -0.6931471805599453]
func.func @log_softmax(%v: tensor<?xf64>) -> tensor<?xf64> {
  %exp = tgraph.exp %v : tensor<?xf64>
  %sum = tgraph.reduce %exp <add over [0]> : tensor<?xf64> -> f64
  %log = tgraph.log %sum : f64
  %result = tgraph.sub %v, %log : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %result : tensor<?xf64>
}

// SPARES: subtract-largest-first
func.func @subtracts_no_maximum(%x: f64, %y: f64) -> f64 {
  %log = tgraph.log %y : f64
  %sum = tgraph.add %log, %y : f64
  %result = tgraph.sub %x, %sum : f64
  return %result : f64
}
