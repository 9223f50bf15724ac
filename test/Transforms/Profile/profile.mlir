// RUN: tgraph-opt %s --tgraph-fusion --tgraph-profile | FileCheck %s
// RUN: tgraph-opt %s --tgraph-pipeline=include=fast_run,profile | FileCheck %s --check-prefix=MARKED
// RUN: tgraph-opt %s --tgraph-pipeline | not grep tgraph_mark
// RUN: %check-rules %s profile

// MARKED: llvm.call @tgraph_mark

// CHECK-LABEL: @loop(
// CHECK:       tgraph.part = ["loop ? with exp", "rate", "model.py:7"]
// FIRES: timed-part
// ARGS: [0, 1]
// GIVES: exp(x)
func.func @loop(%x: tensor<?xf64>) -> tensor<?xf64> {
  %y = tgraph.exp %x : tensor<?xf64> loc("rate"("model.py":7:0))
  return %y : tensor<?xf64>
}

// CHECK-LABEL: @called_by_a_host(
// CHECK-NOT:   tgraph.part
// SPARES: timed-part
func.func @called_by_a_host(%x: f64) -> f64 attributes {tgraph.keep_signature} {
  %y = tgraph.exp %x : f64
  return %y : f64
}
