#include "Tools.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

void tgraph::registerUsualDialects(DialectRegistry &registry) {
  registerDialects(registry);
  registry.insert<bufferization::BufferizationDialect, complex::ComplexDialect, gpu::GPUDialect,
                  index::IndexDialect, ub::UBDialect>();
}
