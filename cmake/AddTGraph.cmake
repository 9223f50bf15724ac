include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
add_compile_options(-Wall -Wextra -Wno-unused-parameter -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # A timestamp in the precompiled header would defeat ccache.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

# Gives a target the generated headers and the precompiled header.
function(tgraph_use_mlir target)
  add_dependencies(${target} TGraphGenerated)
  target_precompile_headers(${target} REUSE_FROM TGraphPrecompiled)
endfunction()

# add_tgraph_library(<name> <source>... LINK <library>...)
function(add_tgraph_library name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  tgraph_use_mlir(${name})
endfunction()

# Shared libraries take 40 ms to load, which every `import tgraph` would pay. The archives also keep
# this LLVM's symbols apart from those of Numba and JAX. A linker reads only the members it needs.
function(tgraph_link_mlir_statically target)
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  target_link_libraries(${target} PRIVATE "$<LINK_GROUP:RESCAN,${archives}>" z zstd)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL,--gc-sections)
endfunction()
