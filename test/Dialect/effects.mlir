// A loop or a branch has the effects of the ops in it, so it stays though nothing reads its result.

// RUN: tgraph-opt %s --canonicalize | FileCheck %s
// RUN: tgraph-opt %s --cse --sccp --loop-invariant-code-motion --remove-dead-values | FileCheck %s
// RUN: tgraph-opt %s --tgraph-merge --tgraph-useless --tgraph-canonicalize --tgraph-scan | FileCheck %s

// CHECK: tgraph.scan
// CHECK:   vector.print
// CHECK: tgraph.ifelse
// CHECK:   cf.assert
func.func @main(%n: i64, %x: f64, %ok: i1) -> f64 {
  %looped = tgraph.scan %i < %n carries(%a = %x : f64) {
    vector.print %a : f64
    tgraph.next carries(%a : f64)
  }
  %chosen = tgraph.ifelse %ok -> f64 {
    tgraph.yield %x : f64
  } else {
    cf.assert %ok, "bad"
    tgraph.yield %x : f64
  }
  return %x : f64
}
