// Loop nests that tgraph did not make.

// REQUIRES: x86-64
// RUN: tgraph-opt %s --convert-tgraph-to-vector=cpu=x86-64-v3 | FileCheck %s --implicit-check-not=linalg.
// RUN: tgraph-opt %s --convert-tgraph-to-vector --convert-scf-to-cf --convert-tgraph-to-llvm \
// RUN:   | mlir-runner --entry-point-result=void --shared-libs=%llvm-libraries/libmlir_c_runner_utils.so \
// RUN:   | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @double(
// CHECK:       arith.addf {{.*}} : vector<
#id = affine_map<(d0) -> (d0)>
func.func @double(%a: memref<?xf64>, %b: memref<?xf64>) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%a : memref<?xf64>) outs(%b : memref<?xf64>) {
  ^bb0(%x: f64, %o: f64):
    %y = arith.addf %x, %x : f64
    linalg.yield %y : f64
  }
  return
}

// Its map is no permutation, and its body reads the position.
// CHECK-LABEL: @every_other(
// CHECK:       scf.for
// CHECK:       arith.mulf {{.*}} : f64
func.func @every_other(%a: memref<?xf64>, %b: memref<?xf64>) {
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0 * 2)>, #id], iterator_types = ["parallel"]}
      ins(%a : memref<?xf64>) outs(%b : memref<?xf64>) {
  ^bb0(%x: f64, %o: f64):
    %i = linalg.index 0 : index
    %integer = arith.index_cast %i : index to i64
    %weight = arith.sitofp %integer : i64 to f64
    %y = arith.mulf %x, %weight : f64
    linalg.yield %y : f64
  }
  return
}

// Each step depends on the order of those before it.
func.func @horner(%a: memref<?xf64>, %total: memref<f64>) {
  %ten = arith.constant 10.0 : f64
  linalg.generic {indexing_maps = [#id, affine_map<(d0) -> ()>], iterator_types = ["reduction"]}
      ins(%a : memref<?xf64>) outs(%total : memref<f64>) {
  ^bb0(%x: f64, %sum: f64):
    %shifted = arith.mulf %sum, %ten : f64
    %next = arith.addf %shifted, %x : f64
    linalg.yield %next : f64
  }
  return
}

memref.global "private" @digits : memref<5xf64> = dense<[1.0, 2.0, 3.0, 4.0, 0.5]>
memref.global "private" @square : memref<2x2xf64> = dense<[[1.0, 2.0], [3.0, 4.0]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %digits = memref.get_global @digits : memref<5xf64>
  %five = memref.alloca() : memref<5xf64>
  %three = memref.alloca() : memref<3xf64>
  %a = memref.cast %digits : memref<5xf64> to memref<?xf64>
  %b = memref.cast %five : memref<5xf64> to memref<?xf64>
  %c = memref.cast %three : memref<3xf64> to memref<?xf64>

  // VALUES: 24681
  %total = memref.alloca() : memref<f64>
  linalg.fill ins(%zero : f64) outs(%total : memref<f64>)
  call @double(%a, %b) : (memref<?xf64>, memref<?xf64>) -> ()
  call @horner(%b, %total) : (memref<?xf64>, memref<f64>) -> ()
  %first = memref.load %total[] : memref<f64>
  vector.print %first : f64

  // VALUES-NEXT: 31
  linalg.fill ins(%zero : f64) outs(%total : memref<f64>)
  call @every_other(%a, %c) : (memref<?xf64>, memref<?xf64>) -> ()
  call @horner(%c, %total) : (memref<?xf64>, memref<f64>) -> ()
  %second = memref.load %total[] : memref<f64>
  vector.print %second : f64

  // VALUES-NEXT: 15
  %square = memref.get_global @square : memref<2x2xf64>
  %product = memref.alloca() : memref<2x2xf64>
  linalg.fill ins(%zero : f64) outs(%product : memref<2x2xf64>)
  linalg.matmul ins(%square, %square : memref<2x2xf64>, memref<2x2xf64>) outs(%product : memref<2x2xf64>)
  %third = memref.load %product[%c1, %c0] : memref<2x2xf64>
  vector.print %third : f64
  return
}
