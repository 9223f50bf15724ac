// RUN: tgraph-opt %s --tgraph-pipeline='include=fast_compile,inplace exclude=stabilize,fusion print-phases' -o /dev/null 2>&1 | FileCheck %s
// CHECK:      inline
// CHECK-NEXT: adopt
// CHECK-NEXT: merge
// CHECK-NEXT: useless
// CHECK-NEXT: canonicalize
// CHECK-NEXT: differentiate
// CHECK-NEXT: expand
// CHECK-NEXT: routines
// CHECK-NEXT: conv-direct
// CHECK-NEXT: scalarize
// CHECK-NEXT: reroll
// CHECK-NEXT: post-fusion
// CHECK-NEXT: legality
// CHECK-NEXT: in-place
// CHECK-NEXT: lowering

// RUN: not tgraph-opt %s --tgraph-pipeline=exclude=fuson 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown tag 'fuson'; the tags are adopt, blas, canonicalize, conv-direct, conv-unrolled, convolution, data, differentiate, expand, fast_compile, fast_run, fusion

// RUN: tgraph-opt %s --tgraph-pipeline --mlir-timing --mlir-pass-statistics -o /dev/null 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE-DAG: %) {{ *}}StabilizePass
// PROFILE-DAG: 1  take-logarithm

func.func @main(%x: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %log = tgraph.log %exp : f64
  return %log : f64
}
