// RUN: tgraph-opt %s --split-input-file --verify-diagnostics --tgraph-solvers

func.func @f(%x: f64) {
  // expected-error @below {{needs finite tolerances that are not negative, and not both 0}}
  %area, %failed = tgraph.integrate %x to %x {rtol = 0.0} : (f64, f64) -> (f64, i1) {
  ^bb0(%t: f64):
    tgraph.yield %t : f64
  }
  return
}

// -----

func.func @f(%x: f64, %times: tensor<2xf64>) {
  // expected-error @below {{needs 2 region arguments, but has 1}}
  %path, %failed = tgraph.ode auto %x from %x at %times : (f64, f64, tensor<2xf64>) -> (tensor<2xf64>, i1) {
  ^bb0(%y: f64):
    tgraph.yield %y : f64
  }
  return
}

// -----

func.func @f(%x: f64, %times: tensor<2xf64>) {
  // expected-error @below {{the yielded value must have rank 0}}
  %path, %failed = tgraph.ode auto %x from %x at %times : (f64, f64, tensor<2xf64>) -> (tensor<2xf64>, i1) {
  ^bb0(%t: f64, %y: f64):
    tgraph.yield %times : tensor<2xf64>
  }
  return
}

// -----

func.func @f(%x: f64) {
  // expected-error @below {{cannot search by 'between' from 1 points}}
  %root, %converged = tgraph.root between %x : (f64) -> (f64, i1) {
  ^bb0(%u: f64):
    tgraph.yield %u : f64
  }
  return
}

// -----

func.func @f(%x: f64, %memory: memref<f64>) -> f64 {
  // expected-error @below {{cannot solve with a function that may have effects}}
  %best, %converged = tgraph.minimize bfgs %x : (f64) -> (f64, i1) {
  ^bb0(%u: f64):
    memref.store %u, %memory[] : memref<f64>
    %y = tgraph.exp %u : f64
    tgraph.yield %y : f64
  }
  return %best : f64
}

// -----

func.func @f(%x: tensor<2x2xf64>, %y: f64) {
  // expected-error @below {{the start must have rank 1}}
  %mode, %failed, %log = tgraph.laplace %x : (tensor<2x2xf64>) -> (tensor<2x2xf64>, i1, f64) {
  ^bb0(%u: tensor<2x2xf64>):
    tgraph.yield %y : f64
  }
  return
}

// -----

func.func @f(%x: f64) -> f64 {
  // expected-error @below {{needs a positive resolution}}
  %area, %failed = tgraph.integrate %x to %x {resolution = 0.0} : (f64, f64) -> (f64, i1) {
  ^bb0(%t: f64):
    tgraph.yield %t : f64
  }
  return %area : f64
}

// -----

func.func @f(%a: f64, %b: f64) -> f64 {
  // expected-error @below {{the solver cannot see into Bell}}
  %area, %failed = tgraph.integrate %a to %b : (f64, f64) -> (f64, i1) {
  ^bb0(%t: f64):
    %y = tgraph.foreign 0 "Bell"(%t) : (f64) -> f64
    tgraph.yield %y : f64
  }
  return %area : f64
}

// -----

// Neither of these is refused.
func.func @f(%a: f64, %b: f64) -> (f64, f64) {
  %stated:2 = tgraph.integrate %a to %b {resolution = 0.1} : (f64, f64) -> (f64, i1) {
  ^bb0(%t: f64):
    %y = tgraph.foreign 0 "Bell"(%t) : (f64) -> f64
    tgraph.yield %y : f64
  }
  %constant:2 = tgraph.integrate %a to %b : (f64, f64) -> (f64, i1) {
  ^bb0(%t: f64):
    %y = tgraph.foreign 0 "Bell"(%a) : (f64) -> f64
    tgraph.yield %y : f64
  }
  return %stated#0, %constant#0 : f64, f64
}
