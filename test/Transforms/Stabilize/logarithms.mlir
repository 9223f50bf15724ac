// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @log_of_one_plus(
// CHECK:       [[LOG1P:%[^ ]+]] = tgraph.log1p %arg0
// CHECK-NEXT:  return [[LOG1P]]
// FIRES: log-of-one-plus
// ARGS: [1e-20]
// GIVES: [1e-20]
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
// GIVES: 800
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
// GIVES: -800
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
// GIVES: -1.9287498479639178e-22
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

// CHECK-LABEL: @log_of_exponential_pair(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[EQ:%[^ ]+]] = tgraph.eq %arg0, %arg1
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[EQ]], [[C]], %arg1
// CHECK-NEXT:  [[SELECT_2:%[^ ]+]] = tgraph.select [[EQ]], [[C]], %arg0
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub [[SELECT]], [[SELECT_2]]
// CHECK-NEXT:  [[ABS:%[^ ]+]] = tgraph.abs [[SUB]]
// CHECK-NEXT:  [[NEG:%[^ ]+]] = tgraph.neg [[ABS]]
// CHECK-NEXT:  [[SOFTPLUS:%[^ ]+]] = tgraph.softplus [[NEG]]
// CHECK-NEXT:  [[MAXIMUM:%[^ ]+]] = tgraph.maximum %arg0, %arg1
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add [[MAXIMUM]], [[SOFTPLUS]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: log-of-exponential-pair
// ARGS: 900; 900
// GIVES: 900.6931471805599
// ARGS: -inf; -inf
// GIVES: -inf
func.func @log_of_exponential_pair(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %add = tgraph.add %exp, %exp_2 : f64
  %log = tgraph.log %add : f64
  return %log : f64
}

// SPARES: log-of-exponential-pair
func.func @not_log_of_exponential_pair(%x: f64, %y: f64) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %mul = tgraph.mul %two, %exp_2 : f64
  %add = tgraph.add %exp, %mul : f64
  %log = tgraph.log %add : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_exponential_pair_2(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[EQ:%[^ ]+]] = tgraph.eq %arg0, %arg1
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[EQ]], [[C]], %arg1
// CHECK-NEXT:  [[SELECT_2:%[^ ]+]] = tgraph.select [[EQ]], [[C]], %arg0
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub [[SELECT]], [[SELECT_2]]
// CHECK-NEXT:  [[LOG1MEXP:%[^ ]+]] = tgraph.log1mexp [[SUB]]
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg0, [[LOG1MEXP]]
// CHECK-NEXT:  return [[ADD]]
// FIRES: log-of-exponential-pair
// ARGS: 900; 899
// GIVES: 899.5413248546129
// ARGS: 1; 2
// GIVES: nan
func.func @log_of_exponential_pair_2(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %sub = tgraph.sub %exp, %exp_2 : f64
  %log = tgraph.log %sub : f64
  return %log : f64
}

// SPARES: log-of-exponential-pair
func.func @not_log_of_exponential_pair_2(%x: f64, %y: f64) -> f64 {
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
// GIVES: 921.0340371976183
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

// CHECK-LABEL: @log_of_product(
// CHECK:       [[LOG:%[^ ]+]] = tgraph.log %arg1
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub %arg0, [[LOG]]
// CHECK-NEXT:  return [[SUB]]
// FIRES: log-of-product
// ARGS: 900; 2
// GIVES: 899.3068528194401
// ARGS: 0.75; -1
// GIVES: nan
func.func @log_of_product(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %div = tgraph.div %exp, %y : f64
  %log = tgraph.log %div : f64
  return %log : f64
}

// SPARES: log-of-product
func.func @not_log_of_product(%x: f64, %y: f64) -> f64 {
  %div = tgraph.div %x, %y : f64
  %log = tgraph.log %div : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_product_2(
// CHECK:       [[GATHER:%[^ ]+]] = tgraph.gather %arg0{{\[}}%arg1]
// CHECK-NEXT:  [[NEG:%[^ ]+]] = tgraph.neg [[GATHER]]
// CHECK-NEXT:  [[SOFTPLUS:%[^ ]+]] = tgraph.softplus [[NEG]]
// CHECK-NEXT:  [[NEG_2:%[^ ]+]] = tgraph.neg [[SOFTPLUS]]
// CHECK-NEXT:  return [[NEG_2]]
// FIRES: log-of-product
// ARGS: [-800]; [0]
// GIVES: [-800]
func.func @log_of_product_2(%v: tensor<?xf64>, %ix: tensor<?xi64>) -> tensor<?xf64> {
  %sigmoid = tgraph.sigmoid %v : tensor<?xf64>
  %gather = tgraph.gather %sigmoid[%ix] : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  %log = tgraph.log %gather : tensor<?xf64>
  return %log : tensor<?xf64>
}

// SPARES: log-of-product
func.func @not_log_of_product_2(%v: tensor<?xf64>, %ix: tensor<?xi64>) -> tensor<?xf64> {
  %tanh = tgraph.tanh %v : tensor<?xf64>
  %gather = tgraph.gather %tanh[%ix] : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  %log = tgraph.log %gather : tensor<?xf64>
  return %log : tensor<?xf64>
}

// CHECK-LABEL: @log_of_product_3(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 5.000000e-01 : f64
// CHECK:       [[ERF:%[^ ]+]] = tgraph.erf %arg0
// CHECK-NEXT:  [[NEG:%[^ ]+]] = tgraph.neg [[ERF]]
// CHECK-NEXT:  [[LOG1P:%[^ ]+]] = tgraph.log1p [[NEG]]
// CHECK-NEXT:  [[ERFCX:%[^ ]+]] = tgraph.erfcx %arg0
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.log [[ERFCX]]
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul %arg0, %arg0
// CHECK-NEXT:  [[SUB:%[^ ]+]] = tgraph.sub [[LOG]], [[MUL]]
// CHECK-NEXT:  [[LT:%[^ ]+]] = tgraph.lt %arg0, [[C]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[LT]], [[LOG1P]], [[SUB]]
// CHECK-NEXT:  return [[SELECT]]
// FIRES: log-of-product
// ARGS: 30
// GIVES: -903.9741171106439
// ARGS: -1
func.func @log_of_product_3(%x: f64) -> f64 {
  %erfc = tgraph.erfc %x : f64
  %log = tgraph.log %erfc : f64
  return %log : f64
}

// SPARES: log-of-product
func.func @not_log_of_product_3(%x: f64) -> f64 {
  %erf = tgraph.erf %x : f64
  %log = tgraph.log %erf : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_prod(
// CHECK:       [[ABS:%[^ ]+]] = tgraph.abs %arg0
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.log [[ABS]]
// CHECK-NEXT:  [[REDUCE:%[^ ]+]] = tgraph.reduce [[LOG]] <add over [0]>
// CHECK-NEXT:  return [[REDUCE]]
// FIRES: log-of-prod
// ARGS: [1e200, -1e200]
// GIVES: 921.0340371976183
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
// GIVES: -1
// ARGS: -2.5; -inf
// ARGS: -2.5; nan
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

// CHECK-LABEL: @log_of_normal_tail(
// CHECK-DAG:   tgraph.erfcx %arg0
// CHECK-DAG:   tgraph.log1p
// CHECK:       tgraph.select
// FIRES: log-of-normal-tail
// ARGS: -10
// GIVES: -1.0442437918812724e-45
func.func @log_of_normal_tail(%x: f64) -> f64 {
  %half = tgraph.constant 0.5 : f64
  %erfc = tgraph.erfc %x : f64
  %tail = tgraph.mul %half, %erfc : f64
  %log = tgraph.log %tail : f64
  return %log : f64
}

// SPARES: log-of-normal-tail
func.func @log_of_other_multiple(%x: f64) -> f64 {
  %three = tgraph.constant 3.0 : f64
  %erfc = tgraph.erfc %x : f64
  %tail = tgraph.mul %three, %erfc : f64
  %log = tgraph.log %tail : f64
  return %log : f64
}
