// RUN: tgraph-opt %s --tgraph-pack-calls | FileCheck %s
// RUN: tgraph-opt %s --tgraph-pack-calls=max-ops=3 2>&1 | FileCheck %s --check-prefix=LONG
// RUN: tgraph-run %s --arg=0.5 --arg=2 --digits=12 | FileCheck %s --check-prefix=VALUES

// VALUES:      0.46211715726
// VALUES-NEXT: 0.999329299739
// VALUES-NEXT: 2.71645928739
// LONG:        remark: a run of more than 3 scalar ops
// LONG-NOT:    tgraph.packed
// LONG:        @one_needs_the_other

// CHECK-LABEL: @main(
// CHECK-SAME:  %[[A:.*]]: f64, %[[B:.*]]: f64)
// CHECK:       %[[SQUARE:.*]] = tgraph.mul %[[B]], %[[B]]
// CHECK:       %[[BOTH:.*]]:2 = tgraph.packed "tanh"(%[[A]], %[[SQUARE]])
// CHECK:       tgraph.exp %[[BOTH]]#1
func.func @main(%a: f64, %b: f64) -> (f64, f64, f64) {
  %first = tgraph.tanh %a : f64
  %square = tgraph.mul %b, %b : f64
  %second = tgraph.tanh %square : f64
  %exp = tgraph.exp %second : f64
  return %first, %second, %exp : f64, f64, f64
}

// CHECK-LABEL: @one_needs_the_other(
// CHECK-NOT:   tgraph.packed
func.func @one_needs_the_other(%a: f64) -> f64 {
  %first = tgraph.tanh %a : f64
  %square = tgraph.mul %first, %first : f64
  %second = tgraph.tanh %square : f64
  return %second : f64
}

// CHECK-LABEL: @read_between(
// CHECK:       tgraph.subtensor
// CHECK:       tgraph.packed "tanh"
func.func @read_between(%a: f64, %v: tensor<?xf64>, %i: i64) -> (f64, f64) {
  %first = tgraph.tanh %a : f64
  %b = tgraph.subtensor %v[%i] : tensor<?xf64> -> f64
  %second = tgraph.tanh %b : f64
  return %first, %second : f64, f64
}

// CHECK-LABEL: @read_of_a_result_between(
// CHECK-NOT:   tgraph.packed
func.func @read_of_a_result_between(%a: f64, %b: f64) -> (tensor<1xf64>, f64) {
  %first = tgraph.tanh %a : f64
  %v = tgraph.make_vector(%first) : (f64) -> tensor<1xf64>
  %second = tgraph.tanh %b : f64
  return %v, %second : tensor<1xf64>, f64
}
