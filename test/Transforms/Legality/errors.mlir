// RUN: tgraph-opt %s --tgraph-legality --split-input-file --verify-diagnostics

func.func @other_dialect(%x: tensor<2xf64>) -> i1 {
  // expected-error @below {{'tensor.rank' cannot be lowered by tgraph}}
  %rank = tensor.rank %x : tensor<2xf64>
  %y = arith.cmpi eq, %rank, %rank : index
  return %y : i1
}

// -----

// expected-error @below {{tgraph has no values of type 'f80'}}
func.func @other_type(%x: f80) -> f80 {
  return %x : f80
}

// -----

func.func @missing_data() -> tensor<2xf64> {
  // expected-error @below {{resource 'gone' has no data}}
  %x = tgraph.constant dense_resource<gone> : tensor<2xf64>
  return %x : tensor<2xf64>
}
