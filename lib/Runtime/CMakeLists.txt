add_library(TGraphRuntime STATIC
  Arena.cpp
  Caller.cpp
  Context.cpp
  CpuQuota.cpp
  Cuda/Api.cpp
  Cuda/Convolution.cpp
  Cuda/Driver.cpp
  Cuda/LinearAlgebra.cpp
  Cuda/Indices.cpp
  Cuda/Session.cpp
  Cuda/Symbols.cpp
  List.cpp
  Load.cpp
  Lookup.cpp
  Math.cpp
  Once.cpp
  Processor.cpp
  Random/Distributions.cpp
  Random/Mrg31k3p.cpp
  Random/Pcg64.cpp
  Random/VectorDraws.cpp
  Routines/Chains.cpp
  Routines/Complex.cpp
  Routines/Fourier.cpp
  Routines/Groups.cpp
  Routines/Lapack.cpp
  Routines/MatrixFunctions.cpp
  Routines/Orthogonal.cpp
  Routines/Products.cpp
  Routines/Solvers.cpp
  Routines/Sorting.cpp
  Routines/Spectral.cpp
  Routines/SquareSums.cpp
  Routines/Table.cpp
  Sparse/Cholesky.cpp
  Sparse/Compressed.cpp
  Sparse/Descent.cpp
  Sparse/Inverse.cpp
  Sparse/Ordering.cpp
  Sparse/Plan.cpp
  Sparse/Positions.cpp
  Sparse/Products.cpp
  Special/Bessel.cpp
  Special/Gamma.cpp
  Special/Half.cpp
  Special/Hypergeometric.cpp
  Special/Incomplete.cpp
  Special/Normal.cpp
  Special/Partials.cpp
  Stopwatch.cpp
  Symbols.cpp
  Threads.cpp
  Tiles.cpp
)
target_include_directories(TGraphRuntime SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR}
                                                        ${EIGEN_INCLUDE_DIR} ${KISSFFT_INCLUDE_DIR})
# With this, any part of Eigen that is under the LGPL fails to compile.
set_source_files_properties(Sparse/Ordering.cpp PROPERTIES COMPILE_DEFINITIONS EIGEN_MPL2_ONLY)
# As in NumPy's transforms, a complex product need not recover infinities from NaN.
set_source_files_properties(Routines/Fourier.cpp PROPERTIES COMPILE_OPTIONS -fcx-limited-range)
# A library that `tgraph-compile` links then keeps only what it uses.
target_compile_options(TGraphRuntime PRIVATE -ffunction-sections -fdata-sections)
foreach(library IN ITEMS ${NPYRANDOM_LIBRARY} ${NPYMATH_LIBRARY} ${SLEEF_LIBRARY})
  cmake_path(GET library FILENAME name)
  target_link_libraries(TGraphRuntime PRIVATE
    $<BUILD_INTERFACE:${library}> $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${TGRAPH_RUNTIME_DIR}/${name}>)
endforeach()
target_link_libraries(TGraphRuntime PRIVATE ${CMAKE_DL_LIBS})
tgraph_export(TGraphRuntime)

function(add_vector_kernels name isa)
  add_library(TGraph${name}Kernels OBJECT Vector/Kernels.cpp)
  target_compile_definitions(TGraph${name}Kernels PRIVATE TGRAPH_GETTER=get${name}Kernels
                                                          TGRAPH_ISA=${isa})
  target_compile_options(TGraph${name}Kernels PRIVATE -Wno-psabi -ffunction-sections ${ARGN})
  target_sources(TGraphRuntime PRIVATE $<TARGET_OBJECTS:TGraph${name}Kernels>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_kernels(Baseline sse2)
  add_vector_kernels(Avx2 avx2 -mavx2 -mfma)
  add_vector_kernels(Avx512 avx512 -mavx512vl -mavx512dq -mfma -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # Only compiled code calls these functions, so C need not be able to declare them.
  add_vector_kernels(Baseline neon -Wno-return-type-c-linkage)
else()
  message(FATAL_ERROR "tgraph runs on x86-64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

add_library(TGraphGlibc STATIC Glibc.c)
set_target_properties(TGraphGlibc PROPERTIES C_VISIBILITY_PRESET hidden
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TGRAPH_RUNTIME_DIR})
install(TARGETS TGraphGlibc ARCHIVE DESTINATION ${TGRAPH_RUNTIME_DIR})

# The tools look for these beside their own folder, in the build tree as in an installation.
set(runtime_files $<TARGET_FILE:TGraphRuntime> ${NPYRANDOM_LIBRARY} ${NPYMATH_LIBRARY}
                  ${STDCXX_LIBRARY})
add_custom_command(TARGET TGraphRuntime POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy_if_different
                   ${runtime_files} ${SLEEF_LIBRARY} ${PROJECT_BINARY_DIR}/${TGRAPH_RUNTIME_DIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${TGRAPH_RUNTIME_DIR})

# The whole runtime, for code that upstream's passes have lowered.
add_library(TGraphRunner SHARED Runner.cpp)
target_link_libraries(TGraphRunner PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,TGraphRuntime>)
set_target_properties(TGraphRunner PROPERTIES INSTALL_RPATH $ORIGIN/tgraph)
install(TARGETS TGraphRunner LIBRARY DESTINATION lib)
