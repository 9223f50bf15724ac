// RUN: tgraph-run %s --arg='[3, 4, 12]' | FileCheck %s
// RUN: sed s/hypot/no_such_function/ %s | not tgraph-run --arg='[3]' 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: tgraph-run %s --function=counted --arg=3 | FileCheck %s --check-prefix=COUNTED

func.func private @hypot(f64, f64) -> f64

// CHECK: 13
// MISSING: error: {{.*}}no_such_function
func.func @main(%xs: tensor<?xf64>) -> f64 {
  %zero = tgraph.constant 0.0 : f64
  %n = tgraph.dim %xs[0] : tensor<?xf64>
  %length = tgraph.scan %i < %n sequences(%x = %xs : tensor<?xf64>) carries(%sofar = %zero : f64) {
    %next = func.call @hypot(%sofar, %x) : (f64, f64) -> f64
    tgraph.next carries(%next : f64)
  }
  return %length : f64
}

memref.global "private" @calls : memref<i64> = dense<0>

func.func private @count() -> i64 {
  %one = arith.constant 1 : i64
  %cell = memref.get_global @calls : memref<i64>
  %before = memref.load %cell[] : memref<i64>
  %after = arith.addi %before, %one : i64
  memref.store %after, %cell[] : memref<i64>
  return %after : i64
}

// A call has effects, so it is neither hoisted nor dropped.
// COUNTED: 4
func.func @counted(%n: i64) -> i64 {
  %unused = tgraph.scan %i < %n carries(%last = %n : i64) {
    %calls = func.call @count() : () -> i64
    tgraph.next carries(%calls : i64)
  }
  %calls = func.call @count() : () -> i64
  return %calls : i64
}
