// RUN: tgraph-opt %s --tgraph-expand | FileCheck %s
// RUN: %check-rules %s expand

!vector = tensor<?xf64>
!matrix = tensor<?x?xf64>

// CHECK-LABEL: @share_one_sum(
// CHECK:       tgraph.reduce %arg0 <maximum over [1]>
// CHECK:       [[TERMS:%[^ ]+]] = tgraph.exp
// CHECK:       tgraph.reduce [[TERMS]] <add over [1]>
// CHECK-NOT:   tgraph.{{exp|reduce}}
// CHECK:       return
// FIRES: expand-logsumexp
// FIRES: expand-softmax
// FIRES: expand-log-softmax
// ALWAYS: expand-logsumexp
// ALWAYS: expand-softmax
// ALWAYS: expand-log-softmax
// ARGS: [[900, 901], [-900, -inf]]
// GIVES: scipy.special.logsumexp(m, 1); scipy.special.softmax(m, 1); scipy.special.log_softmax(m, 1)
func.func @share_one_sum(%m: !matrix) -> (!vector, !matrix, !matrix) {
  %totals = tgraph.logsumexp %m over [1] : !matrix -> !vector
  %shares = tgraph.softmax %m over [1] : !matrix -> !matrix
  %logs = tgraph.log_softmax %m over [1] : !matrix -> !matrix
  return %totals, %shares, %logs : !vector, !matrix, !matrix
}

// CHECK-LABEL: @two_terms(
// CHECK:       tgraph.softplus
// CHECK-NOT:   tgraph.logaddexp
// CHECK:       return
// FIRES: expand-logaddexp
// ALWAYS: expand-logaddexp
// ARGS: [900, -inf, inf, inf, nan]; [900, -inf, inf, -inf, 0]
// GIVES: logaddexp(v, w)
func.func @two_terms(%v: !vector, %w: !vector) -> !vector {
  %log = tgraph.logaddexp %v, %w : !vector
  return %log : !vector
}

// CHECK-LABEL: @share_of_three(
// CHECK-COUNT-3: tgraph.exp
// CHECK-NOT:   tgraph.{{exp|log}}
// CHECK:       tgraph.div
// FIRES: subtract-largest-first
// FIRES: reuse-shifted-term
// ARGS: 1e9; 1e9; 1e9
// GIVES: 1 / 3
func.func @share_of_three(%x: f64, %y: f64, %z: f64) -> f64 {
  %total = tgraph.logaddexp %x, %y, %z : f64
  %log = tgraph.sub %x, %total : f64
  %share = tgraph.exp %log : f64
  return %share : f64
}

// SPARES: reuse-shifted-term
// ARGS: 1; 2; 3; 4
// GIVES: exp(w) / (exp(x) + exp(y) + exp(z))
func.func @not_a_term(%x: f64, %y: f64, %z: f64, %w: f64) -> f64 {
  %total = tgraph.logaddexp %x, %y, %z : f64
  %log = tgraph.sub %w, %total : f64
  %ratio = tgraph.exp %log : f64
  return %ratio : f64
}

// SPARES: subtract-largest-first
func.func @subtracts_no_maximum(%x: f64, %y: f64) -> f64 {
  %log = tgraph.log %y : f64
  %sum = tgraph.add %log, %y : f64
  %difference = tgraph.sub %x, %sum : f64
  %result = tgraph.logaddexp %difference, %y : f64
  return %result : f64
}
