// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --remove-dead-values -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// CHECK-LABEL: @dead_state(
// CHECK-NOT:   tgraph.sin
// CHECK-NOT:   tgraph.cos
// CHECK:       return
// ARGS: 3; 1; true
// GIVES: 8; [2, 4, 8]
// ARGS: 2; 3; false
// GIVES: 3; [6, 12]
func.func @dead_state(%n: i64, %x: f64, %c: i1) -> (f64, tensor<?xf64>) {
  %r:3 = tgraph.scan %i < %n carries(%dead = %x : f64, %a = %x : f64) outputs(tensor<?xf64>) {
    %sine = tgraph.sin %dead : f64
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%sine, %twice : f64, f64) rows(%twice : f64)
  }
  %s:2 = tgraph.ifelse %c -> f64, f64 {
    %cosine = tgraph.cos %x : f64
    tgraph.yield %cosine, %r#1 : f64, f64
  } else {
    tgraph.yield %x, %x : f64, f64
  }
  return %s#1, %r#2 : f64, tensor<?xf64>
}

// The first carry is read only by the stop condition, and the second only by an output.
// CHECK-LABEL: @state_that_is_not_returned(
// ARGS: 9; 1; 5
// GIVES: [5, 25, 625]
func.func @state_that_is_not_returned(%n: i64, %x: f64, %y: f64) -> tensor<?xf64> {
  %r:3 = tgraph.scan %i < %n carries(%a = %x : f64, %b = %y : f64) outputs(tensor<?xf64>) {
    %twice = tgraph.add %a, %a : f64
    %square = tgraph.mul %b, %b : f64
    %stops = tgraph.lt %y, %twice : (f64, f64) -> i1
    tgraph.next carries(%twice, %square : f64, f64) rows(%b : f64) until %stops
  }
  return %r#2 : tensor<?xf64>
}

// CHECK-LABEL: @dead_arrays(
// CHECK-NOT:   tgraph.sin
// ARGS: 2; [1, 2]; [3, 4, 5]
// GIVES: 4 * x
func.func @dead_arrays(%n: i64, %x: tensor<?xf64>, %y: tensor<3xf64>) -> tensor<?xf64> {
  %r:4 = tgraph.scan %i < %n carries(%a = %x : tensor<?xf64>, %b = %x : tensor<?xf64>, %c = %y : tensor<3xf64>)
      outputs(tensor<?x?xf64>) {
    %twice = tgraph.add %a, %a : tensor<?xf64>
    %p = tgraph.sin %b : tensor<?xf64>
    %q = tgraph.sin %c : tensor<3xf64>
    tgraph.next carries(%twice, %p, %q : tensor<?xf64>, tensor<?xf64>, tensor<3xf64>) rows(%twice : tensor<?xf64>)
  }
  return %r#0 : tensor<?xf64>
}
