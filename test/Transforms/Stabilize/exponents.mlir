// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

// CHECK-LABEL: @log_of_product(
// CHECK-NOT:   tgraph.exp
// CHECK:       tgraph.log %arg1
// CHECK-NOT:   tgraph.exp
// CHECK:       return
// FIRES: take-logarithm
// ARGS: 900; 2
// GIVES: x - log(y)
// ARGS: 0.75; -1
// GIVES: nan
func.func @log_of_product(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %div = tgraph.div %exp, %y : f64
  %log = tgraph.log %div : f64
  return %log : f64
}

// SPARES: take-logarithm
func.func @not_log_of_product(%x: f64, %y: f64) -> f64 {
  %div = tgraph.div %x, %y : f64
  %log = tgraph.log %div : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_view(
// CHECK-NOT:   tgraph.sigmoid
// CHECK:       tgraph.softplus
// CHECK-NOT:   tgraph.log
// CHECK:       return
// FIRES: take-logarithm
// ARGS: [-800]; [0]
// GIVES: -logaddexp(0, -v[ix])
func.func @log_of_view(%v: tensor<?xf64>, %ix: tensor<?xi64>) -> tensor<?xf64> {
  %sigmoid = tgraph.sigmoid %v : tensor<?xf64>
  %gather = tgraph.gather %sigmoid[%ix] : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  %log = tgraph.log %gather : tensor<?xf64>
  return %log : tensor<?xf64>
}

// SPARES: take-logarithm
func.func @not_log_of_view(%v: tensor<?xf64>, %ix: tensor<?xi64>) -> tensor<?xf64> {
  %tanh = tgraph.tanh %v : tensor<?xf64>
  %gather = tgraph.gather %tanh[%ix] : (tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  %log = tgraph.log %gather : tensor<?xf64>
  return %log : tensor<?xf64>
}

// CHECK-LABEL: @log_of_erfc(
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
// FIRES: take-logarithm
// ARGS: 30
// GIVES: mpmath.log(mpmath.erfc(x))
// ARGS: -1
// GIVES: mpmath.log(mpmath.erfc(x))
// ARGS: 0.5
// GIVES: mpmath.log(mpmath.erfc(x))
// ARGS: 0
// GIVES: mpmath.log(mpmath.erfc(x))
func.func @log_of_erfc(%x: f64) -> f64 {
  %erfc = tgraph.erfc %x : f64
  %log = tgraph.log %erfc : f64
  return %log : f64
}

// SPARES: take-logarithm
func.func @not_log_of_erfc(%x: f64) -> f64 {
  %erf = tgraph.erf %x : f64
  %log = tgraph.log %erf : f64
  return %log : f64
}

// CHECK-LABEL: @log_of_sum(
// CHECK:       [[LOG:%[^ ]+]] = tgraph.logsumexp %arg0 over [0]
// CHECK-NEXT:  return [[LOG]]
// FIRES: take-logarithm
// ARGS: [900, 900]
// GIVES: scipy.special.logsumexp(v)
// ARGS: [-inf]
// GIVES: -inf
// ARGS: []
// GIVES: -inf
func.func @log_of_sum(%v: tensor<?xf64>) -> f64 {
  %exp = tgraph.exp %v : tensor<?xf64>
  %sum = tgraph.reduce %exp <add over [0]> : tensor<?xf64> -> f64
  %log = tgraph.log %sum : f64
  return %log : f64
}

// SPARES: take-logarithm
func.func @weights_may_be_negative(%v: tensor<?xf64>, %w: tensor<?xf64>) -> f64 {
  %exp = tgraph.exp %v : tensor<?xf64>
  %mul = tgraph.mul %exp, %w : tensor<?xf64>
  %sum = tgraph.reduce %mul <add over [0]> : tensor<?xf64> -> f64
  %log = tgraph.log %sum : f64
  return %log : f64
}

// CHECK-LABEL: @scalar_and_tensor(
// CHECK:       [[LOG:%[^ ]+]] = tgraph.logaddexp %{{.+}}, %arg1
// CHECK-NEXT:  return [[LOG]]
// FIRES: take-logarithm
// ARGS: 0.5; [1, 2, 3]
// GIVES: log(2 * exp(s) + exp(v))
// ARGS: 900; [-inf, 900, inf]
// GIVES: logaddexp(log(2) + s, v)
func.func @scalar_and_tensor(%s: f64, %v: tensor<?xf64>) -> tensor<?xf64> {
  %two = tgraph.constant 2.0 : f64
  %es = tgraph.exp %s : f64
  %ev = tgraph.exp %v : tensor<?xf64>
  %scaled = tgraph.mul %two, %es : f64
  %sum = tgraph.add %scaled, %ev : (f64, tensor<?xf64>) -> tensor<?xf64>
  %log = tgraph.log %sum : tensor<?xf64>
  return %log : tensor<?xf64>
}

// CHECK-LABEL: @merge_exponentials(
// CHECK:       [[SUB:%[^ ]+]] = tgraph.sub %arg0, %arg1
// CHECK-NEXT:  [[EXP:%[^ ]+]] = tgraph.exp [[SUB]]
// CHECK-NEXT:  return [[EXP]]
// FIRES: merge-exponentials
// ARGS: 800; 800
// GIVES: exp(x - y)
func.func @merge_exponentials(%x: f64, %y: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %exp_2 = tgraph.exp %y : f64
  %div = tgraph.div %exp, %exp_2 : f64
  return %div : f64
}

// SPARES: merge-exponentials
func.func @not_merge_exponentials(%x: f64) -> f64 {
  %exp = tgraph.exp %x : f64
  %mul = tgraph.mul %exp, %exp : f64
  return %mul : f64
}
