// RUN: %check-values %s < %s
// RUN: tgraph-opt %s --tgraph-merge | %check-values %s
// RUN: tgraph-opt %s --tgraph-canonicalize | %check-values %s

// ARGS: 2
// GIVES: 3
func.func @constant(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %y = tgraph.add %x, %one : f64
  return %y : f64
}

// ARGS: [0.5, 2, 1e-20]; [1, 2, 3]; 3
// GIVES: log1p(x) * y + sin(x); where(x < y, x, y); sqrt(3) * 3
// ARGS: [0.5, 2]; [1, 2, 3]; 3
// GIVES: ValueError
func.func @element_ops(%x: tensor<?xf64>, %y: tensor<?xf64>, %s: f64) -> (tensor<?xf64>, tensor<?xf64>, f64) {
  %log = math.log1p %x : tensor<?xf64>
  %sine = tgraph.sin %x : tensor<?xf64>
  %sum = math.fma %log, %y, %sine : tensor<?xf64>
  %isLess = arith.cmpf olt, %x, %y : tensor<?xf64>
  %least = arith.select %isLess, %x, %y : tensor<?xi1>, tensor<?xf64>
  %root = math.sqrt %s : f64
  %product = arith.mulf %root, %s : f64
  return %sum, %least, %product : tensor<?xf64>, tensor<?xf64>, f64
}

// ARGS: [-7, 7]; [2, -2]
// GIVES: [-3, -3]; [-1, 1]; [-4, -4]
func.func @integers(%a: tensor<2xi32>, %b: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %truncated = arith.divsi %a, %b : tensor<2xi32>
  %remainder = arith.remsi %a, %b : tensor<2xi32>
  %floored = arith.floordivsi %a, %b : tensor<2xi32>
  return %truncated, %remainder, %floored : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}

func.func private @f(%x: tensor<?xf64>) -> tensor<?xf64> {
  return %x : tensor<?xf64>
}

// ARGS: 2
// GIVES: [2, 2, 2]
func.func @known_length_to_a_call(%x: f64) -> tensor<?xf64> {
  %n = tgraph.constant 3 : i64
  %v = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
  %y = call @f(%v) : (tensor<?xf64>) -> tensor<?xf64>
  return %y : tensor<?xf64>
}

// ARGS: 2; true; [1]
// GIVES: [2, 2, 2]
// ARGS: 2; false; [1]
// GIVES: [1]
func.func @known_length_in_one_branch(%x: f64, %c: i1, %w: tensor<?xf64>) -> tensor<?xf64> {
  %n = tgraph.constant 3 : i64
  %r = scf.if %c -> tensor<?xf64> {
    %v = tgraph.alloc %x to [%n] : f64 -> tensor<?xf64>
    scf.yield %v : tensor<?xf64>
  } else {
    scf.yield %w : tensor<?xf64>
  }
  return %r : tensor<?xf64>
}
