// A graph has no scopes: a branch of an ifelse is whatever its result depends on.

#include "tgraph/Dialect/Limits.h"
#include "tgraph/Import/GraphBuilder.h"

using namespace tgraph;

using Blocks = SmallVector<Block *, 2>;

/// The innermost branch that is sure to run when `user` does, not counting those inside loops.
static Block *getBranch(Operation *user, Block &top) {
  Block *branch = user->getBlock();
  for (Block *block = branch; block != &top; block = block->getParentOp()->getBlock())
    if (!isa<IfElseOp>(block->getParentOp()))
      branch = block->getParentOp()->getBlock();
  return branch;
}

static unsigned getNesting(Block *block) {
  unsigned depth = 0;
  for (; !isa<func::FuncOp>(block->getParentOp()); block = block->getParentOp()->getBlock())
    ++depth;
  return depth;
}

static bool encloses(Block *outer, Block *inner) {
  return outer->getParent()->isAncestor(inner->getParent());
}

/// The fewest blocks that enclose every use of `op`, and in which it is sure to be needed.
static Blocks findHomes(Operation *op, Block &top) {
  Blocks homes;
  for (Operation *user : op->getUsers()) {
    Block *branch = getBranch(user, top);
    if (llvm::any_of(homes, [&](Block *home) { return encloses(home, branch); }))
      continue;
    // Needed by both branches, an op is needed by their ifelse.
    auto isSibling = [&](Block *home) {
      return home != branch && home->getParentOp() == branch->getParentOp();
    };
    while (branch != &top && llvm::any_of(homes, isSibling))
      branch = branch->getParentOp()->getBlock();
    if (branch == &top)
      return {};
    llvm::erase_if(homes, [&](Block *home) { return encloses(branch, home); });
    homes.push_back(branch);
  }
  return homes;
}

void tgraph::sinkIntoBranches(Block &block) {
  for (auto scan : block.getOps<ScanOp>())
    sinkIntoBranches(*scan.getBody());
  if (block.getOps<IfElseOp>().empty())
    return;

  // What several ifelse ops share is copied into each. Chains of them could double the graph at
  // every link, so past this many copies it is computed eagerly instead.
  size_t spareCopies = 1000 + 8 * block.getOperations().size();
  auto ops = llvm::to_vector(llvm::make_pointer_range(block.without_terminator()));
  for (Operation *op : llvm::reverse(ops)) {
    if (op->use_empty()) {
      op->erase();
      continue;
    }
    Blocks homes = isa<ConstantOp>(op) ? Blocks() : findHomes(op, block);
    if (homes.empty() || homes.size() - 1 > spareCopies)
      continue;
    // `checkLimits` will refuse the module, which must stay shallow enough to be destroyed.
    if (op->getNumRegions() > 0 && getNesting(homes[0]) > kMaxNesting)
      return;
    spareCopies -= homes.size() - 1;
    for (Block *home : llvm::drop_begin(homes)) {
      Operation *copy = OpBuilder::atBlockBegin(home).clone(*op);
      op->replaceUsesWithIf(copy->getResults(), [&](OpOperand &use) {
        return encloses(home, use.getOwner()->getBlock());
      });
    }
    op->moveBefore(homes[0], homes[0]->begin());
  }
}
