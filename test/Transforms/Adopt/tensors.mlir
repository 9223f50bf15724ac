// RUN: tgraph-opt %s --tgraph-adopt | FileCheck %s
// RUN: %check-rules %s adopt

!matrix = tensor<?x?xf64>
!vector = tensor<?xf64>

// CHECK-LABEL: @last(
// CHECK-NOT:   = tensor.
// CHECK-LABEL: @any_stride(
// FIRES: adopt-tensor-op
// ARGS: [1, 2, 3]
// GIVES: -x[-1]
// ARGS: []
// GIVES: IndexError
func.func @last(%x: !vector) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !vector
  %last = arith.subi %n, %c1 : index
  %negated = tgraph.neg %x : !vector
  %y = tensor.extract %negated[%last] : !vector
  return %y : f64
}

// ARGS: [[1, 2, 3], [4, 5, 6]]; 1
// GIVES: x.shape[axis]
func.func @any_axis(%x: !matrix, %axis: i64) -> i64 {
  %position = arith.index_cast %axis : i64 to index
  %extent = tensor.dim %x, %position : !matrix
  %y = arith.index_cast %extent : index to i64
  return %y : i64
}

// ARGS: [[1, 2, 3], [4, 5, 6]]; 2
// GIVES: x[1, ::2]; [[4, 6, 3], [4, 5, 6]]
// ARGS: [[1, 2, 3], [4, 5, 6]]; 3
// GIVES: IndexError
func.func @slices(%x: !matrix, %count: i64) -> (!vector, !matrix) {
  %n = arith.index_cast %count : i64 to index
  %row = tensor.extract_slice %x[1, 0] [1, %n] [1, 2] : !matrix to !vector
  %y = tensor.insert_slice %row into %x[0, 0] [1, %n] [1, 1] : !vector into !matrix
  return %row, %y : !vector, !matrix
}

// ARGS: 5; 7
// GIVES: [[a, b], [b, a], [a, b]]; [b, b, b]
func.func @made(%a: f64, %b: f64) -> (tensor<3x2xf64>, !vector) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %square = tensor.from_elements %a, %b, %b, %a : tensor<2x2xf64>
  %row = tensor.splat %a : tensor<1x2xf64>
  %written = tensor.insert %b into %row[%c0, %c1] : tensor<1x2xf64>
  %joined = tensor.concat dim(0) %square, %written : (tensor<2x2xf64>, tensor<1x2xf64>) -> tensor<3x2xf64>
  %repeated = tensor.splat %b[%c3] : !vector
  return %joined, %repeated : tensor<3x2xf64>, !vector
}

// ARGS: [[1, 2, 3], [4, 5, 6]]
// GIVES: pad(x.ravel(), (1, 1), constant_values=9).reshape(4, 2)
// ARGS: [[1, 2], [4, 5]]
// GIVES: ValueError
func.func @reshaped(%x: !matrix) -> tensor<4x2xf64> {
  %flat = tensor.collapse_shape %x [[0, 1]] : !matrix into !vector
  %padded = tensor.pad %flat low[1] high[1] {
  ^bb0(%i: index):
    %nine = arith.constant 9.0 : f64
    tensor.yield %nine : f64
  } : !vector to !vector
  %eight = tensor.cast %padded : !vector to tensor<8xf64>
  %y = tensor.expand_shape %eight [[0, 1]] output_shape [4, 2] : tensor<8xf64> into tensor<4x2xf64>
  return %y : tensor<4x2xf64>
}

// FIRES: adopt-maths
// ARGS: -2; 3
// GIVES: sin(x); cos(x); x**n; -1; false; true
// ARGS: -1; -9007199254740993
// GIVES: sin(x); cos(x); -1; -1; false; true
// ARGS: -inf; -2
// GIVES: nan; nan; 0; -1; true; false
// ARGS: 1e-310; 0
// GIVES: x; 1; 1; x; false; false
func.func @floats(%x: f64, %n: i64) -> (f64, f64, f64, f64, i1, i1) {
  %low = arith.constant -1.0 : f64
  %high = arith.constant 1.0 : f64
  %sine, %cosine = math.sincos %x : f64
  %power = math.fpowi %x, %n : f64, i64
  %clamped = math.clampf %x to [%low, %high] : f64
  %infinite = math.isinf %x : f64
  %normal = math.isnormal %x : f64
  return %sine, %cosine, %power, %clamped, %infinite, %normal : f64, f64, f64, f64, i1, i1
}

// ARGS: [-3, 2, 1, -1, -1]; [3, -1, -5, -5, -4]
// GIVES: [-27, 0, 1, -1, 1]
func.func @integer_power(%x: tensor<5xi32>, %n: tensor<5xi32>) -> tensor<5xi32> {
  %y = math.ipowi %x, %n : tensor<5xi32>
  return %y : tensor<5xi32>
}

// The slope of sin(x) cos(x) is cos(2x).
// ARGS: 0.5
// GIVES: cos(2 * x)
func.func @derivative(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %y, %slope = tgraph.vjp %x weighted %one : (f64, f64) -> (f64, f64) {
  ^bb0(%a: f64):
    %sine, %cosine = math.sincos %a : f64
    %product = arith.mulf %sine, %cosine : f64
    tgraph.yield %product : f64
  }
  return %slope : f64
}

// CHECK: tensor.extract_slice
// CHECK: math.isinf
// SPARES: adopt-tensor-op
// SPARES: adopt-maths
func.func @any_stride(%x: !vector, %stride: index, %half: f16) -> (tensor<2xf64>, i1, f16) {
  %one = arith.constant 1.0 : f16
  %y = tensor.extract_slice %x[3] [2] [%stride] : !vector to tensor<2xf64>
  %infinite = math.isinf %half : f16
  return %y, %infinite, %one : tensor<2xf64>, i1, f16
}
