# A toolchain file. TGRAPH_ARM_PACKAGES is a folder with Debian's packages for arm64, unpacked.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_STRIP llvm-strip-22 CACHE STRING "")

set(TGRAPH_TARGET_LLVM ${TGRAPH_ARM_PACKAGES}/usr/lib/llvm-22)
set(CMAKE_LIBRARY_PATH ${TGRAPH_ARM_PACKAGES}/usr/lib/aarch64-linux-gnu)
link_directories(${CMAKE_LIBRARY_PATH})
