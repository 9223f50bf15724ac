// RUN: tgraph-opt %s --tgraph-scan | FileCheck %s
// RUN: %check-rules %s scan

// CHECK-LABEL: @last_row(
// CHECK-NEXT:  [[LAST:%.+]] = tgraph.scan {{.*}} carries({{%[a-z0-9]+}} = %arg1 : f64) {
// CHECK:       return [[LAST]]
// FIRES: shorten-trace
// ARGS: 3; 1
// GIVES: x * 2 ** n
// ARGS: 0; 1
// GIVES: x
func.func @last_row(%n: i64, %x: f64) -> f64 {
  %c-1 = tgraph.constant -1 : i64
  %first = tgraph.make_vector(%x) : (f64) -> tensor<1xf64>
  %last, %trace = tgraph.scan %i < %n carries(%a = %x : f64)
      outputs(tensor<?xf64> after %first : tensor<1xf64>) {
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%twice : f64) rows(%twice : f64)
  }
  %read = tgraph.subtensor %trace[%c-1] : tensor<?xf64> -> f64
  return %read : f64
}

// CHECK-LABEL: @last_rows(
// CHECK:       outputs({{.*}} last 3) {
// FIRES: shorten-trace
// ARGS: 1; 1
// GIVES: [x, 2 * x]
// ARGS: 20; 1
// GIVES: x * 2 ** arange(18, 21)
func.func @last_rows(%n: i64, %x: f64) -> tensor<?xf64> {
  %c-3 = tgraph.constant -3 : i64
  %first = tgraph.make_vector(%x) : (f64) -> tensor<1xf64>
  %last, %trace = tgraph.scan %i < %n carries(%a = %x : f64)
      outputs(tensor<?xf64> after %first : tensor<1xf64>) {
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%twice : f64) rows(%twice : f64)
  }
  %read = tgraph.subtensor %trace[%c-3:] : tensor<?xf64> -> tensor<?xf64>
  return %read : tensor<?xf64>
}

// CHECK-LABEL: @all_but_the_prefix(
// CHECK:       [[R:%[0-9]+]]:2 = tgraph.scan {{.*}} : tensor<0xf64>) {
// CHECK:       return [[R]]#1
// FIRES: shorten-trace
// ARGS: 3; 1
// GIVES: x * 2 ** arange(1, 4)
// ARGS: 0; 1
// GIVES: []
func.func @all_but_the_prefix(%n: i64, %x: f64) -> tensor<?xf64> {
  %c1 = tgraph.constant 1 : i64
  %first = tgraph.make_vector(%x) : (f64) -> tensor<1xf64>
  %last, %trace = tgraph.scan %i < %n carries(%a = %x : f64)
      outputs(tensor<?xf64> after %first : tensor<1xf64>) {
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%twice : f64) rows(%twice : f64)
  }
  %read = tgraph.subtensor %trace[%c1:] : tensor<?xf64> -> tensor<?xf64>
  return %read : tensor<?xf64>
}

// CHECK-LABEL: @first_rows(
// CHECK:       [[STEPS:%.+]] = tgraph.minimum %arg0, %c2
// CHECK:       tgraph.scan {{%.+}} < [[STEPS]]
// FIRES: shorten-steps
// ARGS: 9; 1
// GIVES: [x, 2 * x, 4 * x]
// ARGS: 1; 1
// GIVES: [x, 2 * x]
// ARGS: -1; 1
// GIVES: IndexError
func.func @first_rows(%n: i64, %x: f64) -> tensor<?xf64> {
  %c3 = tgraph.constant 3 : i64
  %first = tgraph.make_vector(%x) : (f64) -> tensor<1xf64>
  %last, %trace = tgraph.scan %i < %n carries(%a = %x : f64)
      outputs(tensor<?xf64> after %first : tensor<1xf64>) {
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%twice : f64) rows(%twice : f64)
  }
  %read = tgraph.subtensor %trace[:%c3] : tensor<?xf64> -> tensor<?xf64>
  return %read : tensor<?xf64>
}

// CHECK-LABEL: @length_after_a_stop(
// CHECK-NOT:   outputs
// CHECK:       return
// FIRES: shorten-trace
// ARGS: 1000000000000; 1; 100
// GIVES: 8
func.func @length_after_a_stop(%n: i64, %x: f64, %limit: f64) -> i64 {
  %first = tgraph.make_vector(%x) : (f64) -> tensor<1xf64>
  %last, %trace = tgraph.scan %i < %n carries(%a = %x : f64)
      outputs(tensor<?xf64> after %first : tensor<1xf64>) {
    %twice = tgraph.add %a, %a : f64
    %done = tgraph.lt %limit, %twice : (f64, f64) -> i1
    tgraph.next carries(%twice : f64) rows(%twice : f64) until %done
  }
  %read = tgraph.dim %trace[0] : tensor<?xf64>
  return %read : i64
}

// CHECK-LABEL: @all_but_the_end(
// SPARES: shorten-trace
// SPARES: shorten-steps
func.func @all_but_the_end(%n: i64, %x: f64) -> tensor<?xf64> {
  %c-1 = tgraph.constant -1 : i64
  %first = tgraph.make_vector(%x) : (f64) -> tensor<1xf64>
  %last, %trace = tgraph.scan %i < %n carries(%a = %x : f64)
      outputs(tensor<?xf64> after %first : tensor<1xf64>) {
    %twice = tgraph.add %a, %a : f64
    tgraph.next carries(%twice : f64) rows(%twice : f64)
  }
  %read = tgraph.subtensor %trace[:%c-1] : tensor<?xf64> -> tensor<?xf64>
  return %read : tensor<?xf64>
}
