find_package(GTest REQUIRED)

add_executable(tgraph-unit-tests
  unit/Arena.cpp
  unit/CAPI.cpp
  unit/CAPIDialect.cpp
  unit/CpuQuota.cpp
  unit/Derivatives.cpp
  unit/Driver.cpp
  unit/Engine.cpp
  unit/Partition.cpp
  unit/PhaseRegistry.cpp
  unit/Routines.cpp
  unit/Source.cpp
  unit/Threads.cpp
)
# The archive alone: its target would also bring a second copy of MLIR.
target_link_libraries(tgraph-unit-tests PRIVATE TGraphC TGraphEngine
                      ${LLVM_LIBRARY_DIR}/libMLIRCAPIIR.a MLIR LLVM GTest::gtest_main)
# Optimising these takes longer than running them.
target_compile_options(tgraph-unit-tests PRIVATE -O0)
add_test(NAME unit COMMAND tgraph-unit-tests --gtest_brief=1)

add_executable(tgraph-thread-tests EXCLUDE_FROM_ALL unit/Threads.cpp)
target_link_libraries(tgraph-thread-tests PRIVATE TGraphRuntime GTest::gtest_main)

add_executable(tgraph-greedy greedy/Greedy.cpp)
target_link_libraries(tgraph-greedy PRIVATE TGraphPipelines MLIR LLVM)

find_program(LIT NAMES lit lit.py llvm-lit REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${Python_EXECUTABLE} ${LIT} --succinct --verbose --timeout=600
                          ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(unit PROPERTIES TIMEOUT 600 ENVIRONMENT TGRAPH_VERIFY=1)
set_tests_properties(lit PROPERTIES TIMEOUT 3600)

add_subdirectory(double)
add_subdirectory(fuzz)

# The example is built against an installation. This gives clang-tidy its flags.
add_library(TGraphExample OBJECT EXCLUDE_FROM_ALL ../examples/embedding/FromC.c
                                                  ../examples/embedding/OwnOp.cpp
                                                  ../examples/embedding/OwnPhase.cpp)
