#include "Samples.h"

#include "Rounding.h"

namespace tgraph {

/// The elements that all have. `differ` is set if any has more.
static void cutToOneLength(Parts &samples, Formula &differ) {
  ArrayBuilder &arrays = *differ.arrays;
  Formula least = countElements(samples[0]);
  for (Formula sample : samples) {
    differ = differ | ~isEqual(countElements(sample), least);
    least = lesser(least, countElements(sample));
  }
  for (Formula &sample : samples)
    sample = sliceRows(joinParts({sample}), arrays.index(0), least);
}

SmallVector<double> Samples::listShares(const Omens &omens) {
  SmallVector<double> shares(kShares.begin(), kShares.end());
  if (omens.haveDeterminants)
    shares.push_back(2 * kHair);
  if (omens.haveTravel)
    shares.append({1.0 / 3, 2.0 / 3});
  return shares;
}

Samples Samples::take(const Omens &omens, const Omen &omen, const Copies &copies, Formula &differ) {
  Parts all;
  auto points = llvm::to_vector(llvm::seq(kShares.size()));
  bool isDeterminant = omen.role == Omen::Role::LogDeterminant;
  bool hasTwins = omens.mayBeNoise && !isDeterminant && !omen.isCyclic() && !omen.probe;
  if (hasTwins)
    points.append({copies.getTwin(/*isLast=*/false), copies.getTwin(/*isLast=*/true)});
  else if (isDeterminant)
    points.push_back(points.size());
  bool hasThirds = omens.haveTravel && omen.course.followsEquation;
  if (size_t early = kShares.size() + omens.haveDeterminants; hasThirds)
    points.append({early, early + 1});
  for (size_t point : points)
    all.push_back(omen.sample(copies, point));
  bool isRagged = omens.courses.mayBeRagged() && !getStaticSize(getShape(all[0]));
  if (isRagged)
    cutToOneLength(all, differ);
  Samples u{all[0], all[1], all[2], all[3], all[isDeterminant ? 4 : 0], all.end()[-2], all.back()};
  if (hasThirds && !isDeterminant && !omen.probe)
    u = u.without(greater(abs(u.first), abs(u.last)) < 10 * u.getSteepest()).steadied();
  auto isRounding = [&](size_t end) {
    return abs(all[end]) <= estimateRounding(omen.inputs, omens.courses, copies, end);
  };
  if (omen.isDifference && !isRagged)
    u = u.without(isRounding(kEnds[0]) & isRounding(kEnds[1]));
  if (!hasTwins)
    return u;
  // At both ends, noise is nearer to 0 than to its twin.
  auto isNoise = [&](double margin) {
    return margin * abs(u.first) < abs(all[4] - u.first) &
           margin * abs(u.last) < abs(all[5] - u.last);
  };
  if (!omen.isJump || !omen.course.isIterate)
    return u.without(isNoise(1));
  // Where it jumps is known far better than its slope there.
  u.second = choose(isNoise(1), u.first + kHair * (u.last - u.first), u.second);
  u.third = choose(isNoise(1), u.last - kHair * (u.last - u.first), u.third);
  return u.without(isNoise(0x1p10));
}

Samples Samples::without(Formula isDropped) const {
  return map([&](Formula sample) { return dropWhere(isDropped, sample); });
}

Samples Samples::map(function_ref<Formula(Formula)> change) const {
  return {change(first),   change(second), change(third), change(last),
          change(further), change(early),  change(late)};
}

static Formula getChange(Formula from, Formula to) {
  return keepWhere(abs(to - from) > 1e-13 * abs(from), to - from);
}

/// 1 if its slopes at the two ends have one sign, and 0 if either is level.
static Formula getAgreement(const Samples &u) {
  return apply<SignOp>(getChange(u.first, u.second)) * apply<SignOp>(getChange(u.third, u.last));
}

Formula Samples::getSteepest() const {
  return greater(abs(getChange(first, second)), abs(getChange(third, last)));
}

Formula Samples::goesBeyond(Formula reach) const {
  return getSteepest() > kHair * reach | abs(last - first) > reach;
}

Formula Samples::turnsBeyond(Formula reach) const {
  return getAgreement(*this) < 0 & goesBeyond(reach);
}

Formula Samples::mayTurnBeyond(Formula reach) const {
  Formula agreement = getAgreement(*this);
  return (agreement < 0 | (isEqual(agreement, 0) & reach > 0)) & goesBeyond(reach);
}

Formula Samples::hidesEdge() const {
  // An exponential has overflowed or vanished by here.
  constexpr double kFar = 1000;
  Formula change = abs(clamp(last, -kFar, kFar) - clamp(first, -kFar, kFar));
  return change > 3 * getLeast() + kEdgeWidth;
}

Formula Samples::mayDip() const {
  // A dip bends it by at least 4, but so does the noise of a covariance with little jitter.
  Formula noise = abs(further - second - (second - first));
  return last - third - (second - first) > 100 * noise + 2 * kHair;
}

Formula Samples::mayClose() const {
  return first - second > kHair * first | last - third > kHair * last;
}

Formula Samples::bouncesOnce() const {
  Formula ahead = kHair * first / (first - second);
  Formula behind = kHair * last / (last - third);
  return ahead > 0 & behind > 0 & abs(ahead + behind - 1) < 0.1 & greater(ahead, behind) < 1;
}

Formula Samples::mayPeak() const {
  constexpr double kSteep = 2 * kEdgeWidth * kHair;
  Formula rises = abs(second) > (1 + kSteep) * abs(first);
  Formula falls = abs(third) > (1 + kSteep) * abs(last);
  return (rises & (falls | isEqual(last, 0))) | (falls & isEqual(first, 0));
}

Formula Samples::leapsBeyond(Formula reach) const {
  Formula expected = (0.5 / kHair) * (second - first + (last - third));
  // The slopes may be noise, so they can only excuse a gain.
  return lesser(abs(last - first), abs(last - first - expected)) > reach;
}

Formula Samples::getBend() const {
  auto [a, b, c] = getGains();
  return greater(abs(b - a), abs(c - b));
}

Samples Samples::steadied() const {
  auto [a, b, c] = getGains();
  Formula isNoise = getSteepest() > 30 * kHair * (abs(a) + abs(b) + abs(c));
  Samples steady = *this;
  // Each is taken from a little beyond its end, so that a turn near that still shows.
  steady.second = choose(isNoise, first + 3 * kHair * (2 * a - b), second);
  steady.third = choose(isNoise, last - 3 * kHair * (2 * c - b), third);
  return steady;
}

} // namespace tgraph
