#ifndef TGRAPH_LIB_DIALECT_UTILS_MATHLIBRARY_H
#define TGRAPH_LIB_DIALECT_UTILS_MATHLIBRARY_H

#include "tgraph/Dialect/ElementTable.h"

#include "mlir/IR/DialectInterface.h"

namespace tgraph {

/// The maths functions that compiled code calls. A fold must round as they do, so an op such as
/// `tgraph.exp` folds only in a context that has this interface. `registerMathLibrary` adds it.
class MathLibrary : public DialectInterface::Base<MathLibrary> {
public:
  explicit MathLibrary(Dialect *dialect) : Base(dialect) {}

  /// As `Arithmetic::call`, on numbers.
  virtual Number call(StringRef function, ArrayRef<Lanes> operands) const = 0;
};

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_MATHLIBRARY_H
