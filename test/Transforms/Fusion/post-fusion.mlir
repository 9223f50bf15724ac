// RUN: tgraph-opt %s --tgraph-post-fusion | FileCheck %s
// RUN: %check-rules %s post-fusion

// CHECK-LABEL: @constant(
// CHECK-NEXT:  tgraph.elemwise %arg0 :
// CHECK-NEXT:  ^bb0([[A:%.+]]: f64):
// CHECK-NEXT:  [[HALF:%.+]] = tgraph.constant 5.0
// CHECK-NEXT:  tgraph.mul [[A]], [[HALF]]
// FIRES: inline-scalar-constants
// ARGS: [1, 2]
// GIVES: [0.5, 1]
func.func @constant(%v: tensor<?xf64>) -> tensor<?xf64> {
  %half = tgraph.constant 0.5 : f64
  %y = tgraph.elemwise %v, %half : (tensor<?xf64>, f64) -> tensor<?xf64> {
  ^bb0(%a: f64, %b: f64):
    %product = tgraph.mul %a, %b : f64
    tgraph.yield %product : f64
  }
  return %y : tensor<?xf64>
}

// SPARES: inline-scalar-constants
func.func @argument(%v: tensor<?xf64>, %x: f64) -> tensor<?xf64> {
  %y = tgraph.elemwise %v, %x : (tensor<?xf64>, f64) -> tensor<?xf64> {
  ^bb0(%a: f64, %b: f64):
    %product = tgraph.mul %a, %b : f64
    tgraph.yield %product : f64
  }
  return %y : tensor<?xf64>
}

// CHECK-LABEL: @tables(
// CHECK-NEXT:  [[R:%.+]] = tgraph.elemwise
// CHECK-NEXT:  ^bb0([[I:%[a-z0-9]+]]: i64, [[READ:%[a-z0-9]+]]: tensor<?xf64>, [[SUMS:%[a-z0-9]+]]: tensor<?xf64>)
// CHECK-NEXT:  tgraph.subtensor [[READ]]{{.}}[[I]]]
// CHECK:       tgraph.inc_subtensor [[SUMS]]{{.}}[[I]]] add
// CHECK:       return [[R]]
// FIRES: fuse-gather
// FIRES: fuse-scatter
// ARGS: [1, 2, 3]; [0, 0, 0, 0, 0, 0, 0, 0, 0, 2, -1, 1, 1]
// GIVES: [10, 10, 21]
// ARGS: [1, 2, 3]; [0, 3]
// GIVES: IndexError
// ARGS: []; []
// GIVES: []
func.func @tables(%v: tensor<?xf64>, %i: tensor<?xi64>) -> tensor<?xf64> {
  %read = tgraph.gather %v[%i] : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  %squares = tgraph.elemwise %read : (tensor<?xf64>) -> tensor<?xf64> {
  ^bb0(%a: f64):
    %square = tgraph.mul %a, %a : f64
    tgraph.yield %square : f64
  }
  %sums = tgraph.scatter %v[%i] add %squares : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return %sums : tensor<?xf64>
}

// SPARES: fuse-gather
// SPARES: fuse-scatter
func.func @shared_and_set(%v: tensor<?xf64>, %i: tensor<?xi64>) -> (tensor<?xf64>, tensor<?xf64>) {
  %read = tgraph.gather %v[%i] : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  %squares = tgraph.elemwise %read : (tensor<?xf64>) -> tensor<?xf64> {
  ^bb0(%a: f64):
    %square = tgraph.mul %a, %a : f64
    tgraph.yield %square : f64
  }
  %set = tgraph.scatter %v[%i] set %squares : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return %read, %set : tensor<?xf64>, tensor<?xf64>
}
