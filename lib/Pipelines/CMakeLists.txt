add_tgraph_library(TGraphPipelines
  PhaseRegistry.cpp
  Phases.cpp
  Pipeline.cpp
  Registration.cpp
  LINK TGraphConversion TGraphTransforms
)
