// RUN: tgraph-opt %s --tgraph-pipeline='exclude=tile stop-after=in-place' \
// RUN:   --convert-tgraph-to-linalg --convert-tgraph-to-upstream | FileCheck %s --implicit-check-not=' tgraph.'

// Two positions may be equal, so the iterations are not independent.
// CHECK-LABEL: @tgraph_entry_scatter(
// CHECK:       iterator_types = ["reduction"]
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  math.exp
// CHECK:       memref.store
func.func @scatter(%t: tensor<?xf64>, %i: tensor<?xi64>, %v: tensor<?xf64>) -> tensor<?xf64> {
  %e = tgraph.exp %v : tensor<?xf64>
  %r = tgraph.scatter %t[%i] add %e : (tensor<?xf64>, tensor<?xf64>, tensor<?xi64>) -> tensor<?xf64>
  return %r : tensor<?xf64>
}

// CHECK-LABEL: @tgraph_entry_column_sums(
// CHECK:       iterator_types = ["reduction", "parallel"]
func.func @column_sums(%m: tensor<?x?xf64>) -> tensor<?xf64> {
  %sums = tgraph.reduce %m <add over [0]> : tensor<?x?xf64> -> tensor<?xf64>
  return %sums : tensor<?xf64>
}
