#include "Runtime/Cuda/Api.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <cusolverDn.h>
#include <type_traits>

using namespace tgraph::runtime::cuda;

template <typename T>
struct Spelling {
  using Type = std::conditional_t<std::is_enum_v<T>, int, T>;
  static_assert(!std::is_enum_v<T> || sizeof(std::conditional_t<std::is_enum_v<T>, T, int>) == 4);
};
template <>
struct Spelling<CUdeviceptr> {
  using Type = void *;
};
template <>
struct Spelling<CUdeviceptr *> {
  using Type = void **;
};
template <>
struct Spelling<CUjit_option *> {
  using Type = int *;
};
template <>
struct Spelling<const CUmemPoolProps *> {
  using Type = const PoolProperties *;
};
template <typename Result, typename... Parameters>
struct Spelling<Result(Parameters...)> {
  using Type = typename Spelling<Result>::Type(typename Spelling<Parameters>::Type...);
};

// The headers rename a function to its current version.
#define CHECK_FUNCTION(name, suffix, ...)                                                          \
  static_assert(std::is_same_v<Spelling<decltype(name)>::Type, int(__VA_ARGS__)>, #name);          \
  static_assert(&name == &name##suffix, #name);
TGRAPH_CUDA_DRIVER(CHECK_FUNCTION)
TGRAPH_CUBLAS(CHECK_FUNCTION)
TGRAPH_CUSOLVER(CHECK_FUNCTION)
TGRAPH_CUDNN(CHECK_FUNCTION)

#define CHECK_CONSTANT(name, value, theirs) static_assert(name == theirs);
TGRAPH_CUDA_CONSTANTS(CHECK_CONSTANT)

static_assert(sizeof(PoolProperties) == sizeof(CUmemPoolProps));
static_assert(offsetof(PoolProperties, allocationType) == offsetof(CUmemPoolProps, allocType));
static_assert(offsetof(PoolProperties, locationType) == offsetof(CUmemPoolProps, location.type));
static_assert(offsetof(PoolProperties, device) == offsetof(CUmemPoolProps, location.id));
