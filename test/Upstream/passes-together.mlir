// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --canonicalize --sccp --loop-invariant-code-motion --remove-dead-values --canonicalize -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// CHECK-LABEL: @main(
// CHECK-NEXT:  [[ONE:%.+]] = tgraph.constant 1.0
// CHECK-NEXT:  tgraph.exp %arg1
// CHECK-NEXT:  [[R:%.+]] = tgraph.scan {{.*}} carries({{%[a-z0-9]+}} = %arg1 : f64) {
// CHECK-NEXT:  tgraph.add
// CHECK-NEXT:  tgraph.next
// CHECK:       return %arg1, [[ONE]], [[R]], %arg2
// ARGS: 3; 0.5; [[1, 2, 3]]
// GIVES: x; 1; x + 3 * exp(x); m
// ARGS: 0; 0.5; [[1], [2]]
// GIVES: x; 1; x; m
func.func @main(%n: i64, %x: f64, %m: tensor<?x?xf64>) -> (f64, f64, f64, tensor<?x?xf64>) {
  %one = tgraph.constant 1.0 : f64
  %true = tgraph.constant true
  %same = tgraph.mul %x, %one : f64
  %b = tgraph.ifelse %true -> f64 {
    tgraph.yield %one : f64
  } else {
    tgraph.yield %x : f64
  }
  %r, %dead = tgraph.scan %i < %n carries(%a = %x : f64, %d = %x : f64) {
    %e = tgraph.exp %x : f64
    %s = tgraph.add %a, %e : f64
    %t = tgraph.sin %d : f64
    tgraph.next carries(%s, %t : f64, f64)
  }
  %t1 = tgraph.dimshuffle %m [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  %t2 = tgraph.dimshuffle %t1 [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %same, %b, %r, %t2 : f64, f64, f64, tensor<?x?xf64>
}

// CHECK-LABEL: @in_scf(
// CHECK:       tgraph.exp
// CHECK-NEXT:  scf.for
// ARGS: 3; 0.5
// GIVES: x + 3 * exp(x)
func.func @in_scf(%n: i64, %x: f64) -> f64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> f64 : i64 {
    %e = tgraph.exp %x : f64
    %s = tgraph.add %a, %e : f64
    scf.yield %s : f64
  }
  return %r : f64
}
