// Every op survives printing, in its own syntax, in the generic one and as bytecode.
// RUN: tgraph-opt %s -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: tgraph-opt %t.mlir --mlir-print-op-generic | tgraph-opt | diff %t.mlir -
// RUN: tgraph-opt %t.mlir --emit-bytecode | tgraph-opt | diff %t.mlir -

// CHECK-LABEL: @tensors(
func.func @tensors(%x: f64, %n: i64, %m: tensor<2x?xf64>, %i: tensor<?xi64>, %u: ui8) {
  %table = tgraph.constant dense<[1, 2]> : tensor<2xi64>
  // CHECK: tgraph.add %arg0, %arg2, %arg2 : (f64, tensor<2x?xf64>, tensor<2x?xf64>) -> tensor<2x?xf64>
  %sum = tgraph.add %x, %m, %m : (f64, tensor<2x?xf64>, tensor<2x?xf64>) -> tensor<2x?xf64>
  // CHECK: tgraph.floor_div %arg4, %arg4 : ui8
  %quotient = tgraph.floor_div %u, %u : ui8
  %fill = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
  %iota = tgraph.iota %n : tensor<?xi64>
  %pair = tgraph.make_vector(%x, %x) : (f64, f64) -> tensor<2xf64>
  // CHECK: tgraph.dimshuffle %arg2 [1, x, 0]
  %turned = tgraph.dimshuffle %m [1, x, 0] : tensor<2x?xf64> -> tensor<?x1x2xf64>
  %wide = tgraph.broadcast %turned axes [1] to [%n] : tensor<?x1x2xf64> -> tensor<?x?x2xf64>
  %flat = tgraph.reshape %m to [%n] : tensor<2x?xf64> -> tensor<?xf64>
  %joined = tgraph.join %flat, %pair along 0 : (tensor<?xf64>, tensor<2xf64>) -> tensor<?xf64>
  %length = tgraph.dim %m[1] : tensor<2x?xf64>
  %shape = tgraph.shape %m : tensor<2x?xf64> -> tensor<2xi64>
  %square = tgraph.shape_cast %m : tensor<2x?xf64> -> tensor<2x2xf64>
  %product = tgraph.dot %square, %m : (tensor<2x2xf64>, tensor<2x?xf64>) -> tensor<2x?xf64>
  %largest = tgraph.reduce %m <maximum over [0, 1]> : tensor<2x?xf64> -> f64
  // CHECK: tgraph.logsumexp %arg2 over [1]
  %totals = tgraph.logsumexp %m over [1] : tensor<2x?xf64> -> tensor<2xf64>
  %shares = tgraph.softmax %m over [0, 1] : tensor<2x?xf64> -> tensor<2x?xf64>
  %logs = tgraph.log_softmax %m over [0] : tensor<2x?xf64> -> tensor<2x?xf64>
  // CHECK: tgraph.subtensor %arg2[%arg1, %arg1::%arg1]
  %row = tgraph.subtensor %m[%n, %n::%n] : tensor<2x?xf64> -> tensor<?xf64>
  // CHECK: tgraph.inc_subtensor %arg2[:, :%arg1] add %arg0
  %bumped = tgraph.inc_subtensor %m[:, :%n] add %x : (tensor<2x?xf64>, f64) -> tensor<2x?xf64>
  %picked = tgraph.gather %m[%i, %i] : (tensor<2x?xf64>, tensor<?xi64>, tensor<?xi64>) -> tensor<?xf64>
  %placed = tgraph.scatter %flat[%i] set %picked : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return
}

// CHECK-LABEL: @control(
func.func @control(%n: i64, %v: tensor<1xf64>, %rng: !tgraph.rng, %c: i1) {
  // CHECK:      tgraph.scan %arg4 < %arg0 sequences(%arg5 = %arg1 : tensor<1xf64>)
  // CHECK-SAME:   carries(%arg6 = %arg1 : tensor<1xf64> as tensor<?xf64> resizable, %arg7 = %arg2 : !tgraph.rng)
  // CHECK-SAME:   outputs(tensor<?xf64> after %arg1 : tensor<1xf64> last 3) {
  %r:3 = tgraph.scan %i < %n sequences(%x = %v : tensor<1xf64>)
      carries(%s = %v : tensor<1xf64> as tensor<?xf64> resizable, %g = %rng : !tgraph.rng)
      outputs(tensor<?xf64> after %v : tensor<1xf64> last 3) {
    %h, %draws = tgraph.random "normal"(%x, %x) size [%i] from %g : (f64, f64) -> tensor<?xf64>
    %y = tgraph.ifelse %c -> f64 {
      %checked = tgraph.check %x if %c else "ValueError" "step {0}"(%i) : f64 -> f64
      tgraph.yield %checked : f64
    } else {
      %object, %found = tgraph.foreign 0 "Search"(%s) : (tensor<?xf64>) -> (!tgraph.object, f64)
      tgraph.yield %found : f64
    }
    tgraph.next carries(%draws, %h : tensor<?xf64>, !tgraph.rng) rows(%y : f64) until %c
  }
  return
}
