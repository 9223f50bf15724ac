// What compiled code calls to use the GPU. A function that can fail records why in the context, and
// returns null or a non-zero status. Work is only queued, unless a comment says that it waits.

#ifndef TGRAPH_LIB_RUNTIME_CUDA_SYMBOLS_H
#define TGRAPH_LIB_RUNTIME_CUDA_SYMBOLS_H

#include "tgraph/Runtime/Cuda.h"
#include "tgraph/Runtime/Once.h"

namespace tgraph::runtime {

extern "C" {

/// Fails if there is no GPU to use.
int32_t tgraph_cuda_start(Context *context);
/// Waits.
int32_t tgraph_cuda_finish(Context *context);

/// As their namesakes on the host.
void *tgraph_cuda_allocate(Context *context, int64_t count, int64_t size);
void tgraph_cuda_release(Context *context, void *data);
void *tgraph_cuda_move_rows(Context *context, void *data, int64_t first, int64_t end, int64_t rows,
                            int64_t rowBytes);

int32_t tgraph_cuda_upload(Context *context, void *device, const void *host, int64_t bytes);
/// Waits.
int32_t tgraph_cuda_download(Context *context, void *host, void *device, int64_t bytes);

/// The device's copy of an array that is the same in each call, or in each with one binding.
void *tgraph_cuda_resident(Context *context, Once *site, int64_t isBound, const void *host,
                           int64_t bytes);
/// An argument on the device, and on the host, wherever the caller has it.
void *tgraph_cuda_argument(Context *context, void *data, int64_t bytes);
void *tgraph_cuda_host_argument(Context *context, void *data, int64_t bytes);
/// A result that lies on the device, where the caller wants it.
void *tgraph_cuda_result(Context *context, void *device, int64_t bytes);

/// Runs `kernel_<number>` of `ptx`, which `state` keeps compiled.
int32_t tgraph_cuda_launch(Context *context, Once *state, const char *ptx, int64_t number,
                           int64_t blocks, int64_t blockThreads, Slot *parameters, int64_t count);

/// For a whole array on the device. Gives 1 if it is resident and in range, and otherwise 0. Waits
/// the first time.
int32_t tgraph_cuda_vouch_for_indices(Context *context, const cuda::IndexArray *indices,
                                      int64_t extent, int64_t *areInRange);
/// `indices` are on the device and in range. Waits, unless they are resident and have a plan.
int32_t tgraph_cuda_plan_scatter(Context *context, const cuda::IndexArray *indices, int64_t extent,
                                 cuda::ScatterPlan *plan);

/// `c = alpha * a @ b + beta * c`, for `c, a, b`.
int32_t tgraph_cuda_gemm(Context *context, const cuda::Matrices *operands, double alpha,
                         double beta);
/// The same with the middle of the full convolution. Fills `c` with NaN if cuDNN cannot pad to it.
int32_t tgraph_cuda_convolve(Context *context, const cuda::Matrices *operands, double alpha,
                             double beta);
/// `b = inverse(a) @ b`, for a triangular `a` and `b`.
int32_t tgraph_cuda_solve(Context *context, const cuda::Matrices *operands, int64_t isLower,
                          int64_t hasUnitDiagonal);
/// Overwrites the lower triangles. A status is 0 for a positive definite matrix. Empty ones get
/// none.
int32_t tgraph_cuda_cholesky(Context *context, const cuda::Matrices *matrices, int32_t *statuses);
/// For matrices stored by columns. Pivots count from 1.
int32_t tgraph_cuda_lu(Context *context, const cuda::Matrices *matrices, int32_t *pivots);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_CUDA_SYMBOLS_H
