// RUN: tgraph-opt %s --tgraph-data | FileCheck %s
// RUN: %check-rules %s data

!data = tensor<?xf64>
!flags = tensor<?xi1>
!table = tensor<?x?xf64>

// CHECK-LABEL: @censored(
// CHECK:       [[FEW:%.+]] = tgraph.gather
// CHECK:       tgraph.gammainc %{{.+}}, [[FEW]]
// CHECK:       tgraph.scatter
// FIRES: chosen-arm
// ARGS: [0.5, 0.25, 4]; [true, false, true]
// GIVES: where(cut, [mpmath.gammainc(2, 0, t, regularized=True) for t in x], x * x)
// ARGS: [0.5, 0]; [false, false]
// GIVES: x * x
// ARGS: []; []
// GIVES: []
// ARGS: [0.5, 0.25]; [true, false, true]
// GIVES: ValueError
func.func @censored(%x: !data, %cut: !flags {tgraph.fixed}) -> !data {
  %two = tgraph.constant 2.0 : f64
  %tail = tgraph.gammainc %two, %x : (f64, !data) -> !data
  %square = tgraph.mul %x, %x : !data
  %y = tgraph.select %cut, %tail, %square : (!flags, !data, !data) -> !data
  return %y : !data
}

// The arm that is not chosen is outside its domain, or at its pole.
// FIRES: chosen-arm
// ARGS: [[0.5, -1], [0, 3]]; [[false, true], [true, false]]
// GIVES: [[mpmath.gammainc(2, 0, x[0, 0], regularized=True), x[0, 1]], [x[1, 0], mpmath.gammainc(2, 0, x[1, 1], regularized=True)]]
func.func @second_arm_of_a_matrix(%x: !table, %seen: tensor<?x?xi1> {tgraph.fixed}) -> !table {
  %two = tgraph.constant 2.0 : f64
  %share = tgraph.gammainc %two, %x : (f64, !table) -> !table
  %y = tgraph.select %seen, %x, %share : (tensor<?x?xi1>, !table, !table) -> !table
  return %y : !table
}

// SPARES: chosen-arm
func.func @choice_that_may_change(%x: !data, %cut: !flags) -> !data {
  %two = tgraph.constant 2.0 : f64
  %tail = tgraph.gammainc %two, %x : (f64, !data) -> !data
  %y = tgraph.select %cut, %tail, %x : (!flags, !data, !data) -> !data
  return %y : !data
}

// SPARES: chosen-arm
func.func @cheap_or_shared_arms(%x: !data, %cut: !flags {tgraph.fixed}) -> (!data, !data) {
  %two = tgraph.constant 2.0 : f64
  %tail = tgraph.gammainc %two, %x : (f64, !data) -> !data
  %square = tgraph.mul %x, %x : !data
  %y = tgraph.select %cut, %tail, %square : (!flags, !data, !data) -> !data
  return %y, %tail : !data, !data
}
