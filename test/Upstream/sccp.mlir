// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --sccp -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// The carry is constant only if it is assumed to be, which no folder can find.
// CHECK-LABEL: @through_regions(
// CHECK-DAG:   [[SIX:%.+]] = tgraph.constant 6.0
// CHECK:       return [[SIX]], {{%[0-9]+}}#1
// ARGS: 3; 1
// GIVES: 6; 8
func.func @through_regions(%n: i64, %x: f64) -> (f64, f64) {
  %one = tgraph.constant 1.0 : f64
  %two = tgraph.constant 2.0 : f64
  %r:2 = tgraph.scan %i < %n carries(%a = %two : f64, %b = %x : f64) {
    %isLarge = tgraph.lt %one, %a : (f64, f64) -> i1
    %next = tgraph.ifelse %isLarge -> f64 {
      tgraph.yield %two : f64
    } else {
      tgraph.yield %b : f64
    }
    %product = tgraph.mul %a, %b : f64
    tgraph.next carries(%next, %product : f64, f64)
  }
  %sum = tgraph.add %r#0, %two, %two : f64
  return %sum, %r#1 : f64, f64
}

// A row of a sequence or of an output is not the whole, and a loop may run no step.
// CHECK-LABEL: @rows(
// ARGS: 2
// GIVES: 2; [1, 1]; [0, 1]
// ARGS: 0
// GIVES: 1; []; []
func.func @rows(%n: i64) -> (f64, tensor<?xf64>, tensor<?xi64>) {
  %one = tgraph.constant 1.0 : f64
  %xs = tgraph.constant dense<2.0> : tensor<3xf64>
  %r:3 = tgraph.scan %i < %n sequences(%x = %xs : tensor<3xf64>) carries(%a = %one : f64)
      outputs(tensor<?xf64>, tensor<?xi64>) {
    tgraph.next carries(%x : f64) rows(%one, %i : f64, i64)
  }
  return %r#0, %r#1, %r#2 : f64, tensor<?xf64>, tensor<?xi64>
}
