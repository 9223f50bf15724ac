#ifndef TGRAPH_CONVERSION_TARGET_H
#define TGRAPH_CONVERSION_TARGET_H

#include "tgraph/Runtime/Math.h"

#include "mlir/IR/Location.h"

namespace tgraph {

/// The processor that code is generated for.
struct Target {
  /// `name` is "host" or LLVM's name for a processor of the host's architecture. Reports any other
  /// at `location`.
  static llvm::FailureOr<Target> lookup(llvm::StringRef name, mlir::Location location);
  static bool isOfOtherArchitecture(llvm::StringRef name);

  unsigned getVectorBits() const { return runtime::getRegisterBits(isa); }
  bool runsOnHost() const;

  /// The code may use this one's instructions, and is arranged to suit `tunedCpu`.
  std::string cpu, tunedCpu;
  /// Each as LLVM writes it, such as "+avx2".
  llvm::SmallVector<std::string> features;
  runtime::VectorIsa isa;
};

} // namespace tgraph

#endif // TGRAPH_CONVERSION_TARGET_H
