// The functions of `scipy.linalg` that are more than one op. `numpy::apply` makes the others. Each
// takes single matrices of any element type, and `GraphBuilder::vectorize` applies it to stacks.

#ifndef TGRAPH_IMPORT_LINEARALGEBRA_H
#define TGRAPH_IMPORT_LINEARALGEBRA_H

#include "tgraph/Import/ArrayFunctions.h"

namespace tgraph::numpy {

/// What a solve may take for granted of its matrix. All but `General` and `Tridiagonal` read one
/// triangle. A `CholeskyFactor` stands for the matrix that it is the factor of.
enum class MatrixKind : uint8_t {
  General,
  Symmetric,
  Hermitian,
  PositiveDefinite,
  Tridiagonal,
  Triangular,
  UnitTriangular,
  CholeskyFactor
};

/// `b` is a vector or a matrix. A singular `a` gives NaN.
Value solve(GraphBuilder &graph, Value a, Value b, MatrixKind kind, bool isLower);
/// `factors` are the results of `tgraph.tridiagonal_factor`.
Value solveFactoredTridiagonal(GraphBuilder &graph, ValueRange factors, Value b, bool isTransposed);
/// Of a Hermitian matrix, it reads the lower triangle.
Value pinv(GraphBuilder &graph, Value a, bool isHermitian);
/// The solution, the residuals, the rank and the singular values. `b` is a matrix.
SmallVector<Value> lstsq(GraphBuilder &graph, Value a, Value b, Value cutoff);
Value tensorInv(GraphBuilder &graph, Value a, unsigned firstAxes);
Value tensorSolve(GraphBuilder &graph, Value a, Value b, ArrayRef<int64_t> lastAxes);
Value blockDiag(GraphBuilder &graph, ValueRange blocks);
/// `alpha * a @ b + beta * c`, where `b` is a vector or a matrix. If `beta` is 0, `c` is not read.
Value gemm(GraphBuilder &graph, Value c, Value alpha, Value a, Value b, Value beta);

Value cholesky(GraphBuilder &graph, Value a, bool isLower);
/// The packed factors, which are NaN if `a` is singular, and the pivots.
SmallVector<Value> luFactor(GraphBuilder &graph, Value a);
/// Where the swaps take each row, or with `isInverse`, which row they bring to each place.
Value pivotsToPermutation(GraphBuilder &graph, Value pivots, bool isInverse);

/// How `lu` gives P: as a matrix, as positions, or multiplied into L.
enum class LuForm : uint8_t { Matrix, Positions, PermutedLower };
/// P, L and U, with `a = P @ L @ U`.
SmallVector<Value> lu(GraphBuilder &graph, Value a, LuForm form);

enum class QrMode : uint8_t { Full, Economic, R, Raw };
/// The results of `scipy.linalg.qr`, in one list.
SmallVector<Value> qr(GraphBuilder &graph, Value a, QrMode mode, bool pivots);

enum class RootMethod : uint8_t { Cholesky, Svd, Eigh };
/// A matrix R with `R @ R.T = covariance`, as NumPy's `multivariate_normal` finds it.
Value covarianceRoot(GraphBuilder &graph, Value covariance, RootMethod method);

// The parts of these operands all have one float type.
Complex solve(GraphBuilder &graph, Complex a, Complex b, MatrixKind kind, bool isLower);
Complex cholesky(GraphBuilder &graph, Complex a, bool isLower);
Complex inv(GraphBuilder &graph, Complex a);
Complex expm(GraphBuilder &graph, Complex a);

} // namespace tgraph::numpy

#endif // TGRAPH_IMPORT_LINEARALGEBRA_H
