// RUN: tgraph-opt %s --tgraph-tile | tgraph-opt | FileCheck %s
// RUN: %check-rules %s tile

!matrix = tensor<?x?xf64>
!vector = tensor<?xf64>

// CHECK-LABEL: @along_rows(
// CHECK:       tgraph.scan {{.*}} sequences([[ROW:%.+]] = %arg0 :
// CHECK:       tgraph.scan {{.*}} sequences({{%.+}} = [[ROW]] :
// CHECK-NEXT:  tgraph.add {{.*}} : f64
// FIRES: totals-by-rows
// ARGS: [[1, 2, 4], [8, 16, 32]]; 0.5
// GIVES: x.cumsum(axis=1).T + first
func.func @along_rows(%x: !matrix, %first: f64) -> !matrix {
  %c0 = tgraph.constant 0 : i64
  %columns = tgraph.dimshuffle %x [1, 0] : !matrix -> !matrix
  %height = tgraph.dim %x[0] : !matrix
  %width = tgraph.dim %x[1] : !matrix
  %start = tgraph.alloc %first to [%height] : f64 -> !vector
  %none = tgraph.subtensor %columns[:%c0] : !matrix -> tensor<0x?xf64>
  %last, %all = tgraph.scan %step < %width sequences(%column = %columns : !matrix)
      carries(%total = %start : !vector) outputs(!matrix after %none : tensor<0x?xf64>) {
    %next = tgraph.elemwise %total, %column : (!vector, !vector) -> !vector {
    ^bb0(%a: f64, %b: f64):
      %sum = tgraph.add %a, %b : f64
      tgraph.yield %sum : f64
    }
    tgraph.next carries(%next : !vector) rows(%next : !vector)
  }
  return %all : !matrix
}

// SPARES: totals-by-rows
// ARGS: [[1, 2, 4], [8, 16, 32]]; 0.5; 2
// GIVES: x[:, :width].cumsum(axis=1).T + first
func.func @some_columns(%x: !matrix, %first: f64, %width: i64) -> !matrix {
  %c0 = tgraph.constant 0 : i64
  %columns = tgraph.dimshuffle %x [1, 0] : !matrix -> !matrix
  %height = tgraph.dim %x[0] : !matrix
  %start = tgraph.alloc %first to [%height] : f64 -> !vector
  %none = tgraph.subtensor %columns[:%c0] : !matrix -> tensor<0x?xf64>
  %last, %all = tgraph.scan %step < %width sequences(%column = %columns : !matrix)
      carries(%total = %start : !vector) outputs(!matrix after %none : tensor<0x?xf64>) {
    %next = tgraph.elemwise %total, %column : (!vector, !vector) -> !vector {
    ^bb0(%a: f64, %b: f64):
      %sum = tgraph.add %a, %b : f64
      tgraph.yield %sum : f64
    }
    tgraph.next carries(%next : !vector) rows(%next : !vector)
  }
  return %all : !matrix
}
