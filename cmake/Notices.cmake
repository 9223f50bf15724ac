# Gathers the licences of what tgraph's binaries contain, from where each is installed.

set(TGRAPH_NOTICES_DIR ${PROJECT_BINARY_DIR}/notices)

# tgraph_notice(<name> <pattern>...) copies the first file that matches. TGRAPH_NOTICE_<name>
# names another.
function(tgraph_notice name)
  file(GLOB found ${ARGN})
  if(TGRAPH_NOTICE_${name})
    set(found ${TGRAPH_NOTICE_${name}})
  endif()
  if(found)
    list(GET found 0 first)
    configure_file(${first} ${TGRAPH_NOTICES_DIR}/${name}.txt COPYONLY NO_SOURCE_PERMISSIONS)
  else()
    message(WARNING "No licence was found for ${name}. Before you pass this build on, "
                    "set TGRAPH_NOTICE_${name} to its file.")
  endif()
endfunction()

file(MAKE_DIRECTORY ${TGRAPH_NOTICES_DIR})
set(packages ${Python_NumPy_INCLUDE_DIRS}/../../..)
tgraph_notice(LLVM /usr/share/doc/libmlir-${LLVM_VERSION_MAJOR}-dev/copyright)
tgraph_notice(SLEEF /usr/share/doc/libsleef3/copyright)
tgraph_notice(Boost /usr/share/doc/libboost1*-dev/copyright)
tgraph_notice(Eigen /usr/share/doc/libeigen3-dev/copyright)
tgraph_notice(KissFFT /usr/share/doc/libkissfft-dev/copyright)
tgraph_notice(zlib /usr/share/doc/zlib1g-dev/copyright)
tgraph_notice(zstd /usr/share/doc/libzstd-dev/copyright)
tgraph_notice(libstdcxx /usr/share/doc/libstdc++6/copyright)
tgraph_notice(NumPy ${packages}/numpy-*.dist-info/licenses/LICENSE.txt
                    ${packages}/numpy-*.dist-info/LICENSE.txt)
tgraph_notice(NumPyRandom ${packages}/numpy/random/LICENSE.md)
# Debian's files refer to these instead of quoting them.
tgraph_notice(Apache2 /usr/share/common-licenses/Apache-2.0)
tgraph_notice(MPL2 /usr/share/common-licenses/MPL-2.0)
tgraph_notice(GPL3 /usr/share/common-licenses/GPL-3)
