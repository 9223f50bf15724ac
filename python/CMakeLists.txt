execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP
  native/Callable.cpp
  native/Generators.cpp
  native/Graph.cpp
  native/Module.cpp
  native/SamplerCallbacks.cpp
  native/ScipyLapack.cpp
  native/Values.cpp
  native/Walker.cpp
)
target_link_libraries(_native PRIVATE TGraphEngine TGraphImport Python::NumPy)
tgraph_link_mlir_statically(_native)
install(TARGETS _native LIBRARY DESTINATION tgraph COMPONENT python)
