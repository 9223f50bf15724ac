// The rules of the ops that move and combine elements. Each case squares or multiplies what it
// moves, so that it has a Hessian.

// RUN: %check-derivatives %s

!vector = tensor<?xf64>
!matrix = tensor<?x?xf64>

// ARGS: [[1, 2, 3], [4, 5, 6]]; [2, -1]
// GIVES: (x.T * v).reshape(-1)
func.func @views(%x: !matrix, %v: !vector) -> !vector {
  %rest = tgraph.constant -1 : i64
  %n = tgraph.dim %x[1] : !matrix
  %turned = tgraph.dimshuffle %x [1, 0] : !matrix -> !matrix
  %row = tgraph.dimshuffle %v [x, 0] : !vector -> tensor<1x?xf64>
  %rows = tgraph.broadcast %row axes [0] to [%n] : tensor<1x?xf64> -> !matrix
  %product = tgraph.mul %turned, %rows : !matrix
  %y = tgraph.reshape %product to [%rest] : !matrix -> !vector
  return %y : !vector
}

// An axis of unknown length may or may not be stretched.
// ARGS: [3]; [1, 2]
// GIVES: x * v
// ARGS: [3, 5]; [1, 2]
// GIVES: x * v
func.func @stretched(%x: !vector, %v: !vector) -> !vector {
  %n = tgraph.dim %v[0] : !vector
  %long = tgraph.broadcast %x axes [0] to [%n] : !vector -> !vector
  %y = tgraph.mul %long, %v : !vector
  return %y : !vector
}

// ARGS: 2; [3, 5]
// GIVES: concatenate([[a, a], v, [a, a]]) ** 2
func.func @joined(%a: f64, %v: !vector) -> !vector {
  %two = tgraph.constant 2 : i64
  %pair = tgraph.make_vector(%a, %a) : (f64, f64) -> tensor<2xf64>
  %fill = tgraph.alloc %a to [%two] : f64 -> !vector
  %all = tgraph.join %pair, %v, %fill along 0 : (tensor<2xf64>, !vector, !vector) -> !vector
  %y = tgraph.mul %all, %all : !vector
  return %y : !vector
}

// ARGS: [1, 2, 3]
// GIVES: [x[0], x[2] * x[0], x[2] + x[2] * x[0]]
func.func @slices(%x: !vector) -> !vector {
  %c0 = tgraph.constant 0 : i64
  %c1 = tgraph.constant 1 : i64
  %back = tgraph.constant -1 : i64
  %first = tgraph.subtensor %x[%c0] : !vector -> f64
  %last = tgraph.subtensor %x[%back] : !vector -> f64
  %product = tgraph.mul %first, %last : f64
  %set = tgraph.inc_subtensor %x[%c1] set %product : (!vector, f64) -> !vector
  %y = tgraph.inc_subtensor %set[%back:] add %product : (!vector, f64) -> !vector
  return %y : !vector
}

// With repeated indices, `set` keeps the last and `add` keeps all.
// ARGS: [1, 2, 3]
// GIVES: [x[0], x[1], x[0] ** 2]; [x[0], x[1], x[2] + 2 * x[1] ** 2 + x[0] ** 2]
func.func @indexed(%x: !vector) -> (!vector, !vector) {
  %from = tgraph.constant dense<[1, -2, 0]> : tensor<3xi64>
  %to = tgraph.constant dense<2> : tensor<3xi64>
  %read = tgraph.gather %x[%from] : (!vector, tensor<3xi64>) -> tensor<3xf64>
  %squares = tgraph.mul %read, %read : tensor<3xf64>
  %set = tgraph.scatter %x[%to] set %squares : (!vector, tensor<3xf64>, tensor<3xi64>) -> !vector
  %added = tgraph.scatter %x[%to] add %squares : (!vector, tensor<3xf64>, tensor<3xi64>) -> !vector
  return %set, %added : !vector, !vector
}

// ARGS: [3, 1, 2]
// GIVES: x[[1, 2, 0]] * x
func.func @sorted(%x: !vector) -> !vector {
  %sorted = tgraph.sort %x : (!vector) -> !vector
  %y = tgraph.mul %sorted, %x : !vector
  return %y : !vector
}

// ARGS: [[1, 2, 3], [4, 6, 5]]
// GIVES: x.sum(0) ** 2; x.prod(1); max(x, 1)
// ARGS: [[0, 2, 3], [0, 0, 5]]
// GIVES: x.sum(0) ** 2; x.prod(1); max(x, 1)
func.func @reductions(%x: !matrix) -> (!vector, !vector, !vector) {
  %sums = tgraph.reduce %x <add over [0]> : !matrix -> !vector
  %squares = tgraph.mul %sums, %sums : !vector
  %products = tgraph.reduce %x <mul over [1]> : !matrix -> !vector
  %largest = tgraph.reduce %x <maximum over [1]> : !matrix -> !vector
  return %squares, %products, %largest : !vector, !vector, !vector
}

// ARGS: [[1, 2, 3], [4, -6, 5]]
// GIVES: cumsum(x, 1) ** 2; cumsum(x, 0) * x; cumprod(x, 1)
// ARGS: [[0, 2, 0], [4, 0, 5]]
// GIVES: cumsum(x, 1) ** 2; cumsum(x, 0) * x; cumprod(x, 1)
func.func @running_totals(%x: !matrix) -> (!matrix, !matrix, !matrix) {
  %along = tgraph.cumulate %x add along 1 : !matrix -> !matrix
  %squares = tgraph.mul %along, %along : !matrix
  %down = tgraph.cumulate %x add along 0 : !matrix -> !matrix
  %weighted = tgraph.mul %down, %x : !matrix
  %products = tgraph.cumulate %x mul along 1 : !matrix -> !matrix
  return %squares, %weighted, %products : !matrix, !matrix, !matrix
}

// ARGS: [[1, 2], [-3, 0.5]]
// GIVES: scipy.special.logsumexp(x, axis=0); scipy.special.softmax(x, axis=1); scipy.special.log_softmax(x, axis=1)
func.func @exponentials(%x: !matrix) -> (!vector, !matrix, !matrix) {
  %total = tgraph.logsumexp %x over [0] : !matrix -> !vector
  %shares = tgraph.softmax %x over [1] : !matrix -> !matrix
  %logs = tgraph.log_softmax %x over [1] : !matrix -> !matrix
  return %total, %shares, %logs : !vector, !matrix, !matrix
}

// ARGS: [1, 2, 3]
// GIVES: x[1:] * x[0]
func.func @upstream(%x: !vector) -> tensor<2xf64> {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %x[%c0] : !vector
  %factors = tensor.splat %first : tensor<2xf64>
  %rest = tensor.extract_slice %x[1] [2] [1] : !vector to tensor<2xf64>
  %y = arith.mulf %rest, %factors : tensor<2xf64>
  return %y : tensor<2xf64>
}
