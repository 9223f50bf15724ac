add_library(TGraphRuntime STATIC
  Arena.cpp
  Context.cpp
  Distributions.cpp
  Math.cpp
  Pcg64.cpp
  SpecialFunctions.cpp
  Symbols.cpp
)
target_include_directories(TGraphRuntime SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(TGraphRuntime PRIVATE ${NPYRANDOM_LIBRARY} ${NPYMATH_LIBRARY} ${SLEEF_LIBRARY}
                                            ${CMAKE_DL_LIBS})
