// No pass moves a load past a store, although no value leads from one to the other.

// DEFINE: %{keeps-order} = FileCheck %s
// RUN: tgraph-opt %s --tgraph-fusion --tgraph-post-fusion | %{keeps-order}
// RUN: tgraph-opt %s --tgraph-tile | %{keeps-order}
// RUN: tgraph-opt %s --tgraph-scan | %{keeps-order}
// RUN: tgraph-opt %s --tgraph-reroll=min-ops=1 | %{keeps-order}
// RUN: tgraph-opt %s --tgraph-inline --tgraph-adopt --tgraph-merge --tgraph-useless \
// RUN:   --tgraph-canonicalize --tgraph-stabilize --tgraph-data --tgraph-differentiate \
// RUN:   --tgraph-expand --tgraph-structure --tgraph-routines --tgraph-scan --tgraph-hoist-guards \
// RUN:   --tgraph-blas --tgraph-specialize --tgraph-uncanonicalize --tgraph-scalarize \
// RUN:   --tgraph-precompute --tgraph-reroll --tgraph-fusion --tgraph-post-fusion --tgraph-tile \
// RUN:   --tgraph-in-place | %{keeps-order}

// CHECK-LABEL: @sums(
// CHECK:       memref.store
// CHECK:       memref.load
func.func @sums(%m: memref<f64>, %x: tensor<?xf64>) -> f64 {
  %waves = tgraph.sin %x : tensor<?xf64>
  %sum = tgraph.reduce %waves <add over [0]> : tensor<?xf64> -> f64
  memref.store %sum, %m[] : memref<f64>
  %read = memref.load %m[] : memref<f64>
  %scaled = tgraph.mul %x, %read : (tensor<?xf64>, f64) -> tensor<?xf64>
  %grown = tgraph.exp %scaled : tensor<?xf64>
  %total = tgraph.reduce %grown <add over [0]> : tensor<?xf64> -> f64
  return %total : f64
}

// CHECK-LABEL: @loops(
// CHECK:       memref.store
// CHECK:       memref.load
func.func @loops(%m: memref<f64>, %n: i64, %start: f64) -> f64 {
  %first = tgraph.scan %i < %n carries(%a = %start : f64) {
    %next = tgraph.sin %a : f64
    tgraph.next carries(%next : f64)
  }
  memref.store %first, %m[] : memref<f64>
  %read = memref.load %m[] : memref<f64>
  %second = tgraph.scan %i < %n carries(%b = %read : f64) {
    %next = tgraph.cos %b : f64
    tgraph.next carries(%next : f64)
  }
  return %second : f64
}

// CHECK-LABEL: @scatter(
// CHECK:       memref.store
// CHECK:       memref.load
func.func @scatter(%m: memref<f64>, %x: tensor<?xf64>, %at: tensor<?xi64>, %n: i64) -> tensor<?xf64> {
  %terms = tgraph.elemwise %x : (tensor<?xf64>) -> tensor<?xf64> {
  ^bb0(%a: f64):
    %b = tgraph.sin %a : f64
    tgraph.yield %b : f64
  }
  %one = tgraph.constant 1.0 : f64
  memref.store %one, %m[] : memref<f64>
  %read = memref.load %m[] : memref<f64>
  %table = tgraph.alloc %read to [%n] : f64 -> tensor<?xf64>
  %sums = tgraph.scatter %table[%at] add %terms : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return %sums : tensor<?xf64>
}
