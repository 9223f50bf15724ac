// This needs no GPU, and no part of CUDA: exp stays a call into its library.

// RUN: tgraph-opt %s --tgraph-pipeline="exclude=tile stop-after=in-place" \
// RUN:     --convert-tgraph-to-linalg --convert-tgraph-to-upstream \
// RUN:   | env -u CUDA_HOME mlir-opt --convert-linalg-to-parallel-loops --gpu-map-parallel-loops \
// RUN:     --convert-parallel-loops-to-gpu --gpu-kernel-outlining --lower-affine \
// RUN:     --nvvm-attach-target=chip=sm_80 --convert-gpu-to-nvvm --reconcile-unrealized-casts \
// RUN:     --gpu-module-to-binary=format=isa \
// RUN:   | FileCheck %s

// CHECK: .target sm_80{{.*}}.entry tgraph_entry_main_kernel{{.*}}__nv_exp{{.*}}mul.rn.f64
func.func @main(%x: tensor<?xf64>, %y: tensor<?xf64>) -> tensor<?xf64> {
  %e = tgraph.exp %x : tensor<?xf64>
  %r = tgraph.mul %e, %y : tensor<?xf64>
  return %r : tensor<?xf64>
}
