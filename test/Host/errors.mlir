// RUN: tgraph-opt %s --convert-tgraph-to-linalg --split-input-file --verify-diagnostics

// expected-error @below {{cannot keep its signature: only an entry point passes '!tgraph.rng'}}
func.func @generator(%rng: !tgraph.rng, %m: memref<f64>) -> !tgraph.rng {
  return %rng : !tgraph.rng
}

// -----

func.func @marked(%x: f64) -> f64 attributes {tgraph.host} {
  // expected-error @below {{'tgraph.exp' cannot be lowered in a function of the host's}}
  %y = tgraph.exp %x : f64
  return %y : f64
}

// -----

func.func @kept() -> f64 attributes {tgraph.keep_signature} {
  // expected-error @below {{'tgraph.once' needs tgraph's runtime, and so an entry point, but @kept must keep its signature}}
  %y = tgraph.once -> f64 {
    %one = tgraph.constant 1.0 : f64
    tgraph.yield %one : f64
  }
  return %y : f64
}

// -----

// expected-error @below {{a function needs a body of one block}}
func.func @blocks(%x: f64) -> f64 {
  cf.br ^next
^next:
  %y = tgraph.exp %x : f64
  return %y : f64
}

// -----

module {
  module @inner {
    func.func @nested(%x: f64) -> f64 {
      // expected-error @below {{outside the functions of the module that the pass runs on}}
      %y = tgraph.exp %x : f64
      return %y : f64
    }
  }
}
