// Linear algebra makes a pulse where a matrix is nearly singular, or where two of its eigenvalues
// nearly meet. To sort is to find the eigenvalues of a diagonal matrix.

#include "OmenFinder.h"

namespace tgraph {

/// As a share of the values. Over a hair of a stretch, a smaller gap changes only by rounding.
static constexpr double kLeastGap = 0x1p-24;

static Formula sumLast(Formula x) { return sumAlong(x, getRank(x) - 1); }
static Formula getLogProduct(Formula x) { return sumLast(log(abs(x))); }
static Formula spreadLast(Formula x, Formula like) {
  return spreadAlong(x, getRank(like) - 1, like);
}
static Formula getNorms(Formula x) { return sqrt(sumLast(square(x))); }

static Formula getLogDeterminant(Formula matrix) {
  return matrix.with(matrix.arrays->apply<SLogDetOp>(matrix.value).getLog());
}

static Formula getTridiagonalLogDeterminant(Formula matrix) {
  ArrayBuilder &arrays = *matrix.arrays;
  auto band = [&](int64_t offset) {
    return arrays.diagonal(matrix, offset, getRank(matrix) - 2, getRank(matrix) - 1);
  };
  return getLogProduct(matrix.with(
      arrays.apply<TridiagonalFactorOp>(band(-1), band(0), band(1)).getDiagonalFactor()));
}

static Formula getSingularValues(Formula matrix) {
  return matrix.with(matrix.arrays->apply<SvdOp>(matrix.value, /*full=*/false).getValues());
}

/// How far each singular value is from the cutoff of a pseudoinverse.
static Formula getSurplus(const Parts &x) {
  Formula values = getSingularValues(x[0]);
  Formula largest = sumLast(fit(values, x[0].arrays->index(1)));
  return greater(values, kLeastGap * spreadLast(getNorms(values), values)) -
         spreadLast(x[1] * largest, values);
}

void OmenFinder::findSingularMatrices() {
  auto addLogarithm = [&](Value input, auto build) {
    add(Role::LogDeterminant, input, [=](const Parts &x) { return build(x[0]); });
  };
  auto ofDiagonal = [](Formula factor) { return getLogProduct(getDiagonal(factor)); };
  auto ofTriangle = [](bool isLower) {
    return [=](Formula x) { return getLogDeterminant(mirror(x, isLower)); };
  };
  auto solve = dyn_cast<SolveOp>(op);
  auto triangular = dyn_cast<TriangularSolveOp>(op);
  if (isa<InverseOp, SLogDetOp>(op) || (solve && solve.getKind() == SolveKind::General))
    addLogarithm(op->getOperand(0), getLogDeterminant);
  if (solve && solve.getKind() == SolveKind::PositiveDefinite)
    addLogarithm(op->getOperand(0), ofTriangle(/*isLower=*/true));
  if (solve && solve.getKind() == SolveKind::Tridiagonal)
    addLogarithm(op->getOperand(0), getTridiagonalLogDeterminant);
  if (triangular && !triangular.getUnitDiagonal())
    addLogarithm(op->getOperand(0), ofDiagonal);
  if (isa<CholeskyOp, LuOp, HouseholderOp, QrOp>(op))
    addLogarithm(op->getResult(isa<QrOp>(op) ? 1 : 0), ofDiagonal);
  if (isa<TridiagonalFactorOp, TridiagonalSolveOp>(op))
    addLogarithm(isa<TridiagonalSolveOp>(op) ? op->getOperand(1) : op->getResult(1), getLogProduct);
  if (auto pencil = dyn_cast<GeneralisedEighOp>(op))
    addLogarithm(pencil.getB(), ofTriangle(pencil.getLower()));

  if (isa<PseudoInverseOp>(op)) {
    addLogarithm(op->getOperand(0), [](Formula matrix) {
      Formula values = getSingularValues(matrix);
      return getLogProduct(values + 1e-12 * spreadLast(getNorms(values), values));
    });
    addCurve(Role::Threshold, op->getOperands(), getSurplus);
  }
  if (isa<SparseSolveOp, SparseInverseOp, SparseLogDetOp>(op) && courses.moves(op->getOperand(0))) {
    Values inputs = op->getOperands().take_front(3);
    inputs.push_back(op->getOperands().back());
    add(Role::LogDeterminant, inputs, [hasSides = isa<SparseSolveOp>(op)](const Parts &x) {
      Value order = hasSides ? getLength(x[3], 1) : x[3].value;
      return x[0].with(
          x[0].arrays->apply<SparseLogDetOp>(x[0].value, x[1].value, x[2].value, order));
    });
  }
}

static Formula getSortedGaps(Formula sorted) {
  auto [lower, upper] = getNeighbours(sorted);
  return upper - lower + 0.5 * kLeastGap * (abs(lower) + abs(upper));
}

/// Each eigenvalue is rounded as the largest is.
static Formula getSpectralGaps(Formula values) {
  auto [lower, upper] = getNeighbours(values);
  return abs(upper - lower) + kLeastGap * spreadLast(getNorms(values), lower);
}

void OmenFinder::findSwaps() {
  if (isa<SortOp, ArgSortRowsOp>(op) && !isFloat(op->getOperand(0)))
    return;
  if (isa<SortOp>(op))
    add(Role::Gap, op->getResults(), [](const Parts &x) { return getSortedGaps(x[0]); });
  if (isa<ArgSortRowsOp>(op))
    addCurve(Role::Gap, op->getOperands(), [](const Parts &x) {
      return getSortedGaps(x[0].with(x[0].arrays->apply<SortOp>(transposed(x[0]).value)));
    });
  // Vectors swing round where two values only just miss each other, which looks like a crossing.
  Role role = givesVectors(op) ? Role::Clearance : Role::Gap;
  if (isa<EighOp, GeneralisedEighOp>(op))
    add(role, op->getResult(0), [](const Parts &x) { return getSpectralGaps(x[0]); });
  if (auto svd = dyn_cast<SvdOp>(op))
    add(role, svd.getValues(), [](const Parts &x) {
      return getSpectralGaps(fit(x[0], (x[0].with(getLength(x[0])) + 1).value));
    });
}

namespace {
/// The eigenvalues `(real + i * imaginary) / divisor`, in no order.
struct Spectrum {
  static Spectrum ofMatrix(Formula matrix) {
    auto eig = matrix.arrays->apply<EigOp>(keepWhere(isFiniteNumber(matrix), matrix).value);
    Formula real = matrix.with(eig->getResult(0));
    return {real, matrix.with(eig->getResult(1)), zerosLike(real) + 1};
  }

  Spectrum operator-() const { return {-real, -imaginary, divisor}; }
  Formula getSize() const {
    return sumLast(square(real) + square(imaginary)) * sumLast(square(divisor)) /
           toReal(real.with(getLength(real)));
  }

  /// The logarithm of the product of the distances to those of `other`, each times the two
  /// divisors. That is a polynomial in the matrices. Those that are lost in rounding count as 1.
  Formula getLogDistances(const Spectrum &other) const {
    ArrayBuilder &arrays = *real.arrays;
    Values extents = arrays.dims(getRank(real) < getRank(other.real) ? other.real : real);
    extents.back() = getLength(real);
    extents.push_back(getLength(other.real));
    Value grid = arrays.alloc(real.with(0.0), extents);
    auto down = [&](Formula x) { return withBatchOf(x, sumLast(x.with(grid))); };
    auto differ = [&](Formula own, Formula others) {
      auto times = [&](Formula a, Formula b) { return asColumns(down(a), grid) * asRows(b, grid); };
      return square(times(own, other.divisor) - times(divisor, others));
    };
    Formula floor = kLeastGap * kLeastGap * (getSize() + other.getSize());
    Formula squares = differ(real, other.real) + differ(imaginary, other.imaginary);
    floor = spreadLast(spreadLast(floor, down(real)), squares);
    return 0.5 * sumLast(getLogProduct(choose(squares > floor, squares, 1)));
  }

  /// On which side of a region's border they lie, in order.
  Formula getSides(EigenvalueRegion region) const {
    bool isCircle =
        region == EigenvalueRegion::InsideCircle || region == EigenvalueRegion::OutsideCircle;
    Formula sides = isCircle ? square(real) + square(imaginary) - square(divisor) : real * divisor;
    sides = sides / (square(real) + square(imaginary) + square(divisor));
    return sides.with(real.arrays->apply<SortOp>(keepWhere(abs(sides) > 1e-12, sides).value));
  }

  Formula real, imaginary, divisor;
};
} // namespace

void OmenFinder::findCloseEigenvalues() {
  if (isa<SylvesterOp>(op))
    add(Role::LogDeterminant, op->getOperands().take_front(2), [](const Parts &x) {
      return Spectrum::ofMatrix(x[0]).getLogDistances(-Spectrum::ofMatrix(x[1]));
    });
  if (!isa<EigOp, SchurOp, QzOp>(op))
    return;
  auto qz = dyn_cast<QzOp>(op);
  Values inputs =
      qz ? Values{qz.getReal(), qz.getImaginary(), qz.getBeta()} : Values(op->getOperands());
  auto getSpectrum = [isPencil = isa<QzOp>(op)](const Parts &x) {
    return isPencil ? Spectrum{x[0], x[1], x[2]} : Spectrum::ofMatrix(x[0]);
  };
  add(Role::LogDeterminant, inputs, [=](const Parts &x) {
    Spectrum spectrum = getSpectrum(x);
    return spectrum.getLogDistances(spectrum);
  });
  auto schur = dyn_cast<SchurOp>(op);
  EigenvalueRegion first =
      qz ? qz.getFirst() : (schur ? schur.getFirst() : EigenvalueRegion::Unsorted);
  if (first != EigenvalueRegion::Unsorted)
    addCurve(Role::Threshold, inputs,
             [=](const Parts &x) { return getSpectrum(x).getSides(first); });
}

} // namespace tgraph
