// RUN: tgraph-opt %s --tgraph-lift-random | FileCheck %s
// RUN: %check-rules %s lift-random

// CHECK-LABEL: @lift_size_into_parameters(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 0 : i64
// CHECK:       [[LE:%[^ ]+]] = tgraph.le [[C_2]], %arg2
// CHECK-NEXT:  [[CHECK:%[^ ]+]] = tgraph.check %arg1 if [[LE]] else "ValueError" "negative dimensions are not allowed: {0}"(%arg2)
// CHECK-NEXT:  [[MAXIMUM:%[^ ]+]] = tgraph.maximum %arg2, [[C_2]]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc [[CHECK]] to {{\[}}[[MAXIMUM]]]
// CHECK-NEXT:  [[CHECK_2:%[^ ]+]] = tgraph.check [[C]] if [[LE]] else "ValueError" "negative dimensions are not allowed: {0}"(%arg2)
// CHECK-NEXT:  [[ALLOC_2:%[^ ]+]] = tgraph.alloc [[CHECK_2]] to {{\[}}[[MAXIMUM]]]
// CHECK-NEXT:  %next, %draws = tgraph.random "normal"([[ALLOC]], [[ALLOC_2]]) size {{\[}}%arg2] from %arg0
// CHECK-NEXT:  return %draws
// FIRES: lift-size-into-parameters
// ARGS: 7; 0.75; 3
// GIVES: rng.normal(x, 2, n)
func.func @lift_size_into_parameters(%rng: !tgraph.rng, %x: f64, %n: i64) -> tensor<?xf64> {
  %two = tgraph.constant 2.0 : f64
  %next, %draws = tgraph.random "normal"(%x, %two) size [%n] from %rng : (f64, f64) -> tensor<?xf64>
  return %draws : tensor<?xf64>
}

// SPARES: lift-size-into-parameters
func.func @not_lift_size_into_parameters(%rng: !tgraph.rng, %s: tensor<4xf64>) -> tensor<4xf64> {
  %c4 = tgraph.constant 4 : i64
  %next, %draws = tgraph.random "normal"(%s, %s) size [%c4] from %rng : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  return %draws : tensor<4xf64>
}

// CHECK-LABEL: @lift_shuffle_through_draw(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK:       [[DIMSHUFFLE:%[^ ]+]] = tgraph.dimshuffle %arg1 [1, 0]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc [[C_2]] to {{\[}}[[C]], [[C]]]
// CHECK-NEXT:  %next, %draws = tgraph.random "normal"([[DIMSHUFFLE]], [[ALLOC]]) size {{\[}}[[C]], [[C]]] from %arg0
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast %draws
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: lift-shuffle-through-draw
// ARGS: 7; [[7, 1], [0, 4]]
// GIVES: rng.normal(p.T, 2)
func.func @lift_shuffle_through_draw(%rng: !tgraph.rng, %p: tensor<2x2xf64>) -> tensor<?x?xf64> {
  %two = tgraph.constant 2.0 : f64
  %c2 = tgraph.constant 2 : i64
  %next, %draws = tgraph.random "normal"(%p, %two) size [%c2, %c2] from %rng : (tensor<2x2xf64>, f64) -> tensor<?x?xf64>
  %dimshuffle = tgraph.dimshuffle %draws [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %dimshuffle : tensor<?x?xf64>
}

// SPARES: lift-shuffle-through-draw
func.func @not_lift_shuffle_through_draw(%rng: !tgraph.rng, %p: tensor<2x2xf64>) -> (tensor<?x?xf64>, tensor<?x?xf64>) {
  %two = tgraph.constant 2.0 : f64
  %c2 = tgraph.constant 2 : i64
  %next, %draws = tgraph.random "normal"(%p, %two) size [%c2, %c2] from %rng : (tensor<2x2xf64>, f64) -> tensor<?x?xf64>
  %dimshuffle = tgraph.dimshuffle %draws [1, 0] : tensor<?x?xf64> -> tensor<?x?xf64>
  return %draws, %dimshuffle : tensor<?x?xf64>, tensor<?x?xf64>
}

// CHECK-LABEL: @lift_subtensor_through_draw(
// CHECK-DAG:   [[C:%[^ ]+]] = tgraph.constant 2.000000e+00 : f64
// CHECK-DAG:   [[C_2:%[^ ]+]] = tgraph.constant 2 : i64
// CHECK:       [[SUBTENSOR:%[^ ]+]] = tgraph.subtensor %arg1{{\[}}[[C_2]]:]
// CHECK-NEXT:  [[ALLOC:%[^ ]+]] = tgraph.alloc [[C]] to {{\[}}[[C_2]]]
// CHECK-NEXT:  %next, %draws = tgraph.random "normal"([[SUBTENSOR]], [[ALLOC]]) size {{\[}}[[C_2]]] from %arg0
// CHECK-NEXT:  [[SHAPE_CAST:%[^ ]+]] = tgraph.shape_cast %draws
// CHECK-NEXT:  return [[SHAPE_CAST]]
// FIRES: lift-subtensor-through-draw
// ARGS: 7; [1, -2, 3, 5]
// GIVES: rng.normal(s[2:], 2)
func.func @lift_subtensor_through_draw(%rng: !tgraph.rng, %s: tensor<4xf64>) -> tensor<?xf64> {
  %two = tgraph.constant 2.0 : f64
  %c4 = tgraph.constant 4 : i64
  %c2 = tgraph.constant 2 : i64
  %next, %draws = tgraph.random "normal"(%s, %two) size [%c4] from %rng : (tensor<4xf64>, f64) -> tensor<?xf64>
  %subtensor = tgraph.subtensor %draws[%c2:] : tensor<?xf64> -> tensor<?xf64>
  return %subtensor : tensor<?xf64>
}

// SPARES: lift-subtensor-through-draw
func.func @not_lift_subtensor_through_draw(%rng: !tgraph.rng, %s: tensor<4xf64>) -> (tensor<?xf64>, tensor<?xf64>) {
  %two = tgraph.constant 2.0 : f64
  %c4 = tgraph.constant 4 : i64
  %c2 = tgraph.constant 2 : i64
  %next, %draws = tgraph.random "normal"(%s, %two) size [%c4] from %rng : (tensor<4xf64>, f64) -> tensor<?xf64>
  %subtensor = tgraph.subtensor %draws[%c2:] : tensor<?xf64> -> tensor<?xf64>
  return %draws, %subtensor : tensor<?xf64>, tensor<?xf64>
}
