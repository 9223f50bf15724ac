# Clang makes this bitcode for the host, and its functions are retargeted when they are linked.
# The source is included, because bitcode holds the path of its main file.
set(maths ${CMAKE_CURRENT_BINARY_DIR}/Maths.bc)
add_custom_command(OUTPUT ${maths} DEPENDS Maths.cpp DEPFILE ${maths}.d
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -ffp-contract=off -fno-exceptions -fno-slp-vectorize
          -fno-stack-protector -fno-pic -D__FMA__ -emit-llvm -MD -MF ${maths}.d
          -include ${CMAKE_CURRENT_SOURCE_DIR}/Maths.cpp -x c++ -c /dev/null -o ${maths})
add_compile_definitions(TGRAPH_MATHS="${maths}")
# This gives clang-tidy its flags.
add_library(TGraphPtxMaths OBJECT EXCLUDE_FROM_ALL Maths.cpp)

add_library(TGraphPtxObjects OBJECT Emit.cpp Translate.cpp ${maths})
tgraph_use_mlir(TGraphPtxObjects)
set_source_files_properties(Translate.cpp PROPERTIES OBJECT_DEPENDS ${maths})

add_library(TGraphPtx MODULE Interface.cpp)
target_link_libraries(TGraphPtx PRIVATE TGraphPtxObjects)
tgraph_link_mlir_statically(TGraphPtx)
tgraph_link_for_wheel(TGraphPtx)
target_link_options(TGraphPtx PRIVATE -s $<$<NOT:$<BOOL:${TGRAPH_SANITIZE}>>:LINKER:-z,defs>
                                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(TGraphPtx PROPERTIES SKIP_BUILD_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TGRAPH_RUNTIME_DIR})
install(TARGETS TGraphPtx LIBRARY DESTINATION ${TGRAPH_RUNTIME_DIR})
