// RUN: tgraph-opt %s --tgraph-pipeline='include=fast_compile,inplace exclude=stabilize,fusion print-phases' -o /dev/null 2>&1 | FileCheck %s
// CHECK:      partition
// CHECK-NEXT: inline
// CHECK-NEXT: adopt
// CHECK-NEXT: merge
// CHECK-NEXT: useless
// CHECK-NEXT: canonicalize
// CHECK-NEXT: solvers
// CHECK-NEXT: differentiate
// CHECK-NEXT: expand
// CHECK-NEXT: routines
// CHECK-NEXT: conv-direct
// CHECK-NEXT: scalarize
// CHECK-NEXT: reroll
// CHECK-NEXT: post-fusion
// CHECK-NEXT: legalize
// CHECK-NEXT: legality
// CHECK-NEXT: in-place
// CHECK-NEXT: lowering

// RUN: tgraph-opt %s --tgraph-pipeline='start-after=stabilize stop-after=expand print-phases' 2>&1 | FileCheck %s --check-prefix=BETWEEN
// BETWEEN-NOT:  stabilize
// BETWEEN:      data
// BETWEEN-NEXT: triangles
// BETWEEN-NEXT: solvers
// BETWEEN-NEXT: differentiate
// BETWEEN-NEXT: expand
// BETWEEN-NEXT: module
// BETWEEN:      tgraph.log

// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=fusion | tgraph-opt --tgraph-pipeline=start-after=fusion -o %t.mlir
// RUN: tgraph-opt %s --tgraph-pipeline | diff %t.mlir -

// RUN: not tgraph-opt %s --tgraph-pipeline='start-after=fusion stop-after=scan' 2>&1 | FileCheck %s --check-prefix=BACKWARDS
// BACKWARDS: the phase 'scan' comes before 'fusion'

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
