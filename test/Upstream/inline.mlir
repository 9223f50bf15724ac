// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --inline -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// CHECK-NOT: call
func.func private @f(%x: f64) -> f64 {
  %y = tgraph.exp %x : f64
  return %y : f64
}

// CHECK-LABEL: @main(
// CHECK-NEXT:  tgraph.exp
// ARGS: 1
// GIVES: exp(1)
func.func @main(%x: f64) -> f64 {
  %y = call @f(%x) : (f64) -> f64
  return %y : f64
}

func.func private @iterate(%n: i64, %x: f64) -> f64 {
  %last = tgraph.scan %i < %n carries(%a = %x : f64) {
    %next = func.call @f(%a) : (f64) -> f64
    tgraph.next carries(%next : f64)
  }
  return %last : f64
}

// CHECK-LABEL: @into_regions(
// CHECK-NOT:   call
// ARGS: true; 2; 0
// GIVES: exp(1)
// ARGS: false; -1; 0
// GIVES: 0
func.func @into_regions(%c: i1, %n: i64, %x: f64) -> f64 {
  %y = tgraph.ifelse %c -> f64 {
    %last = func.call @iterate(%n, %x) : (i64, f64) -> f64
    tgraph.yield %last : f64
  } else {
    tgraph.yield %x : f64
  }
  return %y : f64
}
