// RUN: tgraph-opt %s --tgraph-hoist-guards | FileCheck %s
// RUN: %check-rules %s hoist-guards

!vector = tensor<?xf64>
!matrix = tensor<?x?xf64>

// CHECK-LABEL: @density(
// CHECK:       [[TERMS:%.+]] = tgraph.select %arg1
// CHECK:       [[SUM:%.+]] = tgraph.reduce [[TERMS]]
// CHECK:       tgraph.select %arg0, [[SUM]]
// FIRES: guard-out-of-select
// FIRES: guard-out-of-sum
// ARGS: true; [false, false]; [1, 2]
// GIVES: 3
// ARGS: false; [false, false]; [1, 2]
// GIVES: -inf
// ARGS: false; []; []
// GIVES: 0
func.func @density(%valid: i1, %outside: tensor<?xi1>, %x: !vector) -> f64 {
  %never = tgraph.constant 0xFFF0000000000000 : f64
  %guarded = tgraph.select %valid, %x, %never : (i1, !vector, f64) -> !vector
  %terms = tgraph.select %outside, %never, %guarded : (tensor<?xi1>, f64, !vector) -> !vector
  %sum = tgraph.reduce %terms <add over [0]> : !vector -> f64
  return %sum : f64
}

// SPARES: guard-out-of-select
// SPARES: guard-out-of-sum
func.func @other_numbers(%valid: i1, %outside: tensor<?xi1>, %x: !vector) -> (f64, !vector) {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %guarded = tgraph.select %valid, %x, %one : (i1, !vector, f64) -> !vector
  %terms = tgraph.select %outside, %zero, %guarded : (tensor<?xi1>, f64, !vector) -> !vector
  %sum = tgraph.reduce %guarded <add over [0]> : !vector -> f64
  return %sum, %terms : f64, !vector
}

// CHECK-LABEL: @gradient(
// CHECK:       [[PRODUCT:%.+]] = tgraph.dot
// CHECK:       tgraph.select %arg0, [[PRODUCT]]
// CHECK:       [[SUMS:%.+]] = tgraph.scatter {{.*}} add %arg1
// CHECK:       tgraph.select %arg0, [[SUMS]]
// FIRES: guard-out-of-product
// FIRES: guard-out-of-scatter
// ARGS: true; [1, 2]; [[1, 2], [3, 4]]; [2, 2]
// GIVES: [[5], [11]]; [0, 0, 3]
// ARGS: false; [nan, 2]; [[1, 2], [3, 4]]; [2, 2]
// GIVES: [[0], [0]]; [0, 0, 0]
// ARGS: false; [1, 2]; [[1, 2], [3, 4]]; [2, 3]
// GIVES: IndexError
func.func @gradient(%valid: i1, %x: !vector, %m: !matrix, %i: tensor<?xi64>) -> (tensor<?x1xf64>, tensor<3xf64>) {
  %zero = tgraph.constant 0.0 : f64
  %c3 = tgraph.constant 3 : i64
  %guarded = tgraph.select %valid, %x, %zero : (i1, !vector, f64) -> !vector
  %column = tgraph.dimshuffle %guarded [0, x] : !vector -> tensor<?x1xf64>
  %product = tgraph.dot %m, %column : (!matrix, tensor<?x1xf64>) -> tensor<?x1xf64>
  %zeros = tgraph.alloc %zero to [%c3] : f64 -> tensor<3xf64>
  %sums = tgraph.scatter %zeros[%i] add %guarded : (tensor<3xf64>, !vector, tensor<?xi64>) -> tensor<3xf64>
  return %product, %sums : tensor<?x1xf64>, tensor<3xf64>
}

// SPARES: guard-out-of-product
// SPARES: guard-out-of-scatter
func.func @not_to_zero(%valid: i1, %m: !matrix, %x: !vector, %i: tensor<?xi64>) -> (!matrix, !vector) {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %guarded = tgraph.select %valid, %m, %one : (i1, !matrix, f64) -> !matrix
  %product = tgraph.dot %m, %guarded : (!matrix, !matrix) -> !matrix
  %terms = tgraph.select %valid, %x, %zero : (i1, !vector, f64) -> !vector
  %sums = tgraph.scatter %x[%i] add %terms : (!vector, !vector, tensor<?xi64>) -> !vector
  return %product, %sums : !matrix, !vector
}
