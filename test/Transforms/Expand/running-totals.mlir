// RUN: tgraph-opt %s --tgraph-expand | FileCheck %s
// RUN: tgraph-opt %s --tgraph-expand=for-device | FileCheck %s --check-prefix=DEVICE
// RUN: %check-rules %s expand

!matrix = tensor<?x?xf64>

// CHECK-LABEL:  @along_rows(
// CHECK:        tgraph.scan
// CHECK:        tgraph.scan
// CHECK-NEXT:   tgraph.add {{.*}} : f64
// DEVICE-LABEL: @along_rows(
// DEVICE:       tgraph.scan
// DEVICE-NEXT:  tgraph.add {{.*}} : tensor<?xf64>
// FIRES: totals-by-rows
// ARGS: [[1, 2, 4], [8, 16, 32]]
// GIVES: x.cumsum(axis=1)
// ARGS: [[], []]
// GIVES: x
func.func @along_rows(%x: !matrix) -> !matrix {
  %y = tgraph.cumulate %x add along 1 : !matrix -> !matrix
  return %y : !matrix
}

// FIRES: totals-by-rows
// ARGS: [[[1, 0, 3], [-1, 5, 2]]]
// GIVES: maximum.accumulate(x, axis=2)
func.func @three_axes(%x: tensor<?x2x3xi32>) -> tensor<?x2x3xi32> {
  %y = tgraph.cumulate %x maximum along 2 : tensor<?x2x3xi32> -> tensor<?x2x3xi32>
  return %y : tensor<?x2x3xi32>
}

// FIRES: totals-by-slices
// ALWAYS: totals-by-slices
// SPARES: totals-by-rows
// ARGS: [[1, 2, 4], [8, 16, 32]]
// GIVES: x.cumprod(axis=0)
func.func @down_columns(%x: !matrix) -> !matrix {
  %y = tgraph.cumulate %x mul along 0 : !matrix -> !matrix
  return %y : !matrix
}

// SPARES: totals-by-rows
// ARGS: [[1, 2, 4], [8, 16, 32]]
// GIVES: x.cumsum(axis=1)
func.func @small(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %y = tgraph.cumulate %x add along 1 : tensor<2x3xf64> -> tensor<2x3xf64>
  return %y : tensor<2x3xf64>
}
