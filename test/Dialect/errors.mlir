// RUN: tgraph-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: f64, %b: f32) {
  // expected-error @below {{operand #1 must have rank 0 and element type 'f64', but is 'f32'}}
  %r = tgraph.add %a, %b : (f64, f32) -> f64
  return
}

// -----

func.func @f(%a: i64) {
  // expected-error @below {{works on floats, not on 'i64'}}
  %r = tgraph.exp %a : i64
  return
}

// -----

func.func @f(%a: tensor<2xf64>, %b: tensor<3xf64>) {
  // expected-error @below {{operand #1: shape mismatch: axis 0 has length 3, expected 2}}
  %r = tgraph.mul %a, %b : (tensor<2xf64>, tensor<3xf64>) -> tensor<2xf64>
  return
}

// -----

func.func @f(%a: tensor<2xf64>) {
  // expected-error @below {{result #0: shape mismatch: axis 0 has length 5, expected 2}}
  %r = tgraph.neg %a : (tensor<2xf64>) -> tensor<5xf64>
  return
}

// -----

func.func @f(%a: tensor<?xf64>) {
  // expected-error @below {{uses axis 0 twice}}
  %r = tgraph.dimshuffle %a [0, 0] : tensor<?xf64> -> tensor<?x?xf64>
  return
}

// -----

func.func @f(%a: tensor<?xf64>) {
  // expected-error @below {{axis 1 is out of range for rank 1}}
  %r = tgraph.reduce %a <add over [1]> : tensor<?xf64> -> f64
  return
}

// -----

func.func @f(%a: tensor<?xf64>) {
  // expected-error @below {{cannot reduce 'f64' with 'xor'}}
  %r = tgraph.reduce %a <xor over [0]> : tensor<?xf64> -> f64
  return
}

// -----

func.func @f(%a: tensor<?xf64>, %i: i64) {
  // expected-error @below {{has 2 subscripts for an input of rank 1}}
  %r = tgraph.subtensor %a[%i, %i] : tensor<?xf64> -> f64
  return
}

// -----

func.func @f(%a: tensor<?xf64>) {
  // expected-error @below {{index array #0 must have rank 1 and element type 'i64'}}
  %r = tgraph.gather %a[%a] : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @below {{shape mismatch: axis 0 has length 2, expected 3}}
  %r = tgraph.dot %a, %a : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<2x3xf64>
  return
}

// -----

func.func @f(%g: !tgraph.rng, %x: f64) {
  // expected-error @below {{has no distribution 'norm'; there are uniform, normal}}
  %h, %r = tgraph.random "norm"(%x) from %g : (f64) -> f64
  return
}

// -----

func.func @f(%g: !tgraph.rng, %x: f64) {
  // expected-error @below {{'normal' takes 2 parameters, not 1}}
  %h, %r = tgraph.random "normal"(%x) from %g : (f64) -> f64
  return
}

// -----

func.func @f(%c: i1, %x: f64, %n: i64) {
  // expected-error @below {{value #0 of the else branch must have rank 0 and element type 'f64', but is 'i64'}}
  %r = tgraph.ifelse %c -> f64 {
    tgraph.yield %x : f64
  } else {
    tgraph.yield %n : i64
  }
  return
}

// -----

func.func @f(%n: i64, %x: f64) {
  %r = tgraph.scan %i < %n carries(%a = %x : f64) {
    // expected-error @below {{carry #0 must have rank 0 and element type 'f64', but is 'i64'}}
    tgraph.next carries(%i : i64)
  }
  return
}

// -----

func.func @unknown_routine(%m: tensor<2x2xf64>) {
  // expected-error @below {{'invert'}}
  %y = tgraph.routine "invert"(%m) : (tensor<2x2xf64>) -> tensor<2x2xf64>
  return
}

// -----

func.func @item_of_another_type(%n: i64) {
  // expected-error @below {{'i64'}}
  %list = tgraph.list.make(%n) : (i64) -> !tgraph.list<f64>
  return
}

// -----

func.func @tiles_of_a_product(%v: tensor<?xf64>, %n: i64) {
  // expected-error @below {{cannot join the tiles of result #0}}
  %p = tgraph.tiles of %n tasks of %n split(%v : tensor<?xf64>) reduce [<mul>] -> f64 {
  ^bb0(%tile: tensor<?xf64>):
    %part = tgraph.reduce %tile <mul over [0]> : tensor<?xf64> -> f64
    tgraph.yield %part : f64
  }
  return
}

// -----

func.func @table_at_a_computed_index(%v: tensor<?xf64>, %i: tensor<?xi64>) {
  // expected-error @below {{accesses to tables, but holds 'tgraph.subtensor'}}
  %y = tgraph.elemwise %v, %i : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64> {
  ^bb0(%table: tensor<?xf64>, %index: i64):
    %twice = tgraph.add %index, %index : i64
    %read = tgraph.subtensor %table[%twice] : tensor<?xf64> -> f64
    tgraph.yield %read : f64
  }
  return
}

// -----

func.func @f(%a: tensor<2xi64>) {
  // expected-error @below {{works on floats, not on 'i64'}}
  %r = tgraph.softmax %a over [0] : tensor<2xi64> -> tensor<2xi64>
  return
}

// -----

func.func @f(%a: tensor<2xf64>) {
  // expected-error @below {{axis 1 is out of range for rank 1}}
  %r = tgraph.logsumexp %a over [1] : tensor<2xf64> -> f64
  return
}
