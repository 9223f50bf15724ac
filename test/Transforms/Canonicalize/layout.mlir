// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @uniform_constant(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 3 : i64
// CHECK:       [[ALLOC:%[^ ]+]] = tgraph.alloc [[C]] to {{\[}}[[C_2]]]
// CHECK-NEXT:  return [[ALLOC]]
// FIRES: uniform-constant
// DISCRETE: uniform-constant
// ARGS:
// GIVES: [2, 2, 2]
func.func @uniform_constant() -> tensor<3xf64> {
  %table = tgraph.constant dense<[2.0, 2.0, 2.0]> : tensor<3xf64>
  return %table : tensor<3xf64>
}

// SPARES: uniform-constant
func.func @not_uniform_constant() -> tensor<3xf64> {
  %table = tgraph.constant dense<[2.0, 2.0, 3.0]> : tensor<3xf64>
  return %table : tensor<3xf64>
}

// CHECK-LABEL: @view_of_fill(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0 : i64
// CHECK:       [[MAXIMUM:%[^ ]+]] = tgraph.maximum %arg1, [[C]]
// CHECK-NEXT:  [[LT:%[^ ]+]] = tgraph.lt %arg2, [[C]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[LT]], [[MAXIMUM]], [[C]]
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg2, [[SELECT]]
// CHECK-NEXT:  [[LT_2:%[^ ]+]] = tgraph.lt [[ADD]], [[MAXIMUM]]
// CHECK-NEXT:  [[LE:%[^ ]+]] = tgraph.le [[C]], [[ADD]]
// CHECK-NEXT:  [[AND:%[^ ]+]] = tgraph.and [[LE]], [[LT_2]]
// CHECK-NEXT:  [[CHECK:%[^ ]+]] = tgraph.check %arg0 if [[AND]] else "IndexError" "index {0} is out of bounds for an axis of size {1}"(%arg2, [[MAXIMUM]])
// CHECK-NEXT:  return [[CHECK]]
// FIRES: view-of-fill
// ARGS: 0.75; 3; 1
// GIVES: x
// ARGS: 0.75; 3; 3
// GIVES: IndexError
func.func @view_of_fill(%x: f64, %n: i64, %k: i64) -> f64 {
  %alloc = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
  %subtensor = tgraph.subtensor %alloc[%k] : tensor<?xf64> -> f64
  return %subtensor : f64
}

// SPARES: view-of-fill
func.func @not_view_of_fill(%v: tensor<?xf64>, %k: i64) -> f64 {
  %subtensor = tgraph.subtensor %v[%k] : tensor<?xf64> -> f64
  return %subtensor : f64
}

// CHECK-LABEL: @fill_as_scalar(
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg0, %arg1
// CHECK-NEXT:  return [[MUL]]
// FIRES: fill-as-scalar
// ARGS: [1, -2, 3, 5]; 0.75
// GIVES: v * x
func.func @fill_as_scalar(%v: tensor<?xf64>, %x: f64) -> tensor<?xf64> {
  %dim = tgraph.dim %v[0] : tensor<?xf64>
  %alloc = tgraph.alloc %x to [%dim] : f64 -> tensor<?xf64>
  %mul = tgraph.mul %v, %alloc : tensor<?xf64>
  return %mul : tensor<?xf64>
}

// SPARES: fill-as-scalar
func.func @not_fill_as_scalar(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<?xf64> {
  %mul = tgraph.mul %v, %w : tensor<?xf64>
  return %mul : tensor<?xf64>
}

// CHECK-LABEL: @fill_as_scalar_2(
// CHECK:       [[SPECIFY_SHAPE:%[^ ]+]] = tgraph.specify_shape %arg0 axes [0] are {{\[}}%arg2] else "ValueError"
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[SPECIFY_SHAPE]], %arg1
// CHECK-NEXT:  return [[MUL]]
// FIRES: fill-as-scalar
// ARGS: [1, -2, 3, 5]; 0.75; 4
// GIVES: v * x
// ARGS: [1, -2, 3, 5]; 0.75; 3
// GIVES: ValueError
func.func @fill_as_scalar_2(%v: tensor<?xf64>, %x: f64, %n: i64) -> tensor<?xf64> {
  %alloc = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
  %mul = tgraph.mul %v, %alloc : tensor<?xf64>
  return %mul : tensor<?xf64>
}

// CHECK-LABEL: @reduce_of_fill(
// CHECK:       [[FILL:%[^ ]+]] = tgraph.select %{{.+}}, %arg0
// CHECK-NEXT:  [[COUNT:%[^ ]+]] = tgraph.cast
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[FILL]], [[COUNT]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: reduce-of-fill
// ARGS: 0.75; [1, -2, 3, 5]
// GIVES: x * len(v)
// ARGS: inf; []
// GIVES: 0
func.func @reduce_of_fill(%x: f64, %v: tensor<?xf64>) -> f64 {
  %dim = tgraph.dim %v[0] : tensor<?xf64>
  %alloc = tgraph.alloc %x to [%dim] : f64 -> tensor<?xf64>
  %reduce = tgraph.reduce %alloc <add over [0]> : tensor<?xf64> -> f64
  return %reduce : f64
}

// SPARES: reduce-of-fill
func.func @not_reduce_of_fill(%x: f64, %v: tensor<?xf64>) -> f64 {
  %dim = tgraph.dim %v[0] : tensor<?xf64>
  %alloc = tgraph.alloc %x to [%dim] : f64 -> tensor<?xf64>
  %reduce = tgraph.reduce %alloc <mul over [0]> : tensor<?xf64> -> f64
  return %reduce : f64
}

// CHECK-LABEL: @shuffle_of_shuffle(
// CHECK:       return %arg0
// FIRES: shuffle-of-shuffle
// ARGS: [[1, 2], [3, 5]]
// GIVES: m
func.func @shuffle_of_shuffle(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %dimshuffle = tgraph.dimshuffle %m [1, x, 0] : tensor<?x?xf64> -> tensor<?x1x?xf64>
  %dimshuffle_2 = tgraph.dimshuffle %dimshuffle [2, 0] : tensor<?x1x?xf64> -> tensor<?x?xf64>
  return %dimshuffle_2 : tensor<?x?xf64>
}

// SPARES: shuffle-of-shuffle
func.func @not_shuffle_of_shuffle(%m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %dimshuffle = tgraph.dimshuffle %m [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %exp = tgraph.exp %dimshuffle : tensor<?x?xf64>
  %dimshuffle_2 = tgraph.dimshuffle %exp [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %dimshuffle_2 : tensor<?x?xf64>
}

// CHECK-LABEL: @shuffle_of_broadcast(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 3 : i64
// CHECK:       [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle %arg0 [1, 0]
// CHECK-NEXT:  [[BROADCAST:%[^ ]+]] = tgraph.broadcast [[DIMSHUFFLE]] axes [1] to {{\[}}[[C]]]
// CHECK-NEXT:  return [[BROADCAST]]
// FIRES: shuffle-of-broadcast
// ARGS: [[2, 9]]
// GIVES: r.repeat(3, 0).T
func.func @shuffle_of_broadcast(%r: tensor<1x?xf64>) -> tensor<?x3xf64> {
  %c3 = tgraph.constant 3 : i64
  %broadcast = tgraph.broadcast %r axes [0] to [%c3] : tensor<1x?xf64> -> tensor<3x?xf64>
  %dimshuffle = tgraph.dimshuffle %broadcast [1, 0] : tensor<3x?xf64> -> tensor<?x3xf64>
  return %dimshuffle : tensor<?x3xf64>
}

// SPARES: shuffle-of-broadcast
func.func @not_shuffle_of_broadcast(%r: tensor<1x?xf64>, %n: i64) -> tensor<?xf64> {
  %broadcast = tgraph.broadcast %r axes [0] to [%n] : tensor<1x?xf64> -> tensor<?x?xf64>
  %dimshuffle = tgraph.dimshuffle %broadcast [1] : tensor<?x?xf64> -> tensor<?xf64>
  return %dimshuffle : tensor<?xf64>
}

// CHECK-LABEL: @broadcast_of_broadcast(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 3 : i64
// CHECK:       [[BROADCAST:%[^ ]+]] = tgraph.broadcast %arg0 axes [0, 1] to {{\[}}[[C]], [[C_2]]]
// CHECK-NEXT:  return [[BROADCAST]]
// FIRES: broadcast-of-broadcast
// ARGS: [[6]]
// GIVES: broadcast_to(one, (2, 3))
func.func @broadcast_of_broadcast(%one: tensor<1x1xf64>) -> tensor<2x3xf64> {
  %c2 = tgraph.constant 2 : i64
  %c3 = tgraph.constant 3 : i64
  %broadcast = tgraph.broadcast %one axes [0] to [%c2] : tensor<1x1xf64> -> tensor<2x1xf64>
  %broadcast_2 = tgraph.broadcast %broadcast axes [1] to [%c3] : tensor<2x1xf64> -> tensor<2x3xf64>
  return %broadcast_2 : tensor<2x3xf64>
}

// SPARES: broadcast-of-broadcast
func.func @not_broadcast_of_broadcast(%r: tensor<1x?xf64>, %n: i64, %k: i64) -> tensor<?x?xf64> {
  %broadcast = tgraph.broadcast %r axes [0] to [%n] : tensor<1x?xf64> -> tensor<?x?xf64>
  %broadcast_2 = tgraph.broadcast %broadcast axes [0] to [%k] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %broadcast_2 : tensor<?x?xf64>
}

// CHECK-LABEL: @lift_shuffle(
// CHECK:       [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle %arg0 [1]
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[DIMSHUFFLE]]
// CHECK-NEXT:  return [[EXP]]
// FIRES: lift-shuffle
// ARGS: [[2, 9]]
// GIVES: exp(r[0])
func.func @lift_shuffle(%r: tensor<1x?xf64>) -> tensor<?xf64> {
  %exp = tgraph.exp %r : tensor<1x?xf64>
  %dimshuffle = tgraph.dimshuffle %exp [1] : tensor<1x?xf64> -> tensor<?xf64>
  return %dimshuffle : tensor<?xf64>
}

// SPARES: lift-shuffle
func.func @not_lift_shuffle(%v: tensor<?xf64>) -> tensor<1x?xf64> {
  %exp = tgraph.exp %v : tensor<?xf64>
  %dimshuffle = tgraph.dimshuffle %exp [x, 0] : tensor<?xf64> -> tensor<1x?xf64>
  return %dimshuffle : tensor<1x?xf64>
}

// CHECK-LABEL: @sink_expansion(
// CHECK:       [[ADD:%[^ ]+]] = tgraph.add %arg0, %arg1
// CHECK-NEXT:  [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle [[ADD]] [x, 0]
// CHECK-NEXT:  return [[DIMSHUFFLE]]
// FIRES: sink-expansion
// ARGS: [1, -2, 3, 5]; [0.5, 4, 2, 7]
// GIVES: [v + w]
func.func @sink_expansion(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<1x?xf64> {
  %dimshuffle = tgraph.dimshuffle %v [x, 0] : tensor<?xf64> -> tensor<1x?xf64>
  %dimshuffle_2 = tgraph.dimshuffle %w [x, 0] : tensor<?xf64> -> tensor<1x?xf64>
  %add = tgraph.add %dimshuffle, %dimshuffle_2 : tensor<1x?xf64>
  return %add : tensor<1x?xf64>
}

// SPARES: sink-expansion
func.func @not_sink_expansion(%v: tensor<?xf64>, %r: tensor<1x?xf64>) -> tensor<1x?xf64> {
  %dimshuffle = tgraph.dimshuffle %v [x, 0] : tensor<?xf64> -> tensor<1x?xf64>
  %add = tgraph.add %dimshuffle, %r : tensor<1x?xf64>
  return %add : tensor<1x?xf64>
}

// CHECK-LABEL: @sink_broadcast(
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg0
// CHECK-NEXT:  [[BROADCAST:%[^ ]+]] = tgraph.broadcast [[EXP]] axes [0] to {{\[}}%arg1]
// CHECK-NEXT:  return [[BROADCAST]]
// FIRES: sink-broadcast
// ARGS: [[2, 9]]; 3
// GIVES: exp(r.repeat(n, 0))
func.func @sink_broadcast(%r: tensor<1x?xf64>, %n: i64) -> tensor<?x?xf64> {
  %broadcast = tgraph.broadcast %r axes [0] to [%n] : tensor<1x?xf64> -> tensor<?x?xf64>
  %exp = tgraph.exp %broadcast : tensor<?x?xf64>
  return %exp : tensor<?x?xf64>
}

// SPARES: sink-broadcast
func.func @not_sink_broadcast(%r: tensor<1x?xf64>, %n: i64, %m: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %broadcast = tgraph.broadcast %r axes [0] to [%n] : tensor<1x?xf64> -> tensor<?x?xf64>
  %add = tgraph.add %broadcast, %m : tensor<?x?xf64>
  return %add : tensor<?x?xf64>
}

// CHECK-LABEL: @reduce_of_shuffle(
// CHECK:       [[REDUCE:%[^ ]+]] = tgraph.reduce %arg0 <add over [1]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: reduce-of-shuffle
// ARGS: [[1, 2], [3, 5]]
// GIVES: m.sum(1)
func.func @reduce_of_shuffle(%m: tensor<?x?xf64>) -> tensor<?xf64> {
  %dimshuffle = tgraph.dimshuffle %m [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %reduce = tgraph.reduce %dimshuffle <add over [0]> : tensor<?x?xf64> -> tensor<?xf64>
  return %reduce : tensor<?xf64>
}

// SPARES: reduce-of-shuffle
func.func @not_reduce_of_shuffle(%m: tensor<?x?xf64>) -> f64 {
  %dimshuffle = tgraph.dimshuffle %m [1] : tensor<?x?xf64> -> tensor<?xf64>
  %reduce = tgraph.reduce %dimshuffle <add over [0]> : tensor<?xf64> -> f64
  return %reduce : f64
}

// CHECK-LABEL: @reduce_of_reduce(
// CHECK:       [[REDUCE:%[^ ]+]] = tgraph.reduce %arg0 <add over [0, 1]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: reduce-of-reduce
// ARGS: [[1, 2], [3, 5]]
// GIVES: m.sum()
func.func @reduce_of_reduce(%m: tensor<?x?xf64>) -> f64 {
  %reduce = tgraph.reduce %m <add over [0]> : tensor<?x?xf64> -> tensor<?xf64>
  %reduce_2 = tgraph.reduce %reduce <add over [0]> : tensor<?xf64> -> f64
  return %reduce_2 : f64
}

// SPARES: reduce-of-reduce
func.func @not_reduce_of_reduce(%m: tensor<?x?xf64>) -> f64 {
  %reduce = tgraph.reduce %m <maximum over [0]> : tensor<?x?xf64> -> tensor<?xf64>
  %reduce_2 = tgraph.reduce %reduce <add over [0]> : tensor<?xf64> -> f64
  return %reduce_2 : f64
}

// CHECK-LABEL: @reshape_of_reshape(
// CHECK:       [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast %arg0
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: reshape-of-reshape
// ARGS: [1, -2, 3, 5]
// GIVES: s
func.func @reshape_of_reshape(%s: tensor<4xf64>) -> tensor<?xf64> {
  %c2 = tgraph.constant 2 : i64
  %c4 = tgraph.constant 4 : i64
  %reshape = tgraph.reshape %s to [%c2, %c2] : tensor<4xf64> -> tensor<?x?xf64>
  %reshape_2 = tgraph.reshape %reshape to [%c4] : tensor<?x?xf64> -> tensor<?xf64>
  return %reshape_2 : tensor<?xf64>
}

// SPARES: reshape-of-reshape
func.func @not_reshape_of_reshape(%v: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %c2 = tgraph.constant 2 : i64
  %reshape = tgraph.reshape %v to [%c2, %c2] : tensor<?xf64> -> tensor<?x?xf64>
  %reshape_2 = tgraph.reshape %reshape to [%n] : tensor<?x?xf64> -> tensor<?xf64>
  return %reshape_2 : tensor<?xf64>
}

// CHECK-LABEL: @lift_specify_shape(
// CHECK:       [[SPECIFY_SHAPE:%[^ ]+]] = tgraph.specify_shape %arg0 axes [0] are {{\[}}%arg1] else "AssertionError"
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[SPECIFY_SHAPE]]
// CHECK-NEXT:  return [[EXP]]
// FIRES: lift-specify-shape
// ARGS: [1, -2, 3, 5]; 4
// GIVES: exp(v)
// ARGS: [1, -2, 3, 5]; 3
// GIVES: AssertionError
func.func @lift_specify_shape(%v: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %exp = tgraph.exp %v : tensor<?xf64>
  %specify_shape = tgraph.specify_shape %exp axes [0] are [%n] else "AssertionError" : tensor<?xf64> -> tensor<?xf64>
  return %specify_shape : tensor<?xf64>
}

// SPARES: lift-specify-shape
func.func @not_lift_specify_shape(%v: tensor<?xf64>, %n: i64) -> (tensor<?xf64>, tensor<?xf64>) {
  %exp = tgraph.exp %v : tensor<?xf64>
  %specify_shape = tgraph.specify_shape %exp axes [0] are [%n] else "AssertionError" : tensor<?xf64> -> tensor<?xf64>
  return %exp, %specify_shape : tensor<?xf64>, tensor<?xf64>
}

// CHECK-LABEL: @simplify_join(
// CHECK:       [[JOIN:%[^ ]+]] = tgraph.join %arg0, %arg1, %arg0 along 0
// CHECK-NEXT:  return [[JOIN]]
// FIRES: simplify-join
// ARGS: [1, -2, 3, 5]; [0.5, 4, 2, 7]
// GIVES: concatenate([v, w, v])
func.func @simplify_join(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<?xf64> {
  %join = tgraph.join %v, %w along 0 : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  %join_2 = tgraph.join %join, %v along 0 : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  return %join_2 : tensor<?xf64>
}

// SPARES: simplify-join
func.func @not_simplify_join(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<?xf64> {
  %join = tgraph.join %v, %w along 0 : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  return %join : tensor<?xf64>
}

// CHECK-LABEL: @reduce_of_broadcast(
// CHECK-NOT:   tgraph.broadcast
// CHECK:       return
// FIRES: reduce-of-broadcast
// DISCRETE: reduce-of-broadcast
// ARGS: [[true], [false]]; [1, 2]
// GIVES: [true, false]
// ARGS: [[true], [false]]; []
// GIVES: [false, false]
func.func @reduce_of_broadcast(%c: tensor<?x1xi1>, %v: tensor<?xf64>) -> tensor<?xi1> {
  %n = tgraph.dim %v[0] : tensor<?xf64>
  %wide = tgraph.broadcast %c axes [1] to [%n] : tensor<?x1xi1> -> tensor<?x?xi1>
  %any = tgraph.reduce %wide <or over [1]> : tensor<?x?xi1> -> tensor<?xi1>
  return %any : tensor<?xi1>
}

// SPARES: reduce-of-broadcast
func.func @count_of_copies_matters(%c: tensor<?x1xi1>, %v: tensor<?xf64>) -> tensor<?xi1> {
  %n = tgraph.dim %v[0] : tensor<?xf64>
  %wide = tgraph.broadcast %c axes [1] to [%n] : tensor<?x1xi1> -> tensor<?x?xi1>
  %odd = tgraph.reduce %wide <xor over [1]> : tensor<?x?xi1> -> tensor<?xi1>
  return %odd : tensor<?xi1>
}
