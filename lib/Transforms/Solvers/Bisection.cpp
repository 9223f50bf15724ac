#include "Bisection.h"

namespace tgraph {

namespace {
/// What an omen has done so far at one end of a stretch.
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

Bisection Bisection::survey(const Omens &omens, ScanOp loop, Copies &copies) {
  ArrayBuilder &arrays = copies.getArrays();
  auto choppy = llvm::filter_to_vector(llvm::make_pointer_range(omens.get(*loop.getBody())),
                                       [](const Omen *omen) { return omen->isChoppy(); });
  SmallVector<std::array<History, 2>, 0> histories(choppy.size(),
                                                   {History(arrays), History(arrays)});
  Bisection found{makeFlag(arrays, false), makeCount(arrays, 0)};
  Variables variables{found.steps};
  for (auto &ends : histories)
    for (History &end : ends)
      variables.append(end.getVariables());
  copies.enter(loop, variables, [&](Block &) {
    found.steps = found.steps + 1;
    for (auto [omen, ends] : llvm::zip(choppy, histories))
      for (auto [point, end] : llvm::zip(Samples::kEnds, ends))
        end.add(omen->sample(copies, point));
  });
  for (auto [omen, ends] : llvm::zip(choppy, histories)) {
    if (omen->role == Omen::Role::Threshold)
      found.isFound = found.isFound | (ends[0].wasAbove & ends[0].wasBelow) |
                      (ends[1].wasAbove & ends[1].wasBelow) |
                      (ends[0].hasVanished & ends[1].hasVanished);
    found.noise.try_emplace(omen, 16 * greater(ends[0].stride, ends[1].stride));
  }
  return found;
}

Formula Bisection::isNoise(const Omen &omen, const Samples &u) const {
  auto entry = noise.find(&omen);
  if (entry == noise.end() || omen.isCyclic())
    return makeFlag(*isFound.arrays, false);
  Formula least = lesser(lesser(abs(u.first), abs(u.second)), lesser(abs(u.third), abs(u.last)));
  return isFound & least <= entry->second;
}

} // namespace tgraph
