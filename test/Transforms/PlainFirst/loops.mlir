// RUN: tgraph-opt %s --tgraph-plain-first | FileCheck %s
// RUN: %check-rules %s plain-first

// CHECK-LABEL: @linear(
// CHECK-NOT:   tgraph.absorbing_mul
// CHECK:       tgraph.isnan
// CHECK:       tgraph.ifelse
// CHECK:       tgraph.absorbing_mul
// FIRES: plain-first
// ARGS: 0.5; 1.5; [2, -3]
// GIVES: (start * rate**7 * 2 + start) * rate**7 * -3 + start
// ARGS: 0.5; 1.5; [inf, 0]
// GIVES: start
// ARGS: 0.5; 0; [nan]
// GIVES: start
// ARGS: 0.5; 1.5; [0, nan]
// GIVES: nan
// ARGS: 0.5; 1.5; []
// GIVES: start
func.func @linear(%start: f64, %rate: f64, %weights: tensor<?xf64>) -> f64 {
  %n = tgraph.dim %weights[0] : tensor<?xf64>
  %last = tgraph.scan %i < %n sequences(%weight = %weights : tensor<?xf64>) carries(%x = %start : f64) {
    %p0 = tgraph.absorbing_mul %x, %rate : f64
    %p1 = tgraph.absorbing_mul %p0, %rate : f64
    %p2 = tgraph.absorbing_mul %p1, %rate : f64
    %p3 = tgraph.absorbing_mul %p2, %rate : f64
    %p4 = tgraph.absorbing_mul %p3, %weight : f64
    %p5 = tgraph.absorbing_mul %p4, %rate : f64
    %p6 = tgraph.absorbing_mul %p5, %rate : f64
    %p7 = tgraph.absorbing_mul %p6, %rate : f64
    %next = tgraph.add %p7, %start : f64
    tgraph.next carries(%next : f64)
  }
  return %last : f64
}

// The comparison would turn a NaN into a number.
// SPARES: plain-first
// ARGS: 0; 1; [inf]
// GIVES: rate
func.func @compared(%start: f64, %rate: f64, %weights: tensor<?xf64>) -> f64 {
  %n = tgraph.dim %weights[0] : tensor<?xf64>
  %last = tgraph.scan %i < %n sequences(%weight = %weights : tensor<?xf64>) carries(%x = %start : f64) {
    %p0 = tgraph.absorbing_mul %x, %rate : f64
    %p1 = tgraph.absorbing_mul %p0, %rate : f64
    %p2 = tgraph.absorbing_mul %p1, %rate : f64
    %p3 = tgraph.absorbing_mul %p2, %rate : f64
    %p4 = tgraph.absorbing_mul %p3, %weight : f64
    %p5 = tgraph.absorbing_mul %p4, %rate : f64
    %p6 = tgraph.absorbing_mul %p5, %rate : f64
    %p7 = tgraph.absorbing_mul %p6, %rate : f64
    %isSmall = tgraph.lt %p7, %rate : (f64, f64) -> i1
    %next = tgraph.select %isSmall, %rate, %start : (i1, f64, f64) -> f64
    tgraph.next carries(%next : f64)
  }
  return %last : f64
}
