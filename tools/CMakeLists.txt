add_executable(tgraph-opt tgraph-opt/Main.cpp)
target_link_libraries(tgraph-opt PRIVATE TGraphPipelines MLIR LLVM)

add_executable(tgraph-run tgraph-run/Main.cpp tgraph-run/Literal.cpp
                          tgraph-run/Npy.cpp)
target_link_libraries(tgraph-run PRIVATE TGraphEngine MLIR LLVM)
