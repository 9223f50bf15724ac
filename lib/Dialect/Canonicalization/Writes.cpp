#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Families.h"

namespace tgraph {

/// x[i].inc(0), zeros[i].set(0) and x[i].set(x[i]) -> x.
static Value writeThatChangesNothing(IncSubtensorOp op, ArrayBuilder &arrays) {
  Value input = op.getInput();
  Value value = op.getValue();
  auto read = value.getDefiningOp<SubtensorOp>();
  bool writesBack = read && read.getInput() == input && read.getSubscripts() == op.getSubscripts();
  bool refills = getSplat(input) && getSplat(input) == getSplat(value);
  if (op.getUpdate() == Update::Add ? !isZeros(value) : !writesBack && !refills)
    return {};
  return keepChecks(arrays, op, input);
}

/// x[i].set(x[i] + v) -> x[i].inc(v).
static Value setOfOwnSum(IncSubtensorOp op, ArrayBuilder &arrays) {
  auto sum = op.getValue().getDefiningOp<AddOp>();
  if (op.getUpdate() != Update::Set || !sum || sum.getNumOperands() != 2 || !sum->hasOneUse())
    return {};
  for (unsigned side : {0, 1}) {
    auto read = sum.getOperand(side).getDefiningOp<SubtensorOp>();
    if (read && read.getInput() == op.getInput() && read.getSubscripts() == op.getSubscripts())
      return arrays.incSubtensor(Update::Add, op.getInput(), op.getSubscripts(),
                                 sum.getOperand(1 - side));
  }
  return {};
}

/// x[i].set(a)[i].set(b) -> x[i].set(b).
static Value overwrittenWrite(IncSubtensorOp op, ArrayBuilder &arrays) {
  auto earlier = op.getInput().getDefiningOp<IncSubtensorOp>();
  if (op.getUpdate() != Update::Set || !earlier || earlier.getSubscripts() != op.getSubscripts())
    return {};
  return arrays.incSubtensor(Update::Set, earlier.getInput(), op.getSubscripts(), op.getValue());
}

/// A scatter itself checks that its value has the shape of its indices.
static Value checkMadeByScatter(ScatterOp op, ArrayBuilder &arrays) {
  auto check = op.getValue().getDefiningOp<SpecifyShapeOp>();
  Value indices = op.getIndices()[0];
  auto isImplied = [&](int64_t axis, Value extent) {
    return std::cmp_less(axis, getRank(indices)) && isExtentOf(extent, indices, axis);
  };
  if (!check || check.getException() != "ValueError" ||
      !llvm::equal(check.getAxes(), check.getExtents(), isImplied))
    return {};
  return arrays.scatter(op.getUpdate(), op.getInput(), op.getIndices(), check.getInput());
}

void addWriteRules(Rules &rules) {
  rules.add("check-made-by-scatter", checkMadeByScatter,
            "a value whose shape is checked against the indices");
  rules.add("write-that-changes-nothing", writeThatChangesNothing,
            "a value that the place is known to hold, or an increment of 0");
  rules.add("set-of-own-sum", setOfOwnSum, "a value that is the old one plus something");
  rules.add("overwritten-write", overwrittenWrite, "an earlier write to the same place");
}

} // namespace tgraph
