// `cumsum` along the last axis is imported as a scan over columns. Each step of that reads a whole
// cache line for every element, and the result must then be transposed.

#include "RunningTotals.h"

#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

/// A smaller array stays in cache, where a step on a whole column does as well.
static constexpr int64_t kMinElements = 1 << 16;

static bool movesLastAxisFirst(DimShuffleOp shuffle) {
  ArrayRef<int64_t> order = shuffle.getOrder();
  int64_t last = std::ssize(order) - 1;
  return last > 0 && getRank(shuffle.getInput()) == order.size() && order[0] == last &&
         llvm::equal(order.drop_front(), llvm::seq(last));
}

/// The one element op that gives both the carry and the row from the carry and the column, or null.
static Operation *matchStep(ScanOp scan) {
  NextOp next = scan.getNext();
  auto fused = dyn_cast<ElemwiseOp>(scan.getBody()->front());
  if (!fused || fused->getNextNode() != next || fused->getNumResults() != 1 || next.getUntil() ||
      fused.getReductionsAttr() || llvm::count(next.getOperands(), fused->getResult(0)) != 2 ||
      !llvm::equal(fused->getOperands(),
                   ValueRange{scan.getCarryArgs()[0], scan.getSequenceArgs()[0]}))
    return nullptr;
  Operation *step = &fused.getBody()->front();
  Operation *yield = fused.getBody()->getTerminator();
  bool isAll = isa<ElementOp>(step) && step->getNextNode() == yield &&
               step->getOperands() == ValueRange(fused.getBody()->getArguments()) &&
               yield->getOperand(0) == step->getResult(0);
  return isAll ? step : nullptr;
}

/// Whether the scan takes every column, into an output of the same shape, and can raise nothing.
static bool hasMatchingExtents(ScanOp scan) {
  Value columns = scan.getSequences()[0];
  Value prefix = scan.getOutputPrefixes()[0];
  auto matches = [&](unsigned axis) {
    auto extent = traceExtent(columns, axis);
    return extent.isSameAs(traceExtent(scan.getInits()[0], axis - 1)) &&
           (prefix ? extent.isSameAs(traceExtent(prefix, axis))
                   : getShape(scan.getOutputs()[0])[axis] != kDynamic);
  };
  return (!prefix || getShape(prefix)[0] == 0) && scan.getWindows()[0] == 0 &&
         isExtentOf(scan.getSteps(), columns, 0) &&
         llvm::all_of(llvm::seq(1U, getRank(columns)), matches);
}

static Value buildRowScans(ArrayBuilder &arrays, Value array, Value start, Operation *step) {
  ScanOperands operands{arrays.dim(array, 0), {array}};
  bool isRow = getRank(array) == 1;
  if (isRow)
    operands.carries.push_back({start});
  operands.outputs.push_back({getArrayType(getShape(array).drop_front(), getElementType(array)),
                              arrays.subtensor(array, Subscript::slice({}, arrays.index(0)))});
  ScanOp scan = arrays.scan(operands);
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(scan.getBody());
  Value part = scan.getSequenceArgs()[0];
  if (isRow) {
    Operation *total = arrays.builder.clone(*step);
    total->setOperands({scan.getCarryArgs()[0], part});
    arrays.next(total->getResults(), total->getResults());
  } else {
    arrays.next({}, buildRowScans(arrays, part, start, step));
  }
  refineTypes(arrays.builder, scan);
  return scan.getOutputs()[0];
}

static bool runByRows(ScanOp scan) {
  if (scan.getSequences().size() != 1 || scan.getInits().size() != 1 ||
      scan.getOutputs().size() != 1 || !scan.getFinalCarries()[0].use_empty())
    return false;
  auto shuffle = scan.getSequences()[0].getDefiningOp<DimShuffleOp>();
  Value start = getSplat(scan.getInits()[0]);
  Operation *step = matchStep(scan);
  if (!shuffle || !movesLastAxisFirst(shuffle) || !start || !step ||
      start.getType() != getElementType(shuffle) ||
      getStaticSize(getShape(shuffle)).value_or(kMinElements) < kMinElements ||
      !hasMatchingExtents(scan))
    return false;
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  Value totals = buildRowScans(arrays, shuffle.getInput(), start, step);
  Value output = scan.getOutputs()[0];
  output.replaceAllUsesWith(
      arrays.shapeCast(arrays.dimshuffle(totals, shuffle.getOrder()), output.getType()));
  scan.erase();
  return true;
}

size_t tgraph::runTotalsByRows(Operation *root) {
  size_t count = 0;
  root->walk([&](ScanOp scan) { count += runByRows(scan); });
  return count;
}
