// RUN: tgraph-opt %s --tgraph-data | FileCheck %s
// RUN: %check-rules %s data

// The array in a mark is a sample, which decides what pays. The calls pass other data.

!data = tensor<?xf64>

// CHECK-LABEL: @repeated_rows(
// CHECK:       tgraph.routine "group_rows"
// FIRES: merge-rows
// ARGS: 0.5; [3, 1, 3, 3, 2, 1]
// GIVES: sin(x * data).sum()
// ARGS: 0.5; []
// GIVES: 0
// ARGS: 0; [0, 0, 1, 0]
// GIVES: sin(x * data).sum()
func.func @repeated_rows(%x: f64, %data: !data {tgraph.fixed = dense<1.0> : tensor<99xf64>}) -> f64 {
  %scaled = tgraph.mul %x, %data : (f64, !data) -> !data
  %terms = tgraph.sin %scaled : !data
  %sum = tgraph.reduce %terms <add over [0]> : !data -> f64
  return %sum : f64
}

// CHECK-LABEL: @rows_that_are_returned(
// CHECK-NOT:   "factor_groups"
// SPARES: merge-rows
// SPARES: factor-squares
func.func @rows_that_are_returned(%x: f64, %data: !data {tgraph.fixed = dense<1.0> : tensor<99xf64>})
    -> (f64, !data) {
  %residual = tgraph.sub %data, %x : (!data, f64) -> !data
  %terms = tgraph.mul %residual, %residual : !data
  %sum = tgraph.reduce %terms <add over [0]> : !data -> f64
  return %sum, %terms : f64, !data
}

// CHECK-LABEL: @data_that_may_change(
// CHECK-NOT:   tgraph.routine
// SPARES: merge-rows
// SPARES: factor-squares
// SPARES: distinct-values
func.func @data_that_may_change(%x: f64, %data: !data) -> f64 {
  %residual = tgraph.sub %data, %x : (!data, f64) -> !data
  %squares = tgraph.mul %residual, %residual : !data
  %terms = tgraph.lgamma %squares : !data
  %sum = tgraph.reduce %terms <add over [0]> : !data -> f64
  return %sum : f64
}

// CHECK-LABEL: @least_squares(
// CHECK:       tgraph.routine "factor_groups"
// CHECK:       tgraph.routine "combine_exactly"
// FIRES: factor-squares
// ARGS: 0.5; 2; [1, 2, 3, 4, 5]; [2, 5, 6, 9, 10]
// GIVES: ((y - a - b * x) ** 2).sum()
// ARGS: 1e15; 2; [1, 2, 3, 4]; [1000000000000003, 1000000000000004, 1000000000000004, 1000000000000008]
// GIVES: 5
// ARGS: 0; 2; [1, 2, 3, 4, 5]; [2, 4, 6, 8, 10]
// GIVES: ((y - a - b * x) ** 2).sum()
func.func @least_squares(%a: f64, %b: f64, %x: !data {tgraph.fixed}, %y: !data {tgraph.fixed}) -> f64 {
  %slope = tgraph.mul %b, %x : (f64, !data) -> !data
  %line = tgraph.add %a, %slope : (f64, !data) -> !data
  %residual = tgraph.sub %y, %line : !data
  %terms = tgraph.mul %residual, %residual : !data
  %sum = tgraph.reduce %terms <add over [0]> : !data -> f64
  return %sum : f64
}

// SPARES: factor-squares
func.func @not_linear(%b: f64, %x: !data {tgraph.fixed}, %y: !data {tgraph.fixed}) -> f64 {
  %slope = tgraph.mul %b, %x : (f64, !data) -> !data
  %curve = tgraph.exp %slope : !data
  %residual = tgraph.sub %y, %curve : !data
  %terms = tgraph.mul %residual, %residual : !data
  %sum = tgraph.reduce %terms <add over [0]> : !data -> f64
  return %sum : f64
}

// CHECK-LABEL: @few_counts(
// CHECK:       [[FEW:%.+]] = tgraph.lgamma
// CHECK:       tgraph.gather [[FEW]]
// FIRES: distinct-values
// ARGS: 0.5; [3, 1, 3, 3, 2, 1]
// GIVES: scipy.special.gammaln(counts + x)
func.func @few_counts(%x: f64, %counts: !data {tgraph.fixed = dense<1.0> : tensor<99xf64>}) -> !data {
  %shifted = tgraph.add %counts, %x : (!data, f64) -> !data
  %logs = tgraph.lgamma %shifted : !data
  return %logs : !data
}

// Once rows are merged, too few are left to group again.
// CHECK-LABEL:   @few_rows_left(
// CHECK-COUNT-1: tgraph.routine "group_rows"
// CHECK-NOT:     tgraph.routine
// SPARES: distinct-values
func.func @few_rows_left(%x: f64, %counts: !data {tgraph.fixed = dense<1.0> : tensor<99xf64>}) -> f64 {
  %shifted = tgraph.add %counts, %x : (!data, f64) -> !data
  %logs = tgraph.lgamma %shifted : !data
  %sum = tgraph.reduce %logs <add over [0]> : !data -> f64
  return %sum : f64
}

// CHECK-LABEL: @short_table(
// CHECK:       [[FEW:%.+]] = tgraph.lgamma %arg0
// CHECK-NEXT:  tgraph.gather [[FEW]]
// FIRES: function-before-gather
// ARGS: [0.5, 0, 3]; [2, 0, 0, -1]
// GIVES: scipy.special.gammaln(table[i])
// ARGS: [0.5, 0, 3]; [3]
// GIVES: IndexError
func.func @short_table(%table: tensor<3xf64>,
    %i: tensor<?xi64> {tgraph.fixed = dense<0> : tensor<99xi64>}) -> !data {
  %read = tgraph.gather %table[%i] : (tensor<3xf64>, tensor<?xi64>) -> !data
  %logs = tgraph.lgamma %read : !data
  return %logs : !data
}

// SPARES: function-before-gather
func.func @long_table(%table: tensor<900xf64>, %i: tensor<?xi64>) -> !data {
  %read = tgraph.gather %table[%i] : (tensor<900xf64>, tensor<?xi64>) -> !data
  %logs = tgraph.lgamma %read : !data
  return %logs : !data
}
