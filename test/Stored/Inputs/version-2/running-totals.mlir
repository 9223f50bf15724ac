module attributes {tgraph.version = 2} {
  func.func @main(%x: tensor<?x?xf64>) -> tensor<?x?xf64> {
    %y = tgraph.cumulate %x add along 1 : tensor<?x?xf64> -> tensor<?x?xf64>
    return %y : tensor<?x?xf64>
  }
}
