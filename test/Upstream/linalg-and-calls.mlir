// Ops of linalg on tensors, assertions and calls of external functions compile among tgraph's.

// RUN: %check-values %s < %s
// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=fusion | %check-values %s

!matrix = tensor<?x?xf64>
!vector = tensor<?xf64>

// ARGS: [[1, 2], [3, 4]]; [[5, 6, 7], [8, 9, 10]]
// GIVES: exp(-(a @ b) / 50)
// ARGS: [[1, 2, 3]]; [[5, 6, 7], [8, 9, 10]]
// GIVES: ValueError
func.func @matmul(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %scale = tgraph.constant -50.0 : f64
  %rows = tensor.dim %a, %c0 : !matrix
  %columns = tensor.dim %b, %c1 : !matrix
  %empty = tensor.empty(%rows, %columns) : !matrix
  %zeros = linalg.fill ins(%zero : f64) outs(%empty : !matrix) -> !matrix
  %product = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %scaled = tgraph.div %product, %scale : (!matrix, f64) -> !matrix
  %y = tgraph.exp %scaled : !matrix
  return %y : !matrix
}

// The body reads its position and a value from outside, and the start is read again afterwards.
// ARGS: [1, 2, 4]; 10
// GIVES: (-x * arange(3) * k).sum() + k + k
func.func @generic(%x: !vector, %k: f64) -> f64 {
  %negated = tgraph.neg %x : !vector
  %start = tensor.from_elements %k : tensor<f64>
  %sum = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}
      ins(%negated : !vector) outs(%start : tensor<f64>) {
  ^bb0(%element: f64, %total: f64):
    %i = linalg.index 0 : index
    %whole = arith.index_cast %i : index to i64
    %position = arith.sitofp %whole : i64 to f64
    %weight = arith.mulf %position, %k : f64
    %term = arith.mulf %element, %weight : f64
    %next = arith.addf %total, %term : f64
    linalg.yield %next : f64
  } -> tensor<f64>
  %y = tgraph.add %sum, %start : (tensor<f64>, tensor<f64>) -> f64
  return %y : f64
}

// ARGS: [[1, 2, 3], [4, 5, 6]]
// GIVES: -x.T; x.max(1)
func.func @named(%x: tensor<2x3xf64>) -> (tensor<3x2xf64>, tensor<2xf64>) {
  %negated = tgraph.neg %x : tensor<2x3xf64>
  %empty = tensor.empty() : tensor<3x2xf64>
  %transposed = linalg.transpose ins(%negated : tensor<2x3xf64>) outs(%empty : tensor<3x2xf64>) permutation = [1, 0]
  %lowest = tgraph.constant dense<-1.0e9> : tensor<2xf64>
  %largest = linalg.reduce { arith.maximumf } ins(%x : tensor<2x3xf64>) outs(%lowest : tensor<2xf64>) dimensions = [1]
  return %transposed, %largest : tensor<3x2xf64>, tensor<2xf64>
}

// ARGS: [1, 2, 3, 4]; [1, -2]
// GIVES: correlate(x, taps) + 1
func.func @convolution(%x: tensor<4xf64>, %taps: tensor<2xf64>) -> tensor<3xf64> {
  %ones = tgraph.constant dense<1.0> : tensor<3xf64>
  %y = linalg.conv_1d ins(%x, %taps : tensor<4xf64>, tensor<2xf64>) outs(%ones : tensor<3xf64>) -> tensor<3xf64>
  return %y : tensor<3xf64>
}

// ARGS: [1, 2]
// GIVES: log(x)
// ARGS: [1, -2]
// GIVES: AssertionError
func.func @assertion(%x: !vector) -> !vector {
  %zero = tgraph.constant 0.0 : f64
  %least = tgraph.reduce %x <minimum over [0]> : !vector -> f64
  %positive = tgraph.lt %zero, %least : (f64, f64) -> i1
  cf.assert %positive, "{x} must be positive"
  %y = tgraph.log %x : !vector
  return %y : !vector
}
