// RUN: tgraph-opt %s --tgraph-fusion --convert-tgraph-to-linalg --tgraph-outline='min-ops=1 max-ops=20' | FileCheck %s
// RUN: tgraph-opt %s --tgraph-fusion --convert-tgraph-to-linalg --tgraph-outline='min-ops=1 max-ops=20 cold-ops=1' 2>&1 | FileCheck %s --check-prefix=COLD
// RUN: tgraph-opt %s --tgraph-fusion --convert-tgraph-to-linalg --tgraph-outline | FileCheck %s --check-prefix=WHOLE

// The two loops differ only in their operands, so they share a function.
// CHECK:         linalg.generic
// CHECK-NOT:     linalg.generic
// COLD:          remark: more than 1 ops are outside loops
// COLD:          func.func {{.*}}@tgraph_cold_
// WHOLE-COUNT-1: func.func
// WHOLE-NOT:     func.func
func.func @main(%v: tensor<?xf64>, %w: tensor<?xf64>) -> (tensor<?xf64>, tensor<?xf64>) {
  %a = tgraph.exp %v : tensor<?xf64>
  %b = tgraph.exp %w : tensor<?xf64>
  return %a, %b : tensor<?xf64>, tensor<?xf64>
}
