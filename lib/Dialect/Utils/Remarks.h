#ifndef TGRAPH_LIB_DIALECT_UTILS_REMARKS_H
#define TGRAPH_LIB_DIALECT_UTILS_REMARKS_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace tgraph {

/// Says that a pass stopped at one of its limits, which costs speed. `message` tells the user what
/// was left undone. It also identifies the limit, so it must not vary with `op`.
void remarkLimit(mlir::Operation *op, const llvm::Twine &message);
/// For a limit at `location`, in the function that is or holds `op`.
void remarkLimit(mlir::Operation *op, mlir::Location location, const llvm::Twine &message);

/// For a diagnostic handler, which needs to show each limit only once for each function.
class LimitRemarks {
public:
  static bool includes(mlir::Diagnostic &diagnostic);
  /// Whether this is a remark on a limit, and an earlier call saw the same for its function.
  bool isRepeat(mlir::Diagnostic &diagnostic);

private:
  llvm::DenseSet<std::pair<mlir::Attribute, mlir::Attribute>> seen;
};

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_REMARKS_H
