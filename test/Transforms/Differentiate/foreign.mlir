// What the pass cannot follow is refused, and never given a derivative of 0.
// RUN: tgraph-opt %s --tgraph-differentiate --split-input-file --verify-diagnostics

func.func @foreign_type(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %z = complex.create %a, %a : complex<f64>
    // expected-error @below {{'complex.abs' has no derivative}}
    %length = complex.abs %z : complex<f64>
    tgraph.yield %length : f64
  }
  return %slope : f64
}

// -----

func.func @foreign_type_forwards(%x: f64) -> f64 {
  %y, %slope = tgraph.jvp %x along %x : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    // expected-error @below {{'vector.broadcast' has no derivative}}
    %pair = vector.broadcast %a : f64 to vector<2xf64>
    %sum = vector.reduction <add>, %pair : vector<2xf64> into f64
    tgraph.yield %sum : f64
  }
  return %slope : f64
}

// -----

func.func @through_memory(%x: f64, %m: memref<f64>) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    // expected-error @below {{'memref.store' has no derivative and no batched form}}
    memref.store %a, %m[] : memref<f64>
    %read = memref.load %m[] : memref<f64>
    tgraph.yield %read : f64
  }
  return %slope : f64
}
