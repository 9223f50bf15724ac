// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @compare_with_itself(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant true
// CHECK:       return [[C]]
// FIRES: compare-with-itself
// DISCRETE: compare-with-itself
// ARGS: 3
// GIVES: true
func.func @compare_with_itself(%n: i64) -> i1 {
  %eq = tgraph.eq %n, %n : (i64, i64) -> i1
  return %eq : i1
}

// SPARES: compare-with-itself
func.func @not_compare_with_itself(%x: f64) -> i1 {
  %eq = tgraph.eq %x, %x : (f64, f64) -> i1
  return %eq : i1
}

// CHECK-LABEL: @order_of_sizes(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1 : i64
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add [[DIM]], [[C]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: order-of-sizes
// DISCRETE: order-of-sizes
// ARGS: [1, -2, 3, 5]
// GIVES: 5
func.func @order_of_sizes(%v: tensor<?xf64>) -> i64 {
  %c1 = tgraph.constant 1 : i64
  %dim = tgraph.dim %v[0] : tensor<?xf64>
  %add = tgraph.add %dim, %c1 : i64
  %maximum = tgraph.maximum %add, %c1 : i64
  return %maximum : i64
}

// SPARES: order-of-sizes
func.func @not_order_of_sizes(%n: i64) -> i64 {
  %c1 = tgraph.constant 1 : i64
  %add = tgraph.add %n, %c1 : i64
  %maximum = tgraph.maximum %add, %c1 : i64
  return %maximum : i64
}

// CHECK-LABEL: @absorbing_operand(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant false
// CHECK:       return [[C]]
// FIRES: absorbing-operand
// DISCRETE: absorbing-operand
// ARGS: true
// GIVES: false
func.func @absorbing_operand(%c: i1) -> i1 {
  %false = tgraph.constant false
  %and = tgraph.and %c, %false : i1
  return %and : i1
}

// SPARES: absorbing-operand
func.func @not_absorbing_operand(%n: i64) -> i64 {
  %c1 = tgraph.constant 1 : i64
  %and = tgraph.and %n, %c1 : i64
  return %and : i64
}

// CHECK-LABEL: @integers_are_finite(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant false
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc [[C]] to {{\[}}[[DIM]]]
// CHECK-NEXT:  return [[ALLOC]]
// FIRES: integers-are-finite
// DISCRETE: integers-are-finite
// ARGS: [2, 0, 2]
// GIVES: [false, false, false]
func.func @integers_are_finite(%ix: tensor<?xi64>) -> tensor<?xi1> {
  %isnan = tgraph.isnan %ix : (tensor<?xi64>) -> tensor<?xi1>
  return %isnan : tensor<?xi1>
}

// SPARES: integers-are-finite
func.func @not_integers_are_finite(%v: tensor<?xf64>) -> tensor<?xi1> {
  %isnan = tgraph.isnan %v : (tensor<?xf64>) -> tensor<?xi1>
  return %isnan : tensor<?xi1>
}

// CHECK-LABEL: @select_of_not(
// CHECK:       [[SELECT:%[^ ]+]] = tgraph.select %arg0, %arg2, %arg1
// CHECK-NEXT:  return [[SELECT]]
// FIRES: select-of-not
// ARGS: true; 0.75; -2.5
// GIVES: y
func.func @select_of_not(%c: i1, %x: f64, %y: f64) -> f64 {
  %not = tgraph.not %c : i1
  %select = tgraph.select %not, %x, %y : (i1, f64, f64) -> f64
  return %select : f64
}

// SPARES: select-of-not
func.func @not_select_of_not(%c: i1, %x: f64, %y: f64) -> f64 {
  %select = tgraph.select %c, %x, %y : (i1, f64, f64) -> f64
  return %select : f64
}

// CHECK-LABEL: @select_of_same_condition(
// CHECK:       [[SELECT:%[^ ]+]] = tgraph.select %arg0, %arg1, %arg3
// CHECK-NEXT:  return [[SELECT]]
// FIRES: select-of-same-condition
// ARGS: true; 0.75; -2.5; 3
// GIVES: x
// ARGS: false; 0.75; -2.5; 3
// GIVES: z
func.func @select_of_same_condition(%c: i1, %x: f64, %y: f64, %z: f64) -> f64 {
  %select = tgraph.select %c, %x, %y : (i1, f64, f64) -> f64
  %select_2 = tgraph.select %c, %select, %z : (i1, f64, f64) -> f64
  return %select_2 : f64
}

// SPARES: select-of-same-condition
func.func @not_select_of_same_condition(%c: i1, %d: i1, %x: f64, %y: f64, %z: f64) -> f64 {
  %select = tgraph.select %d, %x, %y : (i1, f64, f64) -> f64
  %select_2 = tgraph.select %c, %select, %z : (i1, f64, f64) -> f64
  return %select_2 : f64
}

// FIRES: never-negative
// DISCRETE: never-negative
// ARGS: [-inf, nan, -1]
// GIVES: exp(x) < 0
func.func @never_negative(%x: tensor<?xf64>) -> tensor<?xi1> {
  %zero = tgraph.constant 0.0 : f64
  %exp = tgraph.exp %x : tensor<?xf64>
  %below = tgraph.lt %exp, %zero : (tensor<?xf64>, f64) -> tensor<?xi1>
  return %below : tensor<?xi1>
}

// SPARES: never-negative
// ARGS: -128
// GIVES: true
func.func @magnitude_that_wraps(%x: i8) -> i1 {
  %zero = tgraph.constant 0 : i8
  %abs = tgraph.abs %x : i8
  %below = tgraph.lt %abs, %zero : (i8, i8) -> i1
  return %below : i1
}
