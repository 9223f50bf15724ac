# What `cmake --install` gives besides the targets, which install themselves.

# No header that docs/embedding.md lists includes these.
set(internal Conversion/Target Dialect/IntegerRange Dialect/Limits Runtime/Cuda Runtime/Distributions
             Runtime/List Runtime/Math Runtime/Messages Runtime/Once Runtime/Random Runtime/Symbols)
list(JOIN internal | internal)
install(DIRECTORY include/ DESTINATION include FILES_MATCHING PATTERN *.h PATTERN *.td
        REGEX "/(${internal})\\.h$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include
        FILES_MATCHING PATTERN *.h.inc PATTERN CMakeFiles EXCLUDE)

# The copies in the build tree are files, where the system's may be links.
foreach(library IN ITEMS ${NPYRANDOM_LIBRARY} ${NPYMATH_LIBRARY} ${SLEEF_LIBRARY} ${STDCXX_LIBRARY})
  cmake_path(GET library FILENAME name)
  install(FILES ${PROJECT_BINARY_DIR}/${TGRAPH_RUNTIME_DIR}/${name} DESTINATION ${TGRAPH_RUNTIME_DIR})
endforeach()

include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/TGraph)
configure_package_config_file(cmake/TGraphConfig.cmake.in TGraphConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(TGraphConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/TGraphConfig.cmake ${PROJECT_BINARY_DIR}/TGraphConfigVersion.cmake
        DESTINATION ${package_dir})
install(EXPORT TGraphTargets NAMESPACE TGraph:: DESTINATION ${package_dir})

include(cmake/Notices.cmake)
install(DIRECTORY ${TGRAPH_NOTICES_DIR} DESTINATION share/doc/tgraph)
