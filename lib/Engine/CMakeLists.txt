add_tgraph_library(TGraphEngine
  CodeGen.cpp
  Executable.cpp
  LINK TGraphPipelines TGraphRuntime
)
