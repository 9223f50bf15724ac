// RUN: %check-rules %s differentiate
// RUN: tgraph-opt %s --tgraph-differentiate | FileCheck %s --implicit-check-not=hazards

// CHECK: func.func @squared_root

// FIRES: model-root
// ARGS: 0
// GIVES: 1
// ARGS: 4
// GIVES: 1
func.func @squared_root(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %root = tgraph.sqrt %a : f64
    %b = tgraph.mul %root, %root : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// The slope from inside is 1 at 0, where the chain rule alone would give 0.
// FIRES: model-root
// ARGS: 0
// GIVES: nan
// ARGS: 4
// GIVES: 1
func.func @root_of_two_zeros(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %size = tgraph.abs %a : f64
    %product = tgraph.mul %a, %size : f64
    %root = tgraph.sqrt %product : f64
    tgraph.yield %root : f64
  }
  return %slope : f64
}

// SPARES: model-root
// ARGS: 0
// GIVES: 0
// ARGS: 4
// GIVES: 1.5 * sqrt(x)
func.func @one_root(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %root = tgraph.sqrt %a : f64
    %b = tgraph.mul %a, %root : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// FIRES: model-limit
// ARGS: 0
// GIVES: 1 / (x + e)
// ARGS: 0.25
// GIVES: 1 / (x + e)
func.func @log_weight(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %log = tgraph.log %a : f64
    %b = tgraph.logaddexp %log, %one : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// FIRES: model-limit
// ARGS: 0
// GIVES: 1 / (1 + x)**2
// ARGS: 3
// GIVES: 1 / (1 + x)**2
func.func @saturation(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %ratio = tgraph.div %one, %a : f64
    %sum = tgraph.add %ratio, %one : f64
    %b = tgraph.div %one, %sum : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// A weight that is never 0 needs no model.
// SPARES: model-limit
// ARGS: 0.5
// GIVES: sinh(x) / (cosh(x) + e)
func.func @positive_weight(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %weight = tgraph.cosh %a : f64
    %log = tgraph.log %weight : f64
    %b = tgraph.logaddexp %log, %one : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// FIRES: model-tie
// ARGS: 0
// GIVES: cos(x)
// ARGS: -1
// GIVES: cos(x)
func.func @signed_sine(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %sign = tgraph.sign %a : f64
    %size = tgraph.abs %a : f64
    %sine = tgraph.sin %size : f64
    %b = tgraph.mul %sign, %sine : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// FIRES: model-tie
// ARGS: 0
// GIVES: 0.5
// ARGS: 1
// GIVES: 1
func.func @special_arm(%x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %is_zero = tgraph.eq %a, %zero : (f64, f64) -> i1
    %growth = tgraph.expm1 %a : f64
    %rate = tgraph.div %growth, %a : f64
    %b = tgraph.select %is_zero, %one, %rate : (i1, f64, f64) -> f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// SPARES: model-tie
// ARGS: 0
// GIVES: 0.5
func.func @kinks_that_share(%x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %size = tgraph.abs %a : f64
    %part = tgraph.maximum %a, %zero : f64
    %b = tgraph.add %size, %part : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// The slope at 0 is -1/2, which no model finds. It must not come out as 0.
// ARGS: 0
// GIVES: nan
// ARGS: 4
// GIVES: -sin(sqrt(x)) / 4
func.func @varying_zero(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %root = tgraph.sqrt %a : f64
    %b = tgraph.cos %root : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// ARGS: 0
// GIVES: 0
// ARGS: 4
// GIVES: -sin(sqrt(x)) / 4
func.func @unchosen_arm(%x: f64) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %root = tgraph.sqrt %a : f64
    %wave = tgraph.cos %root : f64
    %is_positive = tgraph.lt %zero, %a : (f64, f64) -> i1
    %b = tgraph.select %is_positive, %wave, %zero : (i1, f64, f64) -> f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// Where the root is 0, so is a divisor, and there is no slope to test for.
// CHECK-LABEL: func.func @divided_by_its_root
// CHECK-NOT:   tgraph.eq
// CHECK:       return
// ARGS: 4
// GIVES: -sin(sqrt(x)) / 4 - 1 / 16
func.func @divided_by_its_root(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %root = tgraph.sqrt %a : f64
    %wave = tgraph.cos %root : f64
    %inverse = tgraph.div %one, %root : f64
    %b = tgraph.add %wave, %inverse : f64
    tgraph.yield %b : f64
  }
  return %slope : f64
}

// Only rounding makes a sigmoid 1, and then it is 1 nearby too.
// SPARES: model-tie
// ARGS: 0.5
// GIVES: exp(-x) / (1 + exp(-x))**2
// ARGS: 50
// GIVES: 0
func.func @kept_below_one(%x: f64) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %almost = tgraph.constant 0.9999999999999999 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %p = tgraph.sigmoid %a : f64
    %isOne = tgraph.eq %p, %one : (f64, f64) -> i1
    %kept = tgraph.select %isOne, %almost, %p : (i1, f64, f64) -> f64
    tgraph.yield %kept : f64
  }
  return %slope : f64
}
