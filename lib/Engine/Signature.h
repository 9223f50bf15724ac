#ifndef TGRAPH_LIB_ENGINE_SIGNATURE_H
#define TGRAPH_LIB_ENGINE_SIGNATURE_H

#include "tgraph/Runtime/Caller.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tgraph {

struct Signature {
  /// Nothing if the function takes or gives anything but arrays and generators.
  static std::optional<Signature> of(mlir::func::FuncOp function);

  std::vector<runtime::Parameter> arguments, results;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_SIGNATURE_H
