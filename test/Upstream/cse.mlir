// UNSUPPORTED: sanitizers
// RUN: %stock-opt %s --cse -o %t
// RUN: FileCheck %s < %t
// RUN: %check-values %s < %t

// CHECK-LABEL: @equal_ops(
// CHECK-NEXT:  [[E:%.+]] = tgraph.exp
// CHECK-NEXT:  [[S:%.+]] = tgraph.subtensor [[E]]
// CHECK-NEXT:  [[L:%.+]] = tgraph.cholesky
// CHECK-NEXT:  return [[S]], [[S]], [[L]], [[L]]
// ARGS: [1, 2]; -1; [[4]]
// GIVES: exp(2); exp(2); [[2]]; [[2]]
// ARGS: [1, 2]; 2; [[4]]
// GIVES: IndexError
func.func @equal_ops(%x: tensor<?xf64>, %i: i64, %m: tensor<1x1xf64>) -> (f64, f64, tensor<1x1xf64>, tensor<1x1xf64>) {
  %a = tgraph.exp %x : tensor<?xf64>
  %b = tgraph.exp %x : tensor<?xf64>
  %first = tgraph.subtensor %a[%i] : tensor<?xf64> -> f64
  %second = tgraph.subtensor %b[%i] : tensor<?xf64> -> f64
  %l = tgraph.cholesky %m : (tensor<1x1xf64>) -> tensor<1x1xf64>
  %k = tgraph.cholesky %m : (tensor<1x1xf64>) -> tensor<1x1xf64>
  return %first, %second, %l, %k : f64, f64, tensor<1x1xf64>, tensor<1x1xf64>
}

// CHECK-LABEL: @orders_of_a_sum(
// CHECK-COUNT-2: tgraph.add
// ARGS: 1e30; -1e30; 1
// GIVES: 1; 0
func.func @orders_of_a_sum(%x: f64, %y: f64, %z: f64) -> (f64, f64) {
  %a = tgraph.add %x, %y, %z : f64
  %b = tgraph.add %z, %y, %x : f64
  return %a, %b : f64, f64
}
