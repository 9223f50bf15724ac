// RUN: tgraph-opt %s --tgraph-uncanonicalize | FileCheck %s
// RUN: %check-rules %s uncanonicalize

// CHECK-LABEL: @extreme_of_negation(
// CHECK:       [[REDUCE:%[^ ]+]] = tgraph.reduce %arg0 <minimum over [0]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: extreme-of-negation
// ARGS: [1, -2, 3, 5]
// GIVES: -2
func.func @extreme_of_negation(%v: tensor<?xf64>) -> f64 {
  %neg = tgraph.neg %v : tensor<?xf64>
  %reduce = tgraph.reduce %neg <maximum over [0]> : tensor<?xf64> -> f64
  %neg_2 = tgraph.neg %reduce : f64
  return %neg_2 : f64
}

// SPARES: extreme-of-negation
func.func @not_extreme_of_negation(%ix: tensor<?xi64>) -> i64 {
  %neg = tgraph.neg %ix : tensor<?xi64>
  %reduce = tgraph.reduce %neg <maximum over [0]> : tensor<?xi64> -> i64
  return %reduce : i64
}

// CHECK-LABEL: @add_of_negation(
// CHECK:       [[SUB:%[^ ]+]] = tgraph.sub %arg1, %arg0
// CHECK-NEXT:  return [[SUB]]
// FIRES: add-of-negation
// ARGS: 0.75; -2.5
// GIVES: y - x
func.func @add_of_negation(%x: f64, %y: f64) -> f64 {
  %neg = tgraph.neg %x : f64
  %add = tgraph.add %neg, %y : f64
  return %add : f64
}

// SPARES: add-of-negation
func.func @not_add_of_negation(%x: f64, %y: f64) -> f64 {
  %add = tgraph.add %x, %y : f64
  return %add : f64
}

// CHECK-LABEL: @sub_of_negation(
// CHECK:       [[ADD:%[^ ]+]] = tgraph.add %arg0, %arg1
// CHECK-NEXT:  return [[ADD]]
// FIRES: sub-of-negation
// ARGS: 0.75; -2.5
// GIVES: x + y
func.func @sub_of_negation(%x: f64, %y: f64) -> f64 {
  %neg = tgraph.neg %y : f64
  %sub = tgraph.sub %x, %neg : f64
  return %sub : f64
}

// SPARES: sub-of-negation
func.func @not_sub_of_negation(%x: f64, %y: f64) -> f64 {
  %neg = tgraph.neg %x : f64
  %sub = tgraph.sub %neg, %y : f64
  return %sub : f64
}

// CHECK-LABEL: @argmax_of_negation(
// CHECK-NEXT:  tgraph.routine "argmin"(%arg0)
// FIRES: argmax-of-negation
// ARGS: [1, -2, 3, -2]
// GIVES: 1
// ARGS: [1, -2, nan, nan]
// GIVES: 2
func.func @argmax_of_negation(%v: tensor<?xf64>) -> i64 {
  %neg = tgraph.neg %v : tensor<?xf64>
  %position = tgraph.routine "argmax"(%neg) : (tensor<?xf64>) -> i64
  return %position : i64
}

// The least integer is its own negation.
// SPARES: argmax-of-negation
// ARGS: [1, -128, -3]
// GIVES: 2
func.func @argmax_of_negated_integers(%v: tensor<?xi8>) -> i64 {
  %neg = tgraph.neg %v : tensor<?xi8>
  %position = tgraph.routine "argmax"(%neg) : (tensor<?xi8>) -> i64
  return %position : i64
}

// FIRES: divisor-out-of-sum
// ARGS: [1, 2, 4]; 3
// GIVES: ((x / s) ** 2).sum()
// ARGS: [0, 1e-310, 4e-310]; 2e-310
// GIVES: ((x / s) ** 2).sum()
// ARGS: [1e308, 1e308]; 1e300
// GIVES: 2e16
// ARGS: [1, -1]; 0
// GIVES: inf
// ARGS: []; 0
// GIVES: 0
func.func @divisor_out_of_sum(%x: tensor<?xf64>, %s: f64) -> f64 {
  %z = tgraph.div %x, %s : (tensor<?xf64>, f64) -> tensor<?xf64>
  %squares = tgraph.mul %z, %z : tensor<?xf64>
  %sum = tgraph.reduce %squares <add over [0]> : tensor<?xf64> -> f64
  return %sum : f64
}

// SPARES: divisor-out-of-sum
// ARGS: [49, 98]; 49
// GIVES: 3
func.func @quotients_that_are_rounded(%x: tensor<?xf64>, %s: f64) -> f64 {
  %z = tgraph.div %x, %s : (tensor<?xf64>, f64) -> tensor<?xf64>
  %whole = tgraph.floor %z : tensor<?xf64>
  %sum = tgraph.reduce %whole <add over [0]> : tensor<?xf64> -> f64
  return %sum : f64
}
