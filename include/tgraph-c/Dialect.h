// The dialect and its passes, for MLIR's C API and the bindings that build on it. Link `TGraph::C`.

#ifndef TGRAPH_C_DIALECT_H
#define TGRAPH_C_DIALECT_H

#include "tgraph-c/Runtime.h"

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(readability-identifier-naming): MLIR's name.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(TGraph, tgraph);

/// Adds tgraph's dialect, those that its passes read and write, and what lets its functions fold.
TGRAPH_API void tgraphRegisterDialects(MlirDialectRegistry registry);

/// Lets `mlirParsePassPipeline` find each pass, and `tgraph-pipeline`.
TGRAPH_API void mlirRegisterTGraphPasses(void);

#ifdef __cplusplus
}
#endif

#endif // TGRAPH_C_DIALECT_H
