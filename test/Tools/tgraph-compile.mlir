// RUN: rm -rf %t && mkdir -p '%t/a, b' && cd '%t/a, b'
// RUN: tgraph-compile %s -o libmodel.so --cpu=%oldest-cpu
// RUN: %cc -std=c99 -Wall -Wextra -pedantic -Werror -I. %S/Inputs/call_model.c -L. -lmodel -o call
// RUN: env LD_LIBRARY_PATH=. ./call | FileCheck %s
// RUN: FileCheck %s --check-prefix=HEADER < model.h
// RUN: llvm-readelf --needed-libs libmodel.so | FileCheck %s --check-prefix=NEEDS --implicit-check-not='{{LLVM|MLIR|python}}'
// RUN: llvm-nm -D --defined-only libmodel.so | FileCheck %s --check-prefix=EXPORTS --implicit-check-not=tgraph
// RUN: tgraph-compile %s -o libmodel.so
// RUN: env LD_LIBRARY_PATH=. ./call | FileCheck %s

// NEEDS:   libc.so
// EXPORTS: model_main
// HEADER:  arg0: tensor<?x?xf64>, "\2A/ #error \0A\5C"

// A failure leaves the last library, and nothing else.
// RUN: not env CXX=false tgraph-compile %s -o libmodel.so 2>&1 | FileCheck %s --check-prefix=LINK
// RUN: not env CXX=absent tgraph-compile %s -o libmodel.so 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not tgraph-compile %s -o lib2-d.so 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not tgraph-compile %s -o nowhere/libmodel.so 2>&1 | FileCheck %s --check-prefix=FOLDER
// RUN: env LD_LIBRARY_PATH=. ./call | FileCheck %s
// RUN: ls | count 3
// LINK:   linking with 'false' failed
// ABSENT: cannot find 'absent' to link with
// NAME:   must be a C identifier
// FOLDER: 'nowhere/libmodel.so': No such file or directory

func.func @main(%m: tensor<?x?xf64> {tgraph.name = "*/ #error \n\\"}, %i: i64) -> (tensor<?xf64>, f32) {
  // CHECK:      3: 20.085537 148.413159 -0.841471
  // CHECK-NEXT: tgraph-compile.mlir:[[@LINE+1]]: IndexError: index 2 is out of bounds
  %row = tgraph.subtensor %m[%i] : tensor<?x?xf64> -> tensor<?xf64>
  %exp = tgraph.exp %row : tensor<?xf64>
  %real = tgraph.cast %i : (i64) -> f32
  %sine = tgraph.sin %real : f32
  return %exp, %sine : tensor<?xf64>, f32
}

// The first draws of numpy.random.default_rng(42).
// CHECK-NEXT: 0.77395605
// CHECK-NEXT: 0.43887844
func.func @draw(%rng: !tgraph.rng) -> (!tgraph.rng, f64) {
  %low = tgraph.constant 0.0 : f64
  %high = tgraph.constant 1.0 : f64
  %next, %draw = tgraph.random "uniform"(%low, %high) from %rng : (f64, f64) -> f64
  return %next, %draw : !tgraph.rng, f64
}
