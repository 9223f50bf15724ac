// RUN: tgraph-opt %s --tgraph-stabilize | FileCheck %s
// RUN: %check-rules %s stabilize

!vector = tensor<?xf64>
!matrix = tensor<2x2xf64>

// CHECK-LABEL: @softmax(
// CHECK:       [[SHARES:%[^ ]+]] = tgraph.softmax %arg0 over [1]
// CHECK-NEXT:  return [[SHARES]]
// FIRES: divide-into-shares
// ARGS: [[900, 900], [0, -inf]]
// GIVES: scipy.special.softmax(m, 1)
// ARGS: [[900, 900], [0, -1]]
// GIVES: scipy.special.softmax(m, 1)
func.func @softmax(%m: !matrix) -> !matrix {
  %c2 = tgraph.constant 2 : i64
  %exp = tgraph.exp %m : !matrix
  %sums = tgraph.reduce %exp <add over [1]> : !matrix -> tensor<2xf64>
  %column = tgraph.dimshuffle %sums [0, x] : tensor<2xf64> -> tensor<2x1xf64>
  %spread = tgraph.broadcast %column axes [1] to [%c2] : tensor<2x1xf64> -> !matrix
  %div = tgraph.div %exp, %spread : !matrix
  return %div : !matrix
}

// SPARES: divide-into-shares
// ARGS: [[1, 2], [3, 5]]
// GIVES: exp(m) / exp(m).sum(1)
func.func @sums_of_other_rows(%m: !matrix) -> !matrix {
  %c2 = tgraph.constant 2 : i64
  %exp = tgraph.exp %m : !matrix
  %sums = tgraph.reduce %exp <add over [1]> : !matrix -> tensor<2xf64>
  %row = tgraph.dimshuffle %sums [x, 0] : tensor<2xf64> -> tensor<1x2xf64>
  %spread = tgraph.broadcast %row axes [0] to [%c2] : tensor<1x2xf64> -> !matrix
  %div = tgraph.div %exp, %spread : !matrix
  return %div : !matrix
}

// CHECK-LABEL: @log_softmax(
// CHECK:       [[LOG:%[^ ]+]] = tgraph.log_softmax %arg0 over [0]
// CHECK-NEXT:  [[SHARES:%[^ ]+]] = tgraph.softmax %arg0 over [0]
// CHECK-NEXT:  return [[LOG]], [[SHARES]]
// FIRES: difference-from-logsumexp
// FIRES: exponential-of-log-softmax
// ARGS: [1e9, 1e9]
// GIVES: log([0.5, 0.5]); [0.5, 0.5]
// ARGS: [1, 1, -2]
// GIVES: v - scipy.special.logsumexp(v); scipy.special.softmax(v)
func.func @log_softmax(%v: !vector) -> (!vector, !vector) {
  %total = tgraph.logsumexp %v over [0] : !vector -> f64
  %log = tgraph.sub %v, %total : (!vector, f64) -> !vector
  %shares = tgraph.exp %log : !vector
  return %log, %shares : !vector, !vector
}

// SPARES: difference-from-logsumexp
// SPARES: exponential-of-log-softmax
func.func @total_of_another(%v: !vector, %w: !vector) -> !vector {
  %total = tgraph.logsumexp %w over [0] : !vector -> f64
  %log = tgraph.sub %v, %total : (!vector, f64) -> !vector
  %shares = tgraph.exp %log : !vector
  return %shares : !vector
}

// CHECK-LABEL: @shifted_by_hand(
// CHECK-NEXT:  [[SHARES:%[^ ]+]] = tgraph.softmax %arg0 over [0]
// CHECK-NEXT:  [[TOTAL:%[^ ]+]] = tgraph.logsumexp %arg0 over [0]
// CHECK-NEXT:  return [[SHARES]], [[TOTAL]]
// FIRES: drop-shift
// FIRES: add-shift-back
// ARGS: [900, 901]
// GIVES: scipy.special.softmax(v); scipy.special.logsumexp(v)
// ARGS: [1, 1]
// GIVES: scipy.special.softmax(v); scipy.special.logsumexp(v)
func.func @shifted_by_hand(%v: !vector) -> (!vector, f64) {
  %largest = tgraph.reduce %v <maximum over [0]> : !vector -> f64
  %shifted = tgraph.sub %v, %largest : (!vector, f64) -> !vector
  %shares = tgraph.softmax %shifted over [0] : !vector -> !vector
  %log = tgraph.logsumexp %shifted over [0] : !vector -> f64
  %total = tgraph.add %log, %largest : f64
  return %shares, %total : !vector, f64
}

// SPARES: drop-shift
// SPARES: add-shift-back
// ARGS: [900, 901]; [0]
// GIVES: scipy.special.softmax(v); scipy.special.logsumexp(v)
func.func @shifted_by_another_maximum(%v: !vector, %w: !vector) -> (!vector, f64) {
  %largest = tgraph.reduce %w <maximum over [0]> : !vector -> f64
  %shifted = tgraph.sub %v, %largest : (!vector, f64) -> !vector
  %shares = tgraph.softmax %shifted over [0] : !vector -> !vector
  %log = tgraph.logsumexp %shifted over [0] : !vector -> f64
  %total = tgraph.add %log, %largest : f64
  return %shares, %total : !vector, f64
}

// CHECK-LABEL: @guarded_by_hand(
// CHECK-NEXT:  [[TOTAL:%[^ ]+]] = tgraph.logsumexp %arg0 over [0]
// CHECK-NEXT:  return [[TOTAL]]
// FIRES: drop-infinity-guard
// ARGS: [-inf, -inf]
// GIVES: scipy.special.logsumexp(v)
// ARGS: [2, 2]
// GIVES: scipy.special.logsumexp(v)
func.func @guarded_by_hand(%v: !vector) -> f64 {
  %largest = tgraph.reduce %v <maximum over [0]> : !vector -> f64
  %infinite = tgraph.isinf %largest : (f64) -> i1
  %log = tgraph.logsumexp %v over [0] : !vector -> f64
  %total = tgraph.select %infinite, %largest, %log : (i1, f64, f64) -> f64
  return %total : f64
}

// SPARES: drop-infinity-guard
// ARGS: [1, 2]; [inf]
// GIVES: w.max()
func.func @guarded_by_another_maximum(%v: !vector, %w: !vector) -> f64 {
  %largest = tgraph.reduce %w <maximum over [0]> : !vector -> f64
  %infinite = tgraph.isinf %largest : (f64) -> i1
  %log = tgraph.logsumexp %v over [0] : !vector -> f64
  %total = tgraph.select %infinite, %largest, %log : (i1, f64, f64) -> f64
  return %total : f64
}

// CHECK-LABEL: @three_terms(
// CHECK-NEXT:  [[LOG:%[^ ]+]] = tgraph.logaddexp %arg0, %arg1, %arg2
// CHECK-NEXT:  return [[LOG]]
// FIRES: flatten-logaddexp
// ARGS: -900; -901; -902
// GIVES: scipy.special.logsumexp([x, y, z])
// ARGS: 1; 1; 1
// GIVES: scipy.special.logsumexp([x, y, z])
func.func @three_terms(%x: f64, %y: f64, %z: f64) -> f64 {
  %two = tgraph.logaddexp %x, %y : f64
  %three = tgraph.logaddexp %two, %z : f64
  return %three : f64
}

// SPARES: flatten-logaddexp
func.func @part_is_needed(%x: f64, %y: f64, %z: f64) -> (f64, f64) {
  %two = tgraph.logaddexp %x, %y : f64
  %three = tgraph.logaddexp %two, %z : f64
  return %two, %three : f64, f64
}
