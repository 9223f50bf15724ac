// RUN: tgraph-opt %s --tgraph-stabilize --tgraph-debug-rules=log-of-one-plus -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=merge-
// RUN: env TGRAPH_DEBUG_RULES=all tgraph-run %s --arg=1 2>&1 | FileCheck %s
// RUN: tgraph-opt %s --tgraph-stabilize -o /dev/null 2>&1 | count 0

func.func @main(%x: f64) -> (f64, f64) {
  %one = tgraph.constant 1.0 : f64
  %sum = tgraph.add %one, %x : f64
  // CHECK: debug-rules.mlir:[[@LINE+1]]: 'log-of-one-plus' fired
  %near = tgraph.log %sum : f64
  // CHECK: debug-rules.mlir:[[@LINE+1]]: 'log-of-one-plus' did not fire: {{.+}}
  %plain = tgraph.log %x : f64
  return %near, %plain : f64, f64
}
