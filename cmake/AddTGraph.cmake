# The headers in lib/ are shared among the libraries, and are not installed.
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
add_compile_options(-Wall -Wextra -Wno-unused-parameter -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # A timestamp in the precompiled header would defeat ccache.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

if(TGRAPH_SANITIZE)
  # The check of function types reads a tag that compiled code lacks.
  set(TGRAPH_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize=function,vptr -shared-libsan)
  add_compile_options(${TGRAPH_SANITIZER_FLAGS} -fsanitize=fuzzer-no-link -fno-sanitize-recover=all
                      -fno-sanitize-coverage=stack-depth,trace-cmp -gline-tables-only)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
                          -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE asan_library)
  cmake_path(GET asan_library PARENT_PATH asan_folder)
  list(APPEND TGRAPH_SANITIZER_FLAGS -Wl,-rpath,${asan_folder})
  add_link_options(${TGRAPH_SANITIZER_FLAGS})
endif()

# Gives a target the generated headers and the precompiled header.
function(tgraph_use_mlir target)
  add_dependencies(${target} TGraphGenerated)
  target_precompile_headers(${target} REUSE_FROM TGraphPrecompiled)
endfunction()

# Installs TGraph<name>, which `find_package` then gives as TGraph::<name>.
function(tgraph_export target)
  string(REGEX REPLACE "^TGraph" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT TGraphTargets INCLUDES DESTINATION include
          ARCHIVE DESTINATION ${TGRAPH_RUNTIME_DIR} LIBRARY DESTINATION lib)
endfunction()

# add_tgraph_library(<name> <source>... [PRECOMPILE <its own header>] LINK <library>...)
function(add_tgraph_library name)
  cmake_parse_arguments(arg "" "PRECOMPILE" "LINK" ${ARGN})
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  target_link_libraries(${name} INTERFACE $<INSTALL_INTERFACE:TGraph::MLIR>)
  if(arg_PRECOMPILE)
    add_dependencies(${name} TGraphGenerated)
    target_precompile_headers(${name} PRIVATE ${arg_PRECOMPILE})
  else()
    tgraph_use_mlir(${name})
  endif()
  tgraph_export(${name})
endfunction()

# Shared libraries take 40 ms to load, which every `import tgraph` would pay. The archives also keep
# this LLVM's symbols apart from those of Numba and JAX. A linker reads only the members it needs.
# The system's libstdc++, if it were loaded first, would be too old for conda's packages.
function(tgraph_link_mlir_statically target)
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  target_link_libraries(${target} PRIVATE "$<LINK_GROUP:RESCAN,${archives}>" :libz.a :libzstd.a)
  target_link_options(${target} PRIVATE $<$<NOT:$<BOOL:${TGRAPH_SANITIZE}>>:-static-libstdc++>
                                        LINKER:--exclude-libs,ALL,--gc-sections)
  # Merging equal functions saves a tenth of the size.
  if(CMAKE_MODULE_LINKER_FLAGS MATCHES "-fuse-ld=lld" AND NOT TGRAPH_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--icf=all)
  endif()
endfunction()

# Links with the glibc in TGRAPH_SYSROOT, so that the target runs wherever that or a later one does.
function(tgraph_link_for_wheel target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
  if(TGRAPH_SYSROOT)
    set(libraries ${TGRAPH_SYSROOT}/usr/lib64)
    target_link_options(${target} PRIVATE -B${libraries} -L${libraries}
                                          LINKER:--sysroot=${TGRAPH_SYSROOT})
    target_link_libraries(${target} PRIVATE TGraphGlibc dl pthread rt)
  endif()
endfunction()
