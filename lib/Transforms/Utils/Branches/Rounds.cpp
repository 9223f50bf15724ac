// Shared work may be needed by a branch whose condition comes from another branch that shares it:
//
//   first = ifelse(c, work, 0);  second = ifelse(first < 1, work, 2)
//
// No one place then suits the work, and a copy for each place would make chains quadratic. So such
// ops form a loop. Each round runs the pieces that are known to be needed and have their operands,
// and the loop ends after a round in which none ran.

#include "SharedWork.h"

using namespace tgraph;

/// An ifelse stands alone, because which operands it needs depends on its condition.
static SmallVector<Piece> cutIntoPieces(ArrayRef<Operation *> ops, const GuardBuilder &guards) {
  SmallVector<Piece> pieces;
  Operation *previous = nullptr;
  for (Operation *op : ops) {
    if (!previous || isa<IfElseOp>(op) || isa<IfElseOp>(previous) ||
        guards.getDemand(op) != guards.getDemand(previous))
      pieces.emplace_back();
    pieces.back().push_back(previous = op);
  }
  return pieces;
}

namespace {
/// What a round knows of a value that an earlier piece gives.
struct Progress {
  Value value, isDone;
};
using Known = DenseMap<Value, Progress>;
} // namespace

/// Whether `op` would read only values that have been computed.
static Value hasOperands(ArrayBuilder &arrays, Operation *op, const Known &known) {
  Value all = arrays.truth(true);
  auto require = [&](Value condition) {
    if (matchInteger(condition) != 1)
      all = matchInteger(all) == 1 ? condition : arrays.make<AndOp>(all, condition);
  };
  auto requireOperands = [&](Operation *user) {
    for (Value operand : user->getOperands())
      if (Value isDone = known.lookup(operand).isDone)
        require(isDone);
  };
  auto branch = dyn_cast<IfElseOp>(op);
  Value condition = branch ? branch.getCondition() : Value();
  if (branch && known.contains(condition)) {
    condition = known.at(condition).value;
  } else if (!branch ||
             !condition.getParentRegion()->isAncestor(arrays.builder.getBlock()->getParent())) {
    op->walk(requireOperands);
    return all;
  }
  requireOperands(op);
  for (Region &region : op->getRegions()) {
    Value isSkipped =
        &region == &branch.getThenRegion() ? arrays.make<NotOp>(condition) : condition;
    for (Operation &inner : region.front())
      if (Value has = hasOperands(arrays, &inner, known); matchInteger(has) != 1)
        require(arrays.make<OrOp>(isSkipped, has));
  }
  return all;
}

void GuardBuilder::appendInRounds(ArrayRef<Operation *> ops) {
  SmallVector<Piece> pieces = cutIntoPieces(ops, *this);
  auto exports = llvm::map_to_vector(pieces, [&](const Piece &piece) { return getExports(piece); });
  arrays.location = ops.back()->getLoc();

  // Each piece carries its results, and then whether it has run.
  ScanOperands loop{arrays.index(std::ssize(pieces))};
  SmallVector<Value> carried;
  for (ArrayRef<Value> values : exports) {
    for (Value value : values) {
      Value start = makeStandIn(value);
      bool keepsShape = getShape(start) == getShape(value);
      loop.carries.push_back(
          {start,
           keepsShape ? Type() : getDynamicArrayType(getRank(value), getElementType(value))});
      carried.push_back(value);
    }
    loop.carries.push_back({arrays.truth(false)});
    carried.emplace_back();
  }
  ScanOp scan = arrays.scan(loop);
  {
    OpBuilder::InsertionGuard restore(builder);
    builder.setInsertionPointToEnd(scan.getBody());
    // The tests as the last round left them.
    IRMapping soFar;
    for (auto [value, argument] : llvm::zip(carried, scan.getCarryArgs()))
      if (value)
        soFar.map(value, argument);
    for (Operation *test : unionTests)
      builder.clone(*test, soFar);

    Known known;
    SmallVector<Value> next;
    Value anyRan = arrays.truth(false);
    for (auto [piece, values] : llvm::zip(pieces, exports)) {
      ValueRange before = scan.getCarryArgs().slice(next.size(), values.size());
      Value wasDone = scan.getCarryArgs()[next.size() + values.size()];
      Value runs = arrays.make<NotOp>(wasDone);
      if (Value test = getTest(piece.front()))
        runs = arrays.make<AndOp>(runs, known.contains(test)
                                            ? known.at(test).value
                                            : soFar.lookupOrDefault(outcomes.at(test)));
      for (Operation *op : piece)
        runs = arrays.make<AndOp>(runs, hasOperands(arrays, op, known));
      for (Operation *op : piece)
        op->walk([&](Operation *user) {
          for (OpOperand &use : user->getOpOperands())
            if (Value value = known.lookup(use.get()).value)
              redirect(use, value);
        });

      ResultRange after = guard(runs, piece, values, [&] { return SmallVector<Value>(before); });
      Value isDone = arrays.make<OrOp>(wasDone, runs);
      for (auto [value, result] : llvm::zip(values, after))
        known[value] = {result, isDone};
      llvm::append_range(next, after);
      next.push_back(isDone);
      anyRan = arrays.make<OrOp>(anyRan, runs);
    }
    arrays.next(next, {}, arrays.make<NotOp>(anyRan));
  }
  refineTypes(builder, scan);
  for (auto [value, result] : llvm::zip(carried, scan.getFinalCarries()))
    if (value)
      replace(value, result);
}
