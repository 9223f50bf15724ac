add_tgraph_library(TGraphImport
  Arrays.cpp
  Batches.cpp
  Broadcasting.cpp
  Elemwise.cpp
  GraphBuilder.cpp
  Indexing.cpp
  LazyBranches.cpp
  TappedScan.cpp
  LINK TGraphDialect
)
