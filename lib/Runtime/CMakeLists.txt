add_library(TGraphRuntime STATIC
  Arena.cpp
  Context.cpp
  List.cpp
  Math.cpp
  Once.cpp
  Random/Distributions.cpp
  Random/Mrg31k3p.cpp
  Random/Pcg64.cpp
  Random/VectorDraws.cpp
  Routines/Chains.cpp
  Routines/Complex.cpp
  Routines/Lapack.cpp
  Routines/MatrixFunctions.cpp
  Routines/Orthogonal.cpp
  Routines/Products.cpp
  Routines/Solvers.cpp
  Routines/Sorting.cpp
  Routines/Spectral.cpp
  Routines/Table.cpp
  Special/Bessel.cpp
  Special/Gamma.cpp
  Special/Half.cpp
  Special/Hypergeometric.cpp
  Special/Normal.cpp
  Symbols.cpp
  Threads.cpp
  Tiles.cpp
)
target_include_directories(TGraphRuntime SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(TGraphRuntime PRIVATE ${NPYRANDOM_LIBRARY} ${NPYMATH_LIBRARY} ${SLEEF_LIBRARY}
                                            ${CMAKE_DL_LIBS})

function(add_vector_kernels isa)
  add_library(TGraph${isa}Kernels OBJECT Vector/Kernels.cpp)
  target_compile_definitions(TGraph${isa}Kernels PRIVATE TGRAPH_GETTER=get${isa}Kernels)
  target_compile_options(TGraph${isa}Kernels PRIVATE -Wno-psabi ${ARGN})
  target_sources(TGraphRuntime PRIVATE $<TARGET_OBJECTS:TGraph${isa}Kernels>)
endfunction()

add_vector_kernels(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_kernels(Avx2 -mavx2 -mfma)
  add_vector_kernels(Avx512 -mavx512vl -mavx512dq -mfma -mprefer-vector-width=512)
endif()
