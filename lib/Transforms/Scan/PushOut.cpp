// Work that is no part of a recurrence runs faster on whole arrays than a step at a time.

#include "Analysis/Cost.h"
#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Batch.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Remarks.h"
#include "Dialect/Utils/Views.h"
#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// The work for one block of steps stays in the nearest caches, and still fills vectors.
static constexpr int64_t kBlockElements = 4096;
static constexpr int64_t kMinBlockSteps = 16;

/// Whether `op` takes longer than a store and a load of its result.
static bool isCostly(Operation *op) {
  return isa<ElementOp>(op) && estimateElementCost(op) > 2 * kArithmeticCost;
}

/// The values of the body that are worth stacking, and how many elements of them each step reads.
static std::pair<llvm::SetVector<Value>, int64_t> findCostlyValues(const Loop &loop) {
  ScanOp scan = loop.op;
  DenseSet<Value> stacked(llvm::from_range, scan.getSequenceArgs());
  llvm::SetVector<Value> costly;
  for (Operation &op : scan.getBody()->without_terminator()) {
    if (!canWorkOnAllSteps(&op, scan, [&](Value value) { return stacked.contains(value); }))
      continue;
    stacked.insert(op.getResult(0));
    if (isCostly(&op) ||
        llvm::any_of(op.getOperands(), [&](Value v) { return costly.contains(v); }))
      costly.insert(op.getResult(0));
  }
  // A sum over all steps fuses with its terms, and a row is in memory already.
  DenseSet<Operation *> free = {scan.getNext()};
  for (const Loop::Carry &carry : loop.carries)
    if (getAccumulatedTerm(carry) && !carry.isResizable)
      free.insert(carry.next.getDefiningOp());
  DenseSet<Value> kept;
  for (const Loop::Carry &carry : loop.carries)
    kept.insert(carry.next);
  for (const Loop::Output &output : loop.outputs)
    if (output.window > 0)
      kept.insert(output.row);
  int64_t width = 0;
  for (Value value : costly)
    if (kept.contains(value) || llvm::any_of(value.getUsers(), [&](Operation *user) {
          return !free.contains(user) &&
                 !(user->getNumResults() == 1 && costly.contains(user->getResult(0)));
        }))
      width += getStaticSize(getShape(value)).value_or(0);
  return {std::move(costly), width};
}

static int64_t countKeptElements(const Loop &loop) {
  int64_t elements = 0;
  for (const Loop::Output &output : loop.outputs)
    if (output.window == 0)
      elements += std::min(getStaticSize(getShape(output.row)).value_or(1), kMaxStackedElements);
  return elements;
}

namespace {
/// Builds, before the loop, values that stack what an op of the body gives at every step. The
/// builder works eagerly, and what turns out not to be wanted is dead code.
class Stacker {
public:
  explicit Stacker(Loop &loop)
      : builder(loop.op), arrays(builder, loop.op.getLoc()), scan(loop.op),
        batch(arrays, checkSteps(arrays, loop.steps, loop.steps)) {
    Value steps = batch.extents[0];
    for (auto [tensor, row] : loop.sequences)
      stacks.map(row, arrays.specifyShape(arrays.subtensor(tensor, Subscript::slice({}, steps)), 0,
                                          steps, "ValueError"));
  }

  void stack(Operation *op) {
    if (!canWorkOnAllSteps(op, scan, [&](Value value) { return stacks.contains(value); }))
      return;
    arrays.location = op->getLoc();
    // Only a stacked extent could fail, and a row's extents are static.
    (void)batch.add(op, stacks);
  }

  OpBuilder builder;
  ArrayBuilder arrays;
  IRMapping stacks;

private:
  ScanOp scan;
  Batch batch;
};
} // namespace

size_t tgraph::pushOutSequenceWork(ScanOp scan) {
  Loop loop(scan);
  // A loop that may stop early might do little of this work.
  if (loop.until || loop.sequences.empty())
    return 0;
  int64_t width = findCostlyValues(loop).second;
  // A loop that keeps as much for each step already has the memory for that.
  if (width > countKeptElements(loop) &&
      matchInteger(loop.steps).value_or(INT64_MAX) > kMaxStackedElements / width) {
    if (!canRunInBlocks(loop)) {
      remarkLimit(scan, "work on a sequence stays in its loop, which cannot run in blocks as its "
                        "rows have no known shape");
      return 0;
    }
    OpBuilder builder(scan);
    Value length = ArrayBuilder(builder, scan.getLoc())
                       .index(std::max<int64_t>(kBlockElements / width, kMinBlockSteps));
    loop = Loop(scan = runInBlocks(loop, length));
  }
  llvm::SetVector<Value> costly = findCostlyValues(loop).first;
  Stacker stacker(loop);
  ArrayBuilder &arrays = stacker.arrays;
  for (Operation &op : scan.getBody()->without_terminator())
    stacker.stack(&op);
  // What a block reads from memory must not be alive during that work.
  for (const Loop::Carry &carry : loop.carries)
    if (auto read = carry.init.getDefiningOp<SubtensorOp>();
        read && read->hasOneUse() && read->getBlock() == scan->getBlock())
      read->moveBefore(scan);

  size_t pushed = 0;
  for (Loop::Output &output : loop.outputs) {
    Value rows = stacker.stacks.lookupOrNull(output.row);
    if (!rows || output.window > 0 || !getStaticSize(getShape(output.row)))
      continue;
    output.result.replaceAllUsesWith(output.prefix ? arrays.join({output.prefix, rows}, 0) : rows);
    ++pushed;
  }
  for (Loop::Carry &carry : loop.carries) {
    Value term = getAccumulatedTerm(carry);
    if (Value terms = stacker.stacks.lookupOrNull(term);
        terms && !carry.isResizable && getStaticSize(getShape(term))) {
      carry.result.replaceAllUsesWith(
          arrays.make<AddOp>(carry.init, arrays.reduce(Combiner::Add, terms, 0)));
      ++pushed;
    }
  }
  // Every costly value becomes a sequence. Those that only fed other such values are then dead.
  DenseMap<Value, Value> rows;
  for (Value value : costly)
    value.replaceAllUsesWith(rows[value] = loop.addSequence(stacker.stacks.lookupOrNull(value)));
  for (Loop::Carry &carry : loop.carries)
    carry.next = rows.lookup_or(carry.next, carry.next);
  for (Loop::Output &output : loop.outputs)
    output.row = rows.lookup_or(output.row, output.row);
  if (!costly.empty())
    loop.commit();
  return pushed + costly.size();
}
