// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @fold_read(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<[4.000000e+00, 1.000000e+00]> : tensor<2xf64>
// CHECK:       [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[C]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: fold-read
// DISCRETE: fold-read
// ARGS:
// GIVES: [4, 1]
func.func @fold_read() -> tensor<?xf64> {
  %table = tgraph.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf64>
  %c-2 = tgraph.constant -2 : i64
  %subtensor = tgraph.subtensor %table[::%c-2] : tensor<3xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: fold-read
func.func @not_fold_read() -> f64 {
  %table = tgraph.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf64>
  %c3 = tgraph.constant 3 : i64
  %subtensor = tgraph.subtensor %table[%c3] : tensor<3xf64> -> f64
  return %subtensor : f64
}

// CHECK-LABEL: @fold_read_2(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<[4.000000e+00, 1.000000e+00]> : tensor<2xf64>
// CHECK:       return [[C]]
// FIRES: fold-read
// ARGS:
// GIVES: [4, 1]
func.func @fold_read_2() -> tensor<2xf64> {
  %table = tgraph.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf64>
  %table_2 = tgraph.constant dense<[-1, 0]> : tensor<2xi64>
  %gather = tgraph.gather %table[%table_2] : (tensor<3xf64>, tensor<2xi64>) -> tensor<2xf64>
  return %gather : tensor<2xf64>
}

// SPARES: fold-read
func.func @not_fold_read_2() -> tensor<2xf64> {
  %table = tgraph.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf64>
  %table_2 = tgraph.constant dense<[3, 0]> : tensor<2xi64>
  %gather = tgraph.gather %table[%table_2] : (tensor<3xf64>, tensor<2xi64>) -> tensor<2xf64>
  return %gather : tensor<2xf64>
}

// CHECK-LABEL: @fold_write(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<[3.000000e+00, 6.000000e+00]> : tensor<2xf64>
// CHECK:       return [[C]]
// FIRES: fold-write
// DISCRETE: fold-write
// ARGS:
// GIVES: [3, 6]
func.func @fold_write() -> tensor<2xf64> {
  %table = tgraph.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %two = tgraph.constant 2.0 : f64
  %table_2 = tgraph.constant dense<[1, 0, 1]> : tensor<3xi64>
  %scatter = tgraph.scatter %table[%table_2] add %two : (tensor<2xf64>, f64, tensor<3xi64>) -> tensor<2xf64>
  return %scatter : tensor<2xf64>
}

// SPARES: fold-write
func.func @not_fold_write(%x: f64) -> tensor<2xf64> {
  %table = tgraph.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %table_2 = tgraph.constant dense<[1, 0, 1]> : tensor<3xi64>
  %scatter = tgraph.scatter %table[%table_2] add %x : (tensor<2xf64>, f64, tensor<3xi64>) -> tensor<2xf64>
  return %scatter : tensor<2xf64>
}

// CHECK-LABEL: @fold_reduce(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<[5.000000e+00, 1.000000e+01]> : tensor<2xf64>
// CHECK:       return [[C]]
// FIRES: fold-reduce
// DISCRETE: fold-reduce
// ARGS:
// GIVES: [5, 10]
func.func @fold_reduce() -> tensor<2xf64> {
  %table = tgraph.constant dense<[[1.0, 2.0], [4.0, 8.0]]> : tensor<2x2xf64>
  %reduce = tgraph.reduce %table <add over [0]> : tensor<2x2xf64> -> tensor<2xf64>
  return %reduce : tensor<2xf64>
}

// SPARES: fold-reduce
func.func @not_fold_reduce(%s: tensor<4xf64>) -> f64 {
  %reduce = tgraph.reduce %s <add over [0]> : tensor<4xf64> -> f64
  return %reduce : f64
}

// CHECK-LABEL: @fold_concatenation(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<[1.000000e+00, 2.000000e+00, 3.000000e+00, 5.000000e+00]> : tensor<4xf64>
// CHECK:       [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[C]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: fold-concatenation
// DISCRETE: fold-concatenation
// ARGS:
// GIVES: [1, 2, 3, 5]
func.func @fold_concatenation() -> tensor<?xf64> {
  %number = tgraph.constant 3.0 : f64
  %number_2 = tgraph.constant 5.0 : f64
  %table = tgraph.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %vector = tgraph.make_vector(%number, %number_2) : (f64, f64) -> tensor<2xf64>
  %join = tgraph.join %table, %vector along 0 : (tensor<2xf64>, tensor<2xf64>) -> tensor<?xf64>
  return %join : tensor<?xf64>
}

// SPARES: fold-concatenation
func.func @not_fold_concatenation(%v: tensor<?xf64>) -> tensor<?xf64> {
  %table = tgraph.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %join = tgraph.join %table, %v along 0 : (tensor<2xf64>, tensor<?xf64>) -> tensor<?xf64>
  return %join : tensor<?xf64>
}

// CHECK-LABEL: @fold_iota(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<[0, 1, 2]> : tensor<3xi64>
// CHECK:       [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast [[C]]
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: fold-iota
// DISCRETE: fold-iota
// ARGS:
// GIVES: [0, 1, 2]
func.func @fold_iota() -> tensor<?xi64> {
  %c3 = tgraph.constant 3 : i64
  %iota = tgraph.iota %c3 : tensor<?xi64>
  return %iota : tensor<?xi64>
}

// SPARES: fold-iota
func.func @not_fold_iota() -> tensor<?xi64> {
  %c5000 = tgraph.constant 5000 : i64
  %iota = tgraph.iota %c5000 : tensor<?xi64>
  return %iota : tensor<?xi64>
}

// CHECK-LABEL: @fold_broadcast_operands(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant dense<{{\[\[}}2.000000e+00, 3.000000e+00], [6.000000e+00, 7.000000e+00]]> : tensor<2x2xf64>
// CHECK:       return [[C]]
// FIRES: fold-broadcast-operands
// DISCRETE: fold-broadcast-operands
// ARGS:
// GIVES: [[2, 3], [6, 7]]
func.func @fold_broadcast_operands() -> tensor<2x2xf64> {
  %table = tgraph.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  %c2 = tgraph.constant 2 : i64
  %table_2 = tgraph.constant dense<[[1.0], [5.0]]> : tensor<2x1xf64>
  %broadcast = tgraph.broadcast %table axes [0] to [%c2] : tensor<1x2xf64> -> tensor<2x2xf64>
  %broadcast_2 = tgraph.broadcast %table_2 axes [1] to [%c2] : tensor<2x1xf64> -> tensor<2x2xf64>
  %add = tgraph.add %broadcast, %broadcast_2 : tensor<2x2xf64>
  return %add : tensor<2x2xf64>
}

// SPARES: fold-broadcast-operands
func.func @not_fold_broadcast_operands(%p: tensor<2x2xf64>) -> tensor<2x2xf64> {
  %table = tgraph.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  %c2 = tgraph.constant 2 : i64
  %broadcast = tgraph.broadcast %table axes [0] to [%c2] : tensor<1x2xf64> -> tensor<2x2xf64>
  %add = tgraph.add %broadcast, %p : tensor<2x2xf64>
  return %add : tensor<2x2xf64>
}
