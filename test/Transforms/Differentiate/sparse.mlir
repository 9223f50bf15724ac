// RUN: tgraph-opt %s --tgraph-differentiate | FileCheck %s --implicit-check-not=tgraph.matrix_entries
// RUN: %check-rules %s differentiate

!vector = tensor<?xf64>
!indices = tensor<?xi64>

// Gathers move the entries as they do the elements, so positions are merged only at the end.
// CHECK-LABEL: @differences(
// CHECK:       tgraph.merge_positions
// CHECK-NOT:   tgraph.merge_positions
// CHECK:       return
// FIRES: expand-request
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: [1, 2, 0]; [2, 1, 0]
// GIVES: [0, 1, 4, 0, 1]; [0, 0, 1, 2, 2]; [0, 2, 1, 0, 2]
// ARGS: [1, 2, 0]; [2, 1, 3]
// GIVES: IndexError
func.func @differences(%x: !vector, %index: !indices) -> (!vector, !indices, !indices) {
  %values, %rows, %columns, %height = tgraph.matrix_entries %x
      : (!vector) -> (!vector, !indices, !indices, i64) {
  ^bb0(%change: !vector):
    %y, %dy = tgraph.jvp %x along %change : (!vector, !vector) -> (!vector, !vector) {
    ^bb0(%a: !vector):
      %others = tgraph.gather %a[%index] : (!vector, !indices) -> !vector
      %products = tgraph.mul %a, %others : !vector
      tgraph.yield %products : !vector
    }
    tgraph.yield %dy : !vector
  }
  return %values, %rows, %columns : !vector, !indices, !indices
}

// A running total mixes each row, and keeps the rows apart.
// CHECK-LABEL: @blocks(
// ARGS: [[1, 2], [3, 4]]
// GIVES: [1, 0, 1, 1, 1, 0, 1, 1]; [0, 1, 0, 1, 2, 3, 2, 3]
func.func @blocks(%x: tensor<2x2xf64>) -> (!vector, !indices) {
  %values, %rows, %columns, %height = tgraph.matrix_entries %x
      : (tensor<2x2xf64>) -> (!vector, !indices, !indices, i64) {
  ^bb0(%change: tensor<2x2xf64>):
    %totals = tgraph.cumulate %change add along 1 : tensor<2x2xf64> -> tensor<2x2xf64>
    tgraph.yield %totals : tensor<2x2xf64>
  }
  return %values, %columns : !vector, !indices
}

// CHECK-LABEL: @second_slope_of_a_determinant(
// CHECK:       tgraph.sparse_inverse {{.*}} tensor<1x4xf64>
// ARGS: [2, 1, 1, 3]; [1, 0, 0, 0]
// GIVES: -outer([3, -1], [3, -1]).ravel() / 25
func.func @second_slope_of_a_determinant(%x: tensor<4xf64>, %v: tensor<4xf64>) -> tensor<4xf64> {
  %rows = tgraph.constant dense<[0, 0, 1, 1]> : tensor<4xi64>
  %columns = tgraph.constant dense<[0, 1, 0, 1]> : tensor<4xi64>
  %two = tgraph.constant 2 : i64
  %one = tgraph.constant 1.0 : f64
  %slope, %change = tgraph.jvp %x along %v
      : (tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>) {
  ^bb0(%a: tensor<4xf64>):
    %y, %gradient = tgraph.vjp %a weighted %one : (tensor<4xf64>, f64) -> (f64, tensor<4xf64>) {
    ^bb0(%b: tensor<4xf64>):
      %log = tgraph.sparse_logdet %b, %rows, %columns, %two
          : (tensor<4xf64>, tensor<4xi64>, tensor<4xi64>, i64) -> f64
      tgraph.yield %log : f64
    }
    tgraph.yield %gradient : tensor<4xf64>
  }
  return %change : tensor<4xf64>
}

// CHECK-LABEL: @one_row(
// CHECK-NOT:   tensor<{{[0-9?]+x[0-9?]+}}xf64>
// CHECK:       return
// FIRES: read-without-jacobian
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: [1, 2, 3]; -1
// GIVES: [0, 0, cos(3)]
// ARGS: [1, 2, 3]; 3
// GIVES: IndexError
func.func @one_row(%x: !vector, %i: i64) -> !vector {
  %whole = tgraph.jacobian %x : (!vector) -> tensor<?x?xf64> {
  ^bb0(%a: !vector):
    %sine = tgraph.sin %a : !vector
    tgraph.yield %sine : !vector
  }
  %row = tgraph.subtensor %whole[%i] : tensor<?x?xf64> -> !vector
  return %row : !vector
}

// CHECK-LABEL: @a_row_and_the_whole(
// SPARES: read-without-jacobian
// NOT-GREEDY: the phase has no patterns of its own
func.func @a_row_and_the_whole(%x: !vector, %i: i64) -> (!vector, tensor<?x?xf64>) {
  %whole = tgraph.jacobian %x : (!vector) -> tensor<?x?xf64> {
  ^bb0(%a: !vector):
    %sine = tgraph.sin %a : !vector
    tgraph.yield %sine : !vector
  }
  %row = tgraph.subtensor %whole[%i] : tensor<?x?xf64> -> !vector
  return %row, %whole : !vector, tensor<?x?xf64>
}

// CHECK-LABEL: @steps_that_index(
// CHECK-NOT:   tgraph.scan
// FIRES: batch-stateless-loop
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: [1, 2, 3]
// GIVES: [0, 1]
func.func @steps_that_index(%x: tensor<3xf64>) -> !indices {
  %two = tgraph.constant 2 : i64
  %zero = tgraph.constant 0.0 : f64
  %values, %rows, %columns, %height = tgraph.matrix_entries %x
      : (tensor<3xf64>) -> (!vector, !indices, !indices, i64) {
  ^bb0(%change: tensor<3xf64>):
    %read = tgraph.scan %step < %two outputs(tensor<2xf64>) {
      %own = tgraph.subtensor %change[%step] : tensor<3xf64> -> f64
      tgraph.next rows(%own : f64)
    }
    tgraph.yield %read : tensor<2xf64>
  }
  return %columns : !indices
}

// CHECK-LABEL: @steps_with_a_state(
// SPARES: batch-stateless-loop
// NOT-GREEDY: the phase has no patterns of its own
// ARGS: [1, 2, 3]
// GIVES: [0, 1, 2, 0, 1, 2]
func.func @steps_with_a_state(%x: tensor<3xf64>) -> !indices {
  %two = tgraph.constant 2 : i64
  %zero = tgraph.constant 0.0 : f64
  %values, %rows, %columns, %height = tgraph.matrix_entries %x
      : (tensor<3xf64>) -> (!vector, !indices, !indices, i64) {
  ^bb0(%change: tensor<3xf64>):
    %last, %read = tgraph.scan %step < %two carries(%earlier = %zero : f64) outputs(tensor<2xf64>) {
      %own = tgraph.subtensor %change[%step] : tensor<3xf64> -> f64
      tgraph.next carries(%own : f64) rows(%earlier : f64)
    }
    tgraph.yield %read : tensor<2xf64>
  }
  return %columns : !indices
}
