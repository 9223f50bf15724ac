// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @stabilize_factors(
// CHECK:       [[SIGMOID:%[^ ]+]] = tgraph.sigmoid %arg0
// CHECK-NEXT:  return [[SIGMOID]]
// FIRES: stabilize-factors
// ARGS: 800
// GIVES: scipy.special.expit(x)
// ARGS: 0.5
// GIVES: scipy.special.expit(x)
func.func @stabilize_factors(%x: f64) -> f64 {
  %unit = tgraph.constant 1.0 : f64
  %exp = tgraph.exp %x : f64
  %add = tgraph.add %unit, %exp : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// CHECK-LABEL: @stabilize_factors_2(
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg0
// CHECK-NEXT:  return [[EXP]]
// FIRES: stabilize-factors
// ARGS: 0.75
// GIVES: exp(x)
func.func @stabilize_factors_2(%x: f64) -> f64 {
  %sigmoid = tgraph.sigmoid %x : f64
  %neg = tgraph.neg %x : f64
  %sigmoid_2 = tgraph.sigmoid %neg : f64
  %div = tgraph.div %sigmoid, %sigmoid_2 : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @not_stabilize_factors_2(%x: f64, %y: f64) -> f64 {
  %sigmoid = tgraph.sigmoid %x : f64
  %neg = tgraph.neg %y : f64
  %sigmoid_2 = tgraph.sigmoid %neg : f64
  %div = tgraph.div %sigmoid, %sigmoid_2 : f64
  return %div : f64
}

// CHECK-LABEL: @stabilize_factors_3(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[ERFCX:%[^ ]+]] = tgraph.erfcx %arg0
// CHECK-NEXT:  [[DIV:%[^ ]+]] = tgraph.div [[C]], [[ERFCX]]
// CHECK-NEXT:  return [[DIV]]
// FIRES: stabilize-factors
// ARGS: 30
// GIVES: mpmath.exp(-x * x) / mpmath.erfc(x)
// ARGS: 0.5
// GIVES: exp(-x * x) / scipy.special.erfc(x)
func.func @stabilize_factors_3(%x: f64) -> f64 {
  %neg = tgraph.neg %x : f64
  %mul = tgraph.mul %neg, %x : f64
  %exp = tgraph.exp %mul : f64
  %erfc = tgraph.erfc %x : f64
  %div = tgraph.div %exp, %erfc : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @not_stabilize_factors_3(%x: f64) -> f64 {
  %mul = tgraph.mul %x, %x : f64
  %exp = tgraph.exp %mul : f64
  %erfc = tgraph.erfc %x : f64
  %div = tgraph.div %exp, %erfc : f64
  return %div : f64
}

// CHECK-LABEL: @stabilize_factors_4(
// CHECK-NOT:   tgraph.exp
// CHECK:       [[SIGMOID:%[^ ]+]] = tgraph.sigmoid
// CHECK-NEXT:  return [[SIGMOID]]
// FIRES: stabilize-factors
// ARGS: 900; 900
// GIVES: scipy.special.expit(x - y)
// ARGS: 1; -2.5
// GIVES: exp(x) / (exp(x) + exp(y))
func.func @stabilize_factors_4(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %add = tgraph.add %exp, %exp_2 : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// SPARES: stabilize-factors
func.func @divisor_is_not_exponential(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %add = tgraph.add %y, %exp : f64
  %div = tgraph.div %exp, %add : f64
  return %div : f64
}

// CHECK-LABEL: @over_its_magnitude(
// CHECK-NEXT:  [[SIGN:%[^ ]+]] = tgraph.sign %arg0
// CHECK-NEXT:  return [[SIGN]]
// FIRES: stabilize-factors
// ARGS: -inf
// GIVES: sign(x)
// ARGS: -2
// GIVES: sign(x)
func.func @over_its_magnitude(%x: f64) -> f64 {
  %abs = tgraph.abs %x : f64
  %div = tgraph.div %x, %abs : f64
  return %div : f64
}
