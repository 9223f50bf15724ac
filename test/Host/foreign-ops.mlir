// Ops and types of other dialects pass through a function of tgraph's, which then keeps its signature.

// UNSUPPORTED: sanitizers
// DEFINE: %{run} = xargs -a %S/Inputs/to-llvm.txt mlir-opt | mlir-runner --entry-point-result=void \
// DEFINE:   --shared-libs=%runner,%llvm-libraries/libmlir_c_runner_utils.so | FileCheck %s
// RUN: tgraph-opt %s --convert-tgraph-to-linalg --convert-tgraph-to-upstream -o %t.mlir
// RUN: not grep -E 'llvm\.|tgraph\.' %t.mlir
// RUN: cat %t.mlir | %{run}
// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=in-place \
// RUN:   --convert-tgraph-to-linalg --convert-tgraph-to-upstream | %{run}

!vector = tensor<?xf64>

func.func @through_memory(%cell: memref<f64>, %x: !vector) -> f64 {
  %sum = tgraph.reduce %x <add over [0]> : !vector -> f64
  memref.store %sum, %cell[] : memref<f64>
  %read = memref.load %cell[] : memref<f64>
  %scaled = tgraph.mul %x, %read : (!vector, f64) -> !vector
  %total = tgraph.reduce %scaled <add over [0]> : !vector -> f64
  return %total : f64
}

// The host's op writes over its tensor, which tgraph still reads afterwards.
func.func @foreign_tensor_op(%x: !vector) -> f64 {
  %c0 = arith.constant 0 : index
  %tens = arith.constant dense<10.0> : vector<2xf64>
  %squares = tgraph.mul %x, %x : !vector
  %written = vector.transfer_write %tens, %squares[%c0] : vector<2xf64>, !vector
  %both = tgraph.sub %written, %squares : !vector
  %total = tgraph.reduce %both <add over [0]> : !vector -> f64
  return %total : f64
}

func.func @inside_a_foreign_loop(%out: memref<3xf64>, %x: !vector) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %stop = arith.index_cast %i : index to i64
    %head = tgraph.subtensor %x[%stop:] : !vector -> !vector
    %sums = tgraph.cumulate %head add along 0 : !vector -> !vector
    %total = tgraph.reduce %sums <add over [0]> : !vector -> f64
    memref.store %total, %out[%i] : memref<3xf64>
  }
  return
}

// A factorisation and a special function are calls into libTGraphRunner.so.
func.func @runtime(%x: !vector) -> f64 {
  %a = tgraph.constant dense<[[2.0, 1.0, 0.0], [1.0, 3.0, 1.0], [0.0, 1.0, 4.0]]> : tensor<3x3xf64>
  %column = tgraph.dimshuffle %x [0, x] : !vector -> tensor<?x1xf64>
  %solved = tgraph.solve %a, %column general : (tensor<3x3xf64>, tensor<?x1xf64>) -> tensor<3x1xf64>
  %gammas = tgraph.gamma %solved : tensor<3x1xf64>
  %total = tgraph.reduce %gammas <add over [0, 1]> : tensor<3x1xf64> -> f64
  return %total : f64
}

// The rows move as they grow, since the loop may stop.
func.func @doubling(%limit: tensor<f64>) -> !vector {
  %one = tgraph.constant 1.0 : f64
  %steps = tgraph.constant 1000 : i64
  %last, %all = tgraph.scan %i < %steps carries(%x = %one : f64) outputs(!vector) {
    %next = tgraph.add %x, %x : f64
    %stop = tgraph.lt %limit, %next : (tensor<f64>, f64) -> i1
    tgraph.next carries(%next : f64) rows(%next : f64) until %stop
  }
  return %all : !vector
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c39 = arith.constant 39 : index
  %data = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %x = tensor.cast %data : tensor<3xf64> to !vector

  // CHECK: 36
  %cell = memref.alloca() : memref<f64>
  %0 = call @through_memory(%cell, %x) : (memref<f64>, !vector) -> f64
  vector.print %0 : f64

  // CHECK-NEXT: 15
  %1 = call @foreign_tensor_op(%x) : (!vector) -> f64
  vector.print %1 : f64

  // CHECK-NEXT: ( 10, 7, 3 )
  %out = memref.alloca() : memref<3xf64>
  call @inside_a_foreign_loop(%out, %x) : (memref<3xf64>, !vector) -> ()
  %2 = vector.load %out[%c0] : memref<3xf64>, vector<3xf64>
  vector.print %2 : vector<3xf64>

  // 2 gamma(1/3) + gamma(2/3)
  // CHECK-NEXT: 6.712
  %3 = call @runtime(%x) : (!vector) -> f64
  vector.print %3 : f64

  // 2^40 is the first power above 1e12.
  // CHECK-NEXT: 40
  // CHECK-NEXT: 1.09951e+12
  %limit = arith.constant dense<1.0e12> : tensor<f64>
  %powers = call @doubling(%limit) : (tensor<f64>) -> !vector
  %count = tensor.dim %powers, %c0 : !vector
  vector.print %count : index
  %4 = tensor.extract %powers[%c39] : !vector
  vector.print %4 : f64
  return
}
