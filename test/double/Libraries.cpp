// cuBLAS, cuSOLVER and cuDNN as their manuals describe them, in plain loops.

#include "Machine.h"

#include <cmath>

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
struct cublasContext {
  CUstream_st *stream = nullptr;
};
struct cusolverDnContext : cublasContext {};
struct cudnnContext : cublasContext {};
struct cudnnTensorStruct {
  int type, count, channels, rows, columns;

  int64_t locate(int64_t n, int64_t channel, int64_t row, int64_t column) const {
    return ((n * channels + channel) * rows + row) * columns + column;
  }
};
struct cudnnFilterStruct : cudnnTensorStruct {};
struct cudnnConvolutionStruct {
  int rowPadding = 0, columnPadding = 0, groups = 1;
  bool flips = false, isExact = false;
};

namespace tgraph::runtime::cuda {

namespace {
template <typename T>
struct ByColumns {
  ByColumns(T *data, int leading, int rows, int columns, bool isTransposed = false)
      : data(data), leading(leading), isTransposed(isTransposed) {
    demand(getMachine().isOnDevice(data), "a matrix on the device");
    demand(leading >= std::max(isTransposed ? columns : rows, 1), "a leading extent that fits");
  }
  T &operator()(int64_t row, int64_t column) const {
    return isTransposed ? data[column + row * leading] : data[row + column * leading];
  }

  T *data;
  int leading;
  bool isTransposed;
};
} // namespace

static int submit(const char *routine, cublasContext *handle, std::function<void()> work) {
  demand(handle->stream != nullptr, "a stream for each handle");
  Call(routine)->enqueue(handle->stream, std::move(work));
  return 0;
}

/// A factor of zero drops its term, whatever that holds.
template <typename T>
static void update(T &entry, T alpha, T product, T beta) {
  entry = (alpha == 0 ? 0 : alpha * product) + (beta == 0 ? 0 : beta * entry);
}

template <typename T>
static void multiply(ByColumns<T> c, T alpha, ByColumns<const T> a, ByColumns<const T> b, T beta,
                     int m, int n, int k) {
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      T sum = 0;
      for (int inner = 0; inner < k; ++inner)
        sum += a(row, inner) * b(inner, column);
      update(c(row, column), alpha, sum, beta);
    }
  }
}

template <typename T>
static void solveFromRight(int side, int triangle, int operation, int diagonal, int m, int n,
                           T alpha, const T *matrix, int lda, T *rhs, int ldb) {
  demand(side == kRightSide && alpha == 1, "a solve that it knows");
  ByColumns a(matrix, lda, n, n, operation == kTransposed);
  ByColumns x(rhs, ldb, m, n);
  bool isUpper = (triangle == kUpper) != (operation == kTransposed);
  for (int step = 0; step < n; ++step) {
    int column = isUpper ? step : n - 1 - step;
    for (int row = 0; row < m; ++row) {
      for (int done = 0; done < step; ++done) {
        int known = isUpper ? done : n - 1 - done;
        x(row, column) -= x(row, known) * a(known, column);
      }
      if (diagonal == kStoredDiagonal)
        x(row, column) /= a(column, column);
    }
  }
}

/// It may use the other triangle for scratch.
template <typename T>
static int factorCholesky(int triangle, int n, T *matrix, int lda) {
  ByColumns lower(matrix, lda, n, n, triangle == kUpper);
  for (int column = 0; column < n; ++column) {
    for (int row = column; row < n; ++row) {
      T rest = lower(row, column);
      for (int k = 0; k < column; ++k)
        rest -= lower(row, k) * lower(column, k);
      if (row == column && rest <= 0)
        return column + 1;
      lower(column, row) = NAN;
      lower(row, column) = row == column ? std::sqrt(rest) : rest / lower(column, column);
    }
  }
  return 0;
}

template <typename T>
static int factorLu(int n, T *matrix, int lda, int *pivots) {
  ByColumns a(matrix, lda, n, n);
  int status = 0;
  for (int k = 0; k < n; ++k) {
    int best = k;
    for (int row = k + 1; row < n; ++row)
      best = std::abs(a(row, k)) > std::abs(a(best, k)) ? row : best;
    pivots[k] = best + 1;
    for (int column = 0; column < n; ++column)
      std::swap(a(k, column), a(best, column));
    status = status == 0 && a(k, k) == 0 ? k + 1 : status;
    for (int row = k + 1; row < n && a(k, k) != 0; ++row) {
      a(row, k) /= a(k, k);
      for (int column = k + 1; column < n; ++column)
        a(row, column) -= a(row, k) * a(k, column);
    }
  }
  return status;
}

template <typename T>
static T *const *onDevice(T *const *addresses) {
  demand(getMachine().isOnDevice(static_cast<const void *>(addresses)), "addresses on the device");
  return addresses;
}

static int askForScratch(int n, int *size) {
  *size = n;
  return 0;
}

#define TGRAPH_ROUTINES(T, letter)                                                                 \
  int cublas##letter##gemmStridedBatched(Blas handle, int opA, int opB, int m, int n, int k,       \
                                         const T *alpha, const T *a, int lda, long long strideA,   \
                                         const T *b, int ldb, long long strideB, const T *beta,    \
                                         T *c, int ldc, long long strideC, int count) {            \
    return submit("gemm", handle, [=, scale = *alpha, weight = *beta] {                            \
      for (int i = 0; i < count; ++i)                                                              \
        multiply<T>({c + i * strideC, ldc, m, n}, scale,                                           \
                    {a + i * strideA, lda, m, k, opA == kTransposed},                              \
                    {b + i * strideB, ldb, k, n, opB == kTransposed}, weight, m, n, k);            \
    });                                                                                            \
  }                                                                                                \
  int cublas##letter##trsm_v2(Blas handle, int side, int triangle, int op, int diagonal, int m,    \
                              int n, const T *alpha, const T *a, int lda, T *b, int ldb) {         \
    return submit("trsm", handle, [=, scale = *alpha] {                                            \
      solveFromRight(side, triangle, op, diagonal, m, n, scale, a, lda, b, ldb);                   \
    });                                                                                            \
  }                                                                                                \
  int cublas##letter##trsmBatched(Blas handle, int side, int triangle, int op, int diagonal,       \
                                  int m, int n, const T *alpha, const T *const *a, int lda,        \
                                  T *const *b, int ldb, int count) {                               \
    return submit("trsm", handle, [=, scale = *alpha] {                                            \
      for (int i = 0; i < count; ++i)                                                              \
        solveFromRight(side, triangle, op, diagonal, m, n, scale, onDevice(a)[i], lda,             \
                       onDevice(b)[i], ldb);                                                       \
    });                                                                                            \
  }                                                                                                \
  int cublas##letter##getrfBatched(Blas handle, int n, T *const *a, int lda, int *pivots,          \
                                   int *statuses, int count) {                                     \
    demand(n <= 128, "small matrices for the batched LU");                                         \
    return submit("getrf", handle, [=] {                                                           \
      for (int i = 0; i < count; ++i)                                                              \
        statuses[i] = factorLu(n, onDevice(a)[i], lda, pivots + i * n);                            \
    });                                                                                            \
  }                                                                                                \
  int cusolverDn##letter##potrf_bufferSize(Solver, int, int n, T *, int, int *size) {              \
    return askForScratch(n, size);                                                                 \
  }                                                                                                \
  int cusolverDn##letter##getrf_bufferSize(Solver, int, int n, T *, int, int *size) {              \
    return askForScratch(n, size);                                                                 \
  }                                                                                                \
  int cusolverDn##letter##potrf(Solver handle, int triangle, int n, T *a, int lda, T *work,        \
                                int size, int *status) {                                           \
    return submit("potrf", handle, [=] {                                                           \
      std::fill_n(work, size, 0);                                                                  \
      *status = factorCholesky(triangle, n, a, lda);                                               \
    });                                                                                            \
  }                                                                                                \
  int cusolverDn##letter##potrfBatched(Solver handle, int triangle, int n, T **a, int lda,         \
                                       int *statuses, int count) {                                 \
    return submit("potrf", handle, [=] {                                                           \
      for (int i = 0; i < count; ++i)                                                              \
        statuses[i] = factorCholesky(triangle, n, onDevice(a)[i], lda);                            \
    });                                                                                            \
  }                                                                                                \
  int cusolverDn##letter##getrf(Solver handle, int, int n, T *a, int lda, T *work, int *pivots,    \
                                int *status) {                                                     \
    return submit("getrf", handle, [=] {                                                           \
      std::fill_n(work, n, 0);                                                                     \
      *status = factorLu(n, a, lda, pivots);                                                       \
    });                                                                                            \
  }
TGRAPH_ROUTINES(float, S)
TGRAPH_ROUTINES(double, D)

extern "C" size_t cudnnGetCudartVersion() { return getSetting("version of the libraries", 13000); }

static void demandSuitableDriver() {
  int driver = 0;
  cuDriverGetVersion(&driver);
  demand(cudnnGetCudartVersion() / 1000 <= static_cast<size_t>(driver) / 1000,
         "a driver for the libraries' major version of CUDA");
}

#define TGRAPH_OBJECT(Type, create, destroy)                                                       \
  int create(Type **object) {                                                                      \
    Call call;                                                                                     \
    demandSuitableDriver();                                                                        \
    *object = new Type();                                                                          \
    return 0;                                                                                      \
  }                                                                                                \
  int destroy(Type *object) {                                                                      \
    delete object;                                                                                 \
    return 0;                                                                                      \
  }
#define TGRAPH_HANDLE(Type, create, destroy, setStream)                                            \
  TGRAPH_OBJECT(Type, create, destroy)                                                             \
  int setStream(Type *handle, Stream stream) {                                                     \
    handle->stream = stream;                                                                       \
    return 0;                                                                                      \
  }
TGRAPH_HANDLE(cublasContext, cublasCreate_v2, cublasDestroy_v2, cublasSetStream_v2)
TGRAPH_HANDLE(cusolverDnContext, cusolverDnCreate, cusolverDnDestroy, cusolverDnSetStream)
TGRAPH_HANDLE(cudnnContext, cudnnCreate, cudnnDestroy, cudnnSetStream)
TGRAPH_OBJECT(cudnnTensorStruct, cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor)
TGRAPH_OBJECT(cudnnFilterStruct, cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor)
TGRAPH_OBJECT(cudnnConvolutionStruct, cudnnCreateConvolutionDescriptor,
              cudnnDestroyConvolutionDescriptor)

int cudnnSetTensor4dDescriptor(cudnnTensorStruct *tensor, int format, int type, int count,
                               int channels, int rows, int columns) {
  demand(format == kChannelsFirst && std::min({count, channels, rows, columns}) > 0,
         "a tensor with elements");
  *tensor = {type, count, channels, rows, columns};
  return 0;
}

int cudnnSetFilter4dDescriptor(cudnnFilterStruct *filter, int type, int format, int count,
                               int channels, int rows, int columns) {
  return cudnnSetTensor4dDescriptor(filter, format, type, count, channels, rows, columns);
}

int cudnnSetConvolution2dDescriptor(cudnnConvolutionStruct *how, int rowPadding, int columnPadding,
                                    int u, int v, int rowDilation, int columnDilation, int mode,
                                    int) {
  demand(rowPadding >= 0 && columnPadding >= 0 && u * v * rowDilation * columnDilation == 1,
         "a plain convolution");
  *how = {rowPadding, columnPadding, 1, mode == kFlipsFilter};
  return 0;
}

int cudnnSetConvolutionGroupCount(cudnnConvolutionStruct *how, int groups) {
  how->groups = groups;
  return 0;
}

int cudnnSetConvolutionMathType(cudnnConvolutionStruct *how, int type) {
  how->isExact = type == kFullPrecision;
  return 0;
}

int cudnnGetConvolutionForwardWorkspaceSize(Dnn, cudnnTensorStruct *, cudnnFilterStruct *,
                                            cudnnConvolutionStruct *, cudnnTensorStruct *, int,
                                            size_t *bytes) {
  *bytes = 0;
  return 0;
}

template <typename T>
static std::function<void()> convolve(const void *alpha, cudnnTensorStruct x, const void *signal,
                                      cudnnFilterStruct w, const void *taps,
                                      cudnnConvolutionStruct how, const void *beta,
                                      cudnnTensorStruct y, void *out) {
  auto sumTaps = [=](int n, int channel, int row, int column) {
    T sum = 0;
    for (int tap = 0; tap < w.rows * w.columns; ++tap) {
      int i = row - how.rowPadding + tap / w.columns;
      int j = column - how.columnPadding + tap % w.columns;
      bool isInside = i >= 0 && i < x.rows && j >= 0 && j < x.columns;
      int64_t source = x.locate(n, channel / (y.channels / how.groups), i, j);
      int64_t weight = w.locate(channel, 0, 0, how.flips ? w.rows * w.columns - 1 - tap : tap);
      sum += (isInside ? static_cast<const T *>(signal)[source] : 0) *
             static_cast<const T *>(taps)[weight];
    }
    return sum;
  };
  return [=, scale = *static_cast<const T *>(alpha), weight = *static_cast<const T *>(beta)] {
    for (int image = 0; image < y.count * y.channels; ++image)
      for (int row = 0; row < y.rows; ++row)
        for (int column = 0; column < y.columns; ++column)
          update(static_cast<T *>(out)[y.locate(0, image, row, column)], scale,
                 sumTaps(image / y.channels, image % y.channels, row, column), weight);
  };
}

int cudnnConvolutionForward(Dnn handle, const void *alpha, cudnnTensorStruct *x, const void *signal,
                            cudnnFilterStruct *w, const void *taps, cudnnConvolutionStruct *how,
                            int, void *, size_t, const void *beta, cudnnTensorStruct *y,
                            void *out) {
  demand(how->isExact, "that TF32 be off");
  demand(x->count == y->count && x->channels == how->groups && w->channels == 1 &&
             w->count == y->channels && y->channels % how->groups == 0 &&
             y->rows == x->rows + 2 * how->rowPadding - w->rows + 1 &&
             y->columns == x->columns + 2 * how->columnPadding - w->columns + 1,
         "shapes that suit the convolution");
  for (const void *data : {signal, taps, static_cast<const void *>(out)})
    demand(getMachine().isOnDevice(data), "images on the device");
  auto *chosen = x->type == kDnnFloat ? convolve<float> : convolve<double>;
  return submit("convolve", handle, chosen(alpha, *x, signal, *w, taps, *how, beta, *y, out));
}

} // namespace tgraph::runtime::cuda
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
