// RUN: tgraph-opt %s --tgraph-data | FileCheck %s
// RUN: %check-rules %s data

!matrix = tensor<?x?xf64>
!column = tensor<?x1xf64>

// CHECK-LABEL:   @precision(
// CHECK-COUNT-2: tgraph.dot
// CHECK:         tgraph.sub {{.*}} : tensor<?x1xf64>
// FIRES: dot-of-combination
// ARGS: [[2, 0], [1, 3]]; [[0, 1], [4, 0]]; 0.5; [[1], [-3]]
// GIVES: (d - rho * w).T @ z
// ARGS: [[2, 0], [1, 3]]; [[0, 1], [4, 0]]; 0; [[1], [0]]
// GIVES: (d - rho * w).T @ z
// ARGS: [[2, 0], [1, 3]]; [[0, 1, 2], [4, 0, 2]]; 0.5; [[1], [-3]]
// GIVES: ValueError
func.func @precision(%d: !matrix {tgraph.fixed}, %w: !matrix {tgraph.fixed}, %rho: f64, %z: !column) -> !column {
  %scaled = tgraph.mul %rho, %w : (f64, !matrix) -> !matrix
  %sum = tgraph.sub %d, %scaled : !matrix
  %turned = tgraph.dimshuffle %sum [1, 0] : !matrix -> !matrix
  %product = tgraph.dot %turned, %z : (!matrix, !column) -> !column
  return %product : !column
}

// SPARES: dot-of-combination
func.func @shifted_entries(%w: !matrix {tgraph.fixed}, %rho: f64, %z: !column) -> !column {
  %sum = tgraph.add %rho, %w : (f64, !matrix) -> !matrix
  %product = tgraph.dot %sum, %z : (!matrix, !column) -> !column
  return %product : !column
}
