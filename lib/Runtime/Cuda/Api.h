// The part of NVIDIA's interfaces that tgraph calls. It is declared here, so that a build needs no
// CUDA. test/Gpu/prototypes.test compares it with NVIDIA's headers.

#ifndef TGRAPH_LIB_RUNTIME_CUDA_API_H
#define TGRAPH_LIB_RUNTIME_CUDA_API_H

#include <array>
#include <cstddef>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
struct CUctx_st;
struct CUfunc_st;
struct CUmemPoolHandle_st;
struct CUmod_st;
struct CUstream_st;
struct cublasContext;
struct cudnnContext;
struct cudnnConvolutionStruct;
struct cudnnFilterStruct;
struct cudnnTensorStruct;
struct cusolverDnContext;

namespace tgraph::runtime::cuda {

using Stream = CUstream_st *;
using Pool = CUmemPoolHandle_st *;
using Blas = cublasContext *;
using Solver = cusolverDnContext *;
using Dnn = cudnnContext *;

/// Each has a name here, its value, and NVIDIA's name.
#define TGRAPH_CUDA_CONSTANTS(each)                                                                \
  each(kOutOfMemory, 2, CUDA_ERROR_OUT_OF_MEMORY) each(                                            \
      kNotInitialized, 3, CUDA_ERROR_NOT_INITIALIZED) each(kStubLibrary, 34,                       \
                                                           CUDA_ERROR_STUB_LIBRARY)                \
      each(kNoDevice, 100, CUDA_ERROR_NO_DEVICE) each(kNotFound, 500, CUDA_ERROR_NOT_FOUND) each(  \
          kCapabilityMajor, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)                      \
          each(kCapabilityMinor, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) each(           \
              kPinnedAllocation, 1,                                                                \
              CU_MEM_ALLOCATION_TYPE_PINNED) each(kDeviceLocation, 1, CU_MEM_LOCATION_TYPE_DEVICE) \
              each(kReleaseThreshold, 4, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) each(                  \
                  kBlockingStream, 0, CU_STREAM_DEFAULT) each(kErrorLog, 5,                        \
                                                              CU_JIT_ERROR_LOG_BUFFER)             \
                  each(kErrorLogSize, 6, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) each(                 \
                      kBlasOutOfMemory, 3, CUBLAS_STATUS_ALLOC_FAILED) each(kAsStored, 0,          \
                                                                            CUBLAS_OP_N)           \
                      each(kTransposed, 1, CUBLAS_OP_T) each(kLower, 0, CUBLAS_FILL_MODE_LOWER)    \
                          each(kUpper, 1, CUBLAS_FILL_MODE_UPPER) each(kRightSide, 1,              \
                                                                       CUBLAS_SIDE_RIGHT)          \
                              each(kStoredDiagonal, 0,                                             \
                                   CUBLAS_DIAG_NON_UNIT) each(kUnitDiagonal, 1, CUBLAS_DIAG_UNIT)  \
                                  each(kSolverOutOfMemory, 2, CUSOLVER_STATUS_ALLOC_FAILED) each(  \
                                      kDnnOutOfMemory, 4004,                                       \
                                      CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED)        \
                                      each(kDnnFloat, 0, CUDNN_DATA_FLOAT) each(kDnnDouble, 1,     \
                                                                                CUDNN_DATA_DOUBLE) \
                                          each(kChannelsFirst, 0, CUDNN_TENSOR_NCHW)               \
                                              each(kFlipsFilter, 0, CUDNN_CONVOLUTION)             \
                                                  each(kFullPrecision, 3, CUDNN_FMA_MATH) each(    \
                                                      kImplicitGemm, 0,                            \
                                                      CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM)

#define TGRAPH_DEFINE(name, value, theirs) constexpr int name = value;
TGRAPH_CUDA_CONSTANTS(TGRAPH_DEFINE)
#undef TGRAPH_DEFINE

struct PoolProperties {
  int allocationType = kPinnedAllocation;
  int handleTypes = 0;
  int locationType = kDeviceLocation;
  int device = 0;
  std::array<char, 72> reserved{};
};

/// Each has a name, the suffix of its symbol, and parameters. All return a status. An enumeration
/// is an `int` here, and an address on the device a `void *`.
#define TGRAPH_CUDA_DRIVER(each)                                                                   \
  each(cuInit, , unsigned) each(cuDriverGetVersion, , int *) each(cuGetErrorString, , int,         \
                                                                  const char **)                   \
      each(cuDeviceGet, , int *, int) each(cuDeviceGetAttribute, , int *, int, int) each(          \
          cuDeviceTotalMem, _v2, size_t *, int) each(cuDevicePrimaryCtxRetain, , CUctx_st **,      \
                                                     int) each(cuCtxPushCurrent, _v2, CUctx_st *)  \
          each(cuCtxPopCurrent, _v2, CUctx_st **) each(cuStreamCreate, , Stream *, unsigned)       \
              each(cuStreamDestroy, _v2, Stream) each(cuStreamSynchronize, , Stream)               \
                  each(cuMemPoolCreate, , Pool *,                                                  \
                       const PoolProperties *) each(cuMemPoolSetAttribute, , Pool, int, void *)    \
                      each(cuMemPoolTrimTo, , Pool,                                                \
                           size_t) each(cuMemAllocFromPoolAsync, , void **, size_t, Pool, Stream)  \
                          each(cuMemFreeAsync, , void *, Stream)                                   \
                              each(cuMemcpyHtoDAsync, _v2, void *, const void *, size_t, Stream)   \
                                  each(cuMemcpyDtoHAsync, _v2, void *, void *, size_t, Stream)     \
                                      each(cuMemcpyDtoDAsync, _v2, void *, void *, size_t, Stream) \
                                          each(cuMemsetD8Async, , void *, unsigned char, size_t,   \
                                               Stream)                                             \
                                              each(cuModuleLoadDataEx, , CUmod_st **,              \
                                                   const void *, unsigned, int *, void **)         \
                                                  each(cuModuleUnload, , CUmod_st *)               \
                                                      each(cuModuleGetFunction, , CUfunc_st **,    \
                                                           CUmod_st *, const char *)               \
                                                          each(cuLaunchKernel, , CUfunc_st *,      \
                                                               unsigned, unsigned, unsigned,       \
                                                               unsigned, unsigned, unsigned,       \
                                                               unsigned, Stream, void **, void **)

#define TGRAPH_CUBLAS_OF(each, T, letter)                                                          \
  each(cublas##letter##gemmStridedBatched, , Blas, int, int, int, int, int, const T *, const T *,  \
       int, long long, const T *, int, long long, const T *, T *, int, long long, int)             \
      each(cublas##letter##trsm, _v2, Blas, int, int, int, int, int, int, const T *, const T *,    \
           int, T *, int) each(cublas##letter##trsmBatched, , Blas, int, int, int, int, int, int,  \
                               const T *, const T *const *, int, T *const *, int, int)             \
          each(cublas##letter##getrfBatched, , Blas, int, T *const *, int, int *, int *, int)

#define TGRAPH_CUBLAS(each)                                                                        \
  each(cublasCreate, _v2, Blas *) each(cublasDestroy, _v2, Blas)                                   \
      each(cublasSetStream, _v2, Blas, Stream) TGRAPH_CUBLAS_OF(each, float, S)                    \
          TGRAPH_CUBLAS_OF(each, double, D)

#define TGRAPH_CUSOLVER_OF(each, T, letter)                                                        \
  each(cusolverDn##letter##potrf_bufferSize, , Solver, int, int, T *, int, int *)                  \
      each(cusolverDn##letter##potrf, , Solver, int, int, T *, int, T *, int, int *)               \
          each(cusolverDn##letter##potrfBatched, , Solver, int, int, T **, int, int *, int)        \
              each(cusolverDn##letter##getrf_bufferSize, , Solver, int, int, T *, int, int *)      \
                  each(cusolverDn##letter##getrf, , Solver, int, int, T *, int, T *, int *, int *)

#define TGRAPH_CUSOLVER(each)                                                                      \
  each(cusolverDnCreate, , Solver *) each(cusolverDnDestroy, , Solver)                             \
      each(cusolverDnSetStream, , Solver, Stream) TGRAPH_CUSOLVER_OF(each, float, S)               \
          TGRAPH_CUSOLVER_OF(each, double, D)

#define TGRAPH_CUDNN(each)                                                                         \
  each(cudnnCreate, , Dnn *) each(cudnnDestroy, , Dnn) each(cudnnSetStream, , Dnn, Stream)         \
      each(cudnnCreateTensorDescriptor, , cudnnTensorStruct **) each(cudnnDestroyTensorDescriptor, \
                                                                     , cudnnTensorStruct *)        \
          each(cudnnSetTensor4dDescriptor, , cudnnTensorStruct *, int, int, int, int, int,         \
               int) each(cudnnCreateFilterDescriptor, , cudnnFilterStruct **)                      \
              each(cudnnDestroyFilterDescriptor, , cudnnFilterStruct *)                            \
                  each(cudnnSetFilter4dDescriptor, , cudnnFilterStruct *, int, int, int, int, int, \
                       int) each(cudnnCreateConvolutionDescriptor, , cudnnConvolutionStruct **)    \
                      each(cudnnDestroyConvolutionDescriptor, , cudnnConvolutionStruct *)          \
                          each(cudnnSetConvolution2dDescriptor, , cudnnConvolutionStruct *, int,   \
                               int, int, int, int, int, int, int)                                  \
                              each(cudnnSetConvolutionGroupCount, , cudnnConvolutionStruct *, int) \
                                  each(cudnnSetConvolutionMathType, , cudnnConvolutionStruct *,    \
                                       int) each(cudnnGetConvolutionForwardWorkspaceSize, , Dnn,   \
                                                 cudnnTensorStruct *, cudnnFilterStruct *,         \
                                                 cudnnConvolutionStruct *, cudnnTensorStruct *,    \
                                                 int, size_t *)                                    \
                                      each(cudnnConvolutionForward, , Dnn, const void *,           \
                                           cudnnTensorStruct *, const void *, cudnnFilterStruct *, \
                                           const void *, cudnnConvolutionStruct *, int, void *,    \
                                           size_t, const void *, cudnnTensorStruct *, void *)

/// One of NVIDIA's libraries, which stays loaded. Whatever fails here throws a `Failure`.
struct Library {
  /// `files` are its versions, the best first.
  Library(const std::vector<const char *> &files, const std::string &remedy, int outOfMemory,
          bool (*suitsDriver)(void *handle) = nullptr);
  void *find(const char *symbol) const;
  [[noreturn]] void fail(const char *function, int status) const;

  void *handle = nullptr;
  int outOfMemory;
};

template <typename... Parameters>
struct Entry {
  Entry(const Library &library, const char *symbol)
      : library(library), symbol(symbol),
        unchecked(reinterpret_cast<int (*)(Parameters...)>(library.find(symbol))) {}

  void operator()(Parameters... arguments) const {
    if (int status = unchecked(arguments...))
      library.fail(symbol, status);
  }

  const Library &library;
  const char *symbol;
  int (*unchecked)(Parameters...);
};

#define TGRAPH_MEMBER(name, suffix, ...) Entry<__VA_ARGS__> name{*this, #name #suffix};
struct DriverApi : Library {
  using Library::Library;
  TGRAPH_CUDA_DRIVER(TGRAPH_MEMBER)
};
struct BlasApi : Library {
  using Library::Library;
  TGRAPH_CUBLAS(TGRAPH_MEMBER)
};
struct SolverApi : Library {
  using Library::Library;
  TGRAPH_CUSOLVER(TGRAPH_MEMBER)
};
struct DnnApi : Library {
  using Library::Library;
  TGRAPH_CUDNN(TGRAPH_MEMBER)
};
#undef TGRAPH_MEMBER
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

/// Each is loaded when it is first asked for.
const BlasApi &getBlasApi();
const SolverApi &getSolverApi();
const DnnApi &getDnnApi();

} // namespace tgraph::runtime::cuda

#endif // TGRAPH_LIB_RUNTIME_CUDA_API_H
