add_tgraph_library(TGraphPipelines
  Derivatives.cpp
  PhaseRegistry.cpp
  Phases.cpp
  Pipeline.cpp
  Registration.cpp
  LINK TGraphConversion TGraphTransforms
)
