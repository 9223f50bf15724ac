// After these two flags no op is tgraph's, so mlir-opt needs no plugin.

// UNSUPPORTED: sanitizers
// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=in-place \
// RUN:   --convert-tgraph-to-linalg --convert-tgraph-to-upstream -o %t.mlir
// RUN: mlir-opt %t.mlir | FileCheck %s --check-prefix=BOUNDARY
// RUN: sed '/^module {/,/^}/ { /^[^ ]/d }' %t.mlir %S/Inputs/runner.mlir \
// RUN:   | mlir-opt --convert-vector-to-scf @%S/Inputs/to-llvm.txt \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%runner,%llvm-libraries/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s

// BOUNDARY-DAG: linalg.generic
// BOUNDARY-DAG: math.log
// BOUNDARY-DAG: llvm.call @tgraph_draw

// From NumPy: log1p(x[0]), expm1(x[0]), the scan, and default_rng(42).normal(x, 1).sum().
// CHECK:      ( 1e-20, 1e-20, 0.794513, 6.95575 )
// CHECK-NEXT: IndexError: index 9 is out of bounds for an axis of size 4
func.func @model(%x: tensor<?xf64>, %position: i64, %rng: !tgraph.rng) -> (f64, f64, f64, f64) {
  %logs = tgraph.log1p %x : tensor<?xf64>
  %log = tgraph.subtensor %logs[%position] : tensor<?xf64> -> f64
  %element = tgraph.subtensor %x[%position] : tensor<?xf64> -> f64
  %exp = tgraph.expm1 %element : f64

  %back = tgraph.constant -1 : i64
  %zero = tgraph.constant 0.0 : f64
  %half = tgraph.constant 0.5 : f64
  %n = tgraph.dim %x[0] : tensor<?xf64>
  %reversed = tgraph.subtensor %logs[::%back] : tensor<?xf64> -> tensor<?xf64>
  %smoothed = tgraph.scan %i < %n sequences(%row = %reversed : tensor<?xf64>) carries(%a = %zero : f64) {
    %decayed = tgraph.mul %a, %half : f64
    %next = tgraph.add %decayed, %row : f64
    tgraph.next carries(%next : f64)
  }

  %one = tgraph.constant 1.0 : f64
  %after, %draws = tgraph.random "normal"(%x, %one) size [%n] from %rng : (tensor<?xf64>, f64) -> tensor<?xf64>
  %total = tgraph.reduce %draws <add over [0]> : tensor<?xf64> -> f64
  return %log, %exp, %smoothed, %total : f64, f64, f64, f64
}
