// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @log_of_one_plus(
// CHECK:       [[LOG1P:%[^ ]+]] = tgraph.log1p %arg0
// CHECK-NEXT:  return [[LOG1P]]
// FIRES: log-of-one-plus
// ARGS: [1e-20]
// GIVES: log1p(v)
func.func @log_of_one_plus(%v: tensor<?xf64>) -> tensor<?xf64> {
  %unit = tgraph.constant 1.0 : f64
  %add = tgraph.add %v, %unit : (tensor<?xf64>, f64) -> tensor<?xf64>
  %log = tgraph.log %add : tensor<?xf64>
  return %log : tensor<?xf64>
}

// SPARES: log-of-one-plus
func.func @not_log_of_one_plus(%x: f64, %y: f64) -> f64 {
  %unit = tgraph.constant 1.0 : f64
  %sub = tgraph.sub %unit, %x : f64
  %add = tgraph.add %sub, %y : f64
  %log = tgraph.log %add : f64
  return %log : f64
}

// CHECK-LABEL: @log1p_of_exponential(
// CHECK:       [[SOFTPLUS:%[^ ]+]] = tgraph.softplus %arg0
// CHECK-NEXT:  return [[SOFTPLUS]]
// FIRES: log1p-of-exponential
// ARGS: 800
// GIVES: logaddexp(0, x)
// ARGS: 0
// GIVES: logaddexp(0, x)
func.func @log1p_of_exponential(%x: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %log1p = tgraph.log1p %exp : f64
  return %log1p : f64
}

// SPARES: log1p-of-exponential
func.func @not_log1p_of_exponential(%x: f64) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %exp = tgraph.exp %x : f64
  %mul = tgraph.mul %two, %exp : f64
  %log1p = tgraph.log1p %mul : f64
  return %log1p : f64
}

// CHECK-LABEL: @log1p_of_exponential_2(
// CHECK:       [[SOFTPLUS:%[^ ]+]] = tgraph.softplus %arg0
// CHECK-NEXT:  [[NEG:%[^ ]+]] = tgraph.neg [[SOFTPLUS]]
// CHECK-NEXT:  return [[NEG]]
// FIRES: log1p-of-exponential
// ARGS: 800
// GIVES: -logaddexp(0, x)
func.func @log1p_of_exponential_2(%x: f64) -> f64 {
  %sigmoid = tgraph.sigmoid %x : f64
  %neg = tgraph.neg %sigmoid : f64
  %log1p = tgraph.log1p %neg : f64
  return %log1p : f64
}

// SPARES: log1p-of-exponential
func.func @not_log1p_of_exponential_2(%x: f64) -> f64 {
  %sigmoid = tgraph.sigmoid %x : f64
  %log1p = tgraph.log1p %sigmoid : f64
  return %log1p : f64
}

// CHECK-LABEL: @log_of_expm1(
// CHECK:       [[LOG1MEXP:%[^ ]+]] = tgraph.log1mexp %arg0
// CHECK-NEXT:  return [[LOG1MEXP]]
// FIRES: log-of-expm1
// ARGS: -50
// GIVES: mpmath.log(-mpmath.expm1(x))
func.func @log_of_expm1(%x: f64) -> f64 {
  %expm1 = tgraph.expm1 %x : f64
  %neg = tgraph.neg %expm1 : f64
  %log = tgraph.log %neg : f64
  return %log : f64
}

// SPARES: log-of-expm1
func.func @not_log_of_expm1(%x: f64) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %expm1 = tgraph.expm1 %x : f64
  %mul = tgraph.mul %two, %expm1 : f64
  %log = tgraph.log %mul : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_difference(
// CHECK-NOT:   tgraph.exp
// CHECK:       [[LOG1MEXP:%[^ ]+]] = tgraph.log1mexp
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg0, [[LOG1MEXP]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: log-of-exponential-difference
// ARGS: 900; 899
// GIVES: mpmath.log(mpmath.exp(x) - mpmath.exp(y))
// ARGS: 1; 2
// GIVES: nan
func.func @log_of_difference(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %sub = tgraph.sub %exp, %exp_2 : f64
  %log = tgraph.log %sub : f64
  return %log : f64
}

// SPARES: log-of-exponential-difference
func.func @not_log_of_difference(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %neg = tgraph.neg %exp : f64
  %exp_2 = tgraph.exp %y : f64
  %sub = tgraph.sub %neg, %exp_2 : f64
  %log = tgraph.log %sub : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_power(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK:       [[ABS:%[^ ]+]] = tgraph.abs %arg0
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.log [[ABS]]
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[LOG]], [[C]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: log-of-power
// ARGS: -1e200
// GIVES: mpmath.log(mpmath.mpf(x) ** 2)
// ARGS: -1
// GIVES: log(x * x)
func.func @log_of_power(%x: f64) -> f64 {
  %mul = tgraph.mul %x, %x : f64
  %log = tgraph.log %mul : f64
  return %log : f64
}

// SPARES: log-of-power
func.func @not_log_of_power(%x: f64, %y: f64) -> f64 {
  %mul = tgraph.mul %x, %y : f64
  %log = tgraph.log %mul : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_prod(
// CHECK:       [[ABS:%[^ ]+]] = tgraph.abs %arg0
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.log [[ABS]]
// CHECK-NEXT:  [[REDUCE:%[^ ]+]] = tgraph.reduce [[LOG]] <add over [0]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: log-of-prod
// ARGS: [1e200, -1e200]
// GIVES: mpmath.log(abs(mpmath.fprod(v)))
// ARGS: [1, -2, 3]
// GIVES: log(abs(prod(v)))
func.func @log_of_prod(%v: tensor<?xf64>) -> f64 {
  %reduce = tgraph.reduce %v <mul over [0]> : tensor<?xf64> -> f64
  %abs = tgraph.abs %reduce : f64
  %log = tgraph.log %abs : f64
  return %log : f64
}

// SPARES: log-of-prod
func.func @not_log_of_prod(%v: tensor<?xf64>) -> f64 {
  %reduce = tgraph.reduce %v <add over [0]> : tensor<?xf64> -> f64
  %abs = tgraph.abs %reduce : f64
  %log = tgraph.log %abs : f64
  return %log : f64
}

// CHECK-LABEL: @sign_of_prod(
// CHECK:       [[SIGN:%[^ ]+]] = tgraph.sign %arg0
// CHECK-NEXT:  [[REDUCE:%[^ ]+]] = tgraph.reduce [[SIGN]] <mul over [0]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: sign-of-prod
// ARGS: [1e-200, -1e-200]
// GIVES: -1
// ARGS: [2, -3]
// GIVES: sign(prod(v))
func.func @sign_of_prod(%v: tensor<?xf64>) -> f64 {
  %reduce = tgraph.reduce %v <mul over [0]> : tensor<?xf64> -> f64
  %sign = tgraph.sign %reduce : f64
  return %sign : f64
}

// SPARES: sign-of-prod
func.func @not_sign_of_prod(%v: tensor<?xf64>) -> f64 {
  %reduce = tgraph.reduce %v <add over [0]> : tensor<?xf64> -> f64
  %sign = tgraph.sign %reduce : f64
  return %sign : f64
}

// CHECK-LABEL: @exponential_out_of_sign(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 0xFFF0000000000000 : f64
// CHECK:       [[EXP:%[^ ]+]] = tgraph.exp %arg1
// CHECK-NEXT:  [[LT:%[^ ]+]] = tgraph.lt [[C_2]], %arg1
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[LT]], [[C]], [[EXP]]
// CHECK-NEXT:  [[SIGN:%[^ ]+]] = tgraph.sign %arg0
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[SELECT]], [[SIGN]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: exponential-out-of-sign
// ARGS: -2.5; -800
// GIVES: sign(y)
// ARGS: -2.5; -inf
// GIVES: 0
// ARGS: -2.5; nan
// GIVES: nan
func.func @exponential_out_of_sign(%y: f64, %x: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %mul = tgraph.mul %y, %exp : f64
  %sign = tgraph.sign %mul : f64
  return %sign : f64
}

// SPARES: exponential-out-of-sign
func.func @not_exponential_out_of_sign(%y: f64, %x: f64) -> f64 {
  %expm1 = tgraph.expm1 %x : f64
  %mul = tgraph.mul %y, %expm1 : f64
  %sign = tgraph.sign %mul : f64
  return %sign : f64
}
