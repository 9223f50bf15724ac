#include "Omens.h"

#include "Dialect/Utils/Views.h"
#include "Resolution.h"

namespace tgraph {

Omens::Omens(const Variation &variation, const Breaks &breaks)
    : courses(variation.getBody()), variation(variation), breaks(breaks) {
  DenseSet<Value> watched;
  find(variation.getBody(), watched, /*mayBeDivided=*/false);
}

bool Omens::areIn(Operation *op) const {
  return llvm::any_of(getInnerBlocks(op), [&](Block *inner) { return areIn(*inner); });
}

/// Whether `op` could make a pulse that no omen foretells.
static bool leavesGap(Operation *op, bool isInInnerSolver, const Courses &courses) {
  return isOpaque(op, courses) || (isInInnerSolver && isa<SearchSortedOp>(op));
}

namespace {
/// What becomes of an array's elements on their way to the end of a block.
enum class Fate : uint8_t { Moved, ComputedInPlace, Mixed };
} // namespace

/// `fates` has those of the later ops.
static Fate findFate(Operation *op, const DenseMap<Operation *, Fate> &fates) {
  Fate worst = Fate::Moved;
  for (Operation *user : op->getUsers()) {
    if (user == &op->getBlock()->back() || isa<DimOp, ShapeOp>(user))
      continue;
    auto later = fates.find(user);
    if (later == fates.end())
      return Fate::Mixed;
    if (isa<ElementOp>(user))
      worst = std::max({worst, later->second, Fate::ComputedInPlace});
    else if (later->second != Fate::Moved || !(movesElements(user) || isa<JoinOp>(user)))
      return Fate::Mixed;
  }
  return worst;
}

/// This goes backwards, with the values that omens are made from as `watched`.
void Omens::find(Block &block, DenseSet<Value> &watched, bool mayBeDivided) {
  SmallVector<Omen, 0> found;
  bool hasInner = false;
  DenseMap<Operation *, Fate> fates;
  auto isWatched = [&](Value value) { return watched.contains(value); };
  for (Operation &op : llvm::reverse(block.without_terminator())) {
    Fate fate = findFate(&op, fates);
    fates[&op] = fate;
    bool feedsOmen = isa<EqOp, NeOp>(op) || llvm::any_of(op.getResults(), isWatched);
    for (Block *inner : getInnerBlocks(&op)) {
      if (feedsOmen)
        watched.insert_range(inner->back().getOperands());
      find(*inner, watched, mayBeDivided);
      hasInner |= areIn(*inner);
      mayBeNoise |= areIn(*inner) && op.hasTrait<Solver>();
      for (auto [operand, argument] : llvm::zip(op.getOperands(), inner->getArguments()))
        if (isWatched(argument))
          watched.insert(operand);
      feedsOmen |= op.hasTrait<Solver>() && llvm::any_of(inner->getArguments(), isWatched);
    }
    if (feedsOmen)
      watched.insert_range(getAllInputs(&op));
    if (!courses.get(op.getResults()).root || breaks.foresees(&op))
      continue;
    bool isInInnerSolver = op.getParentWithTrait<Solver>() != variation.op;
    haveGaps |= leavesGap(&op, isInInnerSolver, courses);
    Uses uses{feedsOmen, mayBeDivided, isInInnerSolver, fate == Fate::Mixed};
    for (Omen &omen : findOmens(&op, courses, uses)) {
      haveGaps |= omen.isChoppy();
      mayBeNoise |= omen.course.isIterate;
      haveCounts |= omen.role == Omen::Role::Count;
      haveTravel |= omen.role == Omen::Role::Travel;
      haveDeterminants |= omen.role == Omen::Role::LogDeterminant;
      watched.insert_range(omen.inputs);
      found.push_back(std::move(omen));
    }
    mayBeDivided |= isa<DivOp>(op) && courses.moves(op.getOperand(1));
  }
  // These are compared with all the others, so they come last.
  std::ranges::stable_partition(found, std::not_fn(&Omen::staysApart));
  if (hasInner || !found.empty())
    omens[&block] = std::move(found);
}

Formula Omens::hasVanished(Block &block, const Copies &copies, ArrayRef<size_t> points) const {
  Formula any = makeFlag(copies.getArrays(), false);
  if (!hasRange(block.getParentOp()))
    return any;
  SetVector<Value> factors;
  factors.insert(block.back().getOperand(0));
  for (size_t next = 0; next < factors.size(); ++next) {
    Value factor = factors[next];
    Operation *op = factor.getDefiningOp();
    // A parameter that is 0 still has a derivative.
    bool isConstant = !courses.moves(factor) && !variation.varies(factor);
    if (getRank(factor) == 0 && (isConstant || isa_and_present<ExpOp>(op))) {
      Formula all = makeFlag(copies.getArrays(), true);
      for (size_t point : points) {
        all = all & isEqual(copies.get(point, factor), 0);
        if (!isConstant)
          all = all & isFiniteNumber(copies.get(point, op->getOperand(0)));
      }
      any = any | all;
    } else if (isa_and_present<MulOp, NegOp, DivOp>(op)) {
      factors.insert_range(op->getOperands().take_front(isa<DivOp>(op) ? 1 : 2));
    }
  }
  return any;
}

} // namespace tgraph
