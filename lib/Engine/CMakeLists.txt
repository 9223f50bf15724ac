add_tgraph_library(TGraphEngine
  Cache.cpp
  CInterface.cpp
  CodeGen.cpp
  Executable.cpp
  Fingerprint.cpp
  Image.cpp
  ImageFormat.cpp
  Jit.cpp
  SharedLibrary.cpp
  Signature.cpp
  LINK TGraphImport TGraphPipelines TGraphRuntime
)
# The cache knows a build of the compiler by this.
target_link_options(TGraphEngine INTERFACE LINKER:--build-id)
