// RUN: tgraph-opt %s --tgraph-conv-direct | FileCheck %s
// RUN: %check-rules %s conv-direct
// RUN: not tgraph-opt %s --tgraph-pipeline=exclude=convolution 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: 'tgraph.convolve' has no implementation{{.*}}tag 'convolution'

!row = tensor<1x?xf64>

// CHECK-LABEL: @scaled(
// CHECK:       [[Y:%.+]] = tgraph.routine "convolve"(%arg3,
// CHECK-NEXT:  return [[Y]]
// FIRES: convolution-as-routine
// ALWAYS: convolution-as-routine
// ARGS: [[1, 2, 4]]; [[1, 10]]; true; 2
// GIVES: [[2, 24, 48, 80]]
// ARGS: [[1, 10]]; [[1, 2, 4]]; false; 1
// GIVES: [[12, 24]]
func.func @scaled(%signal: !row, %kernel: !row, %full: i1, %scale: f64) -> !row {
  %y = tgraph.convolve %signal, %kernel full %full : (!row, !row) -> !row
  %scaled = tgraph.mul %y, %scale : (!row, f64) -> !row
  return %scaled : !row
}

func.func @product(%a: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %y = tgraph.dot %a, %a : (tensor<?x?xf64>, tensor<?x?xf64>) -> tensor<?x?xf64>
  return %y : tensor<?x?xf64>
}
