#include "Vector/Kernels.h"
#include "tgraph/Runtime/Math.h"

namespace tgraph::runtime {

VectorIsa getHostIsa() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
    return VectorIsa::Avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return VectorIsa::Avx2;
  return VectorIsa::Sse2;
#else
  return VectorIsa::None;
#endif
}

const VectorKernels &getKernels(VectorIsa isa) {
#ifdef __x86_64__
  if (isa >= VectorIsa::Avx2)
    return isa == VectorIsa::Avx2 ? getAvx2Kernels() : getAvx512Kernels();
#endif
  return getBaselineKernels();
}

const VectorKernels &getHostKernels() { return getKernels(getHostIsa()); }

} // namespace tgraph::runtime
