add_tgraph_library(TGraphRewriting
  MathLibrary.cpp
  RuleLog.cpp
  Simplify.cpp
  TypePins.cpp
  ValueTable.cpp
  Watchdog.cpp
  LINK TGraphDialect TGraphRuntime
)
