// RUN: tgraph-opt %s | tgraph-opt | FileCheck %s --check-prefix=PRINTED
// RUN: tgraph-run %s --arg=1 --arg=2 | FileCheck %s

// PRINTED: tgraph.list.splice {{%.+}}[{{%.+}}:{{%.+}}] = {{%.+}} : !tgraph.list<f64>

// [x, y] becomes [x, x, y, y], and then [y, x, y].
// CHECK:      3
// CHECK-NEXT: 1
// CHECK-NEXT: 0
// CHECK-NEXT: 2
func.func @main(%x: f64, %y: f64) -> (i64, f64, i64, i64) {
  %c1 = tgraph.constant 1 : i64
  %positions = tgraph.constant dense<[3, 1, 2]> : tensor<3xi64>
  %pair = tgraph.list.make(%x, %y) : (f64, f64) -> !tgraph.list<f64>
  %four = tgraph.list.splice %pair[%c1:%c1] = %pair : !tgraph.list<f64>
  %three = tgraph.list.take %four[%positions] : !tgraph.list<f64>, tensor<3xi64>
  %length = tgraph.list.length %three : !tgraph.list<f64>
  %middle = tgraph.list.get %three[%c1] : !tgraph.list<f64> -> f64
  %first, %count = tgraph.list.find %y in %three : f64, !tgraph.list<f64>
  return %length, %middle, %first, %count : i64, f64, i64, i64
}
