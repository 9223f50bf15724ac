// cuBLAS and cuSOLVER read by columns, so they see the transpose of a matrix stored by rows.

#include "Calls.h"

namespace tgraph::runtime {
using namespace cuda;

/// NVIDIA means the batched routine for small matrices.
static constexpr int kMaxBatchedLuOrder = 128;

namespace {
/// A block for the work that is queued while this lives.
class Scratch {
public:
  Scratch(Session &session, void *data) : session(session), data(data) {}
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() {
    cleanUp([&](const Driver &) { session.release(data); });
  }

  template <typename T>
  T *as() const {
    return static_cast<T *>(data);
  }

private:
  Session &session;
  void *data;
};

template <typename T>
struct Routines {
  void multiply(const Matrices &c, const Matrices &a, const Matrices &b, T alpha, T beta);
  void solve(const Matrices &a, const Matrices &b, bool isLower, bool hasUnitDiagonal);
  void factorCholesky(const Matrices &a, int32_t *statuses);
  void factorLu(const Matrices &a, int32_t *pivots);

  static const auto &pick(const auto &forFloats, const auto &forDoubles) {
    return std::get<sizeof(T) == sizeof(double)>(std::tie(forFloats, forDoubles));
  }
  static T *getData(const Matrices &matrices) { return reinterpret_cast<T *>(matrices.data); }
  /// The batched routines take an array of these.
  Scratch listAddresses(const Matrices &matrices, int64_t count);

  Session &session;
};
} // namespace

static int getOperation(const Matrices &matrices) {
  return matrices.isTransposed ? kTransposed : kAsStored;
}

static int getLeadingExtent(const Matrices &matrices) {
  return narrow(matrices.isTransposed ? matrices.rows : matrices.columns);
}

template <typename T>
Scratch Routines<T>::listAddresses(const Matrices &matrices, int64_t count) {
  std::vector<T *> addresses(count);
  for (int64_t k = 0; k < count; ++k)
    addresses[k] = getData(matrices) + k * matrices.getStride();
  return {session, session.uploadNew(static_cast<void *>(addresses.data()), count * sizeof(T *))};
}

template <typename T>
void Routines<T>::multiply(const Matrices &c, const Matrices &a, const Matrices &b, T alpha,
                           T beta) {
  // Compiled code has no addend then.
  if (a.columns == 0) {
    session.fill(c.data, 0, c.getBytes());
    return;
  }
  const BlasApi &api = getBlasApi();
  pick(api.cublasSgemmStridedBatched, api.cublasDgemmStridedBatched)(
      session.getBlas(), getOperation(b), getOperation(a), narrow(c.columns), narrow(c.rows),
      narrow(a.columns), &alpha, getData(b), getLeadingExtent(b), b.getStride(), getData(a),
      getLeadingExtent(a), a.getStride(), &beta, getData(c), getLeadingExtent(c),
      c.rows * c.columns, narrow(c.count));
}

template <typename T>
void Routines<T>::solve(const Matrices &a, const Matrices &b, bool isLower, bool hasUnitDiagonal) {
  const BlasApi &api = getBlasApi();
  int triangle = isLower == (a.isTransposed != 0) ? kLower : kUpper;
  int diagonal = hasUnitDiagonal ? kUnitDiagonal : kStoredDiagonal;
  int order = narrow(a.rows);
  int width = narrow(b.columns);
  T one = 1;
  if (b.count == 1) {
    pick(api.cublasStrsm, api.cublasDtrsm)(session.getBlas(), kRightSide, triangle, getOperation(a),
                                           diagonal, width, order, &one, getData(a), order,
                                           getData(b), width);
    return;
  }
  Scratch eachA = listAddresses(a, b.count);
  Scratch eachB = listAddresses(b, b.count);
  pick(api.cublasStrsmBatched, api.cublasDtrsmBatched)(
      session.getBlas(), kRightSide, triangle, getOperation(a), diagonal, width, order, &one,
      eachA.as<T *>(), order, eachB.as<T *>(), width, narrow(b.count));
}

template <typename T>
void Routines<T>::factorCholesky(const Matrices &a, int32_t *statuses) {
  const SolverApi &api = getSolverApi();
  Solver solver = session.getSolver();
  int order = narrow(a.rows);
  if (a.count > 1) {
    Scratch each = listAddresses(a, a.count);
    pick(api.cusolverDnSpotrfBatched, api.cusolverDnDpotrfBatched)(
        solver, kUpper, order, each.as<T *>(), order, statuses, narrow(a.count));
    return;
  }
  int size = 0;
  pick(api.cusolverDnSpotrf_bufferSize, api.cusolverDnDpotrf_bufferSize)(solver, kUpper, order,
                                                                         getData(a), order, &size);
  Scratch work(session, session.allocate(size * sizeof(T)));
  pick(api.cusolverDnSpotrf, api.cusolverDnDpotrf)(solver, kUpper, order, getData(a), order,
                                                   work.as<T>(), size, statuses);
}

template <typename T>
void Routines<T>::factorLu(const Matrices &a, int32_t *pivots) {
  int order = narrow(a.rows);
  // A singular matrix shows in its factor too.
  Scratch statuses(session, session.allocate(a.count * sizeof(int32_t)));
  if (a.count > 1 && order <= kMaxBatchedLuOrder) {
    Scratch each = listAddresses(a, a.count);
    pick(getBlasApi().cublasSgetrfBatched,
         getBlasApi().cublasDgetrfBatched)(session.getBlas(), order, each.as<T *>(), order, pivots,
                                           statuses.as<int32_t>(), narrow(a.count));
    return;
  }
  const SolverApi &api = getSolverApi();
  Solver solver = session.getSolver();
  int size = 0;
  pick(api.cusolverDnSgetrf_bufferSize, api.cusolverDnDgetrf_bufferSize)(solver, order, order,
                                                                         getData(a), order, &size);
  Scratch work(session, session.allocate(size * sizeof(T)));
  for (int64_t k = 0; k < a.count; ++k)
    pick(api.cusolverDnSgetrf,
         api.cusolverDnDgetrf)(solver, order, order, getData(a) + k * a.getStride(), order,
                               work.as<T>(), pivots + k * order, statuses.as<int32_t>() + k);
}

template <typename Action>
static int32_t unlessEmpty(Context *context, const char *name, std::span<const Matrices> operands,
                           const Matrices &result, Action action) {
  if (result.isEmpty())
    return 0;
  return runGuarded(context, name, operands, [&](Session &session) {
    if (result.width == sizeof(float))
      action(Routines<float>{session});
    else
      action(Routines<double>{session});
  });
}

int32_t tgraph_cuda_gemm(Context *context, const Matrices *operands, double alpha, double beta) {
  return unlessEmpty(context, "gemm", {operands, 3}, operands[0], [&](auto routines) {
    routines.multiply(operands[0], operands[1], operands[2], alpha, beta);
  });
}

int32_t tgraph_cuda_solve(Context *context, const Matrices *operands, int64_t isLower,
                          int64_t hasUnitDiagonal) {
  return unlessEmpty(context, "solve", {operands, 2}, operands[1], [&](auto routines) {
    routines.solve(operands[0], operands[1], isLower, hasUnitDiagonal);
  });
}

int32_t tgraph_cuda_cholesky(Context *context, const Matrices *matrices, int32_t *statuses) {
  return unlessEmpty(context, "cholesky", {matrices, 1}, *matrices,
                     [&](auto routines) { routines.factorCholesky(*matrices, statuses); });
}

int32_t tgraph_cuda_lu(Context *context, const Matrices *matrices, int32_t *pivots) {
  return unlessEmpty(context, "lu", {matrices, 1}, *matrices,
                     [&](auto routines) { routines.factorLu(*matrices, pivots); });
}

} // namespace tgraph::runtime
