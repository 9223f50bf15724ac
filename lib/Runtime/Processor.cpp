#include "Processor.h"

#include "Vector/Kernels.h"

#include <array>

namespace tgraph::runtime {

#ifdef __x86_64__
static constexpr std::array kIsas = {VectorIsa::Sse2, VectorIsa::Avx2, VectorIsa::Avx512};

VectorIsa getHostIsa() {
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
    return VectorIsa::Avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return VectorIsa::Avx2;
  return VectorIsa::Sse2;
}

const VectorKernels &getKernels(VectorIsa isa) {
  if (isa == VectorIsa::Avx512)
    return getAvx512Kernels();
  return isa == VectorIsa::Avx2 ? getAvx2Kernels() : getBaselineKernels();
}
#else
static constexpr std::array kIsas = {VectorIsa::Neon};

VectorIsa getHostIsa() { return VectorIsa::Neon; }

const VectorKernels &getKernels(VectorIsa) { return getBaselineKernels(); }
#endif

std::span<const VectorIsa> getArchitectureIsas() { return kIsas; }

const VectorKernels &getHostKernels() { return getKernels(getHostIsa()); }

const char *getIsaName(VectorIsa isa) {
  static constexpr std::array kNames = {"sse2", "avx2", "avx512", "neon"};
  return kNames[static_cast<size_t>(isa)];
}

unsigned getRegisterBits(VectorIsa isa) {
  if (isa == VectorIsa::Avx512)
    return 512;
  return isa == VectorIsa::Avx2 ? 256 : 128;
}

MathRoutine selectSleefRoutine(std::string_view function, const char *accuracy, unsigned bits,
                               unsigned lanes, VectorIsa isa) {
  bool fused = isa != VectorIsa::Sse2;
  unsigned registerBits = 128;
  const char *suffix = fused ? "avx2128" : "sse2";
  if (lanes == 1) {
    registerBits = bits;
    suffix = fused ? "purecfma" : "purec";
  } else if (isa == VectorIsa::Neon) {
    suffix = "advsimd";
  } else if (isa == VectorIsa::Avx512 && lanes * bits > 256) {
    registerBits = 512;
    suffix = "avx512f";
  } else if (fused && lanes * bits > 128) {
    registerBits = 256;
    suffix = "avx2";
  }
  // "finz" and "cinz" are SLEEF's families that give the same bits at every width.
  unsigned width = registerBits / bits;
  return {(fused ? "Sleef_finz_" : "Sleef_cinz_") + std::string(function) +
              (bits == 64 ? "d" : "f") + std::to_string(width) + "_" + accuracy + suffix,
          bits, width};
}

} // namespace tgraph::runtime
