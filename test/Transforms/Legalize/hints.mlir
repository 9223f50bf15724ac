// RUN: tgraph-opt %s --tgraph-legalize | FileCheck %s
// The pass that checks changes nothing.
// RUN: tgraph-opt %s -o %t.mlir
// RUN: tgraph-opt %s --tgraph-legality | diff %t.mlir -
// RUN: %check-rules %s legalize

// CHECK-LABEL: @hint(
// CHECK-NEXT:  return %arg0
// FIRES: drop-shape-hint
// ALWAYS: drop-shape-hint
// ARGS: [1, 2]; 2
// GIVES: [1, 2]
func.func @hint(%v: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %hinted = tgraph.shape_hint %v is [%n] : tensor<?xf64> -> tensor<?xf64>
  return %hinted : tensor<?xf64>
}

// ARGS: [1, 2]; 3
// GIVES: KeyError
func.func @assertion(%v: tensor<?xf64>, %n: i64) -> tensor<?xf64> {
  %checked = tgraph.specify_shape %v axes [0] are [%n] else "KeyError" : tensor<?xf64> -> tensor<?xf64>
  return %checked : tensor<?xf64>
}
