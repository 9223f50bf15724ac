#include "tgraph-c/Dialect.h"

#include "tgraph/Pipelines/Pipeline.h"

#include "mlir/CAPI/Registration.h"

// NOLINTNEXTLINE(readability-identifier-naming): MLIR's name.
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(TGraph, tgraph, tgraph::TGraphDialect)

void tgraphRegisterDialects(MlirDialectRegistry registry) {
  tgraph::registerDialects(*unwrap(registry));
}

void mlirRegisterTGraphPasses() {
  static std::once_flag once;
  std::call_once(once, tgraph::registerPasses);
}
