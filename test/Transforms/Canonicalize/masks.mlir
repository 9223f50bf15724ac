// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

!vector = tensor<?xf64>
!matrix = tensor<?x?xf64>

// CHECK-LABEL: @product(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[LOG:%[^ ]+]] = tgraph.log %arg2
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul %arg1, [[LOG]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select %arg0, [[MUL]], [[C]]
// CHECK-NEXT:  return [[SELECT]]
// FIRES: apply-mask-last
// ARGS: false; 0.75; -2.5
// GIVES: 0
// ARGS: true; 0.75; 2
// GIVES: x * log(y)
func.func @product(%d: i1, %x: f64, %y: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %select = tgraph.select %d, %x, %zero : (i1, f64, f64) -> f64
  %log = tgraph.log %y : f64
  %mul = tgraph.mul %select, %log : f64
  return %mul : f64
}

// SPARES: apply-mask-last
func.func @mask_in_divisor(%y: f64, %d: i1, %x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %log = tgraph.log %y : f64
  %select = tgraph.select %d, %x, %zero : (i1, f64, f64) -> f64
  %div = tgraph.div %log, %select : f64
  return %div : f64
}

// CHECK-LABEL: @sum(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[ADD:%[^ ]+]] = tgraph.add %arg1, %arg2
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select %arg0, [[ADD]], [[C]]
// CHECK-NEXT:  return [[SELECT]]
// FIRES: apply-mask-last
// ARGS: true; 0.75; -2.5
// GIVES: x + y
// ARGS: false; 0.75; -2.5
// GIVES: 0
func.func @sum(%c: i1, %x: f64, %y: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %select = tgraph.select %c, %x, %zero : (i1, f64, f64) -> f64
  %select_2 = tgraph.select %c, %y, %zero : (i1, f64, f64) -> f64
  %add = tgraph.add %select, %select_2 : f64
  return %add : f64
}

// SPARES: apply-mask-last
func.func @opposite_masks(%c: i1, %x: f64, %y: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %select = tgraph.select %c, %x, %zero : (i1, f64, f64) -> f64
  %select_2 = tgraph.select %c, %zero, %y : (i1, f64, f64) -> f64
  %add = tgraph.add %select, %select_2 : f64
  return %add : f64
}

// CHECK-LABEL: @scalar_condition(
// CHECK:       [[PRODUCT:%.+]] = tgraph.dot
// CHECK:       tgraph.select %arg0, [[PRODUCT]]
// CHECK:       [[SUMS:%.+]] = tgraph.scatter {{.*}} add %arg1
// CHECK:       tgraph.select %arg0, [[SUMS]]
// FIRES: apply-mask-last
// ARGS: true; [1, 2]; [[1, 2], [3, 4]]; [2, 2]
// GIVES: [[5], [11]]; [0, 0, 3]
// ARGS: false; [nan, 2]; [[1, 2], [3, 4]]; [2, 2]
// GIVES: [[0], [0]]; [0, 0, 0]
// ARGS: false; [1, 2]; [[1, 2], [3, 4]]; [2, 3]
// GIVES: IndexError
func.func @scalar_condition(%valid: i1, %x: !vector, %m: !matrix, %i: tensor<?xi64>) -> (tensor<?x1xf64>, tensor<3xf64>) {
  %zero = tgraph.constant 0.0 : f64
  %c3 = tgraph.constant 3 : i64
  %guarded = tgraph.select %valid, %x, %zero : (i1, !vector, f64) -> !vector
  %column = tgraph.dimshuffle %guarded [0, x] : !vector -> tensor<?x1xf64>
  %product = tgraph.dot %m, %column : (!matrix, tensor<?x1xf64>) -> tensor<?x1xf64>
  %zeros = tgraph.alloc %zero to [%c3] : f64 -> tensor<3xf64>
  %sums = tgraph.scatter %zeros[%i] add %guarded : (tensor<3xf64>, !vector, tensor<?xi64>) -> tensor<3xf64>
  return %product, %sums : tensor<?x1xf64>, tensor<3xf64>
}

// SPARES: apply-mask-last
func.func @not_to_zero(%valid: i1, %m: !matrix, %x: !vector, %i: tensor<?xi64>) -> (!matrix, !vector) {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %guarded = tgraph.select %valid, %m, %one : (i1, !matrix, f64) -> !matrix
  %product = tgraph.dot %m, %guarded : (!matrix, !matrix) -> !matrix
  %terms = tgraph.select %valid, %x, %zero : (i1, !vector, f64) -> !vector
  %sums = tgraph.scatter %x[%i] add %terms : (!vector, !vector, tensor<?xi64>) -> !vector
  return %product, %sums : !matrix, !vector
}

// CHECK-LABEL: @through_view(
// CHECK:       [[PRODUCT:%.+]] = tgraph.mul
// CHECK-NEXT:  [[MASKED:%.+]] = tgraph.select %{{.+}}, [[PRODUCT]]
// CHECK-NEXT:  return [[MASKED]]
// FIRES: apply-mask-last
// ARGS: [[true, false]]; [[1, 2]]; [[4], [-1]]
// GIVES: where(c.T, m.T * sqrt(n), 0)
func.func @through_view(%c: tensor<?x?xi1>, %m: !matrix, %n: !matrix) -> !matrix {
  %zero = tgraph.constant 0.0 : f64
  %masked = tgraph.select %c, %m, %zero : (tensor<?x?xi1>, !matrix, f64) -> !matrix
  %turned = tgraph.dimshuffle %masked [1, 0] : !matrix -> !matrix
  %root = tgraph.sqrt %n : !matrix
  %product = tgraph.mul %turned, %root : !matrix
  return %product : !matrix
}

// CHECK-LABEL: @through_reduction(
// CHECK:       tgraph.reduce %arg0 <or over [0]>
// FIRES: apply-mask-last
// ARGS: [false, false]; [1, 2]; -1
// GIVES: 0
// ARGS: [false, true]; [1, 2]; 9
// GIVES: v[1] * sqrt(x)
func.func @through_reduction(%c: tensor<?xi1>, %v: !vector, %x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %masked = tgraph.select %c, %v, %zero : (tensor<?xi1>, !vector, f64) -> !vector
  %sum = tgraph.reduce %masked <add over [0]> : !vector -> f64
  %root = tgraph.sqrt %x : f64
  %product = tgraph.mul %sum, %root : f64
  return %product : f64
}

// SPARES: apply-mask-last
// ARGS: true; -1; inf
// GIVES: nan
func.func @clip_is_no_mask(%c: i1, %x: f64, %y: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %top = tgraph.select %c, %one, %y : (i1, f64, f64) -> f64
  %clipped = tgraph.clip %x, %zero, %top : f64
  %product = tgraph.mul %clipped, %y : f64
  return %product : f64
}

// CHECK-LABEL: @constant_mask(
// CHECK-NOT:   tgraph.select
// CHECK:       return
// FIRES: fold-mask
// DISCRETE: fold-mask
// NOT-GREEDY: only the pass can know that every mask has been moved
// ARGS:
// GIVES: [3, 0]
func.func @constant_mask() -> tensor<2xf64> {
  %c = tgraph.constant dense<[true, false]> : tensor<2xi1>
  %v = tgraph.constant dense<[3.0, 4.0]> : tensor<2xf64>
  %zero = tgraph.constant 0.0 : f64
  %masked = tgraph.select %c, %v, %zero : (tensor<2xi1>, tensor<2xf64>, f64) -> tensor<2xf64>
  return %masked : tensor<2xf64>
}

// The mask does its work before it could be folded.
// SPARES: fold-mask
// ARGS: [4, -1]
// GIVES: [6, 0]
func.func @constant_mask_of_product(%w: tensor<2xf64>) -> tensor<2xf64> {
  %c = tgraph.constant dense<[true, false]> : tensor<2xi1>
  %v = tgraph.constant dense<[3.0, 4.0]> : tensor<2xf64>
  %zero = tgraph.constant 0.0 : f64
  %masked = tgraph.select %c, %v, %zero : (tensor<2xi1>, tensor<2xf64>, f64) -> tensor<2xf64>
  %root = tgraph.sqrt %w : tensor<2xf64>
  %product = tgraph.mul %masked, %root : tensor<2xf64>
  return %product : tensor<2xf64>
}
