// RUN: tgraph-opt %s --tgraph-merge | FileCheck %s
// RUN: %check-rules %s merge

// CHECK-LABEL: @either_order(
// CHECK-NEXT:  [[SUM:%.+]] = tgraph.add %arg0, %arg1
// CHECK-NEXT:  return [[SUM]], [[SUM]]
// ARGS: 1; 2
// GIVES: 3; 3
func.func @either_order(%x: f64, %y: f64) -> (f64, f64) {
  %a = tgraph.add %x, %y : f64
  %b = tgraph.add %y, %x : f64
  return %a, %b : f64, f64
}

// ARGS: 1e30; -1e30; 1
// GIVES: 1; 0
func.func @three_floats_keep_their_order(%x: f64, %y: f64, %z: f64) -> (f64, f64) {
  %a = tgraph.add %x, %y, %z : f64
  %b = tgraph.add %z, %y, %x : f64
  return %a, %b : f64, f64
}

// CHECK-LABEL: @draws_merge_only_on_one_state(
// CHECK-NEXT:  [[NEXT:%.+]], [[A:%.+]] = tgraph.random {{.*}} from %arg0
// CHECK-NEXT:  {{%.+}}, [[C:%.+]] = tgraph.random {{.*}} from [[NEXT]]
// CHECK-NEXT:  return [[A]], [[A]], [[C]]
// ARGS: 1; 2
// GIVES: (draws := rng.exponential(x, 2))[0]; draws[0]; draws[1]
func.func @draws_merge_only_on_one_state(%rng: !tgraph.rng, %x: f64) -> (f64, f64, f64) {
  %next, %a = tgraph.random "exponential"(%x) from %rng : (f64) -> f64
  %same, %b = tgraph.random "exponential"(%x) from %rng : (f64) -> f64
  %last, %c = tgraph.random "exponential"(%x) from %next : (f64) -> f64
  return %a, %b, %c : f64, f64, f64
}

// CHECK-LABEL: @folds(
// CHECK-NEXT:  [[RESULT:%.+]] = tgraph.constant dense<[-56, 2]> : tensor<2xi8>
// CHECK-NEXT:  return [[RESULT]]
// ARGS:
// GIVES: [-56, 2]
func.func @folds() -> tensor<2xi8> {
  %a = tgraph.constant dense<[100, 1]> : tensor<2xi8>
  %b = tgraph.add %a, %a : tensor<2xi8>
  return %b : tensor<2xi8>
}

// CHECK-LABEL: @shapes_compute_nothing(
// CHECK-NEXT:  [[LENGTH:%.+]] = tgraph.dim %arg0[1]
// CHECK-NEXT:  return [[LENGTH]]
// ARGS: [[1, 2, 3]]
// GIVES: 3
func.func @shapes_compute_nothing(%m: tensor<?x?xf64>) -> i64 {
  %exp = tgraph.exp %m : tensor<?x?xf64>
  %sums = tgraph.reduce %exp <add over [0]> : tensor<?x?xf64> -> tensor<?xf64>
  %length = tgraph.dim %sums[0] : tensor<?xf64>
  return %length : i64
}
