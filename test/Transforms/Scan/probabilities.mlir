// RUN: tgraph-opt %s --tgraph-scan | FileCheck %s
// RUN: %check-rules %s scan

!state = tensor<2xf64>
!moves = tensor<2x2xf64>
!fits = tensor<?x2xf64>

// CHECK-LABEL: @forward(
// CHECK:       tgraph.scan
// CHECK-NOT:   tgraph.log
// CHECK:       tgraph.next
// CHECK:       [[STEPS:%.+]] = tgraph.select
// CHECK:       tgraph.scan %{{.+}} < [[STEPS]]
// CHECK:       tgraph.logsumexp
// FIRES: leave-log-space
// ARGS: [-1, -2]; [[-0.5, -1], [-3, 0.25]]; [[-1, -4], [2, 0.5]]
// GIVES: log((exp(start) @ exp(moves) * exp(fits[0])) @ exp(moves)) + fits[1]
// ARGS: [-1, -inf]; [[-0.5, -1], [-inf, 0]]; [[-1000, -1004]]
// GIVES: start[0] + moves[0] + fits[0]
// The second state underflows, and is then the only one that counts.
// ARGS: [0, 0]; [[0, -2000], [-2000, 0]]; [[0, -900], [-1000, 0]]
// GIVES: start + 2 * diag(moves) + fits[0] + fits[1]
// ARGS: [0, 0]; [[0, 0], [0, 0]]; [[-inf, -inf]]
// GIVES: [-inf, -inf]
// ARGS: [0, 0]; [[0, 0], [0, 0]]; [[nan, 0]]
// GIVES: [nan, log(2)]
// ARGS: [-1, -900]; [[0, 0], [0, 0]]; []
// GIVES: start
func.func @forward(%start: !state, %moves: !moves, %fits: !fits) -> !state {
  %two = tgraph.constant 2 : i64
  %n = tgraph.dim %fits[0] : !fits
  %last = tgraph.scan %i < %n sequences(%fit = %fits : !fits) carries(%a = %start : !state) {
    %column = tgraph.dimshuffle %a [0, x] : !state -> tensor<2x1xf64>
    %before = tgraph.broadcast %column axes [1] to [%two] : tensor<2x1xf64> -> !moves
    %paths = tgraph.add %before, %moves : !moves
    %total = tgraph.logsumexp %paths over [0] : !moves -> !state
    %next = tgraph.add %fit, %total : !state
    tgraph.next carries(%next : !state)
  }
  return %last : !state
}

// SPARES: leave-log-space
func.func @tempered(%start: !state, %moves: !moves, %n: i64) -> !state {
  %two = tgraph.constant 2 : i64
  %last = tgraph.scan %i < %n carries(%a = %start : !state) {
    %column = tgraph.dimshuffle %a [0, x] : !state -> tensor<2x1xf64>
    %before = tgraph.broadcast %column axes [1] to [%two] : tensor<2x1xf64> -> !moves
    %paths = tgraph.mul %before, %moves : !moves
    %total = tgraph.logsumexp %paths over [0] : !moves -> !state
    tgraph.next carries(%total : !state)
  }
  return %last : !state
}
