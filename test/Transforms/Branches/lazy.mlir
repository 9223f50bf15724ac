// RUN: tgraph-opt %s --tgraph-scan | FileCheck %s
// RUN: %check-rules %s scan

// CHECK-LABEL: @one_branch(
// CHECK-NOT:   tgraph.lazy
// CHECK:       tgraph.ifelse %arg0
// CHECK-NEXT:  tgraph.subtensor
// ARGS: false; 9; [1, 2]; 5
// GIVES: x
// ARGS: true; 1; [1, 2]; 5
// GIVES: v[i]
func.func @one_branch(%c: i1, %i: i64, %v: tensor<?xf64>, %x: f64) -> f64 attributes {tgraph.lazy} {
  %entry = tgraph.subtensor %v[%i] : tensor<?xf64> -> f64
  %y = tgraph.ifelse %c -> f64 { tgraph.yield %entry : f64 } else { tgraph.yield %x : f64 }
  return %y : f64
}

// CHECK-LABEL: @not_marked(
// CHECK-NEXT:  tgraph.subtensor
// ARGS: false; 9; [1, 2]; 5
// GIVES: IndexError
func.func @not_marked(%c: i1, %i: i64, %v: tensor<?xf64>, %x: f64) -> f64 {
  %entry = tgraph.subtensor %v[%i] : tensor<?xf64> -> f64
  %y = tgraph.ifelse %c -> f64 { tgraph.yield %entry : f64 } else { tgraph.yield %x : f64 }
  return %y : f64
}

// CHECK-LABEL: @both_sides(
// CHECK-NEXT:  tgraph.exp
func.func @both_sides(%c: i1, %x: f64) -> (f64, f64) attributes {tgraph.lazy} {
  %exp = tgraph.exp %x : f64
  %y = tgraph.ifelse %c -> f64 { tgraph.yield %exp : f64 } else { tgraph.yield %x : f64 }
  %z = tgraph.ifelse %c -> f64 { tgraph.yield %x : f64 } else { tgraph.yield %exp : f64 }
  return %y, %z : f64, f64
}

// CHECK-LABEL: @shared(
// CHECK:       [[EITHER:%.+]] = tgraph.or
// CHECK:       tgraph.ifelse [[EITHER]]
// CHECK-NEXT:  tgraph.subtensor
// CHECK-NOT:   tgraph.subtensor
// ARGS: false; true; 9; [1, 2]; 5
// GIVES: x; x
// ARGS: false; false; 1; [1, 2]; 5
// GIVES: x; v[i]
// ARGS: true; true; 9; [1, 2]; 5
// GIVES: IndexError
func.func @shared(%c: i1, %d: i1, %i: i64, %v: tensor<?xf64>, %x: f64) -> (f64, f64) attributes {tgraph.lazy} {
  %entry = tgraph.subtensor %v[%i] : tensor<?xf64> -> f64
  %y = tgraph.ifelse %c -> f64 { tgraph.yield %entry : f64 } else { tgraph.yield %x : f64 }
  %z = tgraph.ifelse %d -> f64 { tgraph.yield %x : f64 } else { tgraph.yield %entry : f64 }
  return %y, %z : f64, f64
}

// CHECK-LABEL: @condition_from_a_sharer(
// CHECK:       tgraph.scan
// CHECK:       tgraph.subtensor
// CHECK-NOT:   tgraph.subtensor
// CHECK:       until
// ARGS: false; 9; [1, 2]; 5; 5
// GIVES: x
// ARGS: false; 1; [1, 2]; 5; 6
// GIVES: v[i]
// ARGS: true; 1; [1, 2]; 5; 0
// GIVES: x
func.func @condition_from_a_sharer(%c: i1, %i: i64, %v: tensor<?xf64>, %x: f64, %top: f64) -> f64 attributes {tgraph.lazy} {
  %entry = tgraph.subtensor %v[%i] : tensor<?xf64> -> f64
  %y = tgraph.ifelse %c -> f64 { tgraph.yield %entry : f64 } else { tgraph.yield %x : f64 }
  %d = tgraph.lt %y, %top : (f64, f64) -> i1
  %z = tgraph.ifelse %d -> f64 { tgraph.yield %entry : f64 } else { tgraph.yield %x : f64 }
  return %z : f64
}
