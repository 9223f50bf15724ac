// A type may be refined, but an op of another dialect goes on seeing the one it had.

// RUN: tgraph-opt %s --tgraph-merge | FileCheck %s
// RUN: tgraph-opt %s --tgraph-canonicalize --tgraph-stabilize --tgraph-scalarize | FileCheck %s

func.func private @callee(%x: tensor<?xf64>) -> tensor<?xf64> {
  return %x : tensor<?xf64>
}

// CHECK-LABEL: @call(
// CHECK:       tgraph.alloc {{.*}} -> tensor<3xf64>
// CHECK:       call @callee(%{{.+}}) : (tensor<?xf64>)
func.func @call(%x: f64) -> tensor<?xf64> {
  %n = tgraph.constant 3 : i64
  %v = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
  %y = call @callee(%v) : (tensor<?xf64>) -> tensor<?xf64>
  return %y : tensor<?xf64>
}

// CHECK-LABEL: @yield(
// CHECK:       tgraph.alloc {{.*}} -> tensor<3xf64>
// CHECK:       scf.yield %{{.+}} : tensor<?xf64>
func.func @yield(%x: f64, %c: i1, %w: tensor<?xf64>) -> tensor<?xf64> {
  %n = tgraph.constant 3 : i64
  %r = scf.if %c -> tensor<?xf64> {
    %v = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
    scf.yield %v : tensor<?xf64>
  } else {
    scf.yield %w : tensor<?xf64>
  }
  return %r : tensor<?xf64>
}
