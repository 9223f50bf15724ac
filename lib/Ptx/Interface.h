// What libTGraphPtx.so exports, as `tgraphPtxAssembler`. It has an LLVM of its own, so only text
// crosses.

#ifndef TGRAPH_LIB_PTX_INTERFACE_H
#define TGRAPH_LIB_PTX_INTERFACE_H

#include <cstddef>

namespace tgraph {

struct PtxAssembler {
  using Receiver = void (*)(void *into, const char *text, size_t size);

  /// The chip and the version of PTX.
  const char *identity;
  /// Gives `receive` the PTX of a `gpu.module`, or else why there is none. `libdevice` is a path,
  /// and may be empty.
  bool (*assemble)(const char *kernels, const char *libdevice, Receiver receive, void *into);
};

} // namespace tgraph

#endif // TGRAPH_LIB_PTX_INTERFACE_H
