// A program in upstream's dialects calls a function of tgraph's, and stock tools finish it.

// UNSUPPORTED: sanitizers
// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=in-place \
// RUN:   --convert-tgraph-to-linalg --convert-tgraph-to-upstream -o %t.mlir
// RUN: FileCheck %s --check-prefix=BOUNDARY --implicit-check-not=llvm. --implicit-check-not=tgraph. < %t.mlir
// RUN: xargs -a %S/Inputs/to-llvm.txt mlir-opt %t.mlir \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%llvm-libraries/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s

// tgraph-opt has those passes too.
// RUN: xargs -a %S/Inputs/to-llvm.txt tgraph-opt %t.mlir \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%llvm-libraries/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s

// tgraph's own lowering does not bufferize for the host.
// RUN: not tgraph-opt %s --tgraph-pipeline 2>&1 | FileCheck %s --check-prefix=WHOLE
// WHOLE: @loss is the host's or keeps its signature, so the host must bufferize

!matrix = tensor<2x2xf64>
!series = tensor<?x2x2xf64>

// The squared error of h = tanh(h @ w + x), and its gradient in w.
// BOUNDARY: func.func private @loss(%{{.+}}: tensor<2x2xf64>, %{{.+}}: tensor<?x2x2xf64>) -> (f64, tensor<2x2xf64>)
// BOUNDARY: scf.for
// BOUNDARY: linalg.matmul
// BOUNDARY: func.func @main()
func.func private @loss(%w: !matrix, %xs: !series) -> (f64, !matrix) {
  %one = tgraph.constant 1.0 : f64
  %loss, %gradient = tgraph.vjp %w weighted %one : (!matrix, f64) -> (f64, !matrix) {
  ^bb0(%weights: !matrix):
    %start = tgraph.constant dense<0.0> : !matrix
    %n = tgraph.dim %xs[0] : !series
    %last, %states = tgraph.scan %i < %n sequences(%x = %xs : !series)
        carries(%h = %start : !matrix) outputs(!series) {
      %mixed = tgraph.dot %h, %weights : (!matrix, !matrix) -> !matrix
      %sum = tgraph.add %mixed, %x : !matrix
      %next = tgraph.tanh %sum : !matrix
      tgraph.next carries(%next : !matrix) rows(%next : !matrix)
    }
    %squares = tgraph.mul %states, %states : !series
    %total = tgraph.reduce %squares <add over [0, 1, 2]> : !series -> f64
    tgraph.yield %total : f64
  }
  return %loss, %gradient : f64, !matrix
}

// From NumPy, with the gradient by complex steps.
// CHECK:      2.16293
// CHECK-NEXT: ( ( 0.122895, -0.595216 ), ( 0.402949, 1.00159 ) )
func.func @main() {
  %w = arith.constant dense<[[0.5, -0.25], [1.0, 0.75]]> : !matrix
  %data = arith.constant dense<[[[0.1, 0.2], [-0.3, 0.4]], [[0.5, -0.6], [0.0, 0.7]],
                                [[0.2, 0.1], [-0.8, 0.3]]]> : tensor<3x2x2xf64>
  %xs = tensor.cast %data : tensor<3x2x2xf64> to !series
  %loss, %gradient = call @loss(%w, %xs) : (!matrix, !series) -> (f64, !matrix)
  vector.print %loss : f64
  %c0 = arith.constant 0 : index
  %padding = arith.constant 0.0 : f64
  %entries = vector.transfer_read %gradient[%c0, %c0], %padding : !matrix, vector<2x2xf64>
  vector.print %entries : vector<2x2xf64>
  return
}
