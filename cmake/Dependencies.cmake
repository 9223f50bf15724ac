find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${llvm_prefix})
find_package(MLIR 22.1 REQUIRED CONFIG HINTS ${llvm_prefix})
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
# A cross build takes only TableGen and these modules from this machine's LLVM.
if(TGRAPH_TARGET_LLVM)
  set(LLVM_INCLUDE_DIRS ${TGRAPH_TARGET_LLVM}/include)
  set(MLIR_INCLUDE_DIRS ${TGRAPH_TARGET_LLVM}/include)
  set(LLVM_LIBRARY_DIR ${TGRAPH_TARGET_LLVM}/lib)
endif()

# By the name that programs load it under, because a copy is installed.
find_library(SLEEF_LIBRARY libsleef.so.3 REQUIRED)
# A copy is installed, because the system that links compiled code may have an older one.
find_library(STDCXX_LIBRARY libstdc++.a REQUIRED NO_CMAKE_FIND_ROOT_PATH
             HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_path(BOOST_MATH_INCLUDE_DIR boost/math/special_functions/digamma.hpp REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/OrderingMethods PATH_SUFFIXES eigen3 REQUIRED)
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)

# Draws come from NumPy's own samplers, so even the tools need NumPy when they are built.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module NumPy
             OPTIONAL_COMPONENTS Development.SABIModule)
find_library(NPYRANDOM_LIBRARY npyrandom REQUIRED NO_DEFAULT_PATH
             PATHS ${Python_NumPy_INCLUDE_DIRS}/../../random/lib)
find_library(NPYMATH_LIBRARY npymath REQUIRED NO_DEFAULT_PATH
             PATHS ${Python_NumPy_INCLUDE_DIRS}/../lib)
