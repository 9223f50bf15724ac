// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @zero_factor(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc [[C]] to {{\[}}[[DIM]]]
// CHECK-NEXT:  return [[ALLOC]]
// FIRES: zero-factor
// ARGS: [inf, 2]
// GIVES: [0, 0]
// ARGS: [0, 2]
// GIVES: 0 * v
func.func @zero_factor(%v: tensor<?xf64>) -> tensor<?xf64> {
  %zero = tgraph.constant 0.0 : f64
  %mul = tgraph.mul %zero, %v : (f64, tensor<?xf64>) -> tensor<?xf64>
  return %mul : tensor<?xf64>
}

// SPARES: zero-factor
func.func @not_zero_factor(%x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %div = tgraph.div %x, %zero : f64
  return %div : f64
}

// CHECK-LABEL: @normalize_product(
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc %arg1 to {{\[}}[[DIM]]]
// CHECK-NEXT:  return [[ALLOC]]
// FIRES: normalize-product
// ARGS: [0, 2]; -2.5
// GIVES: full(2, y)
func.func @normalize_product(%v: tensor<?xf64>, %y: f64) -> tensor<?xf64> {
  %mul = tgraph.mul %v, %y : (tensor<?xf64>, f64) -> tensor<?xf64>
  %div = tgraph.div %mul, %v : tensor<?xf64>
  return %div : tensor<?xf64>
}

// SPARES: normalize-product
func.func @not_normalize_product(%v: tensor<?xf64>, %y: f64, %w: tensor<?xf64>) -> tensor<?xf64> {
  %mul = tgraph.mul %v, %y : (tensor<?xf64>, f64) -> tensor<?xf64>
  %div = tgraph.div %mul, %w : tensor<?xf64>
  return %div : tensor<?xf64>
}

// CHECK-LABEL: @normalize_product_2(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 6.000000e+00 : f64
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg0, [[C]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: normalize-product
// ARGS: 0.75
// GIVES: 6 * x
func.func @normalize_product_2(%x: f64) -> f64 {
  %number = tgraph.constant 3.0 : f64
  %two = tgraph.constant 2.0 : f64
  %mul = tgraph.mul %x, %number : f64
  %mul_2 = tgraph.mul %two, %mul : f64
  return %mul_2 : f64
}

// SPARES: normalize-product
func.func @not_normalize_product_2(%x: f64) -> f64 {
  %number = tgraph.constant 3.0 : f64
  %div = tgraph.div %x, %number : f64
  return %div : f64
}

// CHECK-LABEL: @normalize_sum(
// CHECK:       return %arg1
// FIRES: normalize-sum
// ARGS: 1e30; -2.5
// GIVES: y
func.func @normalize_sum(%x: f64, %y: f64) -> f64 {
  %add = tgraph.add %x, %y : f64
  %sub = tgraph.sub %add, %x : f64
  return %sub : f64
}

// SPARES: normalize-sum
func.func @not_normalize_sum(%x: f64, %y: f64, %z: f64) -> f64 {
  %add = tgraph.add %x, %y : f64
  %sub = tgraph.sub %add, %z : f64
  return %sub : f64
}

// CHECK-LABEL: @normalize_linear(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 3 : i64
// CHECK:       [[ADD:%[^ ]+]] = tgraph.add %arg0, [[C]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: normalize-linear
// DISCRETE: normalize-linear
// ARGS: 3; 1
// GIVES: 6
func.func @normalize_linear(%n: i64, %k: i64) -> i64 {
  %c5 = tgraph.constant 5 : i64
  %c2 = tgraph.constant 2 : i64
  %add = tgraph.add %n, %c5 : i64
  %add_2 = tgraph.add %k, %c2 : i64
  %sub = tgraph.sub %add, %add_2 : i64
  %add_3 = tgraph.add %sub, %k : i64
  return %add_3 : i64
}

// SPARES: normalize-linear
func.func @not_normalize_linear(%n: i64, %k: i64) -> i64 {
  %mul = tgraph.mul %n, %k : i64
  %add = tgraph.add %mul, %n : i64
  return %add : i64
}

// CHECK-LABEL: @difference_with_itself(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0 : i64
// CHECK:       return [[C]]
// FIRES: difference-with-itself
// DISCRETE: difference-with-itself
// ARGS: 3
// GIVES: 0
func.func @difference_with_itself(%n: i64) -> i64 {
  %xor = tgraph.xor %n, %n : i64
  return %xor : i64
}

// SPARES: difference-with-itself
func.func @not_difference_with_itself(%n: i64, %k: i64) -> i64 {
  %xor = tgraph.xor %n, %k : i64
  return %xor : i64
}

// CHECK-LABEL: @small_power(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg0, %arg0
// CHECK-NEXT:  [[DIV:%[^ ]+]] = tgraph.div [[C]], %arg0
// CHECK-NEXT:  return [[MUL]], [[DIV]]
// FIRES: small-power
// ARGS: 0.75
// GIVES: x ** 2; 1 / x
func.func @small_power(%x: f64) -> (f64, f64) {
  %two = tgraph.constant 2.0 : f64
  %number = tgraph.constant -1.0 : f64
  %pow = tgraph.pow %x, %two : f64
  %pow_2 = tgraph.pow %x, %number : f64
  return %pow, %pow_2 : f64, f64
}

// SPARES: small-power
func.func @not_small_power(%x: f64) -> f64 {
  %number = tgraph.constant 2.5 : f64
  %pow = tgraph.pow %x, %number : f64
  return %pow : f64
}

// CHECK-LABEL: @divide_by_power_of_two(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.250000e-01 : f64
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg0, [[C]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: divide-by-power-of-two
// ARGS: 0.75
// GIVES: x / 8
func.func @divide_by_power_of_two(%x: f64) -> f64 {
  %number = tgraph.constant 8.0 : f64
  %div = tgraph.div %x, %number : f64
  return %div : f64
}

// SPARES: divide-by-power-of-two
func.func @not_divide_by_power_of_two(%x: f64) -> f64 {
  %number = tgraph.constant 10.0 : f64
  %div = tgraph.div %x, %number : f64
  return %div : f64
}

// CHECK-LABEL: @simplify_abs(
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg0
// CHECK-NEXT:  return [[EXP]]
// FIRES: simplify-abs
// ARGS: 0.75
// GIVES: exp(x)
func.func @simplify_abs(%x: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %neg = tgraph.neg %exp : f64
  %abs = tgraph.abs %neg : f64
  return %abs : f64
}

// SPARES: simplify-abs
func.func @not_simplify_abs(%x: f64) -> f64 {
  %log = tgraph.log %x : f64
  %abs = tgraph.abs %log : f64
  return %abs : f64
}

// The factors become constants in the same sweep, and would fold to NaN.
// FIRES: zero-factor
// NOT-GREEDY: that driver folds an op before it tries any pattern
// ARGS: 2
// GIVES: 0
func.func @zero_times_infinity(%x: f64) -> f64 {
  %zero = tgraph.sub %x, %x : f64
  %log = tgraph.log %zero : f64
  %mul = tgraph.mul %zero, %log : f64
  return %mul : f64
}

// FIRES: plain-product
// ARGS: inf
// GIVES: inf
// ARGS: 0
// GIVES: 2 * x
func.func @absorbing_twice(%x: f64) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %y = tgraph.absorbing_mul %x, %two : f64
  return %y : f64
}

// SPARES: plain-product
// ARGS: 0
// GIVES: 0
func.func @absorbing_infinity(%x: f64) -> f64 {
  %inf = tgraph.constant 0x7FF0000000000000 : f64
  %y = tgraph.absorbing_mul %x, %inf : f64
  return %y : f64
}

// FIRES: sum-before-product
// ARGS: [[1, 2], [3, 4]]; [[5, 6], [7, 8]]
// GIVES: (a @ b).sum(0)
func.func @sum_of_product(%a: tensor<?x2xf64>, %b: tensor<2x2xf64>) -> tensor<2xf64> {
  %product = tgraph.dot absorbing %a, %b : (tensor<?x2xf64>, tensor<2x2xf64>) -> tensor<?x2xf64>
  %y = tgraph.reduce %product <add over [0]> : tensor<?x2xf64> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// SPARES: sum-before-product
// ARGS: [[1, 2], [3, 4]]; [[5, 6], [7, 8]]
// GIVES: (a @ b).max(0)
func.func @max_of_product(%a: tensor<?x2xf64>, %b: tensor<2x2xf64>) -> tensor<2xf64> {
  %product = tgraph.dot absorbing %a, %b : (tensor<?x2xf64>, tensor<2x2xf64>) -> tensor<?x2xf64>
  %y = tgraph.reduce %product <maximum over [0]> : tensor<?x2xf64> -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// CHECK-LABEL: @repeated_bound(
// CHECK-NEXT:  [[LEAST:%.+]] = tgraph.minimum
// CHECK-NEXT:  return [[LEAST]]
// FIRES: repeated-bound
// DISCRETE: repeated-bound
// ARGS: 5; -2
// GIVES: -2
func.func @repeated_bound(%a: i64, %b: i64) -> i64 {
  %least = tgraph.minimum %a, %b : i64
  %again = tgraph.minimum %least, %a : i64
  return %again : i64
}

// SPARES: repeated-bound
// ARGS: 5; -2
// GIVES: 5
func.func @opposite_bound(%a: i64, %b: i64) -> i64 {
  %least = tgraph.minimum %a, %b : i64
  %most = tgraph.maximum %least, %a : i64
  return %most : i64
}
