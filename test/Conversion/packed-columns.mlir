// RUN: tgraph-opt %s --convert-tgraph-to-linalg | FileCheck %s
// RUN: tgraph-run %s --include=lowering --function=column --arg='[[1, 2], [3, 4], [5, 6], [7, 8]]' | FileCheck %s --check-prefix=VALUES

// VALUES:      [8, 64, 216, 512]
// VALUES-NEXT: [2, 4, 6, 8]

// A column is gathered once, and not at each step.
// CHECK-LABEL: @tgraph_entry_column(
// CHECK:       scf.for
// CHECK-NOT:   strided<[2]>
// CHECK:       tgraph.mul
// CHECK:       strided<[2]>
func.func @column(%m: tensor<4x2xf64>) -> (tensor<4xf64>, tensor<4xf64>) {
  %one = tgraph.constant 1 : i64
  %three = tgraph.constant 3 : i64
  %ones = tgraph.constant dense<1.0> : tensor<4xf64>
  %column = tgraph.subtensor %m[:, %one] : tensor<4x2xf64> -> tensor<4xf64>
  %cubes = tgraph.scan %step < %three carries(%power = %ones : tensor<4xf64>) {
    %next = tgraph.mul %power, %column : tensor<4xf64>
    tgraph.next carries(%next : tensor<4xf64>)
  }
  return %cubes, %column : tensor<4xf64>, tensor<4xf64>
}

// Not if it may be large.
// CHECK-LABEL: @tgraph_entry_long_column(
// CHECK:       scf.for
// CHECK:       strided<[2]>
// CHECK:       tgraph.mul
func.func @long_column(%m: tensor<?x2xf64>, %start: tensor<?xf64>) -> tensor<?xf64> {
  %one = tgraph.constant 1 : i64
  %three = tgraph.constant 3 : i64
  %column = tgraph.subtensor %m[:, %one] : tensor<?x2xf64> -> tensor<?xf64>
  %cubes = tgraph.scan %step < %three carries(%power = %start : tensor<?xf64>) {
    %next = tgraph.mul %power, %column : tensor<?xf64>
    tgraph.next carries(%next : tensor<?xf64>)
  }
  return %cubes : tensor<?xf64>
}
