// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --resolve-ranked-shaped-type-result-dims | FileCheck %s

// CHECK-LABEL: @columns_of_a_solution(
// CHECK-NEXT:  [[K:%.+]] = tgraph.dim %arg1[1]
// CHECK-NEXT:  [[INDEX:%.+]] = arith.index_cast [[K]]
// CHECK-NEXT:  return [[INDEX]]
func.func @columns_of_a_solution(%a: tensor<?x?xf64>, %b: tensor<?x?xf64>) -> index {
  %one = arith.constant 1 : index
  %x = tgraph.solve %a, %b general : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  %columns = tensor.dim %x, %one : tensor<?x?xf64>
  return %columns : index
}
