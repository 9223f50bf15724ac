// RUN: tgraph-opt %s --tgraph-post-fusion | FileCheck %s
// RUN: %check-rules %s post-fusion

// CHECK-LABEL: @constant(
// CHECK-NEXT:  tgraph.elemwise %arg0 :
// CHECK-NEXT:  ^bb0([[A:%.+]]: f64):
// CHECK-NEXT:  [[HALF:%.+]] = tgraph.constant 5.0
// CHECK-NEXT:  tgraph.mul [[A]], [[HALF]]
// FIRES: inline-scalar-constants
// ARGS: [1, 2]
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
