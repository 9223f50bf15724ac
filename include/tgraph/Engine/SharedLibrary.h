#ifndef TGRAPH_ENGINE_SHAREDLIBRARY_H
#define TGRAPH_ENGINE_SHAREDLIBRARY_H

#include "tgraph/Pipelines/Pipeline.h"

namespace tgraph {

/// Compiles `module`, which it uses up, to a shared library that needs neither LLVM nor Python.
/// For the `path` "out/libmodel.so" it also writes "out/model.h", whose names start with `model_`.
///
/// It links with the compiler that `CXX` names, or `c++`. `runtimeFolder` is the installation's
/// `lib/tgraph`. Reports problems as diagnostics, and then leaves earlier files as they were.
LogicalResult writeSharedLibrary(ModuleOp module, const PipelineOptions &options, StringRef path,
                                 StringRef runtimeFolder);

} // namespace tgraph

#endif // TGRAPH_ENGINE_SHAREDLIBRARY_H
