// RUN: tgraph-opt %s --tgraph-canonicalize | FileCheck %s
// RUN: %check-rules %s canonicalize

// CHECK-LABEL: @unused_results(
// CHECK-NEXT:  [[R:%[0-9]+]]:2 = tgraph.scan {{.*}} carries({{%[a-z0-9]+}} = %arg1 : f64) outputs(tensor<?xf64>) {
// CHECK-NOT:   tgraph.sin
// CHECK:       return [[R]]#0, [[R]]#1
// FIRES: unused-loop-results
// ARGS: 3; 1
// GIVES: 8 * x; [2 * x, 4 * x, 8 * x]
func.func @unused_results(%n: i64, %x: f64) -> (f64, tensor<?xf64>) {
  %r:4 = tgraph.scan %i < %n carries(%last = %x : f64, %a = %x : f64) outputs(tensor<?xf64>, tensor<?xf64>) {
    %sine = tgraph.sin %a : f64
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%sine, %twice : f64, f64) rows(%sine, %twice : f64, f64)
  }
  return %r#1, %r#3 : f64, tensor<?xf64>
}

// SPARES: unused-loop-results
func.func @carry_that_the_body_reads(%n: i64, %x: f64) -> tensor<?xf64> {
  %r:2 = tgraph.scan %i < %n carries(%a = %x : f64) outputs(tensor<?xf64>) {
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%twice : f64) rows(%twice : f64)
  }
  return %r#1 : tensor<?xf64>
}
