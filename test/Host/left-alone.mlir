// RUN: tgraph-opt %s --convert-tgraph-to-linalg | FileCheck %s
// RUN: tgraph-opt %s --tgraph-pipeline=stop-after=in-place --convert-tgraph-to-linalg | FileCheck %s
// RUN: tgraph-opt %s --tgraph-partition | FileCheck %s --check-prefix=MARKS
// RUN: tgraph-run %s --function=model --arg='[1, 2, 3]' | FileCheck %s --check-prefix=VALUE
// RUN: not tgraph-run %s --function=host_loop 2>&1 | FileCheck %s --check-prefix=NO-ENTRY

// CHECK: memref.global "private" @table
memref.global "private" @table : memref<f64> = dense<1.0>

// CHECK:      func.func @host(%arg0: memref<f64>) -> f64 {
// CHECK-NEXT:   memref.load
// MARKS:      @host({{.*}} attributes {tgraph.host}
func.func @host(%m: memref<f64>) -> f64 {
  %y = memref.load %m[] : memref<f64>
  return %y : f64
}

// Its loop is not adopted, its call is not inlined, and its dead op stays.
// CHECK:      func.func @host_loop()
// CHECK:        arith.addi
// CHECK:        scf.for
// CHECK-NEXT:     call @called
// MARKS:      @host_loop() attributes {tgraph.host}
// NO-ENTRY:   there is no public function @host_loop
func.func @host_loop() attributes {tgraph.host} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 1.0 : f64
  %dead = arith.addi %c0, %c1 : index
  scf.for %i = %c0 to %c1 step %c1 {
    %y = func.call @called(%x) : (f64) -> f64
  }
  return
}

// CHECK: func.func private @recursive(
func.func private @recursive(%m: memref<f64>) {
  call @recursive(%m) : (memref<f64>) -> ()
  return
}

// CHECK: func.func private @called(%arg0: f64) -> f64
// MARKS: @called({{.*}} attributes {tgraph.keep_signature}
func.func private @called(%x: f64) -> f64 {
  %y = tgraph.exp %x : f64
  return %y : f64
}

// Nothing refers to this one.
// CHECK: func.func @tgraph_entry_model(
// MARKS: @model(%arg0: tensor<3xf64>) -> f64 {
// VALUE: 6
func.func @model(%x: tensor<3xf64>) -> f64 {
  %sum = tgraph.reduce %x <add over [0]> : tensor<3xf64> -> f64
  return %sum : f64
}
