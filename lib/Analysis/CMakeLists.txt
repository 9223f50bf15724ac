add_tgraph_library(TGraphAnalysis
  Cost.cpp
  Device/Code.cpp
  Device/Members.cpp
  Device/Sides.cpp
  FixedData.cpp
  Lifetimes.cpp
  Schedule.cpp
  Upstream.cpp
  ValueFacts.cpp
  LINK TGraphDialect
)
