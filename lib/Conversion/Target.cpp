#include "tgraph/Conversion/Target.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace tgraph;
using runtime::VectorIsa;

static SmallVector<std::string> spell(const llvm::StringMap<bool> &features) {
  SmallVector<std::string> spelled;
  for (const auto &[feature, isPresent] : features)
    spelled.push_back((isPresent ? "+" : "-") + feature.str());
  llvm::sort(spelled);
  return spelled;
}

static bool isOnArm() { return runtime::getHostIsa() == VectorIsa::Neon; }

static bool isArmName(StringRef name) { return llvm::AArch64::parseCpu(name).has_value(); }

static bool isX86Name(StringRef name) {
  return llvm::X86::parseArchX86(name, /*Only64Bit=*/true) != llvm::X86::CK_None;
}

/// Only NEON is used, which all of them have. So the name decides speed alone.
static Target describeArm(StringRef name) {
  return {"generic", name.str(), {"+neon"}, VectorIsa::Neon};
}

static Target describeX86(StringRef name) {
  SmallVector<StringRef> listed;
  llvm::X86::getFeaturesForCPU(name, listed);
  llvm::StringMap<bool> features;
  for (StringRef feature : listed) {
    features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, true, features);
  }
  Target target{name.str(), name.str(), spell(features), VectorIsa::Sse2};
  if (features.contains("avx512vl") && features.contains("avx512dq"))
    target.isa = VectorIsa::Avx512;
  else if (features.contains("avx2") && features.contains("fma"))
    target.isa = VectorIsa::Avx2;
  return target;
}

namespace {
struct Architecture {
  bool (*hasName)(StringRef);
  Target (*describe)(StringRef);
  StringLiteral example;
};
} // namespace

static constexpr Architecture kArm{isArmName, describeArm, "aarch64, a name such as 'neoverse-n1'"};
static constexpr Architecture kX86{isX86Name, describeX86, "x86-64, a name such as 'x86-64-v3'"};

static const Target &getHost() {
  static const std::string name = llvm::sys::getHostCPUName().str();
  static const Target host =
      isOnArm() ? describeArm(name)
                : Target{name, name, spell(llvm::sys::getHostCPUFeatures()), runtime::getHostIsa()};
  return host;
}

FailureOr<Target> Target::lookup(StringRef name, Location location) {
  if (name == "host")
    return getHost();
  const Architecture &own = isOnArm() ? kArm : kX86;
  if (own.hasName(name))
    return own.describe(name);
  return emitError(location) << "unknown processor '" << name << "': use 'host' or, on "
                             << own.example;
}

bool Target::isOfOtherArchitecture(StringRef name) {
  return (isOnArm() ? kX86 : kArm).hasName(name);
}

/// LLVM selects these instructions only for their own intrinsics, which tgraph never emits. Virtual
/// machines and firmware often hide them.
static bool isNeverUsed(StringRef feature) {
  static constexpr auto kFeatures = std::to_array<StringLiteral>(
      {"aes",      "cldemote", "clflushopt", "clwb",       "clzero",    "cmpccxadd", "enqcmd",
       "fsgsbase", "hreset",   "invpcid",    "kl",         "lwp",       "movdir64b", "movdiri",
       "mwaitx",   "pclmul",   "pconfig",    "pku",        "prefetchi", "prfchw",    "ptwrite",
       "raoint",   "rdpid",    "rdpru",      "rdrnd",      "rdseed",    "rtm",       "serialize",
       "sgx",      "sha",      "sha512",     "shstk",      "sm3",       "sm4",       "tsxldtrk",
       "uintr",    "usermsr",  "vaes",       "vpclmulqdq", "waitpkg",   "wbnoinvd",  "widekl"});
  return feature.starts_with("amx-") || feature.starts_with("xsave") ||
         llvm::is_contained(kFeatures, feature);
}

bool Target::runsOnHost() const {
  return llvm::none_of(features, [](StringRef feature) {
    return feature.consume_front("+") &&
           llvm::is_contained(getHost().features, "-" + feature.str()) && !isNeverUsed(feature);
  });
}
