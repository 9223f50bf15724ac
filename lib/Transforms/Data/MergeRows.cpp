// Rows that agree in every column that a formula reads give equal terms, so one of them with a
// weight stands for all. Where a term is the square of a residual, they need not agree in that
// residual's columns: a few rows of a QR factor have the same sum of squares.

#include "Analysis/Cost.h"
#include "Census.h"
#include "Squares.h"
#include "Steps.h"

using namespace tgraph;

/// In nanoseconds: the call that gives the residual, and then each of its entries.
static constexpr double kResidualCallCost = 60;
static constexpr double kResidualEntryCost = 0.4;
static constexpr size_t kMaxTriedResiduals = 4;

/// The reductions that share rows with `first`. None if anything else needs those rows.
static SmallVector<ReduceOp> findReductions(ReduceOp first, RowFormula &formula,
                                            DenseSet<Operation *> &seen) {
  SetVector<Operation *> reductions;
  reductions.insert(first);
  formula.claimed = &seen;
  bool isClosed = succeeded(formula.add(first.getInput()));
  for (size_t next = 0; isClosed && next < formula.ops.size(); ++next) {
    Operation *op = formula.ops[next];
    Value rows = op->getResult(0);
    if (formula.fixed.contains(rows) || getRowOperands(op, formula.fixed)->empty())
      continue;
    for (Operation *user : rows.getUsers()) {
      std::optional<SmallVector<Value>> read = getRowOperands(user, formula.fixed);
      if (isRowReduction(user))
        reductions.insert(user);
      else if (!isa<DimOp>(user))
        isClosed = isClosed && read &&
                   llvm::count(*read, rows) == llvm::count(user->getOperands(), rows) &&
                   succeeded(formula.add(user->getResult(0)));
    }
  }
  seen.insert_range(reductions);
  return isClosed ? llvm::map_to_vector(reductions, llvm::CastTo<ReduceOp>)
                  : SmallVector<ReduceOp>();
}

namespace {
/// One way to compute some reductions.
struct Plan {
  Plan(const FixedData &fixed, ArrayRef<ReduceOp> reductions, ArrayRef<Value> averaged,
       std::optional<Residual> residual);
  /// In nanoseconds.
  double estimateCost(int64_t rows) const;
  void apply(DataWork &work) const;

  ArrayRef<ReduceOp> reductions;
  ArrayRef<Value> averaged;
  std::optional<Residual> residual;
  /// `factors` makes the residual's coefficients, and `formula` does the rest.
  RowFormula factors, formula;
  SetVector<Value> keys;
};
} // namespace

Plan::Plan(const FixedData &fixed, ArrayRef<ReduceOp> reductions, ArrayRef<Value> averaged,
           std::optional<Residual> residual)
    : reductions(reductions), averaged(averaged), residual(std::move(residual)), factors(fixed),
      formula(fixed) {
  formula.ends.insert_range(averaged);
  if (this->residual) {
    for (Value factor : this->residual->getVaryingFactors())
      (void)factors.add(factor);
    formula.ends.insert(this->residual->vector);
    for (Operation *op : factors.ops)
      formula.ends.insert(op->getResult(0));
  }
  for (ReduceOp reduction : reductions)
    (void)formula.add(reduction.getInput());
  keys = factors.keys;
  keys.insert_range(formula.keys);
}

double Plan::estimateCost(int64_t rows) const {
  double kept = estimateDistinctRows(keys.getArrayRef(), rows);
  double rowCost = factors.estimateCost() + formula.estimateCost() + kArithmeticCost;
  if (!residual)
    return keys.empty() ? INFINITY : kept * rowCost;
  auto columns = static_cast<double>(residual->columnCount);
  return kResidualCallCost + std::min(kept * columns, static_cast<double>(rows)) *
                                 (rowCost + columns * kResidualEntryCost);
}

static Value weighRows(ArrayBuilder &arrays, Value terms, Value weights) {
  auto others = llvm::to_vector(llvm::seq<int64_t>(1, getRank(terms)));
  weights = arrays.expandDims(arrays.cast(weights, getElementType(terms)), others);
  return arrays.make<MulOp>(
      terms, arrays.broadcast(weights, others, ArrayRef<Value>(arrays.dims(terms)).drop_front()));
}

void Plan::apply(DataWork &work) const {
  OpBuilder builder = work.getBuilder();
  ArrayBuilder setup(builder, ReduceOp(reductions[0]).getLoc());
  Value rows = setup.dim(residual ? residual->data : keys[0], 0);
  Value zeros =
      formula.checkLength(setup, factors.checkLength(setup, setup.alloc(setup.index(0), rows)));
  for (Value vector : averaged)
    zeros = setup.specifyShape(zeros, 0, setup.dim(vector, 0), "ValueError");
  Groups groups(setup, zeros, keys.getArrayRef());

  Value members = groups.members;
  Value length = groups.count;
  Value weights;
  Value high;
  Value low;
  if (residual) {
    Value room = setup.make<MinimumOp>(
        rows, setup.make<MulOp>(groups.count, setup.index(residual->columnCount)));
    Value columns = residual->buildColumns(setup, rows);
    Value scales = residual->buildScales(setup);
    ResultRange results =
        scales ? setup.routine("factor_scaled_groups", {groups.labels, columns, scales, room})
               : setup.routine("factor_groups", {groups.labels, columns, room});
    // A lone group fills the room, whose size may be static.
    length = keys.empty() ? room : results[4];
    Subscript used = Subscript::slice({}, length);
    high = setup.subtensor(results[0], {{}, used});
    low = setup.subtensor(results[1], {{}, used});
    members = setup.subtensor(results[2], used);
    weights = setup.subtensor(results[3], used);
  } else {
    weights = setup.cast(groups.sizes, builder.getF64Type());
  }

  IRMapping copies;
  for (Value key : keys)
    copies.map(key, setup.gather(key, members));
  for (Value vector : averaged) {
    Value shares = setup.make<DivOp>(vector, setup.cast(rows, builder.getF64Type()));
    copies.map(vector, setup.alloc(setup.reduce(Combiner::Add, shares, 0), length));
  }
  factors.copy(work.getBuilder(), copies, length);
  if (residual) {
    builder.setInsertionPointAfterValue(residual->vector);
    ArrayBuilder arrays(builder, residual->vector.getLoc());
    copies.map(residual->vector, residual->build(arrays, high, low, copies));
  }
  formula.copy(work.getBuilder(), copies, length);
  for (ReduceOp reduction : reductions) {
    builder.setInsertionPoint(reduction);
    ArrayBuilder arrays(builder, reduction.getLoc());
    Value terms = copies.lookup(reduction.getInput());
    reduction.getInputMutable().assign(
        reduction.getCombiner() == Combiner::Add ? weighRows(arrays, terms, weights) : terms);
  }
}

MergeCounts tgraph::mergeRows(DataWork &work) {
  SmallVector<ReduceOp> starts;
  work.function.walk([&](ReduceOp op) {
    if (isRowReduction(op) && op.getCombiner() == Combiner::Add && !work.fixed.contains(op))
      starts.push_back(op);
  });
  MergeCounts counts;
  DenseSet<Operation *> seen;
  for (ReduceOp start : starts) {
    int64_t length = getShape(start.getInput())[0];
    if (seen.contains(start) || (length != kDynamic && length < kMinDataRows))
      continue;
    RowFormula whole(work.fixed);
    SmallVector<ReduceOp> reductions = findReductions(start, whole, seen);
    std::optional<int64_t> rows = whole.estimateLength();
    if (reductions.empty() || whole.keys.empty() || rows.value_or(kMinDataRows) < kMinDataRows)
      continue;
    rows = rows.value_or(kGuessedLength);

    LinearParts parts(start, work.fixed);
    double least = kMaxCostShare * whole.estimateCost() * static_cast<double>(*rows);
    std::optional<Plan> best;
    auto consider = [&](std::optional<Residual> residual) {
      // A mean has lost the digits that a large offset leaves, so only a square justifies one.
      ArrayRef<Value> averaged = residual ? parts.averaged : ArrayRef<Value>();
      Plan plan(work.fixed, reductions, averaged, std::move(residual));
      if (double cost = plan.estimateCost(*rows); cost < least) {
        least = cost;
        best.emplace(std::move(plan));
      }
    };
    consider(std::nullopt);
    for (Value vector : ArrayRef(parts.residuals).take_front(kMaxTriedResiduals))
      if (std::optional<Residual> residual = Residual::read(vector, work.fixed))
        consider(std::move(residual));
    if (!best)
      continue;
    best->apply(work);
    ++(best->residual ? counts.factored : counts.merged);
  }
  return counts;
}
