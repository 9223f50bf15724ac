# A project that uses an installed tgraph. docs/embedding.md has the commands.

cmake_minimum_required(VERSION 3.25)
project(tgraph-embedding LANGUAGES C CXX)

find_package(TGraph 0.1 REQUIRED CONFIG)

add_executable(own-phase OwnPhase.cpp)
target_link_libraries(own-phase PRIVATE TGraph::Engine)

add_executable(own-op OwnOp.cpp)
target_link_libraries(own-op PRIVATE TGraph::Engine)

add_executable(from-c FromC.c)
target_link_libraries(from-c PRIVATE TGraph::C)
