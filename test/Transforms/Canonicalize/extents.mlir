// What tgraph's own driver does to every op, as patterns for any other.

// RUN: tgraph-opt %s --canonicalize | FileCheck %s
// RUN: %check-rules %s greedy

// CHECK-LABEL: @known_length(
// CHECK:       tgraph.exp {{%.+}} : tensor<3xf64>
// FIRES: refine-extents
// ARGS: [1, 2, 3]
// GIVES: exp(x)
func.func @known_length(%x: tensor<3xf64>) -> tensor<?xf64> {
  %any = tgraph.shape_cast %x : tensor<3xf64> -> tensor<?xf64>
  %y = tgraph.exp %any : tensor<?xf64>
  return %y : tensor<?xf64>
}

// SPARES: refine-extents
// ARGS: [1, 2, 3]; [1, 2]
// GIVES: ValueError
func.func @lengths_that_differ(%x: tensor<3xf64>, %y: tensor<2xf64>) -> tensor<2xf64> {
  %any = tgraph.shape_cast %x : tensor<3xf64> -> tensor<?xf64>
  %sum = tgraph.add %any, %y : (tensor<?xf64>, tensor<2xf64>) -> tensor<2xf64>
  return %sum : tensor<2xf64>
}

// CHECK-LABEL: @rows_of_a_product(
// CHECK-NEXT:  tgraph.dim %arg0[0]
// CHECK-NEXT:  return
// FIRES: extent-from-operands
// DISCRETE: extent-from-operands
// ARGS: [[1], [2]]; [[3, 4, 5]]
// GIVES: 2
func.func @rows_of_a_product(%a: tensor<?x1xf64>, %b: tensor<1x?xf64>) -> i64 {
  %product = tgraph.dot %a, %b : (tensor<?x1xf64>, tensor<1x?xf64>) -> tensor<?x?xf64>
  %rows = tgraph.dim %product[0] : tensor<?x?xf64>
  return %rows : i64
}

// SPARES: extent-from-operands
func.func @length_of_a_branch(%c: i1, %a: tensor<?xf64>, %b: tensor<?xf64>) -> i64 {
  %either = tgraph.ifelse %c -> tensor<?xf64> {
    tgraph.yield %a : tensor<?xf64>
  } else {
    tgraph.yield %b : tensor<?xf64>
  }
  %length = tgraph.dim %either[0] : tensor<?xf64>
  return %length : i64
}
