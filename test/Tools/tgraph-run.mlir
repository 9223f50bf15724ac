// RUN: tgraph-run %s --arg='[[1, 2.5], [-inf, nan]]' --arg=1 | FileCheck %s
// CHECK: [-inf, nan]

// RUN: %python -c "import numpy as np; m = np.arange(6.0).reshape(2, 3); \
// RUN:   np.save('%t.c.npy', m); np.save('%t.f.npy', np.asfortranarray(m).astype('>f8')); \
// RUN:   np.save('%t.int.npy', m.astype('i4'))"
// RUN: tgraph-run %s --arg=%t.c.npy --arg=-1 | FileCheck %s --check-prefix=NPY
// RUN: tgraph-run %s --arg=%t.f.npy --arg=-1 | FileCheck %s --check-prefix=NPY
// NPY: [3, 4, 5]

// RUN: not tgraph-run %s --arg=%t.int.npy --arg=0 2>&1 | FileCheck %s --check-prefix=DTYPE
// DTYPE: argument #0 of type 'tensor<?x?xf64>': {{.*}} holds 'i4', not 'f8'
// RUN: head -c 140 %t.c.npy > %t.cut.npy
// RUN: not tgraph-run %s --arg=%t.cut.npy --arg=0 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: has 12 bytes of data, which does not match its shape
// RUN: not tgraph-run %s --arg='[[1], [2, 3]]' --arg=0 2>&1 | FileCheck %s --check-prefix=RAGGED
// RAGGED: is not a literal of this type
// RUN: not tgraph-run %s --arg=0 2>&1 | FileCheck %s --check-prefix=ARITY
// ARITY: @main takes 2 arguments, but got 1

// RUN: not tgraph-run %s --arg='[[1]]' --arg=4 2>&1 | FileCheck %s --check-prefix=RAISE
func.func @main(%m: tensor<?x?xf64>, %i: i64) -> tensor<?xf64> {
  // RAISE: tgraph-run.mlir:[[@LINE+1]]: IndexError: index 4 is out of bounds for an axis of size 1
  %row = tgraph.subtensor %m[%i] : tensor<?x?xf64> -> tensor<?xf64>
  return %row : tensor<?xf64>
}

// The first draw of numpy.random.default_rng(42).
// RUN: tgraph-run %s --function=draw --arg=42 --arg=0 --arg=1 --digits=8 | FileCheck %s --check-prefix=DRAW
// DRAW: 0.77395605
func.func @draw(%rng: !tgraph.rng, %low: f64, %high: f64) -> f64 {
  %next, %draw = tgraph.random "uniform"(%low, %high) from %rng : (f64, f64) -> f64
  return %draw : f64
}
