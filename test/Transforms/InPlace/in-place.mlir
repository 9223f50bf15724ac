// RUN: tgraph-opt %s --tgraph-in-place | FileCheck %s
// RUN: %check-rules %s in-place

// CHECK-LABEL: @chain(
// CHECK-NEXT:  tgraph.exp %arg0 :
// CHECK-NEXT:  tgraph.add {{.*}} {tgraph.overwrites = array<i32: 1>}
// CHECK-NEXT:  tgraph.inc_subtensor {{.*}} {tgraph.overwrites = array<i32: 0>}
// FIRES: overwritten-operand
// ARGS: [1, 2]; 1; 5
// GIVES: [1 + exp(1), 5]
func.func @chain(%v: tensor<?xf64>, %i: i64, %x: f64) -> tensor<?xf64> {
  %a = tgraph.exp %v : tensor<?xf64>
  %b = tgraph.add %v, %a : tensor<?xf64>
  %c = tgraph.inc_subtensor %b[%i] set %x : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %c : tensor<?xf64>
}

// SPARES: overwritten-operand
// ARGS: [1, 2, 3]
// GIVES: [-4, -4, -4]
func.func @read_through_a_view(%v: tensor<?xf64>) -> tensor<?xf64> {
  %back = tgraph.constant -1 : i64
  %a = tgraph.neg %v : tensor<?xf64>
  %flipped = tgraph.subtensor %a[::%back] : tensor<?xf64> -> tensor<?xf64>
  %b = tgraph.add %a, %flipped : tensor<?xf64>
  return %b : tensor<?xf64>
}

// CHECK-LABEL: @state_of_a_loop(
// CHECK:       tgraph.ifelse
// CHECK-NEXT:  tgraph.inc_subtensor {{.*}} {tgraph.overwrites = array<i32: 0>}
// CHECK:       tgraph.random {{.*}} {tgraph.overwrites = array<i32: 0, -1>}
// CHECK:       } {tgraph.overwrites = array<i32: -1, 2>}
// FIRES: overwritten-operand
// ARGS: 2; [1, 2, 3]; 4; true; 2
// GIVES: cumsum(rng.exponential(x, n)[::-1])[[1, 0, 1]] + [x, x, 3]
func.func @state_of_a_loop(%n: i64, %v: tensor<?xf64>, %rng: !tgraph.rng, %c: i1, %x: f64) -> (tensor<?xf64>, !tgraph.rng) {
  %r:2 = tgraph.scan %i < %n carries(%s = %v : tensor<?xf64>, %g = %rng : !tgraph.rng) {
    %t = tgraph.ifelse %c -> tensor<?xf64> {
      %set = tgraph.inc_subtensor %s[%i] set %x : (tensor<?xf64>, f64) -> tensor<?xf64>
      tgraph.yield %set : tensor<?xf64>
    } else {
      tgraph.yield %s : tensor<?xf64>
    }
    %h, %draw = tgraph.random "exponential"(%x) from %g : (f64) -> f64
    %u = tgraph.add %t, %draw : (tensor<?xf64>, f64) -> tensor<?xf64>
    tgraph.next carries(%u, %h : tensor<?xf64>, !tgraph.rng)
  }
  return %r#0, %r#1 : tensor<?xf64>, !tgraph.rng
}

// CHECK-LABEL: @mutable_argument(
// CHECK-NEXT:  tgraph.neg %arg0 {tgraph.overwrites = array<i32: 0>}
// FIRES: overwritten-operand
// ARGS: [1, 2]
// GIVES: -v
func.func @mutable_argument(%v: tensor<?xf64> {tgraph.mutable}) -> tensor<?xf64> {
  %a = tgraph.neg %v : tensor<?xf64>
  return %a : tensor<?xf64>
}

// SPARES: overwritten-operand
func.func @mutable_argument_before_a_check(%v: tensor<?xf64> {tgraph.mutable}, %i: i64) -> f64 {
  %a = tgraph.neg %v : tensor<?xf64>
  %b = tgraph.subtensor %a[%i] : tensor<?xf64> -> f64
  return %b : f64
}

// Lowering does not trust a plan that is out of date.
func.func @stale_plan(%v: tensor<?xf64>) -> (tensor<?xf64>, tensor<?xf64>) {
  %a = tgraph.neg %v {tgraph.overwrites = array<i32: 0>} : tensor<?xf64>
  return %a, %v : tensor<?xf64>, tensor<?xf64>
}
// RUN: tgraph-run %s --include=lowering --function=stale_plan --arg='[1, 2]' | FileCheck %s --check-prefix=STALE
// STALE:      [-1, -2]
// STALE-NEXT: [1, 2]
