#ifndef TGRAPH_CONVERSION_TARGET_H
#define TGRAPH_CONVERSION_TARGET_H

#include "tgraph/Runtime/Math.h"

#include "mlir/IR/Location.h"

namespace tgraph {

/// The processor that code is generated for.
struct Target {
  /// `name` is "host" or LLVM's name for an x86-64 processor. Reports an unknown one at `location`.
  static llvm::FailureOr<Target> lookup(llvm::StringRef name, mlir::Location location);

  unsigned getVectorBits() const;
  bool runsOnHost() const;

  std::string cpu;
  /// Each as LLVM writes it, such as "+avx2".
  llvm::SmallVector<std::string> features;
  runtime::VectorIsa isa = runtime::VectorIsa::None;
};

} // namespace tgraph

#endif // TGRAPH_CONVERSION_TARGET_H
