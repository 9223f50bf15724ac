add_tgraph_library(TGraphPipelines
  IfRequested.cpp
  PhaseRegistry.cpp
  Phases.cpp
  Pipeline.cpp
  Registration.cpp
  LINK TGraphConversion TGraphTransforms
)
