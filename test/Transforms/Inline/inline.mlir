// RUN: tgraph-opt %s --tgraph-inline --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT:  @square
// CHECK:      @main
// CHECK-NEXT: [[ONCE:%.+]] = tgraph.mul %arg0, %arg0
// CHECK-NEXT: tgraph.mul [[ONCE]], [[ONCE]]
func.func private @square(%x: f64) -> f64 {
  %y = tgraph.mul %x, %x : f64
  return %y : f64
}
func.func @main(%x: f64) -> f64 {
  %a = call @square(%x) : (f64) -> f64
  %b = call @square(%a) : (f64) -> f64
  return %b : f64
}

// RUN: sed '/^\/\/ -----/,$d' %s | tgraph-run --arg=3 | FileCheck %s --check-prefix=VALUE
// VALUE: 81

// -----

// expected-error @below {{recursive functions cannot be compiled; use a scan}}
func.func @forever(%x: f64) -> f64 {
  %y = call @forever(%x) : (f64) -> f64
  return %y : f64
}
