// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @read_of_read(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant -1 : i64
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg0{{\[}}[[C]]:[[C_2]]]
// CHECK-NEXT:  return [[SUBTENSOR]]
// FIRES: read-of-read
// ARGS: [1, -2, 3, 5]
// GIVES: v[1:][:-1][1:]
// ARGS: [1]
// GIVES: v[1:][:-1][1:]
func.func @read_of_read(%v: tensor<?xf64>) -> tensor<?xf64> {
  %c1 = tgraph.constant 1 : i64
  %c-1 = tgraph.constant -1 : i64
  %subtensor = tgraph.subtensor %v[%c1:] : tensor<?xf64> -> tensor<?xf64>
  %subtensor_2 = tgraph.subtensor %subtensor[:%c-1] : tensor<?xf64> -> tensor<?xf64>
  %subtensor_3 = tgraph.subtensor %subtensor_2[%c1:] : tensor<?xf64> -> tensor<?xf64>
  return %subtensor_3 : tensor<?xf64>
}

// SPARES: read-of-read
func.func @not_read_of_read(%v: tensor<?xf64>, %k: i64, %n: i64) -> tensor<?xf64> {
  %subtensor = tgraph.subtensor %v[%k:] : tensor<?xf64> -> tensor<?xf64>
  %subtensor_2 = tgraph.subtensor %subtensor[%n:] : tensor<?xf64> -> tensor<?xf64>
  return %subtensor_2 : tensor<?xf64>
}

// CHECK-LABEL: @read_of_read_2(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0 : i64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK-DAG:   [[C_3:%[^ ]+]] = tgraph.constant 1 : i64
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub [[DIM]], [[C_2]]
// CHECK-NEXT:  [[MAXIMUM:%[^ ]+]] = tgraph.maximum [[SUB]], [[C]]
// CHECK-NEXT:  [[LT:%[^ ]+]] = tgraph.lt [[C_3]], [[MAXIMUM]]
// CHECK-NEXT:  [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg0{{\[}}[[C_2]]]
// CHECK-NEXT:  [[CHECK:%[^ ]+]] = tgraph.check [[SUBTENSOR]] if [[LT]] else "IndexError" "index {0} is out of bounds for an axis of size {1}"([[C_3]], [[MAXIMUM]])
// CHECK-NEXT:  return [[CHECK]]
// FIRES: read-of-read
// ARGS: [1, -2, 3, 5]
// GIVES: 3
// ARGS: [1, 2, 3]
// GIVES: IndexError
func.func @read_of_read_2(%v: tensor<?xf64>) -> f64 {
  %c1 = tgraph.constant 1 : i64
  %c-1 = tgraph.constant -1 : i64
  %subtensor = tgraph.subtensor %v[%c1:%c-1] : tensor<?xf64> -> tensor<?xf64>
  %subtensor_2 = tgraph.subtensor %subtensor[%c1] : tensor<?xf64> -> f64
  return %subtensor_2 : f64
}

// CHECK-LABEL: @read_of_element_op(
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg0{{\[}}%arg1]
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[SUBTENSOR]]
// CHECK-NEXT:  return [[EXP]]
// FIRES: read-of-element-op
// ARGS: [1, -2, 3, 5]; 1
// GIVES: exp(v[k])
func.func @read_of_element_op(%v: tensor<?xf64>, %k: i64) -> f64 {
  %exp = tgraph.exp %v : tensor<?xf64>
  %subtensor = tgraph.subtensor %exp[%k] : tensor<?xf64> -> f64
  return %subtensor : f64
}

// SPARES: read-of-element-op
func.func @not_read_of_element_op(%v: tensor<?xf64>, %k: i64) -> (tensor<?xf64>, f64) {
  %exp = tgraph.exp %v : tensor<?xf64>
  %subtensor = tgraph.subtensor %exp[%k] : tensor<?xf64> -> f64
  return %exp, %subtensor : tensor<?xf64>, f64
}

// CHECK-LABEL: @read_of_shuffle(
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg0[:, %arg1]
// CHECK-NEXT:  return [[SUBTENSOR]]
// FIRES: read-of-shuffle
// ARGS: [[1, 2], [3, 5]]; 1
// GIVES: m.T[k]
func.func @read_of_shuffle(%m: tensor<?x?xf64>, %k: i64) -> tensor<?xf64> {
  %dimshuffle = tgraph.dimshuffle %m [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %subtensor = tgraph.subtensor %dimshuffle[%k] : tensor<?x?xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: read-of-shuffle
func.func @not_read_of_shuffle(%v: tensor<?xf64>, %k: i64) -> tensor<?xf64> {
  %dimshuffle = tgraph.dimshuffle %v [x, 0] : tensor<?xf64> -> tensor<1x?xf64>
  %subtensor = tgraph.subtensor %dimshuffle[%k] : tensor<1x?xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// CHECK-LABEL: @read_of_dot(
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg0{{\[}}%arg2]
// CHECK-NEXT:  [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle [[SUBTENSOR]] [x, 0]
// CHECK-NEXT:  [[DOT:%[^ ]+]] = tgraph.dot [[DIMSHUFFLE]], %arg1
// CHECK-NEXT:  [[DIMSHUFFLE_2:%[^ ]+]] = tgraph.dimshuffle [[DOT]] [1]
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[DIMSHUFFLE_2]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: read-of-dot
// ARGS: [[1, 2], [3, 5]]; [[7, 1], [0, 4]]; 1
// GIVES: (m @ p)[k]
func.func @read_of_dot(%m: tensor<?x?xf64>, %p: tensor<2x2xf64>, %k: i64) -> tensor<?xf64> {
  %dot = tgraph.dot %m, %p : (tensor<?x?xf64>, tensor<2x2xf64>) -> tensor<?x2xf64>
  %subtensor = tgraph.subtensor %dot[%k] : tensor<?x2xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: read-of-dot
func.func @not_read_of_dot(%m: tensor<?x?xf64>, %p: tensor<2x2xf64>, %k: i64) -> (tensor<?x2xf64>, tensor<?xf64>) {
  %dot = tgraph.dot %m, %p : (tensor<?x?xf64>, tensor<2x2xf64>) -> tensor<?x2xf64>
  %subtensor = tgraph.subtensor %dot[%k] : tensor<?x2xf64> -> tensor<?xf64>
  return %dot, %subtensor : tensor<?x2xf64>, tensor<?xf64>
}

// CHECK-LABEL: @read_of_join(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1 : i64
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg1{{\[}}[[C]]:]
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[SUBTENSOR]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: read-of-join
// ARGS: [1, -2, 3, 5]; [0.5, 4, 2, 7]
// GIVES: t[1:]
func.func @read_of_join(%s: tensor<4xf64>, %t: tensor<4xf64>) -> tensor<?xf64> {
  %c5 = tgraph.constant 5 : i64
  %join = tgraph.join %s, %t along 0 : (tensor<4xf64>, tensor<4xf64>) -> tensor<?xf64>
  %subtensor = tgraph.subtensor %join[%c5:] : tensor<?xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: read-of-join
func.func @not_read_of_join(%s: tensor<4xf64>, %t: tensor<4xf64>) -> tensor<?xf64> {
  %c3 = tgraph.constant 3 : i64
  %c5 = tgraph.constant 5 : i64
  %join = tgraph.join %s, %t along 0 : (tensor<4xf64>, tensor<4xf64>) -> tensor<?xf64>
  %subtensor = tgraph.subtensor %join[%c3:%c5] : tensor<?xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// CHECK-LABEL: @read_of_write(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0 : i64
// CHECK:       [[LT:%[^ ]+]] = tgraph.lt %arg1, [[C]]
// CHECK-NEXT:  [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[LT]], [[DIM]], [[C]]
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg1, [[SELECT]]
// CHECK-NEXT:  [[LT_2:%[^ ]+]] = tgraph.lt [[ADD]], [[DIM]]
// CHECK-NEXT:  [[LE:%[^ ]+]] = tgraph.le [[C]], [[ADD]]
// CHECK-NEXT:  [[AND:%[^ ]+]] = tgraph.and [[LE]], [[LT_2]]
// CHECK-NEXT:  [[CHECK:%[^ ]+]] = tgraph.check %arg2 if [[AND]] else "IndexError" "index {0} is out of bounds for an axis of size {1}"(%arg1, [[DIM]])
// CHECK-NEXT:  return [[CHECK]]
// FIRES: read-of-write
// ARGS: [1, -2, 3, 5]; 1; 0.75
// GIVES: x
// ARGS: [1, -2, 3, 5]; 4; 0.75
// GIVES: IndexError
func.func @read_of_write(%v: tensor<?xf64>, %k: i64, %x: f64) -> f64 {
  %write = tgraph.inc_subtensor %v[%k] set %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  %subtensor = tgraph.subtensor %write[%k] : tensor<?xf64> -> f64
  return %subtensor : f64
}

// SPARES: read-of-write
func.func @not_read_of_write(%v: tensor<?xf64>, %k: i64, %x: f64, %n: i64) -> f64 {
  %write = tgraph.inc_subtensor %v[%k] set %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  %subtensor = tgraph.subtensor %write[%n] : tensor<?xf64> -> f64
  return %subtensor : f64
}

// CHECK-LABEL: @read_of_write_2(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg0{{\[}}[[C]]:]
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[SUBTENSOR]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: read-of-write
// ARGS: [1, -2, 3, 5]; 0.75
// GIVES: [3, 5]
func.func @read_of_write_2(%s: tensor<4xf64>, %x: f64) -> tensor<?xf64> {
  %c2 = tgraph.constant 2 : i64
  %write = tgraph.inc_subtensor %s[:%c2] set %x : (tensor<4xf64>, f64) -> tensor<4xf64>
  %subtensor = tgraph.subtensor %write[%c2:] : tensor<4xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: read-of-write
func.func @not_read_of_write_2(%s: tensor<4xf64>, %x: f64) -> tensor<?xf64> {
  %c2 = tgraph.constant 2 : i64
  %c1 = tgraph.constant 1 : i64
  %write = tgraph.inc_subtensor %s[:%c2] set %x : (tensor<4xf64>, f64) -> tensor<4xf64>
  %subtensor = tgraph.subtensor %write[%c1:] : tensor<4xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// CHECK-LABEL: @write_that_changes_nothing(
// CHECK:       return %arg0
// FIRES: write-that-changes-nothing
// ARGS: [1, -2, 3, 5]
// GIVES: s
func.func @write_that_changes_nothing(%s: tensor<4xf64>) -> tensor<4xf64> {
  %zero = tgraph.constant 0.0 : f64
  %c1 = tgraph.constant 1 : i64
  %write = tgraph.inc_subtensor %s[%c1] add %zero : (tensor<4xf64>, f64) -> tensor<4xf64>
  return %write : tensor<4xf64>
}

// SPARES: write-that-changes-nothing
func.func @not_write_that_changes_nothing(%s: tensor<4xf64>) -> tensor<4xf64> {
  %zero = tgraph.constant 0.0 : f64
  %c1 = tgraph.constant 1 : i64
  %write = tgraph.inc_subtensor %s[%c1] set %zero : (tensor<4xf64>, f64) -> tensor<4xf64>
  return %write : tensor<4xf64>
}

// CHECK-LABEL: @set_of_own_sum(
// CHECK:       [[INC_SUBTENSOR:%[^ ]+]] = tgraph.inc_subtensor %arg0{{\[}}%arg1] add %arg2
// CHECK-NEXT:  return [[INC_SUBTENSOR]]
// FIRES: set-of-own-sum
// ARGS: [1, -2, 3, 5]; 1; 0.75
// GIVES: [v[0], v[1] + x, *v[2:]]
func.func @set_of_own_sum(%v: tensor<?xf64>, %k: i64, %x: f64) -> tensor<?xf64> {
  %subtensor = tgraph.subtensor %v[%k] : tensor<?xf64> -> f64
  %add = tgraph.add %subtensor, %x : f64
  %write = tgraph.inc_subtensor %v[%k] set %add : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %write : tensor<?xf64>
}

// SPARES: set-of-own-sum
func.func @not_set_of_own_sum(%v: tensor<?xf64>, %k: i64, %n: i64, %x: f64) -> tensor<?xf64> {
  %subtensor = tgraph.subtensor %v[%n] : tensor<?xf64> -> f64
  %add = tgraph.add %subtensor, %x : f64
  %write = tgraph.inc_subtensor %v[%k] set %add : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %write : tensor<?xf64>
}

// CHECK-LABEL: @overwritten_write(
// CHECK:       [[INC_SUBTENSOR:%[^ ]+]] = tgraph.inc_subtensor %arg0{{\[}}%arg1] set %arg3
// CHECK-NEXT:  return [[INC_SUBTENSOR]]
// FIRES: overwritten-write
// ARGS: [1, -2, 3, 5]; 1; 0.75; -2.5
// GIVES: [v[0], y, *v[2:]]
func.func @overwritten_write(%v: tensor<?xf64>, %k: i64, %x: f64, %y: f64) -> tensor<?xf64> {
  %write = tgraph.inc_subtensor %v[%k] set %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  %write_2 = tgraph.inc_subtensor %write[%k] set %y : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %write_2 : tensor<?xf64>
}

// SPARES: overwritten-write
func.func @not_overwritten_write(%v: tensor<?xf64>, %k: i64, %x: f64, %y: f64) -> tensor<?xf64> {
  %write = tgraph.inc_subtensor %v[%k] set %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  %write_2 = tgraph.inc_subtensor %write[%k] add %y : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %write_2 : tensor<?xf64>
}

// CHECK-LABEL: @read_of_vector(
// CHECK:       return %arg2
// FIRES: read-of-vector
// ARGS: 0.75; -2.5; 3
// GIVES: z
func.func @read_of_vector(%x: f64, %y: f64, %z: f64) -> f64 {
  %c-1 = tgraph.constant -1 : i64
  %vector = tgraph.make_vector(%x, %y, %z) : (f64, f64, f64) -> tensor<3xf64>
  %subtensor = tgraph.subtensor %vector[%c-1] : tensor<3xf64> -> f64
  return %subtensor : f64
}

// SPARES: read-of-vector
func.func @not_read_of_vector(%x: f64, %y: f64, %z: f64, %k: i64) -> f64 {
  %vector = tgraph.make_vector(%x, %y, %z) : (f64, f64, f64) -> tensor<3xf64>
  %subtensor = tgraph.subtensor %vector[%k] : tensor<3xf64> -> f64
  return %subtensor : f64
}

// CHECK-LABEL: @join_of_vectors(
// CHECK:       [[MAKE_VECTOR:%[^ ]+]] = tgraph.make_vector(%arg0, %arg1, %arg2)
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[MAKE_VECTOR]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: join-of-vectors
// ARGS: 0.75; -2.5; 3
// GIVES: [x, y, z]
func.func @join_of_vectors(%x: f64, %y: f64, %z: f64) -> tensor<?xf64> {
  %vector = tgraph.make_vector(%x, %y) : (f64, f64) -> tensor<2xf64>
  %vector_2 = tgraph.make_vector(%z) : (f64) -> tensor<1xf64>
  %join = tgraph.join %vector, %vector_2 along 0 : (tensor<2xf64>, tensor<1xf64>) -> tensor<?xf64>
  return %join : tensor<?xf64>
}

// SPARES: join-of-vectors
func.func @not_join_of_vectors(%x: f64, %y: f64, %v: tensor<?xf64>) -> tensor<?xf64> {
  %vector = tgraph.make_vector(%x, %y) : (f64, f64) -> tensor<2xf64>
  %join = tgraph.join %vector, %v along 0 : (tensor<2xf64>, tensor<?xf64>) -> tensor<?xf64>
  return %join : tensor<?xf64>
}

// CHECK-LABEL: @reduce_of_vector(
// CHECK:       [[ADD:%[^ ]+]] = tgraph.add %arg0, %arg1, %arg2
// CHECK-NEXT:  return [[ADD]]
// FIRES: reduce-of-vector
// ARGS: 0.75; -2.5; 3
// GIVES: x + y + z
func.func @reduce_of_vector(%x: f64, %y: f64, %z: f64) -> f64 {
  %vector = tgraph.make_vector(%x, %y, %z) : (f64, f64, f64) -> tensor<3xf64>
  %reduce = tgraph.reduce %vector <add over [0]> : tensor<3xf64> -> f64
  return %reduce : f64
}

// SPARES: reduce-of-vector
func.func @not_reduce_of_vector(%s: tensor<4xf64>) -> f64 {
  %reduce = tgraph.reduce %s <add over [0]> : tensor<4xf64> -> f64
  return %reduce : f64
}

// CHECK-LABEL: @checked_value(
// CHECK-NEXT:  tgraph.scatter %arg0[%arg1] add %arg2
// FIRES: check-made-by-scatter
// ARGS: [1, 2]; [1, 1]; [3, 4]
// GIVES: [x[0], x[1] + v.sum()]
// ARGS: [1, 2]; [1, 1]; [3]
// GIVES: ValueError
func.func @checked_value(%x: tensor<?xf64>, %i: tensor<?xi64>, %v: tensor<?xf64>) -> tensor<?xf64> {
  %n = tgraph.dim %i[0] : tensor<?xi64>
  %checked = tgraph.specify_shape %v axes [0] are [%n] else "ValueError" : tensor<?xf64> -> tensor<?xf64>
  %y = tgraph.scatter %x[%i] add %checked : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return %y : tensor<?xf64>
}

// SPARES: check-made-by-scatter
func.func @value_checked_against_the_target(%x: tensor<?xf64>, %i: tensor<?xi64>, %v: tensor<?xf64>) -> tensor<?xf64> {
  %n = tgraph.dim %x[0] : tensor<?xf64>
  %checked = tgraph.specify_shape %v axes [0] are [%n] else "ValueError" : tensor<?xf64> -> tensor<?xf64>
  %y = tgraph.scatter %x[%i] add %checked : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return %y : tensor<?xf64>
}

// CHECK-LABEL: @slice_of_a_batched_product(
// CHECK:       tgraph.broadcast {{.*}} -> tensor<2x1x2xf64>
// CHECK:       tgraph.dot {{.*}} -> tensor<2x1x1xf64>
// FIRES: read-of-broadcast
// ARGS: [[[1, 2], [3, 4]]]; [[[1], [2]], [[3], [4]], [[5], [6]]]
// GIVES: (m @ v)[1:, 1:]
func.func @slice_of_a_batched_product(%m: tensor<1x2x2xf64>, %v: tensor<3x2x1xf64>) -> tensor<2x1x1xf64> {
  %c1 = tgraph.constant 1 : i64
  %c3 = tgraph.constant 3 : i64
  %many = tgraph.broadcast %m axes [0] to [%c3] : tensor<1x2x2xf64> -> tensor<3x2x2xf64>
  %product = tgraph.dot %many, %v : (tensor<3x2x2xf64>, tensor<3x2x1xf64>) -> tensor<3x2x1xf64>
  %part = tgraph.subtensor %product[%c1:, %c1:] : tensor<3x2x1xf64> -> tensor<2x1x1xf64>
  return %part : tensor<2x1x1xf64>
}

// SPARES: read-of-broadcast
func.func @slice_of_a_dynamic_broadcast(%v: tensor<1xf64>, %n: i64) -> tensor<?xf64> {
  %c1 = tgraph.constant 1 : i64
  %many = tgraph.broadcast %v axes [0] to [%n] : tensor<1xf64> -> tensor<?xf64>
  %part = tgraph.subtensor %many[%c1:] : tensor<?xf64> -> tensor<?xf64>
  return %part : tensor<?xf64>
}
