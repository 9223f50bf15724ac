// RUN: tgraph-opt %s --tgraph-specialize | FileCheck %s
// RUN: %check-rules %s specialize

// CHECK-LABEL: @constant_power(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK:       [[MUL:%[^ ]+]] = tgraph.mul %arg0, %arg0
// CHECK-NEXT:  [[MUL_2:%[^ ]+]] = tgraph.mul [[MUL]], [[MUL]]
// CHECK-NEXT:  [[MUL_3:%[^ ]+]] = tgraph.mul [[MUL_2]], %arg0
// CHECK-NEXT:  [[SQRT:%[^ ]+]] = tgraph.sqrt %arg1
// CHECK-NEXT:  [[DIV:%[^ ]+]] = tgraph.div [[C]], [[SQRT]]
// CHECK-NEXT:  return [[MUL_3]], [[DIV]]
// FIRES: constant-power
// ARGS: [1, -2, 3, 5]; 0.75
// GIVES: v ** 5; x ** -0.5
func.func @constant_power(%v: tensor<?xf64>, %x: f64) -> (tensor<?xf64>, f64) {
  %number = tgraph.constant 5.0 : f64
  %number_2 = tgraph.constant -0.5 : f64
  %pow = tgraph.pow %v, %number : (tensor<?xf64>, f64) -> tensor<?xf64>
  %pow_2 = tgraph.pow %x, %number_2 : f64
  return %pow, %pow_2 : tensor<?xf64>, f64
}

// SPARES: constant-power
func.func @not_constant_power(%v: tensor<?xf64>) -> tensor<?xf64> {
  %number = tgraph.constant 17.0 : f64
  %pow = tgraph.pow %v, %number : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %pow : tensor<?xf64>
}

// CHECK-LABEL: @square_of_root(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0x7FF8000000000000 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[LT:%[^ ]+]] = tgraph.lt %arg0, [[C_2]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[LT]], [[C]], %arg0
// CHECK-NEXT:  return [[SELECT]]
// FIRES: square-of-root
// ARGS: [1, -2, 3, 5]
// GIVES: [1, nan, 3, 5]
func.func @square_of_root(%v: tensor<?xf64>) -> tensor<?xf64> {
  %sqrt = tgraph.sqrt %v : tensor<?xf64>
  %mul = tgraph.mul %sqrt, %sqrt : tensor<?xf64>
  return %mul : tensor<?xf64>
}

// SPARES: square-of-root
func.func @not_square_of_root(%v: tensor<?xf64>, %w: tensor<?xf64>) -> tensor<?xf64> {
  %sqrt = tgraph.sqrt %v : tensor<?xf64>
  %sqrt_2 = tgraph.sqrt %w : tensor<?xf64>
  %mul = tgraph.mul %sqrt, %sqrt_2 : tensor<?xf64>
  return %mul : tensor<?xf64>
}

// CHECK-LABEL: @exponential_of_logarithm(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 1.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 0x7FF8000000000000 : f64
// CHECK-DAG:   [[C_3:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK:       [[LT:%[^ ]+]] = tgraph.lt %arg0, [[C_3]]
// CHECK-NEXT:  [[SELECT:%[^ ]+]] = tgraph.select [[LT]], [[C_2]], %arg0
// CHECK-NEXT:  [[ADD:%[^ ]+]] = tgraph.add %arg0, [[C]]
// CHECK-NEXT:  [[LT_2:%[^ ]+]] = tgraph.lt [[ADD]], [[C_3]]
// CHECK-NEXT:  [[SELECT_2:%[^ ]+]] = tgraph.select [[LT_2]], [[C_2]], %arg0
// CHECK-NEXT:  return [[SELECT]], [[SELECT_2]]
// FIRES: exponential-of-logarithm
// ARGS: [1, -2, 3, 5]
// GIVES: [1, nan, 3, 5]; [1, nan, 3, 5]
func.func @exponential_of_logarithm(%v: tensor<?xf64>) -> (tensor<?xf64>, tensor<?xf64>) {
  %log = tgraph.log %v : tensor<?xf64>
  %exp = tgraph.exp %log : tensor<?xf64>
  %log1p = tgraph.log1p %v : tensor<?xf64>
  %expm1 = tgraph.expm1 %log1p : tensor<?xf64>
  return %exp, %expm1 : tensor<?xf64>, tensor<?xf64>
}

// SPARES: exponential-of-logarithm
func.func @not_exponential_of_logarithm(%x: f64) -> f64 {
  %softplus = tgraph.softplus %x : f64
  %softplus_2 = tgraph.softplus %softplus : f64
  return %softplus_2 : f64
}

// CHECK-LABEL: @constant_out_of_sum(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK:       [[REDUCE:%[^ ]+]] = tgraph.reduce %arg0 <add over [0]>
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[REDUCE]], [[C]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: constant-out-of-sum
// ARGS: [1, -2, 3, 5]
// GIVES: 14
func.func @constant_out_of_sum(%v: tensor<?xf64>) -> f64 {
  %two = tgraph.constant 2.0 : f64
  %mul = tgraph.mul %two, %v : (f64, tensor<?xf64>) -> tensor<?xf64>
  %reduce = tgraph.reduce %mul <add over [0]> : tensor<?xf64> -> f64
  return %reduce : f64
}

// SPARES: constant-out-of-sum
func.func @not_constant_out_of_sum(%x: f64, %v: tensor<?xf64>) -> f64 {
  %mul = tgraph.mul %x, %v : (f64, tensor<?xf64>) -> tensor<?xf64>
  %reduce = tgraph.reduce %mul <add over [0]> : tensor<?xf64> -> f64
  return %reduce : f64
}

// CHECK-LABEL: @dot_as_element_ops(
// CHECK:       [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle %arg1 [1, 0]
// CHECK-NEXT:  [[DIM:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[BROADCAST:%[^ ]+]] = tgraph.broadcast [[DIMSHUFFLE]] axes [0] to {{\[}}[[DIM]]]
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul %arg0, [[BROADCAST]]
// CHECK-NEXT:  [[REDUCE:%[^ ]+]] = tgraph.reduce [[MUL]] <add over [1]>
// CHECK-NEXT:  [[DIMSHUFFLE_2:%[^ ]+]] = tgraph.dimshuffle [[REDUCE]] [0, x]
// CHECK-NEXT:  return [[DIMSHUFFLE_2]]
// FIRES: dot-as-element-ops
// ARGS: [[1, 2], [3, 5]]; [[2], [9]]
// GIVES: m @ col
// ARGS: [[1, 2], [3, 5]]; [[1]]
// GIVES: ValueError
func.func @dot_as_element_ops(%m: tensor<?x?xf64>, %col: tensor<?x1xf64>) -> tensor<?x1xf64> {
  %dot = tgraph.dot %m, %col : (tensor<?x?xf64>, tensor<?x1xf64>) -> tensor<?x1xf64>
  return %dot : tensor<?x1xf64>
}

// SPARES: dot-as-element-ops
func.func @not_dot_as_element_ops(%m: tensor<?x?xf64>, %p: tensor<2x2xf64>) -> tensor<?x2xf64> {
  %dot = tgraph.dot %m, %p : (tensor<?x?xf64>, tensor<2x2xf64>) -> tensor<?x2xf64>
  return %dot : tensor<?x2xf64>
}

// CHECK-LABEL: @dot_as_element_ops_2(
// CHECK:       [[DIM:%[^ ]+]] = tgraph.dim %arg1[1]
// CHECK-NEXT:  [[BROADCAST:%[^ ]+]] = tgraph.broadcast %arg0 axes [1] to {{\[}}[[DIM]]]
// CHECK-NEXT:  [[DIM_2:%[^ ]+]] = tgraph.dim %arg0[0]
// CHECK-NEXT:  [[BROADCAST_2:%[^ ]+]] = tgraph.broadcast %arg1 axes [0] to {{\[}}[[DIM_2]]]
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[BROADCAST]], [[BROADCAST_2]]
// CHECK-NEXT:  return [[MUL]]
// FIRES: dot-as-element-ops
// ARGS: [[2], [9]]; [[2, 9]]
// GIVES: col @ r
func.func @dot_as_element_ops_2(%col: tensor<?x1xf64>, %r: tensor<1x?xf64>) -> tensor<?x?xf64> {
  %dot = tgraph.dot %col, %r : (tensor<?x1xf64>, tensor<1x?xf64>) -> tensor<?x?xf64>
  return %dot : tensor<?x?xf64>
}

// CHECK-LABEL: @chain_increments(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 0.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 4 : i64
// CHECK:       [[ALLOC:%[^ ]+]] = tgraph.alloc [[C]] to {{\[}}[[C_2]]]
// CHECK-NEXT:  [[INC_SUBTENSOR:%[^ ]+]] = tgraph.inc_subtensor [[ALLOC]]{{\[}}%arg0] add %arg1
// CHECK-NEXT:  [[SCATTER:%[^ ]+]] = tgraph.scatter [[INC_SUBTENSOR]]{{\[}}%arg2] add %arg3
// CHECK-NEXT:  return [[SCATTER]]
// FIRES: chain-increments
// ARGS: 1; 0.75; [2, 0, 2]; -2.5
// GIVES: [-2.5, 0.75, -5, 0]
func.func @chain_increments(%k: i64, %x: f64, %ix: tensor<?xi64>, %y: f64) -> tensor<4xf64> {
  %zero = tgraph.constant 0.0 : f64
  %c4 = tgraph.constant 4 : i64
  %alloc = tgraph.alloc %zero to [%c4] : f64 -> tensor<4xf64>
  %write = tgraph.inc_subtensor %alloc[%k] add %x : (tensor<4xf64>, f64) -> tensor<4xf64>
  %scatter = tgraph.scatter %alloc[%ix] add %y : (tensor<4xf64>, f64, tensor<?xi64>) -> tensor<4xf64>
  %add = tgraph.add %write, %scatter : tensor<4xf64>
  return %add : tensor<4xf64>
}

// SPARES: chain-increments
func.func @not_chain_increments(%s: tensor<4xf64>, %ix: tensor<?xi64>, %y: f64) -> tensor<4xf64> {
  %zero = tgraph.constant 0.0 : f64
  %c4 = tgraph.constant 4 : i64
  %alloc = tgraph.alloc %zero to [%c4] : f64 -> tensor<4xf64>
  %scatter = tgraph.scatter %alloc[%ix] set %y : (tensor<4xf64>, f64, tensor<?xi64>) -> tensor<4xf64>
  %add = tgraph.add %s, %scatter : tensor<4xf64>
  return %add : tensor<4xf64>
}

// CHECK-LABEL: @share_uniform_parameters(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK:       %next, %draws = tgraph.random "normal"(%arg1, [[C]]) size {{\[}}%arg2] from %arg0
// CHECK-NEXT:  return %draws
// FIRES: share-uniform-parameters
// ARGS: 7; 0.75; 3
// GIVES: rng.normal(x, 2, n)
func.func @share_uniform_parameters(%rng: !tgraph.rng, %x: f64, %n: i64) -> tensor<?xf64> {
  %two = tgraph.constant 2.0 : f64
  %alloc = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
  %next, %draws = tgraph.random "normal"(%alloc, %two) size [%n] from %rng : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %draws : tensor<?xf64>
}

// SPARES: share-uniform-parameters
func.func @not_share_uniform_parameters(%rng: !tgraph.rng, %x: f64, %k: i64, %n: i64) -> tensor<?xf64> {
  %two = tgraph.constant 2.0 : f64
  %alloc = tgraph.alloc %x to [%k] : f64 -> tensor<?xf64>
  %next, %draws = tgraph.random "normal"(%alloc, %two) size [%n] from %rng : (tensor<?xf64>, f64) -> tensor<?xf64>
  return %draws : tensor<?xf64>
}

// CHECK-LABEL: @reuse_quotients(
// CHECK:       [[VALUE:%[^ ]+]] = tgraph.div %arg1, %arg2
// CHECK-NEXT:  [[BY_TOP:%[^ ]+]] = tgraph.div %arg0, %arg2
// CHECK-NEXT:  [[MUL:%[^ ]+]] = tgraph.mul [[BY_TOP]], [[VALUE]]
// CHECK-NEXT:  [[NEG:%[^ ]+]] = tgraph.neg [[MUL]]
// CHECK-NEXT:  return [[VALUE]], [[BY_TOP]], [[NEG]]
// FIRES: reuse-quotients
// ARGS: 3; -7; 0.3
// GIVES: a / b; g / b; -g * a / (b * b)
// ARGS: 3; -7; 0
// GIVES: a / b; g / b; -g * a / (b * b)
// ARGS: 3; 0; 0
// GIVES: a / b; g / b; -g * a / (b * b)
// ARGS: 3; -7; inf
// GIVES: a / b; g / b; -g * a / (b * b)
func.func @reuse_quotients(%g: f64, %a: f64, %b: f64) -> (f64, f64, f64) {
  %value = tgraph.div %a, %b : f64
  %by_top = tgraph.div %g, %b : f64
  %product = tgraph.mul %g, %a : f64
  %negated = tgraph.neg %product : f64
  %square = tgraph.mul %b, %b : f64
  %by_bottom = tgraph.div %negated, %square : f64
  return %value, %by_top, %by_bottom : f64, f64, f64
}

// SPARES: reuse-quotients
func.func @not_reuse_quotients(%g: f64, %a: f64, %b: f64) -> (f64, f64) {
  %value = tgraph.div %a, %b : f64
  %product = tgraph.mul %g, %a : f64
  %square = tgraph.mul %b, %b : f64
  %by_bottom = tgraph.div %product, %square : f64
  return %value, %by_bottom : f64, f64
}

// CHECK-LABEL: @remainder_as_mask(
// CHECK:       [[MASKS:%[^ ]+]] = tgraph.constant dense<[0, 1, 7, 63]>
// CHECK-NEXT:  [[AND:%[^ ]+]] = tgraph.and %arg0, [[MASKS]]
// CHECK-NEXT:  return [[AND]]
// FIRES: remainder-as-mask
// ARGS: [5, -3, -13, -128]
// GIVES: v % [1, 2, 8, 64]
// ARGS: [-5, 127, 13, -1]
// GIVES: v % [1, 2, 8, 64]
func.func @remainder_as_mask(%v: tensor<4xi8>) -> tensor<4xi8> {
  %divisors = tgraph.constant dense<[1, 2, 8, 64]> : tensor<4xi8>
  %mod = tgraph.mod %v, %divisors : tensor<4xi8>
  return %mod : tensor<4xi8>
}

// SPARES: remainder-as-mask
func.func @not_remainder_as_mask(%v: tensor<2xi8>, %x: f64) -> (tensor<2xi8>, tensor<2xi8>, f64) {
  %odd = tgraph.constant dense<[2, 6]> : tensor<2xi8>
  %negative = tgraph.constant dense<[2, -128]> : tensor<2xi8>
  %two = tgraph.constant 2.0 : f64
  %by_odd = tgraph.mod %v, %odd : tensor<2xi8>
  %by_negative = tgraph.mod %v, %negative : tensor<2xi8>
  %real = tgraph.mod %x, %two : f64
  return %by_odd, %by_negative, %real : tensor<2xi8>, tensor<2xi8>, f64
}

// CHECK-LABEL: @constant_on_the_right(
// CHECK:       tgraph.constant dense<{{.*}}> : tensor<3x2xf64>
// CHECK:       tgraph.reduce {{.*}} <add over [0]>
// FIRES: constant-on-the-right
// ARGS: [[2], [9], [-4]]
// GIVES: [[8], [25]]
func.func @constant_on_the_right(%column: tensor<3x1xf64>) -> tensor<2x1xf64> {
  %m = tgraph.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 7.0]]> : tensor<2x3xf64>
  %dot = tgraph.dot %m, %column : (tensor<2x3xf64>, tensor<3x1xf64>) -> tensor<2x1xf64>
  return %dot : tensor<2x1xf64>
}

// SPARES: constant-on-the-right
func.func @not_constant_on_the_right(%m: tensor<2x3xf64>, %column: tensor<3x1xf64>) -> tensor<2x1xf64> {
  %dot = tgraph.dot %m, %column : (tensor<2x3xf64>, tensor<3x1xf64>) -> tensor<2x1xf64>
  return %dot : tensor<2x1xf64>
}
