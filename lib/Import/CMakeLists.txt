add_tgraph_library(TGraphImport
  Arrays.cpp
  Batches.cpp
  Broadcasting.cpp
  Elemwise.cpp
  GraphBuilder.cpp
  Indexing.cpp
  Source.cpp
  TappedScan.cpp
  TextScreen.cpp
  LINK TGraphTransforms
)
