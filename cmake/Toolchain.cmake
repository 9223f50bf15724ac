# Picks the compiler and the tools that build fastest, unless the caller has chosen.

# MLIR knows a trait by the compiler's spelling of its name, so the compiler must be of the family
# that built MLIR: Clang, on Debian. scikit-build-core sets CXX to Python's own, which is no choice.
if(NOT CMAKE_CXX_COMPILER AND (SKBUILD OR NOT DEFINED ENV{CXX}))
  find_program(TGRAPH_CLANG clang-22)
  find_program(TGRAPH_CLANGXX clang++-22)
  find_program(TGRAPH_LLD ld.lld-22)
  if(TGRAPH_CLANG AND TGRAPH_CLANGXX)
    set(CMAKE_C_COMPILER ${TGRAPH_CLANG} CACHE FILEPATH "")
    set(CMAKE_CXX_COMPILER ${TGRAPH_CLANGXX} CACHE FILEPATH "")
    if(TGRAPH_LLD)
      set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
      set(CMAKE_MODULE_LINKER_FLAGS_INIT -fuse-ld=lld)
      set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
    endif()
  endif()
endif()

find_program(TGRAPH_CCACHE ccache)
if(TGRAPH_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these, ccache passes over every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${TGRAPH_CCACHE})
endif()
