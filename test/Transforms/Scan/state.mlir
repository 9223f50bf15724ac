// RUN: tgraph-opt %s --tgraph-scan | FileCheck %s
// RUN: %check-rules %s scan

// CHECK-LABEL: @dead_state(
// CHECK-NEXT:  tgraph.scan {{%.+}} < %arg0 carries({{%[a-z0-9]+}} = %arg1 : f64) {
// CHECK-NOT:   tgraph.add
// FIRES: drop-dead-state
// ARGS: 2; 3; [1, 2]
// GIVES: x ** 4
// ARGS: 2; 0; [1, 2]
// GIVES: x ** 4
func.func @dead_state(%n: i64, %x: f64, %xs: tensor<?xf64>) -> f64 {
  %live, %dead, %trace = tgraph.scan %i < %n sequences(%row = %xs : tensor<?xf64>)
      carries(%a = %x : f64, %b = %x : f64) outputs(tensor<?xf64>) {
    %square = tgraph.mul %a, %a : f64
    %sum = tgraph.add %b, %row : f64
    tgraph.next carries(%square, %sum : f64, f64) rows(%sum : f64)
  }
  return %live : f64
}

// CHECK-LABEL: @constant_carry(
// CHECK-NEXT:  carries([[A:%[a-z0-9]+]] = %arg1 : f64) {
// CHECK-NEXT:  tgraph.mul [[A]], %arg2
// FIRES: forward-constant-carry
// ARGS: 2; 3; 5
// GIVES: x * y * y; y
// ARGS: 2; 3; 0
// GIVES: x * y * y; y
func.func @constant_carry(%n: i64, %x: f64, %y: f64) -> (f64, f64) {
  %r:2 = tgraph.scan %i < %n carries(%a = %x : f64, %b = %y : f64) {
    %product = tgraph.mul %a, %b : f64
    tgraph.next carries(%product, %b : f64, f64)
  }
  return %r#0, %r#1 : f64, f64
}

// The second carry is read only by the first, and changes only at the first step.
// SPARES: drop-dead-state
// SPARES: forward-constant-carry
func.func @carry_that_settles(%n: i64, %x: f64, %y: f64) -> f64 {
  %r:2 = tgraph.scan %i < %n carries(%a = %x : f64, %b = %y : f64) {
    %product = tgraph.mul %a, %b : f64
    tgraph.next carries(%product, %x : f64, f64)
  }
  return %r#0 : f64
}

// CHECK-LABEL: @congruent_carries(
// CHECK-NEXT:  [[R:%[0-9]+]]:2 = tgraph.scan {{.*}} carries({{%[a-z0-9]+}} = %arg1 : f64) outputs(tensor<?xf64>) {
// CHECK:       return [[R]]#0, [[R]]#0, [[R]]#1, [[R]]#1
// FIRES: merge-congruent-values
// ARGS: 3; 0.5
// GIVES: 4 * x; 4 * x; arange(2, 5) * x; arange(2, 5) * x
func.func @congruent_carries(%n: i64, %x: f64) -> (f64, f64, tensor<?xf64>, tensor<?xf64>) {
  %r:4 = tgraph.scan %i < %n carries(%a = %x : f64, %b = %x : f64) outputs(tensor<?xf64>, tensor<?xf64>) {
    %p = tgraph.add %b, %x : f64
    %q = tgraph.add %x, %a : f64
    tgraph.next carries(%p, %q : f64, f64) rows(%p, %q : f64, f64)
  }
  return %r#0, %r#1, %r#2, %r#3 : f64, f64, tensor<?xf64>, tensor<?xf64>
}

// The first two start alike, and differ only from the second step on.
// SPARES: merge-congruent-values
// ARGS: 2; 1; 2
// GIVES: y; sin(x)
func.func @carries_that_drift_apart(%n: i64, %x: f64, %y: f64) -> (f64, f64) {
  %r:4 = tgraph.scan %i < %n carries(%a = %x : f64, %b = %x : f64, %c = %x : f64, %d = %x : f64) {
    %sin = tgraph.sin %d : f64
    tgraph.next carries(%c, %d, %y, %sin : f64, f64, f64, f64)
  }
  return %r#0, %r#1 : f64, f64
}

// CHECK-LABEL: @siblings(
// CHECK:       tgraph.scan
// CHECK-NOT:   tgraph.scan
// CHECK:       return
// FIRES: merge-sibling-loops
// ARGS: 3; 0.5
// GIVES: -sin(sin(sin(x))); cos(cos(cos(x)))
func.func @siblings(%n: i64, %x: f64) -> (f64, f64) {
  %first = tgraph.scan %i < %n carries(%a = %x : f64) {
    %sin = tgraph.sin %a : f64
    tgraph.next carries(%sin : f64)
  }
  %between = tgraph.neg %first : f64
  %second = tgraph.scan %i < %n carries(%a = %x : f64) {
    %cos = tgraph.cos %a : f64
    tgraph.next carries(%cos : f64)
  }
  return %between, %second : f64, f64
}

// CHECK-LABEL: @one_feeds_the_other(
// SPARES: merge-sibling-loops
func.func @one_feeds_the_other(%n: i64, %x: f64) -> f64 {
  %first = tgraph.scan %i < %n carries(%a = %x : f64) {
    %sin = tgraph.sin %a : f64
    tgraph.next carries(%sin : f64)
  }
  %second = tgraph.scan %i < %n carries(%a = %x : f64) {
    %sum = tgraph.add %a, %first : f64
    tgraph.next carries(%sum : f64)
  }
  return %second : f64
}

// CHECK-LABEL: @nothing_varies(
// CHECK-NOT:   tgraph.scan
// CHECK:       return
// FIRES: forward-uniform-sequence
// FIRES: broadcast-invariant-output
// ARGS: 2; [[1, 2]]
// GIVES: x * row.repeat(3, 0)
func.func @nothing_varies(%x: f64, %row: tensor<1x?xf64>) -> tensor<?x?xf64> {
  %c3 = tgraph.constant 3 : i64
  %fill = tgraph.alloc %x to [%c3] : f64 -> tensor<3xf64>
  %rows = tgraph.broadcast %row axes [0] to [%c3] : tensor<1x?xf64> -> tensor<3x?xf64>
  %all = tgraph.scan %i < %c3 sequences(%a = %fill : tensor<3xf64>, %b = %rows : tensor<3x?xf64>)
      outputs(tensor<?x?xf64>) {
    %product = tgraph.mul %a, %b : (f64, tensor<?xf64>) -> tensor<?xf64>
    tgraph.next rows(%product : tensor<?xf64>)
  }
  return %all : tensor<?x?xf64>
}

// SPARES: forward-uniform-sequence
// SPARES: broadcast-invariant-output
// ARGS: 2; 4
// GIVES: ValueError
func.func @may_be_too_short(%x: f64, %n: i64) -> (tensor<?xf64>, tensor<?xf64>) {
  %c3 = tgraph.constant 3 : i64
  %fill = tgraph.alloc %x to [%c3] : f64 -> tensor<3xf64>
  %all:2 = tgraph.scan %i < %n sequences(%a = %fill : tensor<3xf64>) outputs(tensor<?xf64>, tensor<?xf64>) {
    tgraph.next rows(%a, %x : f64, f64)
  }
  return %all#0, %all#1 : tensor<?xf64>, tensor<?xf64>
}
