// RUN: tgraph-opt %s --tgraph-useless | FileCheck %s
// RUN: %check-rules %s useless

// CHECK-LABEL: @identity_operand(
// CHECK:       return %arg0
// FIRES: identity-operand
// ARGS: [1, -2, 3, 5]
// GIVES: v
func.func @identity_operand(%v: tensor<?xf64>) -> tensor<?xf64> {
  %zero = tgraph.constant 0.0 : f64
  %unit = tgraph.constant 1.0 : f64
  %add = tgraph.add %v, %zero : (tensor<?xf64>, f64) -> tensor<?xf64>
  %mul = tgraph.mul %add, %unit : (tensor<?xf64>, f64) -> tensor<?xf64>
  %div = tgraph.div %mul, %unit : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %div : tensor<?xf64>
}

// SPARES: identity-operand
func.func @not_identity_operand(%v: tensor<?xf64>) -> tensor<?xf64> {
  %unit = tgraph.constant 1.0 : f64
  %add = tgraph.add %v, %unit : (tensor<?xf64>, f64) -> tensor<?xf64>
  %floor_div = tgraph.floor_div %add, %unit : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %floor_div : tensor<?xf64>
}

// CHECK-LABEL: @select_of_known_condition(
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg1[0]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc %arg0 to {{\[}}[[DIM]]]
// CHECK-NEXT:  return [[ALLOC]]
// FIRES: select-of-known-condition
// ARGS: 0.75; [1, -2, 3, 5]
// GIVES: full(4, x)
func.func @select_of_known_condition(%x: f64, %v: tensor<?xf64>) -> tensor<?xf64> {
  %true = tgraph.constant true
  %select = tgraph.select %true, %x, %v : (i1, f64, tensor<?xf64>) -> tensor<?xf64>
  return %select : tensor<?xf64>
}

// SPARES: select-of-known-condition
func.func @not_select_of_known_condition(%c: i1, %x: f64, %v: tensor<?xf64>) -> tensor<?xf64> {
  %select = tgraph.select %c, %x, %v : (i1, f64, tensor<?xf64>) -> tensor<?xf64>
  return %select : tensor<?xf64>
}

// CHECK-LABEL: @cast_of_lossless_cast(
// CHECK:       return %arg0
// FIRES: cast-of-lossless-cast
// ARGS: 1.5
// GIVES: f
func.func @cast_of_lossless_cast(%f: f32) -> f32 {
  %cast = tgraph.cast %f : (f32) -> f64
  %cast_2 = tgraph.cast %cast : (f64) -> f32
  return %cast_2 : f32
}

// SPARES: cast-of-lossless-cast
func.func @not_cast_of_lossless_cast(%x: f64) -> f64 {
  %cast = tgraph.cast %x : (f64) -> f32
  %cast_2 = tgraph.cast %cast : (f32) -> f64
  return %cast_2 : f64
}

// CHECK-LABEL: @check_that_holds(
// CHECK:       return %arg0
// FIRES: check-that-holds
// ARGS: [1, -2, 3, 5]
// GIVES: v
func.func @check_that_holds(%v: tensor<?xf64>) -> tensor<?xf64> {
  %true = tgraph.constant true
  %check = tgraph.check %v if %true else "ValueError" "refused" : tensor<?xf64> -> tensor<?xf64>
  return %check : tensor<?xf64>
}

// SPARES: check-that-holds
func.func @not_check_that_holds(%v: tensor<?xf64>) -> tensor<?xf64> {
  %false = tgraph.constant false
  %check = tgraph.check %v if %false else "ValueError" "refused" : tensor<?xf64> -> tensor<?xf64>
  return %check : tensor<?xf64>
}

// CHECK-LABEL: @identity_shuffle(
// CHECK:       return %arg0
// FIRES: identity-shuffle
// ARGS: [[1, 2], [3, 5]]
// GIVES: m
func.func @identity_shuffle(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %dimshuffle = tgraph.dimshuffle %m [0, 1] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %dimshuffle : tensor<?x?xf64>
}

// SPARES: identity-shuffle
func.func @not_identity_shuffle(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %dimshuffle = tgraph.dimshuffle %m [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %dimshuffle : tensor<?x?xf64>
}

// CHECK-LABEL: @settled_axes(
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg0
// CHECK-NEXT:  return [[EXP]]
// FIRES: redundant-axes
// ARGS: [1, -2, 3, 5]
// GIVES: exp(v)
func.func @settled_axes(%v: tensor<?xf64>) -> tensor<?xf64> {
  %exp = tgraph.exp %v : tensor<?xf64>
  %dim = tgraph.dim %v[0] : tensor<?xf64>
  %specify_shape = tgraph.specify_shape %exp axes [0] are [%dim] else "AssertionError" : tensor<?xf64> -> tensor<?xf64>
  return %specify_shape : tensor<?xf64>
}

// SPARES: redundant-axes
func.func @not_settled_axes(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<?xf64> {
  %dim = tgraph.dim %w[0] : tensor<?xf64>
  %specify_shape = tgraph.specify_shape %v axes [0] are [%dim] else "AssertionError" : tensor<?xf64> -> tensor<?xf64>
  return %specify_shape : tensor<?xf64>
}

// CHECK-LABEL: @reshape_of_unit_axes(
// CHECK:       [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle %arg0 [x, 0]
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[DIMSHUFFLE]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: reshape-of-unit-axes
// ARGS: [1, -2, 3, 5]
// GIVES: [s]
func.func @reshape_of_unit_axes(%s: tensor<4xf64>) -> tensor<?x?xf64> {
  %c1 = tgraph.constant 1 : i64
  %c4 = tgraph.constant 4 : i64
  %reshape = tgraph.reshape %s to [%c1, %c4] : tensor<4xf64> -> tensor<?x?xf64>
  return %reshape : tensor<?x?xf64>
}

// SPARES: reshape-of-unit-axes
func.func @not_reshape_of_unit_axes(%v: tensor<?xf64>) -> tensor<?x?xf64> {
  %c1 = tgraph.constant 1 : i64
  %c4 = tgraph.constant 4 : i64
  %reshape = tgraph.reshape %v to [%c1, %c4] : tensor<?xf64> -> tensor<?x?xf64>
  return %reshape : tensor<?x?xf64>
}

// CHECK-LABEL: @default_bounds(
// CHECK:       [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast %arg0
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: default-bounds
// ARGS: [1, -2, 3, 5]
// GIVES: s
func.func @default_bounds(%s: tensor<4xf64>) -> tensor<?xf64> {
  %c0 = tgraph.constant 0 : i64
  %c9 = tgraph.constant 9 : i64
  %c1 = tgraph.constant 1 : i64
  %subtensor = tgraph.subtensor %s[%c0:%c9:%c1] : tensor<4xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: default-bounds
func.func @not_default_bounds(%v: tensor<?xf64>) -> tensor<?xf64> {
  %c9 = tgraph.constant 9 : i64
  %subtensor = tgraph.subtensor %v[:%c9] : tensor<?xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// CHECK-LABEL: @default_bounds_2(
// CHECK:       [[ADD:%[^ ]+]] = tgraph.add %arg0, %arg1
// CHECK-NEXT:  return [[ADD]]
// FIRES: default-bounds
// ARGS: [1, -2, 3, 5]; [0.5, 4, 2, 7]
// GIVES: v + w
// ARGS: [1, -2, 3, 5]; [1]
// GIVES: ValueError
func.func @default_bounds_2(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<?xf64> {
  %c0 = tgraph.constant 0 : i64
  %write = tgraph.inc_subtensor %v[%c0:] add %w : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  return %write : tensor<?xf64>
}

// SPARES: default-bounds
func.func @not_default_bounds_2(%v: tensor<?xf64>, %x: f64) -> tensor<?xf64> {
  %c1 = tgraph.constant 1 : i64
  %write = tgraph.inc_subtensor %v[%c1:] add %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %write : tensor<?xf64>
}

// CHECK-LABEL: @reduce_of_unit_axes(
// CHECK:       [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle %arg0 [1]
// CHECK-NEXT:  [[REDUCE:%[^ ]+]] = tgraph.reduce [[DIMSHUFFLE]] <add over [0]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: reduce-of-unit-axes
// ARGS: [[2, 9]]
// GIVES: r.sum()
func.func @reduce_of_unit_axes(%r: tensor<1x?xf64>) -> f64 {
  %reduce = tgraph.reduce %r <add over [0, 1]> : tensor<1x?xf64> -> f64
  return %reduce : f64
}

// SPARES: reduce-of-unit-axes
func.func @not_reduce_of_unit_axes(%r: tensor<1x?xf64>) -> tensor<1xf64> {
  %reduce = tgraph.reduce %r <add over [1]> : tensor<1x?xf64> -> tensor<1xf64>
  return %reduce : tensor<1xf64>
}

// CHECK-LABEL: @shape_as_vector(
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg0[1]
// CHECK-NEXT:  [[DIM_2:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[MAKE_VECTOR:%[^ ]+]] = tgraph.make_vector([[DIM]], [[DIM_2]])
// CHECK-NEXT:  return [[MAKE_VECTOR]]
// FIRES: shape-as-vector
// DISCRETE: shape-as-vector
// ALWAYS: shape-as-vector
// ARGS: [[1, 2, 4], [3, 5, 7]]
// GIVES: [3, 2]
func.func @shape_as_vector(%m: tensor<?x?xf64>) -> tensor<2xi64> {
  %exp = tgraph.exp %m : tensor<?x?xf64>
  %dimshuffle = tgraph.dimshuffle %exp [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %shape = tgraph.shape %dimshuffle : tensor<?x?xf64> -> tensor<2xi64>
  return %shape : tensor<2xi64>
}

func.func @not_shape_as_vector(%m: tensor<?x?xf64>) -> i64 {
  %dim = tgraph.dim %m[1] : tensor<?x?xf64>
  return %dim : i64
}

// CHECK-LABEL: @known_branch(
// CHECK-NEXT:  [[NEG:%.+]] = tgraph.neg %arg0
// CHECK-NEXT:  return [[NEG]]
// FIRES: known-branch
// ARGS: 2
// GIVES: -x
func.func @known_branch(%x: f64) -> f64 {
  %false = tgraph.constant false
  %y = tgraph.ifelse %false -> f64 {
    tgraph.yield %x : f64
  } else {
    %neg = tgraph.neg %x : f64
    tgraph.yield %neg : f64
  }
  return %y : f64
}

// CHECK-LABEL: @same_in_both_branches(
// CHECK-NEXT:  [[CHOSEN:%.+]] = tgraph.ifelse %arg0 -> f64 {
// CHECK:       return %arg1, [[CHOSEN]]
// FIRES: useless-branch-results
// SPARES: known-branch
// ARGS: false; 2; 3
// GIVES: x; y
func.func @same_in_both_branches(%c: i1, %x: f64, %y: f64) -> (f64, f64) {
  %a, %b = tgraph.ifelse %c -> f64, f64 {
    tgraph.yield %x, %x : f64, f64
  } else {
    tgraph.yield %x, %y : f64, f64
  }
  return %a, %b : f64, f64
}

// SPARES: useless-branch-results
func.func @different_in_each_branch(%c: i1, %x: f64, %y: f64) -> f64 {
  %a = tgraph.ifelse %c -> f64 {
    tgraph.yield %x : f64
  } else {
    tgraph.yield %y : f64
  }
  return %a : f64
}
