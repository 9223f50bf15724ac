// UNSUPPORTED: sanitizers
// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(func.func(tgraph-stabilize))' | FileCheck %s
// RUN: mlir-opt %s --load-dialect-plugin=%plugin --pass-pipeline='builtin.module(tgraph-pipeline)' \
// RUN:   | FileCheck %s --check-prefix=LOWERED

// CHECK:   tgraph.log1p
// LOWERED: llvm.func @tgraph_entry_main
func.func @main(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %sum = tgraph.add %one, %x : f64
  %log = tgraph.log %sum : f64
  return %log : f64
}
