// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --loop-invariant-code-motion -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// What can raise stays inside, since the loop may run no step.
// CHECK-LABEL: @only_what_cannot_raise(
// CHECK-NEXT:  tgraph.exp
// CHECK-NEXT:  tgraph.scan
// CHECK-NEXT:  tgraph.add
// CHECK-NEXT:  tgraph.subtensor
// ARGS: 2; [0, 1]; [5, 6]; 1; 0
// GIVES: 2 * (exp(1) + 6)
// ARGS: 0; [0, 1]; [5]; 7; 3
// GIVES: 3
// ARGS: 1; [0, 1]; [5, 6]; 7; 3
// GIVES: IndexError
func.func @only_what_cannot_raise(%n: i64, %x: tensor<?xf64>, %y: tensor<?xf64>, %k: i64, %start: f64) -> f64 {
  %total = tgraph.scan %i < %n carries(%sum = %start : f64) {
    %exp = tgraph.exp %x : tensor<?xf64>
    %both = tgraph.add %exp, %y : tensor<?xf64>
    %term = tgraph.subtensor %both[%k] : tensor<?xf64> -> f64
    %next = tgraph.add %sum, %term : f64
    tgraph.next carries(%next : f64)
  }
  return %total : f64
}
