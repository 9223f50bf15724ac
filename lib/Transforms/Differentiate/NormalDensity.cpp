// The general rule for a Cholesky factor takes a product and two solves of whole matrices. A normal
// density reads only log det(K) and K^-1 b, whose cotangents take one inverse and outer products.

#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Views.h"
#include "MatrixRules.h"
#include "Transforms/Structure/Structure.h"

namespace tgraph {

/// With more columns than rows, the further solve would cost more than it saves.
static constexpr int64_t kMaxColumnsOfAnyOrder = 16;

namespace {
/// A use of an array that a derivative passes, perhaps after views.
struct Reading {
  OpOperand *use;
  /// The axis there that the array's first one has become.
  std::optional<int64_t> axis;
};

class NormalDensity {
public:
  NormalDensity(CholeskyOp op, ReverseSweep &sweep)
      : sweep(sweep), factor(sweep.arrays, op.getFactor()) {}

  /// Whether every use of the factor is of a known kind.
  bool match();
  /// The cotangent of the symmetric matrix, plus its transpose.
  Formula build();

private:
  /// Nothing if the value has a cotangent from elsewhere too. With `mayScale`, products with
  /// scalars count as views.
  std::optional<SmallVector<Reading>> findReadings(Value value, int64_t axis,
                                                   bool mayScale = false);
  /// The one reading, or none.
  Reading findOnlyReading(Value value, int64_t axis, bool mayScale);
  /// Whether all the elements along this axis are sure to have one cotangent.
  bool isSummedAlong(Value value, int64_t axis);
  bool isSumOfSquares(ArrayRef<Reading> readings, Value half);
  bool addSolve(TriangularSolveOp op);
  bool addDiagonal(GatherOp op);

  ReverseSweep &sweep;
  Formula factor;
  /// Each `L^-1 b`, with the `L^-T` of it if that is all that reads it.
  SmallVector<std::pair<Value, TriangularSolveOp>> solves;
  SmallVector<Value> diagonals;
};
} // namespace

std::optional<SmallVector<Reading>> NormalDensity::findReadings(Value value, int64_t axis,
                                                                bool mayScale) {
  SmallVector<Reading> readings;
  for (SmallVector<std::pair<Value, std::optional<int64_t>>> pending = {{value, axis}};
       !pending.empty();) {
    auto [next, own] = pending.pop_back_val();
    if (sweep.isEnd(next))
      return std::nullopt;
    for (OpOperand &use : next.getUses()) {
      Operation *user = use.getOwner();
      if (user->getBlock() != value.getParentBlock())
        return std::nullopt;
      if (llvm::none_of(user->getResults(), [&](Value result) { return sweep.isActive(result); }))
        continue;
      auto isOtherScalar = [&](OpOperand &other) {
        return &other == &use || getRank(other.get()) == 0;
      };
      bool scales =
          mayScale && isa<MulOp, NegOp>(user) && llvm::all_of(user->getOpOperands(), isOtherScalar);
      if (scales || keepsElementsInPlace(user))
        pending.emplace_back(user->getResult(0), own);
      else if (isa<DimShuffleOp>(user))
        pending.emplace_back(user->getResult(0), own ? followAxis(use, *own) : own);
      else
        readings.push_back({&use, own});
    }
  }
  return readings;
}

Reading NormalDensity::findOnlyReading(Value value, int64_t axis, bool mayScale) {
  std::optional<SmallVector<Reading>> readings = findReadings(value, axis, mayScale);
  return readings && readings->size() == 1 ? readings->front() : Reading{};
}

bool NormalDensity::isSummedAlong(Value value, int64_t axis) {
  auto [use, own] = findOnlyReading(value, axis, /*mayScale=*/true);
  auto sum = own ? dyn_cast<ReduceOp>(use->getOwner()) : ReduceOp();
  return sum && sum.getCombiner() == Combiner::Add && llvm::is_contained(sum.getAxes(), *own);
}

bool NormalDensity::isSumOfSquares(ArrayRef<Reading> readings, Value half) {
  if (readings.size() != 2 || readings[0].use->getOwner() != readings[1].use->getOwner())
    return false;
  Operation *op = readings[0].use->getOwner();
  if (isa<DotOp>(op))
    return getShape(half)[1] == 1 && getStaticSize(getShape(op->getResult(0))) == 1;
  auto isTensor = [](Value operand) { return getRank(operand) > 0; };
  return isa<MulOp>(op) && readings[0].use->get() == readings[1].use->get() && readings[0].axis &&
         llvm::count_if(op->getOperands(), isTensor) == 2 &&
         isSummedAlong(op->getResult(0), *readings[0].axis);
}

static bool readsMatrix(TriangularSolveOp op, const Reading &reading, bool isLower) {
  return op && reading.use == &op.getMatrixMutable() && op.getLower() == isLower &&
         !op.getUnitDiagonal() && getRank(op.getResult()) == 2 && getRank(op.getMatrix()) == 2 &&
         reading.axis == !isLower;
}

bool NormalDensity::addSolve(TriangularSolveOp op) {
  Value half = op.getResult();
  std::optional<SmallVector<Reading>> readings = findReadings(half, 0);
  int64_t columns = getShape(half)[1];
  if (!readings || columns == kDynamic ||
      columns > std::max(getShape(half)[0], kMaxColumnsOfAnyOrder))
    return false;
  TriangularSolveOp back;
  if (readings->size() == 1 && readings->front().axis == 0 &&
      readings->front().use->getOperandNumber() == 1)
    back = dyn_cast<TriangularSolveOp>(readings->front().use->getOwner());
  solves.emplace_back(half, back);
  return back || isSumOfSquares(*readings, half);
}

bool NormalDensity::addDiagonal(GatherOp op) {
  if (!areOnDiagonal(op.getIndices()) || getRank(op.getInput()) != 2 ||
      !traceExtent(op.getResult(), 0).isSameAs(traceExtent(factor, 0)))
    return false;
  auto [use, axis] = findOnlyReading(op, 0, /*mayScale=*/false);
  if (axis && isa<AbsOp>(use->getOwner())) {
    Reading inner = findOnlyReading(use->getOwner()->getResult(0), *axis, /*mayScale=*/false);
    std::tie(use, axis) = std::tie(inner.use, inner.axis);
  }
  diagonals.push_back(op);
  return axis && isa<LogOp>(use->getOwner()) && isSummedAlong(use->getOwner()->getResult(0), *axis);
}

bool NormalDensity::match() {
  std::optional<SmallVector<Reading>> readings = findReadings(factor, 0);
  if (getRank(factor) != 2 || getShape(factor)[0] == 1 || !readings)
    return false;
  SmallVector<TriangularSolveOp> backs;
  for (const Reading &reading : *readings) {
    auto solve = dyn_cast<TriangularSolveOp>(reading.use->getOwner());
    auto gather = dyn_cast<GatherOp>(reading.use->getOwner());
    if (readsMatrix(solve, reading, /*isLower=*/false))
      backs.push_back(solve);
    else if (!(readsMatrix(solve, reading, /*isLower=*/true) ? addSolve(solve)
                                                             : gather && addDiagonal(gather)))
      return false;
  }
  auto expected = llvm::to_vector(llvm::make_second_range(solves));
  llvm::erase(expected, TriangularSolveOp());
  return std::ranges::is_permutation(backs, expected);
}

Formula NormalDensity::build() {
  ArrayBuilder &arrays = sweep.arrays;
  Formula sum = factor.with(Value());
  for (auto [half, back] : solves) {
    auto solve = [&](Formula x) { return solveTriangle(transposed(factor), x, /*isLower=*/false); };
    Formula weights = solve(getCotangent(sweep, half));
    Formula solution = back ? factor.with(back.getResult()) : solve(factor.with(half));
    sum = sum - matmul(weights, transposed(solution));
    if (back)
      sum = sum - matmul(solution, transposed(weights));
  }
  Formula scale = factor.with(Value());
  for (Value diagonal : diagonals)
    scale = scale + sumAlong(chain(getCotangent(sweep, diagonal), factor.with(diagonal)), 0);
  if (!scale)
    return sum;
  Value order = getLength(factor);
  Type element = getElementType(factor);
  Value root = arrays.apply<TriangularSolveOp>(
      factor.value, arrays.eye(order, order, arrays.index(0), element), true, false);
  return sum + chain(scale / factor.with(arrays.cast(order, element)),
                     factor.with(arrays.dot(arrays.transpose(root), root)));
}

Formula pullThroughNormal(CholeskyOp op, ReverseSweep &sweep) {
  NormalDensity density(op, sweep);
  Formula sum = density.match() ? density.build() : Formula(sweep.arrays, {});
  return sum ? tril(sum * apply<SelectOp>(isOnDiagonal(sum), sum.with(0.5), 1)) : sum;
}

} // namespace tgraph
