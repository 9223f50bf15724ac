// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @log_of_normal_tail(
// CHECK:       [[LOG:%[^ ]+]] = tgraph.log_ndtr
// CHECK-NEXT:  return [[LOG]]
// FIRES: log-of-tail
// ARGS: -10
// GIVES: mpmath.log1p(-mpmath.erfc(-x) / 2)
// ARGS: 40
// GIVES: mpmath.log(mpmath.erfc(x) / 2)
func.func @log_of_normal_tail(%x: f64) -> f64 {
  %half = tgraph.constant 0.5 : f64
  %erfc = tgraph.erfc %x : f64
  %tail = tgraph.mul %half, %erfc : f64
  %log = tgraph.log %tail : f64
  return %log : f64
}

// SPARES: log-of-tail
func.func @log_of_other_multiple(%x: f64) -> f64 {
  %three = tgraph.constant 3.0 : f64
  %erfc = tgraph.erfc %x : f64
  %tail = tgraph.mul %three, %erfc : f64
  %log = tgraph.log %tail : f64
  return %log : f64
}

// CHECK-LABEL: @lower_gamma(
// CHECK-NEXT:  tgraph.log_gammainc
// FIRES: log-of-tail
// ARGS: 500; 2
// GIVES: mpmath.log(mpmath.gammainc(a, 0, x, regularized=True))
func.func @lower_gamma(%a: f64, %x: f64) -> f64 {
  %p = tgraph.gammainc %a, %x : f64
  %log = tgraph.log %p : f64
  return %log : f64
}

// CHECK-LABEL: @upper_beta(
// CHECK-NEXT:  tgraph.log_betaincc
// FIRES: log-of-other-tail
// ARGS: 2; 3000; 0.5
// GIVES: mpmath.log(mpmath.betainc(b, a, 0, 1 - x, regularized=True))
// ARGS: 1; 3; 0
// GIVES: mpmath.log1p(-mpmath.betainc(a, b, 0, x, regularized=True))
// ARGS: 2; 3; 0
// GIVES: mpmath.log1p(-mpmath.betainc(a, b, 0, x, regularized=True))
func.func @upper_beta(%a: f64, %b: f64, %x: f64) -> f64 {
  %p = tgraph.betainc %a, %b, %x : f64
  %less = tgraph.neg %p : f64
  %log = tgraph.log1p %less : f64
  return %log : f64
}

// SPARES: log-of-other-tail
func.func @one_plus_share(%a: f64, %x: f64) -> f64 {
  %p = tgraph.gammainc %a, %x : f64
  %log = tgraph.log1p %p : f64
  return %log : f64
}

// FIRES: complement-of-tail
// ARGS: -3000; true
// GIVES: x
// ARGS: 1; true
// GIVES: nan
// ARGS: -3000; false
// GIVES: 0
func.func @survival(%x: f64, %inside: i1) -> f64 {
  %none = tgraph.constant 0xFFF0000000000000 : f64
  %below = tgraph.log1mexp %x : f64
  %share = tgraph.select %inside, %below, %none : (i1, f64, f64) -> f64
  %log = tgraph.log1mexp %share : f64
  return %log : f64
}

// SPARES: complement-of-tail
func.func @any_logarithm(%x: f64, %y: f64, %inside: i1) -> f64 {
  %share = tgraph.select %inside, %x, %y : (i1, f64, f64) -> f64
  %log = tgraph.log1mexp %share : f64
  return %log : f64
}

// FIRES: difference-of-log-tails
// ARGS: 51; 50
// GIVES: mpmath.log(mpmath.ncdf(-y) - mpmath.ncdf(-x))
// ARGS: -50; -51
// GIVES: mpmath.log(mpmath.ncdf(x) - mpmath.ncdf(y))
// ARGS: 1; 0
// GIVES: mpmath.log(mpmath.ncdf(x) - mpmath.ncdf(y))
func.func @interval(%x: f64, %y: f64) -> f64 {
  %p = tgraph.log_ndtr %x : f64
  %q = tgraph.log_ndtr %y : f64
  %gap = tgraph.sub %q, %p : f64
  %rest = tgraph.log1mexp %gap : f64
  %log = tgraph.add %p, %rest : f64
  return %log : f64
}

// CHECK-LABEL: @interval_with_an_arm_for_its_start(
// CHECK-NOT:   tgraph.eq
// CHECK:       return
// FIRES: difference-of-log-tails
// ARGS: -2; 0
// GIVES: log(exp(y) - exp(x))
// ARGS: -2; -1e-17
// GIVES: log(exp(y) - exp(x))
// ARGS: 0; 0
// GIVES: -inf
func.func @interval_with_an_arm_for_its_start(%x: f64, %y: f64) -> f64 {
  %none = tgraph.constant 0xFFF0000000000000 : f64
  %p = tgraph.log1mexp %x : f64
  %q = tgraph.log1mexp %y : f64
  %gap = tgraph.sub %q, %p : f64
  %rest = tgraph.log1mexp %gap : f64
  %log = tgraph.add %p, %rest : f64
  %atStart = tgraph.eq %q, %none : (f64, f64) -> i1
  %guarded = tgraph.select %atStart, %p, %log : (i1, f64, f64) -> f64
  return %guarded : f64
}

// SPARES: difference-of-log-tails
func.func @one_share(%x: f64, %q: f64) -> f64 {
  %p = tgraph.log_ndtr %x : f64
  %gap = tgraph.sub %q, %p : f64
  %rest = tgraph.log1mexp %gap : f64
  %log = tgraph.add %p, %rest : f64
  return %log : f64
}

// FIRES: log-of-tail-difference
// ARGS: 31; 30
// GIVES: mpmath.log(mpmath.erfc(y) - mpmath.erfc(x))
// ARGS: 3e-20; 1e-20
// GIVES: mpmath.log(mpmath.erf(x) - mpmath.erf(y))
// ARGS: 0; 0.1
// GIVES: nan
// ARGS: 0.25; 0
// GIVES: mpmath.log(mpmath.erf(x) - mpmath.erf(y))
// ARGS: 2; 0
// GIVES: mpmath.log(mpmath.erf(x) - mpmath.erf(y))
func.func @between(%x: f64, %y: f64) -> f64 {
  %p = tgraph.erf %x : f64
  %q = tgraph.erf %y : f64
  %share = tgraph.sub %p, %q : f64
  %log = tgraph.log %share : f64
  return %log : f64
}

// FIRES: log-of-tail-difference
// ARGS: 1; 2; 0
// GIVES: mpmath.log(mpmath.gammainc(a, y, x, regularized=True))
// ARGS: 2; 1; 0
// GIVES: mpmath.log(mpmath.gammainc(a, y, x, regularized=True))
// ARGS: 2; 0; 0
// GIVES: -inf
// ARGS: 2; 0; 1
// GIVES: nan
func.func @from_the_start(%a: f64, %x: f64, %y: f64) -> f64 {
  %p = tgraph.gammainc %a, %x : f64
  %q = tgraph.gammainc %a, %y : f64
  %share = tgraph.sub %p, %q : f64
  %log = tgraph.log %share : f64
  return %log : f64
}

// SPARES: log-of-tail-difference
func.func @two_functions(%x: f64, %y: f64) -> f64 {
  %p = tgraph.erfc %x : f64
  %q = tgraph.erf %y : f64
  %share = tgraph.sub %p, %q : f64
  %log = tgraph.log %share : f64
  return %log : f64
}

// FIRES: complement-of-tail
// ARGS: [true, false]; [-0.5, -0.5]
// GIVES: [x[0], log(-expm1(x[1]))]
func.func @complement_of_a_widened_choice(%c: tensor<2xi1>, %x: tensor<2xf32>) -> tensor<2xf64> {
  %log = tgraph.log1mexp %x : tensor<2xf32>
  %chosen = tgraph.select %c, %log, %x : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %wide = tgraph.cast %chosen : (tensor<2xf32>) -> tensor<2xf64>
  %y = tgraph.log1mexp %wide : tensor<2xf64>
  return %y : tensor<2xf64>
}
