// REQUIRES: cuda-toolkit
// RUN: tgraph-opt %s --tgraph-pipeline='device=cuda' 2> /dev/null > %t
// RUN: %python %S/Inputs/read_ptx.py < %t > %t.ptx
// RUN: FileCheck %s --implicit-check-not=.extern < %t.ptx
// RUN: %cuda/bin/ptxas -arch=sm_75 %t.ptx -o /dev/null
// RUN: %cuda/bin/ptxas -arch=sm_90 %t.ptx -o /dev/null

// RUN: not env CUDA_HOME=%S tgraph-opt %s --tgraph-pipeline='device=cuda' 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: needs __nv_{{.*}} of NVIDIA's libdevice, which was not found

// CHECK: .target sm_75

// A product and a sum round separately, and so does a root.
// CHECK-LABEL: .entry kernel_0(
// CHECK-NOT:   fma
// CHECK:       mul.rn.f32
// CHECK:       add.rn.f32
// CHECK:       sqrt.rn.f32
// CHECK:       st.global
func.func @exact(%x: tensor<?xf32>, %y: f32) -> tensor<?xf32> {
  %square = tgraph.mul %x, %x : tensor<?xf32>
  %sum = tgraph.add %square, %y : (tensor<?xf32>, f32) -> tensor<?xf32>
  %root = tgraph.sqrt %sum : tensor<?xf32>
  return %root : tensor<?xf32>
}

// CHECK-LABEL: .entry kernel_1(
func.func @special(%x: tensor<?xf64>) -> tensor<?xf64> {
  %log = tgraph.log1p %x : tensor<?xf64>
  %gamma = tgraph.lgamma %log : tensor<?xf64>
  %slope = tgraph.digamma %gamma : tensor<?xf64>
  return %slope : tensor<?xf64>
}
