// RUN: tgraph-opt %s --tgraph-precompute | FileCheck %s
// RUN: %check-rules %s precompute

!vector = tensor<?xf64>
!indices = tensor<?xi64>

// CHECK-LABEL: @indices_as_arguments(
// CHECK:       tgraph.once while_same %arg1, %arg2
// CHECK:         "merge_positions"
// CHECK:         tgraph.subtensor
// CHECK:       }
// CHECK:       tgraph.scatter
// FIRES: remembered-pattern
// ARGS: [1, 2, 4]; [1, 0, 1]; 2
// GIVES: [2, 5]; [0, 1]
func.func @indices_as_arguments(%x: !vector, %i: !indices, %n: i64) -> (!vector, !indices) {
  %rows, %columns, %places, %count = tgraph.routine "merge_positions"(%i, %i, %n, %n)
      : (!indices, !indices, i64, i64) -> (!indices, !indices, !indices, i64)
  %used = tgraph.subtensor %rows[:%count] : !indices -> !indices
  %zero = tgraph.constant 0.0 : f64
  %zeros = tgraph.alloc %zero to [%count] : f64 -> !vector
  %sums = tgraph.scatter %zeros[%places] add %x : (!vector, !vector, !indices) -> !vector
  return %sums, %used : !vector, !indices
}

// CHECK-LABEL: @other_work_on_indices(
// CHECK-NOT:   tgraph.once
// CHECK:       return
// SPARES: remembered-pattern
func.func @other_work_on_indices(%i: !indices) -> !indices {
  %one = tgraph.constant 1 : i64
  %next = tgraph.add %i, %one : (!indices, i64) -> !indices
  %sorted = tgraph.routine "sort"(%next) : (!indices) -> !indices
  return %sorted : !indices
}

// CHECK-LABEL: @a_loop_on_constants(
// CHECK:       tgraph.once -> f64 {
// CHECK:         tgraph.scan
// FIRES: precomputed-value
// ARGS: 2
// GIVES: x * scipy.optimize.fixed_point(cos, 1, xtol=1e-15)
func.func @a_loop_on_constants(%x: f64) -> f64 {
  %n = tgraph.constant 5000 : i64
  %one = tgraph.constant 1.0 : f64
  %last = tgraph.scan %step < %n carries(%y = %one : f64) {
    %next = tgraph.cos %y : f64
    tgraph.next carries(%next : f64)
  }
  %product = tgraph.mul %x, %last : f64
  return %product : f64
}

// CHECK-LABEL: @a_loop_that_reads_an_argument(
// CHECK-NOT:   tgraph.once
// SPARES: precomputed-value
func.func @a_loop_that_reads_an_argument(%x: f64) -> f64 {
  %n = tgraph.constant 5000 : i64
  %one = tgraph.constant 1.0 : f64
  %last = tgraph.scan %step < %n carries(%y = %one : f64) {
    %next = tgraph.mul %x, %y : f64
    tgraph.next carries(%next : f64)
  }
  return %last : f64
}
