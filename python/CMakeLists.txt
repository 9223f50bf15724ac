execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP
  native/Callable.cpp
  native/Compiler.cpp
  native/Derivatives.cpp
  native/DeviceArrays.cpp
  native/Equations.cpp
  native/FunctionCall.cpp
  native/Functions.cpp
  native/Generators.cpp
  native/Graph.cpp
  native/Hosts.cpp
  native/Module.cpp
  native/SamplerCallbacks.cpp
  native/ScipyLapack.cpp
  native/Sparse.cpp
  native/Tools.cpp
  native/Values.cpp
  native/Walker.cpp
)
target_link_libraries(_native PRIVATE TGraphTools Python::NumPy)
target_precompile_headers(_native PRIVATE native/Casters.h ../lib/Precompiled.h)
tgraph_link_mlir_statically(_native)
tgraph_link_for_wheel(_native)
add_dependencies(_native TGraphPtx)

# Writing the stub imports the module, which a sanitized build cannot do unaided.
if(NOT TGRAPH_SANITIZE)
  nanobind_add_stub(_native_stub MODULE _native OUTPUT _native.pyi DEPENDS _native
                    PYTHON_PATH $<TARGET_FILE_DIR:_native>)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_native.pyi DESTINATION tgraph COMPONENT python
          EXCLUDE_FROM_ALL)
endif()

tgraph_notice(nanobind ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE
                       ${nanobind_ROOT}/../LICENSE)

# This one comes with no file but its headers, which start with the notice.
file(READ ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h robin_map)
string(REGEX REPLACE "#ifndef.*" "" robin_map "${robin_map}")
file(WRITE ${TGRAPH_NOTICES_DIR}/robin_map.txt "${robin_map}")

set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/_libraries)
set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _native LIBRARY DESTINATION tgraph ${in_package})
install(DIRECTORY ${PROJECT_BINARY_DIR}/${TGRAPH_RUNTIME_DIR}/ DESTINATION tgraph/_libraries
        ${in_package})
install(DIRECTORY ${TGRAPH_NOTICES_DIR} DESTINATION tgraph ${in_package})
install(FILES _tgraph_tools.py DESTINATION . ${in_package})
