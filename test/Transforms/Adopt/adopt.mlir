// RUN: tgraph-opt %s --tgraph-adopt | FileCheck %s --implicit-check-not=scf.for --implicit-check-not=scf.while
// RUN: %check-rules %s adopt

// CHECK-LABEL: @constants(
// CHECK-NOT:   arith.constant
// CHECK:       return
// FIRES: adopt-constant
// ARGS: 2
// GIVES: [4, 5]
func.func @constants(%x: f64) -> tensor<2xf64> {
  %one = arith.constant 1.0 : f64
  %row = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %y = tgraph.add %x, %one, %row : (f64, f64, tensor<2xf64>) -> tensor<2xf64>
  return %y : tensor<2xf64>
}

// SPARES: adopt-constant
// SPARES: adopt-control-flow
func.func @types_of_other_dialects(%c: i1, %x: f16) -> f16 {
  %one = arith.constant 1.0 : f16
  %y = scf.if %c -> f16 {
    scf.yield %one : f16
  } else {
    scf.yield %x : f16
  }
  return %y : f16
}

// CHECK-LABEL: @strided_loop(
// CHECK:       tgraph.scan
// FIRES: adopt-control-flow
// ARGS: -3; 8; 4
// GIVES: -3 + 1 + 5
// ARGS: 5; 5; 1
// GIVES: 0
// ARGS: 7; 2; 1
// GIVES: 0
// ARGS: -9223372036854775807; 9223372036854775807; 9223372036854775807
// GIVES: start
func.func @strided_loop(%start: i64, %stop: i64, %step: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %total = scf.for %i = %start to %stop step %step iter_args(%sum = %zero) -> i64 : i64 {
    %next = arith.addi %sum, %i : i64
    scf.yield %next : i64
  }
  return %total : i64
}

// ARGS: 100; -56
// GIVES: 2
func.func @unsigned_loop(%start: i8, %stop: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %step = arith.constant 50 : i8
  %count = scf.for unsigned %i = %start to %stop step %step iter_args(%sum = %zero) -> i8 : i8 {
    %next = arith.addi %sum, %one : i8
    scf.yield %next : i8
  }
  return %count : i8
}

// ARGS: [1, 2]; 3
// GIVES: x + 0 + 1 + 2; 2
func.func @loop_over_indices(%x: tensor<?xf64>, %n: i64) -> (tensor<?xf64>, i64) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %stop = arith.index_cast %n : i64 to index
  %r:2 = scf.for %i = %zero to %stop step %one iter_args(%sum = %x, %last = %zero) -> (tensor<?xf64>, index) {
    %integer = arith.index_cast %i : index to i64
    %term = arith.sitofp %integer : i64 to f64
    %next = tgraph.add %sum, %term : (tensor<?xf64>, f64) -> tensor<?xf64>
    scf.yield %next, %i : tensor<?xf64>, index
  }
  %last = arith.index_cast %r#1 : index to i64
  return %r#0, %last : tensor<?xf64>, i64
}

// ARGS: 1; 10
// GIVES: 16; 4
// ARGS: 20; 10
// GIVES: 20; 0
func.func @doubling(%x: f64, %bound: f64) -> (f64, i64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %r:2 = scf.while (%a = %x, %k = %zero) : (f64, i64) -> (f64, i64) {
    %isSmall = arith.cmpf olt, %a, %bound : f64
    scf.condition(%isSmall) %a, %k : f64, i64
  } do {
  ^bb0(%a: f64, %k: i64):
    %twice = tgraph.add %a, %a : f64
    %next = arith.addi %k, %one : i64
    scf.yield %twice, %next : f64, i64
  }
  return %r#0, %r#1 : f64, i64
}

// Only the branch that is taken may raise.
// ARGS: 2; [5, 6, 7]
// GIVES: 7
// ARGS: 7; [5]
// GIVES: -1
// ARGS: 2; [5]
// GIVES: IndexError
// ARGS: 0; [5]
// GIVES: 0
func.func @cases(%k: i64, %x: tensor<?xi64>) -> i64 {
  %index = arith.index_cast %k : i64 to index
  %y = scf.index_switch %index -> i64
  case 2 {
    %third = tgraph.subtensor %x[%k] : tensor<?xi64> -> i64
    scf.yield %third : i64
  }
  case 7 {
    %none = arith.constant -1 : i64
    scf.yield %none : i64
  }
  default {
    scf.yield %k : i64
  }
  return %y : i64
}
