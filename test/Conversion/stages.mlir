// REQUIRES: x86-64
// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=in-place --convert-tgraph-to-linalg | FileCheck %s --check-prefix=LINALG
// RUN: tgraph-opt %s --tgraph-pipeline=cpu=x86-64-v4 | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: tgraph-opt %s --tgraph-pipeline=cpu=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,AVX2

// LINALG-LABEL: func.func @tgraph_region_sum_of_exps_0(
// LINALG:       linalg.generic {{.*}} iterator_types = ["reduction"]
// LINALG-NEXT:  ^bb0
// LINALG-NEXT:  tgraph.exp
// LINALG-NEXT:  tgraph.add

// CHECK-LABEL: llvm.func @tgraph_region_sum_of_exps_0(
// CHECK-NOT:   tgraph_allocate
// AVX2-NOT:    masked
// AVX2:        llvm.call @tgraph_exp_d8_avx2({{.*}}) : (vector<8xf64>)
// AVX512-NOT:  tgraph_exp
// CHECK:       llvm.intr.masked.load
// AVX2:        llvm.call @tgraph_exp_d8_avx2({{.*}}) : (vector<8xf64>)
// AVX512:      llvm.call @tgraph_exp_d16_avx512({{.*}}) : (vector<16xf64>)
// CHECK-NOT:   llvm.call @tgraph_exp
func.func @sum_of_exps(%v: tensor<?xf64>) -> f64 {
  %exp = tgraph.exp %v : tensor<?xf64>
  %sum = tgraph.reduce %exp <add over [0]> : tensor<?xf64> -> f64
  return %sum : f64
}

// CHECK-LABEL: llvm.func @tgraph_entry_scalar_loop(
// CHECK-NOT:   {{tgraph_allocate|llvm.alloca}}
// CHECK:       llvm.fmul {{.*}} : f64
// CHECK-NOT:   {{tgraph_allocate|llvm.alloca}}
// CHECK:       llvm.return
func.func @scalar_loop(%n: i64, %x: tensor<f64>) -> tensor<f64> {
  %last = tgraph.scan %i < %n carries(%a = %x : tensor<f64>) {
    %square = tgraph.mul %a, %a : tensor<f64>
    tgraph.next carries(%square : tensor<f64>)
  }
  return %last : tensor<f64>
}
