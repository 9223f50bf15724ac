// RUN: tgraph-opt %s --tgraph-legality --split-input-file --verify-diagnostics

func.func @other_dialect(%x: tensor<2xf64>) -> tensor<?xf64> {
  // expected-error @below {{'tensor.cast' cannot be lowered by tgraph}}
  %y = tensor.cast %x : tensor<2xf64> to tensor<?xf64>
  return %y : tensor<?xf64>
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
