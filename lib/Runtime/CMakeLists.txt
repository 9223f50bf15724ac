add_library(TGraphRuntime STATIC
  Arena.cpp
  Context.cpp
  List.cpp
  Math.cpp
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
)
target_include_directories(TGraphRuntime SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(TGraphRuntime PRIVATE ${NPYRANDOM_LIBRARY} ${NPYMATH_LIBRARY} ${SLEEF_LIBRARY}
                                            ${CMAKE_DL_LIBS})
