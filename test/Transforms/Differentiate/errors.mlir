// RUN: tgraph-opt %s --tgraph-differentiate --split-input-file --verify-diagnostics

func.func @no_rule(%x: tensor<2x2xf64>) -> tensor<4x4xf64> {
  %jacobian = tgraph.jacobian %x : (tensor<2x2xf64>) -> tensor<4x4xf64> {
  ^bb0(%a: tensor<2x2xf64>):
    // expected-error @below {{'tgraph.schur' has no derivative}}
    %form, %vectors = tgraph.schur %a unsorted : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>)
    tgraph.yield %form : tensor<2x2xf64>
  }
  return %jacobian : tensor<4x4xf64>
}

// -----

func.func @marked(%x: f64) -> f64 {
  %y, %slope = tgraph.vjp %x weighted %x : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    // expected-error @below {{this has no derivative: it is a lookup}}
    %b = tgraph.no_derivative %a "it is a lookup" : f64 -> f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// -----

func.func @too_high_an_order(%x: f64) -> f64 {
  %orders = tgraph.constant 22.0 : f64
  %y, %slope = tgraph.jvp %x along %x : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    // expected-error @below {{a special function has only four in its parameters}}
    %b = tgraph.log_gammainc_partial %orders, %a, %x : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// -----

func.func @integers(%n: i64) {
  // expected-error @below {{input #0 must be of floats, but is 'i64'}}
  %y, %slope = tgraph.jvp %n along %n : (i64, i64) -> (i64, i64) {
  ^bb0(%a: i64):
    tgraph.yield %a : i64
  }
  return
}

// -----

func.func @missing_weight(%x: f64) {
  // expected-error @below {{needs 2 of 'cotangent', but has 1}}
  %y:3 = tgraph.vjp %x weighted %x : (f64, f64) -> (f64, f64, f64) {
  ^bb0(%a: f64):
    tgraph.yield %a, %a : f64, f64
  }
  return
}

// -----

func.func @wrong_rank(%x: tensor<2xf64>, %dx: f64) {
  // expected-error @below {{tangent #0 must have rank 1}}
  %y:2 = tgraph.jvp %x along %dx : (tensor<2xf64>, f64) -> (tensor<2xf64>, tensor<2xf64>) {
  ^bb0(%a: tensor<2xf64>):
    tgraph.yield %a : tensor<2xf64>
  }
  return
}
