// RUN: tgraph-opt %s --convert-tgraph-to-linalg --tgraph-outline='min-ops=1 max-ops=8' | FileCheck %s --implicit-check-not=llvm.alloca
// RUN: tgraph-opt %s --convert-tgraph-to-linalg --tgraph-outline | FileCheck %s --check-prefix=WHOLE

// A part finds an array from the frame's address, with no load.
// CHECK:      func.func @tgraph_part_0(%{{.*}}: !llvm.ptr, %[[FRAME:.*]]: !llvm.ptr)
// CHECK:      %[[ARRAY:.*]] = llvm.getelementptr %[[FRAME]][32]
// CHECK-NEXT: call @tgraph_kernel{{.*}}%[[ARRAY]])
// WHOLE:      llvm.alloca
func.func @main(%v: tensor<20xf64>) -> tensor<20xf64> {
  %a = tgraph.exp %v : tensor<20xf64>
  %b = tgraph.sin %v : tensor<20xf64>
  %c = tgraph.mul %a, %b : tensor<20xf64>
  return %c : tensor<20xf64>
}
