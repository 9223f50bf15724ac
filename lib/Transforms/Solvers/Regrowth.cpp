#include "Regrowth.h"

namespace tgraph {

/// One copy of the slope runs as it is, and then with each growing element a little larger.
static Parts probeRates(const Flow &flow, const Moment &moment, const Parts &state,
                        const Parts &areSunk, const Parts &atols) {
  ArrayBuilder &arrays = *flow.pace.arrays;
  Parts slopes = mapParts(zerosLike, state);
  Parts nudges = slopes;
  Parts rates = slopes;
  repeat(makeCount(arrays, 2), {slopes, nudges, rates}, [&](Formula) {
    Parts nudged = flow.slope(moment, mapParts(std::plus(), state, nudges));
    for (auto [y, isSunk, atol, slope, nudge, rate, next] :
         llvm::zip(state, areSunk, atols, slopes, nudges, rates, nudged)) {
      // The Jacobian's row sums bound the growth of the block, and so does what is seen.
      Formula own = lesser((next - slope) / nudge, slope / y);
      rate = keepWhere(abs(nudge) > 0 & own > 0, own);
      nudge = keepWhere(isSunk & next / y > 0, 1e-3 * choose(y > 0, atol, -atol));
      slope = next;
    }
    return isEqual(sumParts(mapParts([](Formula nudge) { return abs(nudge); }, nudges)), 0);
  });
  return rates;
}

Parts measureRegrowth(const Flow &flow, Chord chord, const Parts &areSunk, const Parts &atols) {
  // With nothing else to hold it back, one step may cover a whole season of growth.
  constexpr int kProbes = 3;
  Parts total = mapParts([](Formula isSunk) { return zerosLike(toReal(isSunk)); }, areSunk);
  repeat(makeCount(*flow.pace.arrays, kProbes), total, [&](Formula probe) {
    auto [moment, state] = chord((1.0 / kProbes) * (toReal(probe) + 1));
    state.truncate(total.size());
    assign(total, mapParts(std::plus(), total, probeRates(flow, moment, state, areSunk, atols)));
    return probe.with(Value());
  });
  return scaleParts((1.0 / kProbes) * flow.pace, total);
}

Solution followTroughs(const Equation &equation, const Parts &blank, bool areResizable,
                       Sweep sweep) {
  ArrayBuilder &arrays = *equation.duration.arrays;
  SmallVector<Type> resizableTypes;
  for (Formula rows : ArrayRef(blank).take_front(areResizable ? blank.size() : 0)) {
    SmallVector<int64_t> shape(getShape(rows));
    shape[0] = kDynamic;
    resizableTypes.push_back(RankedTensorType::get(shape, getElementType(rows)));
  }
  Solution best{blank, equation.start, makeCount(arrays, 0), makeReal(arrays, 0)};
  Parts areFollowed = mapParts([](Formula part) { return zerosLike(part) > 0; }, equation.ownAtols);
  auto sweepAgain = [&](Formula) {
    auto [own, regrowth] = sweep(areFollowed);
    assign(best.ends, own.ends);
    assign(best.last, own.last);
    best.fault = own.fault;
    best.reached = own.reached;
    Formula isSettled = makeFlag(arrays, true);
    for (auto [isFollowed, growth] : llvm::zip(areFollowed, regrowth)) {
      isSettled = isSettled & ~anyOf(growth > kMostRegrowth & ~isFollowed);
      isFollowed = isFollowed | growth > kMostRegrowth;
    }
    return isSettled;
  };
  repeat(makeCount(arrays, INT64_MAX),
         {areFollowed, best.last, best.fault, best.reached, best.ends}, sweepAgain,
         /*rows=*/nullptr, resizableTypes);
  return best;
}

} // namespace tgraph
