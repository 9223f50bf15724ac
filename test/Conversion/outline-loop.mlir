// RUN: tgraph-opt %s --tgraph-fusion --convert-tgraph-to-linalg --tgraph-outline='min-ops=1 max-ops=8' | FileCheck %s

// A view left among the calls would read the row's length before the part that stores it.
// CHECK:     scf.for
// CHECK-NOT: tgraph.view
// CHECK:     func.call @tgraph_part_
// CHECK-NOT: tgraph.view
// CHECK:     scf.yield
func.func @main(%m: tensor<?x?xf64>, %n: i64) -> tensor<?x?xf64> {
  %rows = tgraph.scan %step < %n sequences(%row = %m : tensor<?x?xf64>) outputs(tensor<?x?xf64>) {
    %head = tgraph.subtensor %row[:%n] : tensor<?xf64> -> tensor<?xf64>
    %exp = tgraph.exp %head : tensor<?xf64>
    tgraph.next rows(%exp : tensor<?xf64>)
  }
  return %rows : tensor<?x?xf64>
}
