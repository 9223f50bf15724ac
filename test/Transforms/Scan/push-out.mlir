// RUN: tgraph-opt %s --tgraph-scan | FileCheck %s
// RUN: %check-rules %s scan

// CHECK-LABEL: @invariant(
// CHECK-NEXT:  tgraph.exp %arg1
// CHECK-NEXT:  tgraph.scan
// FIRES: hoist-invariant
// SPARES: hoist-guarded-invariant
// ARGS: 3; 0.5
// GIVES: x * exp(x) ** n
func.func @invariant(%n: i64, %x: f64) -> f64 {
  %last = tgraph.scan %i < %n carries(%a = %x : f64) {
    %factor = tgraph.exp %x : f64
    %product = tgraph.mul %a, %factor : f64
    tgraph.next carries(%product : f64)
  }
  return %last : f64
}

// CHECK-LABEL: @invariant_that_may_raise(
// CHECK:       tgraph.ifelse
// CHECK-NEXT:  tgraph.add
// CHECK-NEXT:  tgraph.reduce
// CHECK-NEXT:  tgraph.scan
// FIRES: hoist-guarded-invariant
// SPARES: hoist-invariant
// ARGS: 2; 3; [1, 2]; [3, 4]
// GIVES: x * (v + w).sum() ** n
// ARGS: 0; 3; [1, 2]; [3]
// GIVES: 3
// ARGS: 1; 3; [1, 2]; [3]
// GIVES: ValueError
// ARGS: -1; 3; [1]; [3]
// GIVES: IndexError
// ARGS: 2; 3; [1, 2]; [-1, -2]
// GIVES: x * (v + w).sum() ** n
func.func @invariant_that_may_raise(%n: i64, %x: f64, %v: tensor<?xf64>, %w: tensor<?xf64>) -> f64 {
  %last = tgraph.scan %i < %n carries(%a = %x : f64) {
    %both = tgraph.add %v, %w : tensor<?xf64>
    %factor = tgraph.reduce %both <add over [0]> : tensor<?xf64> -> f64
    %product = tgraph.mul %a, %factor : f64
    tgraph.next carries(%product : f64)
  }
  return %last : f64
}

// CHECK-LABEL: @work_on_a_sequence(
// CHECK:       [[BLOCK:%.+]] = tgraph.constant 4096
// CHECK:       tgraph.scan
// CHECK:       tgraph.minimum {{%.+}}, [[BLOCK]]
// CHECK:       [[LOGS:%.+]] = tgraph.log {{%.+}} : tensor<?xf64>
// CHECK:       sequences([[LOG:%.+]] = [[LOGS]] : tensor<?xf64>) carries([[A:%.+]] =
// CHECK-NEXT:  tgraph.mul [[A]], [[LOG]]
// FIRES: push-out-sequence-work
// ARGS: 2; 3; [2, 5, 7]
// GIVES: x * log(xs[:n]).prod()
// ARGS: 0; 3; []
// GIVES: x
// ARGS: 4; 3; [2, 5, 7]
// GIVES: ValueError
// ARGS: -1; 3; [2, 5, 7]
// GIVES: IndexError
// ARGS: 2; 3; [1, 5, 0]
// GIVES: x * log(xs[:n]).prod()
func.func @work_on_a_sequence(%n: i64, %x: f64, %xs: tensor<?xf64>) -> f64 {
  %last = tgraph.scan %i < %n sequences(%row = %xs : tensor<?xf64>) carries(%a = %x : f64) {
    %log = tgraph.log %row : f64
    %product = tgraph.mul %a, %log : f64
    tgraph.next carries(%product : f64)
  }
  return %last : f64
}

// CHECK-LABEL: @few_steps_need_no_blocks(
// CHECK-NOT:   tgraph.scan
// CHECK:       tgraph.log {{%.+}} : tensor<3xf64>
// FIRES: push-out-sequence-work
// ARGS: 3; [2, 5, 7]
// GIVES: x * log(xs).prod()
func.func @few_steps_need_no_blocks(%x: f64, %xs: tensor<3xf64>) -> f64 {
  %n = tgraph.constant 3 : i64
  %last = tgraph.scan %i < %n sequences(%row = %xs : tensor<3xf64>) carries(%a = %x : f64) {
    %log = tgraph.log %row : f64
    %product = tgraph.mul %a, %log : f64
    tgraph.next carries(%product : f64)
  }
  return %last : f64
}

// Blocks keep the step index and the window.
// FIRES: push-out-sequence-work
// ARGS: 8192
// GIVES: [sqrt(n - 1) * (n - 1) + n, sqrt(n) * n + n + 1]
func.func @blocks(%n: i64) -> tensor<?xf64> {
  %one = tgraph.constant 1 : i64
  %steps = tgraph.add %n, %one : i64
  %count = tgraph.iota %steps : tensor<?xi64>
  %xs = tgraph.cast %count : (tensor<?xi64>) -> tensor<?xf64>
  %zero = tgraph.constant 0.0 : f64
  %unit = tgraph.constant 1.0 : f64
  %r:2 = tgraph.scan %i < %steps sequences(%row = %xs : tensor<?xf64>) carries(%a = %zero : f64)
      outputs(tensor<?xf64> last 2) {
    %root = tgraph.sqrt %row : f64
    %index = tgraph.cast %i : (i64) -> f64
    %product = tgraph.mul %root, %index : f64
    %next = tgraph.add %a, %unit : f64
    %sum = tgraph.add %product, %next : f64
    tgraph.next carries(%next : f64) rows(%sum : f64)
  }
  return %r#1 : tensor<?xf64>
}

// CHECK-LABEL: @map_and_sum(
// CHECK-NOT:   tgraph.scan
// CHECK:       tgraph.reduce
// CHECK-NOT:   tgraph.scan
// FIRES: push-out-sequence-work
// ARGS: 2; 3; [2, 5, 7]
// GIVES: 32; [4, 25]
// ARGS: 4; 3; [2, 5, 7]
// GIVES: ValueError
func.func @map_and_sum(%n: i64, %x: f64, %xs: tensor<?xf64>) -> (f64, tensor<?xf64>) {
  %r:2 = tgraph.scan %i < %n sequences(%row = %xs : tensor<?xf64>) carries(%a = %x : f64)
      outputs(tensor<?xf64>) {
    %square = tgraph.mul %row, %row : f64
    %sum = tgraph.add %a, %square : f64
    tgraph.next carries(%sum : f64) rows(%square : f64)
  }
  return %r#0, %r#1 : f64, tensor<?xf64>
}

// CHECK-LABEL: @cheap_work_stays(
// SPARES: push-out-sequence-work
func.func @cheap_work_stays(%n: i64, %x: f64, %xs: tensor<?xf64>) -> f64 {
  %last = tgraph.scan %i < %n sequences(%row = %xs : tensor<?xf64>) carries(%a = %x : f64) {
    %square = tgraph.mul %row, %row : f64
    %product = tgraph.mul %a, %square : f64
    tgraph.next carries(%product : f64)
  }
  return %last : f64
}

// CHECK-LABEL: @sum_of_outer_products(
// CHECK:       [[LOOP:%.+]]:4 = tgraph.scan
// CHECK-NOT:   outputs
// CHECK:       tgraph.ifelse
// CHECK:       tgraph.dot
// CHECK:       tgraph.next
// CHECK:       [[DOT:%.+]] = tgraph.dot
// CHECK-NEXT:  tgraph.add [[LOOP]]#0, [[DOT]]
// FIRES: push-out-accumulated-dot
// ARGS: 2; [[1, 0], [0, 1]]; [[[1], [2]], [[3], [4]]]; [[[5, 6]], [[7, 8]]]
// GIVES: [[27, 30], [38, 45]]
// ARGS: 0; [[1, 0], [0, 1]]; []; []
// GIVES: start
func.func @sum_of_outer_products(%n: i64, %start: tensor<?x?xf64>, %as: tensor<?x?x1xf64>,
                                 %bs: tensor<?x1x?xf64>) -> tensor<?x?xf64> {
  %total = tgraph.scan %i < %n sequences(%a = %as : tensor<?x?x1xf64>, %b = %bs : tensor<?x1x?xf64>)
      carries(%sum = %start : tensor<?x?xf64>) {
    %outer = tgraph.dot %a, %b : (tensor<?x1xf64>, tensor<1x?xf64>) -> tensor<?x?xf64>
    %next = tgraph.add %sum, %outer : tensor<?x?xf64>
    tgraph.next carries(%next : tensor<?x?xf64>)
  }
  return %total : tensor<?x?xf64>
}

// SPARES: push-out-accumulated-dot
func.func @small_outer_products(%n: i64, %start: tensor<2x2xf64>, %as: tensor<?x2x1xf64>,
                                %b: tensor<1x2xf64>) -> tensor<2x2xf64> {
  %total = tgraph.scan %i < %n sequences(%a = %as : tensor<?x2x1xf64>)
      carries(%sum = %start : tensor<2x2xf64>) {
    %outer = tgraph.dot %a, %b : (tensor<2x1xf64>, tensor<1x2xf64>) -> tensor<2x2xf64>
    %next = tgraph.add %sum, %outer : tensor<2x2xf64>
    tgraph.next carries(%next : tensor<2x2xf64>)
  }
  return %total : tensor<2x2xf64>
}
