// RUN: tgraph-opt %s --convert-tgraph-to-llvm | FileCheck %s

// CHECK-LABEL: @twelve(
// CHECK:      ^bb1:
// CHECK-NEXT:   llvm.mlir.poison
// CHECK-NEXT:   llvm.insertelement %arg0
// CHECK-NEXT:   %[[SPLAT:.*]] = llvm.shufflevector
// CHECK-NEXT:   %[[SUM:.*]] = llvm.fadd %arg1, %[[SPLAT]]
// CHECK-NEXT:   %[[ZERO:.*]] = llvm.mlir.constant
// CHECK-NEXT:   %[[TEST:.*]] = llvm.fcmp "oeq" %[[SPLAT]], %[[ZERO]]
// CHECK-NEXT:   llvm.select %[[TEST]], %[[SUM]], %[[SPLAT]]
func.func @twelve(%x: f64, %v: vector<12xf64>) -> vector<12xf64> {
  %zero = arith.constant dense<0.0> : vector<12xf64>
  %splat = vector.broadcast %x : f64 to vector<12xf64>
  %isZero = arith.cmpf oeq, %splat, %zero : vector<12xf64>
  cf.br ^next
^next:
  %sum = arith.addf %v, %splat : vector<12xf64>
  %chosen = arith.select %isZero, %sum, %splat : vector<12xi1>, vector<12xf64>
  return %chosen : vector<12xf64>
}

// CHECK-LABEL: @sixteen(
// CHECK:      ^bb1:
// CHECK-NEXT:   llvm.fadd
func.func @sixteen(%x: f64, %v: vector<16xf64>) -> vector<16xf64> {
  %splat = vector.broadcast %x : f64 to vector<16xf64>
  cf.br ^next
^next:
  %sum = arith.addf %v, %splat : vector<16xf64>
  return %sum : vector<16xf64>
}

// CHECK-LABEL: @test_of_a_vector(
// CHECK:      ^bb1:
// CHECK-NEXT:   llvm.return
func.func @test_of_a_vector(%x: f64, %v: vector<12xf64>) -> vector<12xi1> {
  %splat = vector.broadcast %x : f64 to vector<12xf64>
  %isEqual = arith.cmpf oeq, %splat, %v : vector<12xf64>
  cf.br ^next
^next:
  return %isEqual : vector<12xi1>
}
