// RUN: tgraph-opt %s --convert-tgraph-to-linalg | FileCheck %s
// RUN: tgraph-run %s --include=lowering --function=short_rows --arg='[1, 2]' --arg='[[0, 1, 3]]' | FileCheck %s --check-prefix=VALUES

// VALUES: [3, 1, -3]

// A temporary with short rows is stored by columns, and its loops run down them.
// CHECK-LABEL: @tgraph_entry_short_rows(
// CHECK:       linalg.generic {{.*}} outs({{.*}} : memref<3x?xf64, strided<[?, 1]>>)
func.func @short_rows(%x: tensor<?xf64>, %y: tensor<1x3xf64>) -> tensor<3xf64> {
  %three = tgraph.constant 3 : i64
  %n = tgraph.dim %x[0] : tensor<?xf64>
  %column = tgraph.dimshuffle %x [0, x] : tensor<?xf64> -> tensor<?x1xf64>
  %xs = tgraph.broadcast %column axes [1] to [%three] : tensor<?x1xf64> -> tensor<?x3xf64>
  %ys = tgraph.broadcast %y axes [0] to [%n] : tensor<1x3xf64> -> tensor<?x3xf64>
  %gaps = tgraph.sub %xs, %ys : tensor<?x3xf64>
  %sums = tgraph.reduce %gaps <add over [0]> : tensor<?x3xf64> -> tensor<3xf64>
  return %sums : tensor<3xf64>
}

// Not if an input is in C order.
// CHECK-LABEL: @tgraph_entry_from_rows(
// CHECK-NOT:   memref<3x?xf64
func.func @from_rows(%m: tensor<?x3xf64>) -> tensor<3xf64> {
  %exps = tgraph.exp %m : tensor<?x3xf64>
  %sums = tgraph.reduce %exps <add over [0]> : tensor<?x3xf64> -> tensor<3xf64>
  return %sums : tensor<3xf64>
}

// A tile writes its rows of a result in place, but not its part of a sum.
// CHECK-LABEL: @tgraph_region_tiled_0(
// CHECK:       llvm.call @tgraph_allocate_stacked(
// CHECK-NOT:   llvm.call @tgraph_allocate_stacked(
func.func @tiled(%m: tensor<?x?xf64>, %n: i64) -> (tensor<?x?xf64>, tensor<?xf64>) {
  %both:2 = tgraph.tiles of %n tasks of %n split(%m : tensor<?x?xf64>) reduce [<add>]
      -> tensor<?x?xf64>, tensor<?xf64> {
  ^bb0(%tile: tensor<?x?xf64>):
    %negated = tgraph.neg %tile : tensor<?x?xf64>
    %sums = tgraph.reduce %tile <add over [0]> : tensor<?x?xf64> -> tensor<?xf64>
    tgraph.yield %negated, %sums : tensor<?x?xf64>, tensor<?xf64>
  }
  return %both#0, %both#1 : tensor<?x?xf64>, tensor<?xf64>
}

// RUN: tgraph-run %s --function=tiled --arg='[[1], [2], [3]]' --arg=1 | FileCheck %s --check-prefix=TILED
// TILED:      {{\[}}[-1], [-2], [-3]]
// TILED-NEXT: [6]
