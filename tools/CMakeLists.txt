# A library, because an executable cannot use the precompiled header.
add_library(TGraphTools STATIC ByName.cpp CompilerFlags.cpp Dialects.cpp Input.cpp
                               tgraph-opt/Upstream.cpp tgraph-run/Literal.cpp tgraph-run/Npy.cpp)
tgraph_use_mlir(TGraphTools)
target_link_libraries(TGraphTools PUBLIC TGraphEngine)

add_executable(tgraph-tools Main.cpp)
target_link_libraries(tgraph-tools PRIVATE TGraphTools)
tgraph_link_mlir_statically(tgraph-tools)
add_dependencies(tgraph-tools TGraphPtx)
set_target_properties(tgraph-tools PROPERTIES INSTALL_RPATH $ORIGIN/../${TGRAPH_RUNTIME_DIR})
install(TARGETS tgraph-tools RUNTIME DESTINATION bin)

foreach(tool IN ITEMS tgraph-compile tgraph-lsp-server tgraph-opt tgraph-run)
  target_sources(TGraphTools PRIVATE ${tool}/Main.cpp)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK tgraph-tools ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tool} SYMBOLIC)
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${tool} DESTINATION bin)
endforeach()

add_library(TGraphPlugin MODULE plugin/Plugin.cpp)
tgraph_use_mlir(TGraphPlugin)
target_link_libraries(TGraphPlugin PRIVATE TGraphPipelines MLIR LLVM)
set_target_properties(TGraphPlugin PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN/tgraph)
install(TARGETS TGraphPlugin LIBRARY DESTINATION lib)
