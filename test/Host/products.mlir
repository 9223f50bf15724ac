// RUN: tgraph-opt %s --convert-tgraph-to-linalg | FileCheck %s
// RUN: tgraph-opt %s --tgraph-blas --convert-tgraph-to-linalg | FileCheck %s
// RUN: tgraph-opt %s --tgraph-blas --convert-tgraph-to-linalg --convert-tgraph-to-vector \
// RUN:   | FileCheck %s --check-prefix=VECTOR

// CHECK-LABEL: func.func @batch(
// CHECK-NOT:   llvm.
// CHECK:       linalg.batch_matmul
// CHECK-NOT:   llvm.
// CHECK:       return
func.func @batch(%a: tensor<?x?x?xf32>, %b: tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    attributes {tgraph.keep_signature} {
  %y = tgraph.dot %a, %b : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

// CHECK-LABEL:  func.func @tgraph_entry_plain(
// CHECK:        linalg.matmul
// VECTOR-LABEL: func.func @tgraph_entry_plain(
// VECTOR-NOT:   linalg.
// VECTOR:       vector.
func.func @plain(%a: tensor<?x?xf64>, %b: tensor<?x?xf64>, %c: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %product = tgraph.dot %a, %b : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  %y = tgraph.sub %c, %product : tensor<?x?xf64>
  return %y : tensor<?x?xf64>
}
