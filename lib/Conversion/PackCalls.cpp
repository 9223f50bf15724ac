// Calls are scheduled in rounds. Each round takes the function with the most calls that are ready,
// and every other op waits for the first round that needs it.

#include "Dialect/Utils/Remarks.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/TGraphOps.h"
#include "tgraph/Runtime/Math.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/MapVector.h"

#include <deque>

namespace tgraph {
#define GEN_PASS_DEF_PACKCALLS
#include "tgraph/Conversion/Passes.h.inc"

/// Wider calls cost more than scalar ones.
static constexpr size_t kMaxLanes = 4;

using Round = SmallVector<Operation *, kMaxLanes>;

/// Whether the op is a function that the runtime has for vectors.
static bool isVectorCall(Operation *op) {
  return isa<ElementOp>(op) && op->getNumOperands() == 1 && op->getResult(0).getType().isF64() &&
         runtime::hasVectorRoutine(op->getName().stripDialect());
}

static std::vector<Round> planRounds(ArrayRef<Operation *> run) {
  DenseMap<Operation *, unsigned> missingOperands;
  SmallVector<Operation *> finished;
  llvm::MapVector<OperationName, std::deque<Operation *>> ready;
  auto release = [&](Operation *op) {
    if (isVectorCall(op))
      ready[op->getName()].push_back(op);
    else
      finished.push_back(op);
  };
  for (Operation *op : run) {
    unsigned missing = llvm::count_if(op->getOperands(), [&](Value operand) {
      return missingOperands.contains(operand.getDefiningOp());
    });
    missingOperands[op] = missing;
    if (missing == 0)
      release(op);
  }

  std::vector<Round> rounds;
  while (true) {
    while (!finished.empty())
      for (Operation *user : finished.pop_back_val()->getUsers())
        if (auto found = missingOperands.find(user);
            found != missingOperands.end() && --found->second == 0)
          release(user);
    auto *fullest = llvm::max_element(
        ready, [](const auto &a, const auto &b) { return a.second.size() < b.second.size(); });
    if (fullest == ready.end() || fullest->second.empty())
      return rounds;
    std::deque<Operation *> &calls = fullest->second;
    auto end = calls.begin() + std::min(calls.size(), kMaxLanes);
    finished.append(rounds.emplace_back(calls.begin(), end));
    calls.erase(calls.begin(), end);
  }
}

static void pack(const Round &calls) {
  auto inputs = llvm::map_to_vector(calls, [](Operation *call) { return call->getOperand(0); });
  OpBuilder builder(calls[0]);
  auto packed = PackedOp::create(builder, calls[0]->getLoc(), ValueRange(inputs).getTypes(),
                                 calls[0]->getName().stripDialect(), inputs);
  for (auto [call, result] : llvm::zip(calls, packed.getResults())) {
    call->getResult(0).replaceAllUsesWith(result);
    call->erase();
  }
}

static void packCalls(MutableArrayRef<Operation *> run) {
  std::vector<Round> rounds = planRounds(run);
  if (llvm::all_of(rounds, llvm::hasSingleElement<const Round &>))
    return;

  // The calls of a round come just after the ops that they need.
  DenseMap<Operation *, size_t> times;
  for (auto [number, calls] : llvm::enumerate(rounds))
    for (Operation *call : calls)
      times[call] = 2 * number + 1;
  for (Operation *op : llvm::reverse(run)) {
    size_t time = 2 * rounds.size();
    for (Operation *user : op->getUsers())
      time = std::min(time, times.lookup_or(user, time) / 2 * 2);
    times.try_emplace(op, time);
  }
  Block *block = run.back()->getBlock();
  auto end = std::next(run.back()->getIterator());
  llvm::sort(run, [&](Operation *a, Operation *b) {
    return times[a] != times[b] ? times[a] < times[b] : a->isBeforeInBlock(b);
  });
  for (Operation *op : run)
    op->moveBefore(block, end);
  for (const Round &calls : rounds)
    if (calls.size() > 1)
      pack(calls);
}

namespace {
struct PackCalls : impl::PackCallsBase<PackCalls> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](Block *block) {
      // The body of a nest is vectorised as a whole.
      if (isa<linalg::GenericOp>(block->getParentOp()))
        return;
      SmallVector<Operation *> run;
      DenseSet<Operation *> members;
      auto isInRun = [&](Value value) { return members.contains(value.getDefiningOp()); };
      for (Operation &op : *block) {
        if (isa<ElementOp>(op)) {
          run.push_back(&op);
          members.insert(&op);
          continue;
        }
        // A load between two calls need not keep them apart, since the run can move past it.
        if (&op != &block->back() && op.getNumRegions() == 0 &&
            (isa<ConstantOp>(op) || 2 * run.size() < maxOps) &&
            llvm::none_of(op.getOperands(), isInRun)) {
          continue;
        }
        if (llvm::count_if(run, isVectorCall) > 1) {
          if (run.size() <= maxOps)
            packCalls(run);
          else
            remarkLimit(run.front(), "a run of more than " + Twine(maxOps.getValue()) +
                                         " scalar ops makes its maths calls one by one");
        }
        run.clear();
        members.clear();
      }
    });
  }
};
} // namespace
} // namespace tgraph
