#include "HiddenJumps.h"

#include "Jet.h"

namespace tgraph {

/// As a share of the way. With fewer jumps than one in this, each is large enough to be seen.
static constexpr double kShort = 0x1p-8;

static std::pair<Formula, Formula> getEnds(Formula rows) {
  return {readRow(rows, rows.arrays->index(0)), readRow(rows, rows.arrays->index(-1))};
}

static Formula differ(const Parts &first, const Parts &second) {
  Formula any = makeFlag(*first[0].arrays, false);
  for (auto [a, b] : llvm::zip(first, second))
    any = any | anyOf(apply<NeOp>(a, b));
  return any;
}

/// Two places, on either side of where the pieces first differ from those that they have at
/// `start`.
static Parts bracketChange(function_ref<Parts(Formula)> pieces, const Parts &first, Formula start) {
  constexpr int64_t kHalvings = 50;
  Formula near = start;
  Formula far = 1 - start;
  repeat(makeCount(*start.arrays, kHalvings), {near, far}, [&](Formula) {
    Formula middle = 0.5 * (near + far);
    Formula isBeyond = differ(first, pieces(middle));
    near = choose(isBeyond, near, middle);
    far = choose(isBeyond, middle, far);
    return near.with(Value());
  });
  return {near, far};
}

/// Whether the pieces change in each of a few short stretches in a row.
static Formula areDense(function_ref<Parts(Formula)> pieces, Parts earlier) {
  constexpr int64_t kStretches = 3;
  ArrayBuilder &arrays = *earlier[0].arrays;
  Formula all = makeFlag(arrays, true);
  repeat(makeCount(arrays, kStretches), {all, earlier}, [&](Formula stretch) {
    Parts later = pieces(kShort * toReal(stretch + 1));
    all = differ(earlier, later);
    assign(earlier, later);
    return ~all;
  });
  return all;
}

/// Whether the function changes in a short stretch by more than its derivative accounts for.
static Formula isChangeUnexplained(const JumpSearch &search) {
  Formula floor = search.floor;
  Parts from = mapParts(fixed, search.getArguments(floor.with(0.0)));
  Parts strides = mapParts([](Formula a, Formula b) { return fixed(b) - a; }, from,
                           search.getArguments(floor.with(kShort)));
  auto call = [&](const Parts &arguments) {
    return Parts{toReal(search.variation.call(mapParts(fixed, search.parameters), arguments))};
  };
  Parts rows;
  auto sample = [&](Formula end) {
    rows = flatten(lift(call, {addScaled(from, toReal(end), strides), strides}));
    return end.with(Value());
  };
  repeat(makeCount(*floor.arrays, 2), {}, sample, &rows);
  auto [start, end] = getEnds(rows[0]);
  auto [early, late] = getEnds(rows[1]);
  Formula slack = abs(late - early) + 1e-3 * abs(end - start) + 1e-9 * abs(start) + floor;
  return anyOf(abs(end - start - 0.5 * (early + late)) > slack);
}

Formula findJump(const JumpSearch &search) {
  Formula floor = search.floor;
  ArrayBuilder &arrays = *floor.arrays;
  auto pieces = [&](Formula share) {
    return search.breaks.buildPieces(search.parameters, search.getArguments(share),
                                     search.isTimeVarying);
  };
  Parts first = pieces(floor.with(0.0));
  Parts last = pieces(floor.with(1.0));
  Formula found = floor.with(NAN);
  // From each end, since the first change may be harmless, as that of a sign to 0 may be.
  auto searchFrom = [&](Formula end) {
    Parts sides = bracketChange(pieces, chooseParts(end > 0, last, first), toReal(end));
    Formula aside = 0x1p-14 * (1 - 2 * toReal(end));
    Formula places = joinParts({floor.with(0.0), floor.with(1.0), sides[0], sides[1],
                                clamp(sides[0] - aside, 0, 1), clamp(sides[1] + aside, 0, 1)});
    Parts samples;
    auto takeSample = [&](Formula sample) {
      samples = search.getValues(readRow(places, sample));
      return end.with(Value());
    };
    repeat(makeCount(arrays, 6), {}, takeSample, &samples);
    for (Formula rows : samples) {
      auto at = [&](int64_t sample) { return readRow(rows, arrays.index(sample)); };
      // At the very place, a formula such as x / abs(x) has no value.
      Formula near = choose(isFiniteNumber(at(2)), at(2), at(4));
      Formula far = choose(isFiniteNumber(at(3)), at(3), at(5));
      Formula slack = 1e-9 * abs(near) + 1e-3 * abs(at(1) - at(0)) + floor;
      found = choose(anyOf(abs(far - near) > slack), sides[0], found);
    }
    return end.with(Value());
  };
  branch(differ(first, last), found, [&] {
    repeat(makeCount(arrays, 2), found, searchFrom);
    // No one jump of a bisection is large, and yet they are all of its change.
    if (search.breaks.mayBeStairs(search.isTimeVarying) && search.variation.isSmoothInState())
      branch(areDense(pieces, first), found,
             [&] { found = choose(isChangeUnexplained(search), 0.5 * kShort, found); });
  });
  return found;
}

} // namespace tgraph
