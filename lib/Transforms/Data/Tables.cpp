// Rows that each take one of a few matrices, as `covariances[group]` does. The work on a matrix is
// done once, and the rows that share one are solved together.

#include "Census.h"
#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"
#include "Steps.h"
#include "Transforms/Utils/Entries.h"

using namespace tgraph;

static constexpr size_t kMaxLiftedOps = 32;
/// With fewer rows for each entry of a table, the gather of the results would cost the gain.
static constexpr int64_t kMinRowsPerEntry = 2;
/// The columns of one solve.
static constexpr int64_t kBundleRows = 32;

static bool hasRowsPerEntry(GatherOp gather, int64_t least) {
  Value indices = gather.getIndices()[0];
  if (gather.getIndices().size() != 1 || getRank(indices) != 1)
    return false;
  std::optional<int64_t> entries = estimateRows(gather.getInput());
  return entries && estimateRows(indices).value_or(0) >= std::max(least * *entries, kMinDataRows);
}

/// Whether it has no fault to find with an entry that no row takes.
static bool canRunOnAnyEntry(Operation *op) {
  return isa<DotOp, CholeskyOp, DetOp, ReduceOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp, AllocOp,
             GatherOp, SubtensorOp, SpecifyShapeOp, AssumeOp>(op) ||
         arrangesAxes(op) ||
         (isa<ElementOp>(op) && !(isa<PowOp>(op) && !isFloat(op->getResult(0))));
}

namespace {
/// The ops that make a value from the rows of some gathers with equal indices.
class GatheredFormula {
public:
  /// Fails unless positions along this axis of `value` come from such gathers alone.
  LogicalResult add(Value value, int64_t axis);
  /// The same formula on the tables, or null.
  Value buildOnTables(ArrayBuilder &arrays) const;

  GatherOp first;

private:
  /// With the axis of each along the rows. Each comes after those that it uses.
  llvm::MapVector<Value, int64_t> values;
  size_t visits = 0;
};
} // namespace

static bool takesRows(Operation *op, int64_t axis) {
  auto gather = dyn_cast<GatherOp>(op);
  return gather && axis < getRank(gather.getIndices()[0]);
}

static std::optional<AxisSources> traceRows(Operation *op, int64_t axis) {
  if (!isa<AssumeOp, CholeskyOp, DetOp>(op))
    return traceAxis(op, axis);
  return axis + 2 < getRank(op->getOperand(0)) ? std::optional(AxisSources{axis}) : std::nullopt;
}

LogicalResult GatheredFormula::add(Value value, int64_t axis) {
  if (auto *known = values.find(value); known != values.end())
    return success(known->second == axis);
  Operation *op = value.getDefiningOp();
  if (!op || ++visits > kMaxLiftedOps || !canRunOnAnyEntry(op))
    return failure();
  if (takesRows(op, axis)) {
    auto gather = cast<GatherOp>(op);
    first = first ? first : gather;
    if (gather.getIndices() != first.getIndices() ||
        !traceExtent(gather.getInput(), 0).isSameAs(traceExtent(first.getInput(), 0)))
      return failure();
  } else {
    std::optional<AxisSources> sources = traceRows(op, axis);
    if (!sources)
      return failure();
    for (auto [operand, source] : llvm::zip(op->getOperands(), *sources))
      if (source && failed(add(operand, *source)))
        return failure();
  }
  values[value] = axis;
  return success();
}

Value GatheredFormula::buildOnTables(ArrayBuilder &arrays) const {
  GatherOp gather = first;
  IRMapping tables;
  for (auto [value, axis] : values) {
    Operation *op = value.getDefiningOp();
    if (takesRows(op, axis)) {
      tables.map(value, op->getOperand(0));
      continue;
    }
    SmallVector<Value> operands = op->getOperands();
    AxisSources sources = traceRows(op, axis).value_or(AxisSources());
    for (auto [operand, source] : llvm::zip(operands, sources))
      operand = source ? tables.lookup(operand) : operand;
    if (OpOperand *length = findLengthOperand(op, axis)) {
      if (!isExtentOf(length->get(), gather.getIndices()[0], 0))
        return {};
      operands[length->getOperandNumber()] = arrays.dim(gather.getInput(), 0);
    }
    ArrayBuilder own(arrays.builder, op->getLoc());
    tables.map(value, rebuild(own, op, operands));
  }
  return tables.lookup(values.back().first);
}

/// cholesky(table[i]) -> cholesky(table)[i], and so for products, diagonals and totals.
static Value matrixBeforeGather(Operation *op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  // A batch of diagonals is a gather between two dimshuffles.
  auto picked = op->getOperand(0).getDefiningOp<GatherOp>();
  if (getRank(result) == 0 ||
      (isa<DimShuffleOp>(op) && (!picked || picked.getIndices().size() < 2)))
    return {};
  GatheredFormula formula;
  if (failed(formula.add(result, 0)) || !formula.first)
    return {};
  if (!hasRowsPerEntry(formula.first, kMinRowsPerEntry))
    return arrays.refuse("the table is not much shorter than the indices");
  Value table = formula.buildOnTables(arrays);
  return table ? arrays.gather(table, formula.first.getIndices()) : table;
}

namespace {
/// Rows in bundles of one length, each with one label. Row 0 fills the spare places.
struct Bundles {
  Bundles(ArrayBuilder &arrays, Value indices, Value entries);

  /// For each bundle.
  Value labels;
  /// For each place in each bundle, its row.
  Value rows;
  /// For each row, its bundle and its place in that.
  std::array<Value, 2> places;
};
} // namespace

Bundles::Bundles(ArrayBuilder &arrays, Value indices, Value entries) {
  Value own = arrays.gather(arrays.iota(entries), indices);
  Value length = arrays.index(kBundleRows);
  RowRuns members(arrays, own, entries);
  Value counts = arrays.make<FloorDivOp>(
      arrays.make<AddOp>(members.counts, arrays.index(kBundleRows - 1)), length);
  Value total = arrays.reduce(Combiner::Add, counts, 0);
  labels = arrays.apply<RepeatPositionsOp>(counts, total);
  Value shifts = arrays.make<SubOp>(
      arrays.make<MulOp>(RowRuns(arrays, labels, entries).starts, length), members.starts);
  Value order = arrays.apply<ArgSortRowsOp>(arrays.expandDims(own, 1));
  Value slots = arrays.make<AddOp>(arrays.gather(shifts, arrays.gather(own, order)),
                                   numberElements(arrays, order));
  rows = arrays.reshape(addAtPlaces(arrays, order, slots, arrays.make<MulOp>(total, length)),
                        {total, length});
  Value slotOfRow = addAtPlaces(arrays, slots, order, arrays.dim(indices, 0));
  places = {arrays.make<FloorDivOp>(slotOfRow, length), arrays.make<ModOp>(slotOfRow, length)};
}

static GatherOp findGatherOfMatrices(TriangularSolveOp op) {
  auto promise = op.getMatrix().getDefiningOp<AssumeOp>();
  return (promise ? promise.getInput() : op.getMatrix()).getDefiningOp<GatherOp>();
}

size_t tgraph::solveByGroups(DataWork &work) {
  SmallVector<TriangularSolveOp> solves;
  work.function.walk([&](TriangularSolveOp op) {
    auto gather = findGatherOfMatrices(op);
    if (gather && getRank(op.getMatrix()) == 3 && getRank(op.getRhs()) == 3 &&
        getShape(op.getRhs()).back() == 1 && FixedData::runsAlways(op->getBlock()) &&
        work.fixed.contains(gather.getIndices()[0]) && !work.fixed.contains(op) &&
        getShape(gather.getInput())[0] != kDynamic && hasRowsPerEntry(gather, kBundleRows / 2))
      solves.push_back(op);
  });
  for (TriangularSolveOp op : solves) {
    auto gather = findGatherOfMatrices(op);
    OpBuilder builder = work.getBuilder();
    ArrayBuilder arrays(builder, op.getLoc());
    Value indices = gather.getIndices()[0];
    Bundles bundles(arrays, indices, arrays.index(getShape(gather.getInput())[0]));
    builder.setInsertionPoint(op);
    Value vectors = arrays.specifyShape(arrays.dimshuffle(op.getRhs(), {0, 1}), 0,
                                        arrays.dim(indices, 0), "ValueError");
    Value solved =
        arrays.apply<TriangularSolveOp>(arrays.gather(gather.getInput(), bundles.labels),
                                        arrays.transpose(arrays.gather(vectors, bundles.rows)),
                                        op.getLower(), op.getUnitDiagonal());
    Value result = arrays.expandDims(arrays.gather(arrays.transpose(solved), bundles.places), 2);
    op.replaceAllUsesWith(arrays.shapeCast(result, op.getType()));
  }
  return solves.size();
}

void tgraph::addTableRules(Rules &rules) {
  rules.addForEach<DotOp, CholeskyOp, DetOp, ReduceOp, DimShuffleOp>(
      "matrix-before-gather", matrixBeforeGather,
      "work on each of a batch of arrays that are gathered with equal indices");
}
