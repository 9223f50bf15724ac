// Floats are added and multiplied from left to right, whatever pass has run.

// RUN: tgraph-opt %s --cse --canonicalize | FileCheck %s
// RUN: tgraph-opt %s --cse | tgraph-run --function=orders --arg=1e30 --arg=-1e30 --arg=1 \
// RUN:   | FileCheck %s --check-prefix=ORDERS --match-full-lines
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @orders(
// CHECK-NEXT:  tgraph.add %arg0, %arg1, %arg2
// CHECK-NEXT:  tgraph.add %arg2, %arg1, %arg0
// ORDERS:      1{{(\.0)?}}
// ORDERS-NEXT: 0{{(\.0)?}}
func.func @orders(%x: f64, %y: f64, %z: f64) -> (f64, f64) {
  %a = tgraph.add %x, %y, %z : f64
  %b = tgraph.add %z, %y, %x : f64
  return %a, %b : f64, f64
}

// CHECK-LABEL: @constant_first(
// CHECK:       tgraph.add %{{.+}}, %arg0, %arg1
// CHECK:       tgraph.mul %{{.+}}, %arg2, %arg2
// ARGS: -1e30; 1; 1e200
// GIVES: 1e30 + x + y; 1e-200 * big * big
func.func @constant_first(%x: f64, %y: f64, %big: f64) -> (f64, f64) {
  %c = tgraph.constant 1.0e30 : f64
  %sum = tgraph.add %c, %x, %y : f64
  %tiny = tgraph.constant 1.0e-200 : f64
  %product = tgraph.mul %tiny, %big, %big : f64
  return %sum, %product : f64, f64
}
