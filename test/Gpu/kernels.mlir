// RUN: tgraph-opt %s --tgraph-pipeline='device=cuda include=fast_run,place-all stop-after=in-place' 2> /dev/null > %t
// RUN: tgraph-opt %t --convert-tgraph-to-linalg --convert-tgraph-to-gpu | FileCheck %s
// RUN: not tgraph-opt %t --tgraph-lowering 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: this loop is placed on the device, so it needs the option device=cuda

!vector = tensor<1000xf32>

// Equal loops share a kernel.
// CHECK-LABEL: func.func @tgraph_entry_first(
// CHECK:       gpu.launch_func @tgraph_kernels::@kernel_0 blocks in (%c4
// CHECK-LABEL: func.func @tgraph_entry_second(
// CHECK:       gpu.launch_func @tgraph_kernels::@kernel_0
func.func @first(%x: !vector) -> !vector {
  %exp = tgraph.exp %x : !vector
  return %exp : !vector
}

func.func @second(%x: !vector) -> !vector {
  %exp = tgraph.exp %x : !vector
  return %exp : !vector
}

// CHECK-LABEL: func.func @tgraph_entry_total(
// CHECK:       gpu.launch_func
// CHECK:       llvm.call @tgraph_cuda_download
// CHECK-NOT:   llvm.call @tgraph_cuda_download
// CHECK:       llvm.call @tgraph_cuda_finish
func.func @total(%x: !vector) -> (f32, f32) {
  %sum = tgraph.reduce %x <add over [0]> : !vector -> f32
  %max = tgraph.reduce %x <maximum over [0]> : !vector -> f32
  return %sum, %max : f32, f32
}

// CHECK:      gpu.func @kernel_0(%arg0: i64, %arg1: !llvm.ptr, %arg2: !llvm.ptr) kernel
// CHECK:      gpu.grid_dim x
// CHECK:      scf.for
// CHECK:      llvm.load
// CHECK-NEXT: math.exp {{.*}} : f32
// CHECK-NOT:  atomic
// CHECK-NOT:  barrier
