#include "tgraph/Conversion/Target.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace tgraph;
using runtime::VectorIsa;

static const Target &getHost() {
  static const Target host = [] {
    Target target{llvm::sys::getHostCPUName().str(), {}, runtime::getHostIsa()};
    for (auto &[feature, isPresent] : llvm::sys::getHostCPUFeatures())
      target.features.push_back((isPresent ? "+" : "-") + feature.str());
    llvm::sort(target.features);
    return target;
  }();
  return host;
}

FailureOr<Target> Target::lookup(StringRef name, Location location) {
  if (name == "host")
    return getHost();
  if (getHost().isa == VectorIsa::None ||
      llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None)
    return emitError(location) << "unknown processor '" << name
                               << "': use 'host' or, on x86-64, a name such as 'x86-64-v3'";

  SmallVector<StringRef> features;
  llvm::X86::getFeaturesForCPU(name, features, /*NeedPlus=*/true);
  Target target{name.str(), {features.begin(), features.end()}, VectorIsa::Sse2};
  if (llvm::is_contained(features, "+avx512f"))
    target.isa = VectorIsa::Avx512;
  else if (llvm::is_contained(features, "+avx2") && llvm::is_contained(features, "+fma"))
    target.isa = VectorIsa::Avx2;
  return target;
}

unsigned Target::getVectorBits() const {
  if (isa == VectorIsa::Avx512)
    return 512;
  return isa == VectorIsa::Avx2 ? 256 : 128;
}

bool Target::runsOnHost() const {
  return llvm::none_of(features, [](const std::string &feature) {
    return feature[0] == '+' && llvm::is_contained(getHost().features, "-" + feature.substr(1));
  });
}
