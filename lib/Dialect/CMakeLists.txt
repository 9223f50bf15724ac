add_tgraph_library(TGraphDialect
  ArrayBuilder.cpp
  Constants.cpp
  ControlOps.cpp
  ElementOps.cpp
  ElementTable.cpp
  Evaluate.cpp
  IndexingOps.cpp
  ScanOp.cpp
  ShapeContext.cpp
  StaticShapes.cpp
  Subscript.cpp
  TensorOps.cpp
  TGraphDialect.cpp
  Types.cpp
  LINK TGraphRuntime
)
