// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @absorb_constant(
// CHECK:       [[EXPM1:%[^ ]+]] = tgraph.expm1 %arg0
// CHECK-NEXT:  return [[EXPM1]]
// FIRES: absorb-constant
// ARGS: 1e-20
// GIVES: expm1(x)
func.func @absorb_constant(%x: f64) -> f64 {
  %unit = tgraph.constant 1.0 : f64
  %exp = tgraph.exp %x : f64
  %sub = tgraph.sub %exp, %unit : f64
  return %sub : f64
}

// SPARES: absorb-constant
func.func @not_absorb_constant(%x: f64) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %exp = tgraph.exp %x : f64
  %sub = tgraph.sub %exp, %two : f64
  return %sub : f64
}

// CHECK-LABEL: @absorb_constant_2(
// CHECK:       [[NEG:%[^ ]+]] = tgraph.neg %arg0
// CHECK-NEXT:  [[SIGMOID:%[^ ]+]] = tgraph.sigmoid [[NEG]]
// CHECK-NEXT:  return [[SIGMOID]]
// FIRES: absorb-constant
// ARGS: [50]
// GIVES: scipy.special.expit(-v)
func.func @absorb_constant_2(%v: tensor<?xf64>) -> tensor<?xf64> {
  %unit = tgraph.constant 1.0 : f64
  %sigmoid = tgraph.sigmoid %v : tensor<?xf64>
  %sub = tgraph.sub %unit, %sigmoid : (f64, tensor<?xf64>) -> tensor<?xf64>
  return %sub : tensor<?xf64>
}

// SPARES: absorb-constant
func.func @not_absorb_constant_2(%y: f64, %v: tensor<?xf64>) -> tensor<?xf64> {
  %unit = tgraph.constant 1.0 : f64
  %add = tgraph.add %unit, %y : f64
  %sigmoid = tgraph.sigmoid %v : tensor<?xf64>
  %sub = tgraph.sub %add, %sigmoid : (f64, tensor<?xf64>) -> tensor<?xf64>
  return %sub : tensor<?xf64>
}

// CHECK-LABEL: @absorb_constant_3(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 5.000000e-01 : f64
// CHECK:       [[NEG:%[^ ]+]] = tgraph.neg %arg0
// CHECK-NEXT:  [[ERFC:%[^ ]+]] = tgraph.erfc [[NEG]]
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[ERFC]], [[C]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: absorb-constant
// ARGS: -7
// GIVES: (1 + mpmath.erf(x)) / 2
func.func @absorb_constant_3(%x: f64) -> f64 {
  %half = tgraph.constant 0.5 : f64
  %erf = tgraph.erf %x : f64
  %mul = tgraph.mul %half, %erf : f64
  %add = tgraph.add %half, %mul : f64
  return %add : f64
}

// SPARES: absorb-constant
func.func @not_absorb_constant_3(%x: f64) -> f64 {
  %half = tgraph.constant 0.5 : f64
  %unit = tgraph.constant 1.0 : f64
  %erf = tgraph.erf %x : f64
  %mul = tgraph.mul %half, %erf : f64
  %add = tgraph.add %unit, %mul : f64
  return %add : f64
}

// CHECK-LABEL: @inverse_pair(
// CHECK:       [[ABS:%[^ ]+]] = tgraph.abs %arg0
// CHECK-NEXT:  [[ABS_2:%[^ ]+]] = tgraph.abs %arg1
// CHECK-NEXT:  return %arg0, [[ABS]], [[ABS_2]]
// FIRES: inverse-pair
// ARGS: -800; -1e200
// GIVES: x; abs(x); abs(y)
func.func @inverse_pair(%x: f64, %y: f64) -> (f64, f64, f64) {
  %expm1 = tgraph.expm1 %x : f64
  %log1p = tgraph.log1p %expm1 : f64
  %cosh = tgraph.cosh %x : f64
  %acosh = tgraph.acosh %cosh : f64
  %mul = tgraph.mul %y, %y : f64
  %sqrt = tgraph.sqrt %mul : f64
  return %log1p, %acosh, %sqrt : f64, f64, f64
}

// SPARES: inverse-pair
func.func @not_inverse_pair(%x: f64, %y: f64) -> (f64, f64) {
  %expm1 = tgraph.expm1 %x : f64
  %log = tgraph.log %expm1 : f64
  %mul = tgraph.mul %x, %y : f64
  %sqrt = tgraph.sqrt %mul : f64
  return %log, %sqrt : f64, f64
}

// CHECK-LABEL: @difference_of_sigmoids(
// CHECK-COUNT-2: tgraph.select
// FIRES: difference-of-sigmoids
// ARGS: 41; 40
// GIVES: 1 / (1 + mpmath.exp(-x)) - 1 / (1 + mpmath.exp(-y))
// ARGS: -41; -40
// GIVES: 1 / (1 + mpmath.exp(-x)) - 1 / (1 + mpmath.exp(-y))
// ARGS: 0; -1
// GIVES: scipy.special.expit(x) - scipy.special.expit(y)
// ARGS: 0; 0
// GIVES: scipy.special.expit(x) - scipy.special.expit(y)
func.func @difference_of_sigmoids(%x: f64, %y: f64) -> f64 {
  %p = tgraph.sigmoid %x : f64
  %q = tgraph.sigmoid %y : f64
  %sub = tgraph.sub %p, %q : f64
  return %sub : f64
}

// CHECK-LABEL: @opposite_sigmoids(
// CHECK:       tgraph.tanh
// FIRES: difference-of-sigmoids
// ARGS: 1e-20
// GIVES: mpmath.tanh(x / 2)
// ARGS: -3
// GIVES: scipy.special.expit(x) - scipy.special.expit(-x)
func.func @opposite_sigmoids(%x: f64) -> f64 {
  %minus = tgraph.neg %x : f64
  %p = tgraph.sigmoid %x : f64
  %q = tgraph.sigmoid %minus : f64
  %sub = tgraph.sub %p, %q : f64
  return %sub : f64
}

// SPARES: difference-of-sigmoids
func.func @one_sigmoid(%x: f64, %y: f64) -> f64 {
  %p = tgraph.sigmoid %x : f64
  %sub = tgraph.sub %p, %y : f64
  return %sub : f64
}

// CHECK-LABEL: @complement_of_share(
// CHECK-NOT:   tgraph.sub
// CHECK:       return
// FIRES: complement-of-share
// ARGS: 50; 3
// GIVES: y * scipy.special.expit(-x)
func.func @complement_of_share(%x: f64, %y: f64) -> f64 {
  %p = tgraph.sigmoid %x : f64
  %part = tgraph.mul %y, %p : f64
  %sub = tgraph.sub %y, %part : f64
  return %sub : f64
}

// SPARES: complement-of-share
func.func @share_of_another(%x: f64, %y: f64) -> f64 {
  %p = tgraph.sigmoid %x : f64
  %part = tgraph.mul %x, %p : f64
  %sub = tgraph.sub %y, %part : f64
  return %sub : f64
}
