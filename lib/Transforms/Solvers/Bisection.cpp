#include "Bisection.h"

namespace tgraph {

namespace {
/// What an omen has done so far at one point of a stretch.
struct History {
  explicit History(ArrayBuilder &arrays)
      : largest(makeReal(arrays, 0)), lastSum(largest), lastSize(largest), stride(largest),
        wasAbove(makeFlag(arrays, false)), wasBelow(wasAbove), hasVanished(wasAbove) {}

  Variables getVariables() {
    return {largest, lastSum, lastSize, stride, wasAbove, wasBelow, hasVanished};
  }

  void add(Formula sample) {
    // The jumps of a coarser search are large enough to matter.
    constexpr double kClose = 0x1p-14;
    sample = keepWhere(abs(sample) < 1e299, sample);
    Formula size = sumAll(abs(sample));
    Formula isClose = size < kClose * largest;
    wasAbove = wasAbove | (isClose & anyOf(sample > 0));
    wasBelow = wasBelow | (isClose & anyOf(sample < 0));
    hasVanished = hasVanished | greater(size, lastSize) < 0x1p-36 * largest;
    largest = greater(largest, size);
    Formula change = greater(abs(sumAll(sample) - lastSum), abs(size - lastSize));
    stride = choose(change > 0, change, stride);
    lastSum = sumAll(sample);
    lastSize = size;
  }

  Formula largest, lastSum, lastSize;
  /// Its last change that was not 0, since a loop that has converged may stand still.
  Formula stride;
  /// While it was close to 0.
  Formula wasAbove, wasBelow;
  Formula hasVanished;
};
} // namespace

Bisection::Bisection(const Omens &omens, ScanOp loop, Copies &copies, const Bisection *outer)
    : isFound(makeFlag(copies.getArrays(), false)), steps(makeCount(copies.getArrays(), 0)),
      step(steps), loop(loop), outer(outer) {
  ArrayBuilder &arrays = copies.getArrays();
  auto choppy = llvm::filter_to_vector(llvm::make_pointer_range(omens.get(*loop.getBody())),
                                       [](const Omen *omen) { return omen->isChoppy(); });
  SmallVector<SmallVector<History, 0>> histories(
      choppy.size(), SmallVector<History, 0>(Samples::kShares.size(), History(arrays)));
  Variables variables{steps};
  for (auto &points : histories)
    for (History &history : points)
      variables.append(history.getVariables());
  copies.enter(loop, variables, [&](Block &) {
    steps = steps + 1;
    for (auto [omen, points] : llvm::zip(choppy, histories))
      for (auto [point, history] : llvm::enumerate(points))
        history.add(omen->sample(copies, point));
  });
  for (auto [omen, points] : llvm::zip(choppy, histories)) {
    const History &first = points.front();
    const History &last = points.back();
    if (omen->role == Omen::Role::Threshold)
      isFound = isFound | (first.wasAbove & first.wasBelow) | (last.wasAbove & last.wasBelow) |
                (first.hasVanished & last.hasVanished);
    Formula closesIn = makeFlag(arrays, false);
    for (const History &history : points)
      closesIn = closesIn | history.lastSize <= 0x1p-10 * history.largest;
    endings.try_emplace(omen, Ending{closesIn, 16 * greater(first.stride, last.stride)});
  }
}

/// Whether an op of the loop's body has a say in its own later runs.
static bool steers(Operation *op, ScanOp loop) {
  NextOp next = loop.getNext();
  SetVector<Value> effects(llvm::from_range, op->getResults());
  for (size_t done = 0; done < effects.size(); ++done) {
    Value effect = effects[done];
    if (effect == next.getUntil())
      return true;
    for (auto [carry, own] : llvm::zip(loop.getCarryArgs(), next.getCarries()))
      if (own == effect)
        effects.insert(carry);
    for (Operation *user : effect.getUsers()) {
      user = loop.getBody()->findAncestorOpInBlock(*user);
      if (user == op)
        return true;
      effects.insert_range(user->getResults());
    }
  }
  return false;
}

Formula Bisection::isIdle(const Omen &omen, const Samples &u) const {
  // A search forgets how it got there, but a total that is kept beside it does not.
  Operation *op = ScanOp(loop).getBody()->findAncestorOpInBlock(*omen.op);
  Formula idle = steers(op, loop) ? step < steps : makeFlag(*step.arrays, false);
  if (auto entry = endings.find(&omen); entry != endings.end() && !omen.isCyclic()) {
    auto [closesIn, noise] = entry->second;
    Formula least = lesser(lesser(abs(u.first), abs(u.second)), lesser(abs(u.third), abs(u.last)));
    idle = (idle & (closesIn | isEqual(u.getSteepest(), 0))) | (step >= steps & least <= noise);
  }
  idle = isFound & idle;
  return outer ? idle | outer->isIdle(omen, u) : idle;
}

} // namespace tgraph
