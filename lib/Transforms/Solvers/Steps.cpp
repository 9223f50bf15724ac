#include "Steps.h"

#include "Linearization.h"
#include "Tableaus.h"

namespace tgraph {

Moment Flow::getMoment(Formula fraction) const {
  auto margin = [](Formula time) { return 2 * kEpsilon * abs(time) + kTiny; };
  // An empty interval is seen from just before, unless it is at the origin.
  Formula latest = greater(end - margin(end), origin + margin(origin));
  return {fraction, clamp(begin + fraction * (end - begin), begin + margin(begin), latest)};
}

static Parts combine(ArrayRef<double> weights, ArrayRef<Parts> terms) {
  Parts total = mapParts([](Formula term) { return term.with(Value()); }, terms[0]);
  for (auto [weight, term] : llvm::zip(weights, terms))
    if (weight != 0)
      total = addScaled(total, term[0].with(weight), term);
  return total;
}

namespace {
/// One stage of a method, which is either known when compiling or a step of a loop.
struct Stage {
  Formula pick(ArrayRef<double> numbers) const {
    std::optional<int64_t> known = matchInteger(index);
    return known ? makeReal(*index.arrays, numbers[*known])
                 : readRow(makeTable(*index.arrays, numbers), index);
  }

  /// `total` plus the earlier stages, weighted by this stage's row of a table and by `factor`.
  template <size_t Count>
  Parts mix(const StageTable<Count> &table, Parts total, Formula factor) const {
    auto getWeight = [&](size_t age) {
      std::array<double, Count> column{};
      for (size_t stage = age + 1; stage < Count; ++stage)
        column[stage] = table[stage][stage - 1 - age];
      return pick(column);
    };
    Parts older(total.size(), index.with(Value()));
    for (size_t age : llvm::reverse(llvm::seq<size_t>(1, Count - 1)))
      if (Formula weight = getWeight(age); matchScalar(weight) != 0)
        older = addScaled(older, weight, earlier[age]);
    // The newest is ready last, and so waits for the fewest ops.
    if (older[0])
      total = addScaled(total, factor, older);
    Formula weight = getWeight(0);
    return matchScalar(weight) == 0 ? total : addScaled(total, weight * factor, earlier[0]);
  }

  Formula index;
  /// The newest first.
  SmallVector<Parts> earlier;
};
} // namespace

/// What `build` gives for each stage, in order.
static SmallVector<Parts> runStages(int64_t count, const Parts &like, bool isLoop,
                                    function_ref<Parts(const Stage &)> build) {
  ArrayBuilder &arrays = *like[0].arrays;
  Stage stage{makeCount(arrays, count), SmallVector<Parts>(count, mapParts(zerosLike, like))};
  auto advance = [&](Formula index) {
    stage.index = index;
    Parts newest = build(stage);
    for (Parts &older : stage.earlier)
      std::ranges::swap_ranges(older, newest);
    return index.with(Value());
  };
  Variables variables;
  for (Parts &earlier : stage.earlier)
    variables.add(earlier);
  if (isLoop)
    repeat(stage.index, variables, advance);
  else
    for (int64_t index : llvm::seq(count))
      advance(makeCount(arrays, index));
  return llvm::to_vector(llvm::reverse(stage.earlier));
}

Step stepExplicitly(const Flow &flow, Formula fraction, Formula length, const Parts &state) {
  Formula h = length * flow.pace;
  SmallVector<Parts> slopes =
      runStages(std::ssize(tsit5::kNodes), state, flow.isLarge, [&](const Stage &stage) {
        return flow.slope(flow.getMoment(fraction + stage.pick(tsit5::kNodes) * length),
                          stage.mix(tsit5::kPoints, state, h));
      });
  // It is the last stage's point.
  Stage last{makeCount(*h.arrays, std::ssize(slopes) - 1),
             llvm::to_vector(llvm::drop_begin(llvm::reverse(slopes)))};
  Step step{last.mix(tsit5::kPoints, state, h), scaleParts(h, combine(tsit5::kError, slopes))};
  for (auto [term, weights] : llvm::zip(step.curve, tsit5::kCurve))
    term = scaleParts(h, combine(weights, slopes));
  return step;
}

namespace {
/// The state as a matrix for each block of a jet, with a row for each element of the first. All
/// blocks have the same Jacobian in themselves, so one factorisation serves them. A few scalars
/// stay as they are.
class Blocks {
public:
  Blocks(const Flow &flow, const Parts &state)
      : count(flow.hasQuadratures ? 1 : state.size() / flow.baseSize) {
    constexpr size_t kMaxScalars = 8;
    if (flow.baseSize <= kMaxScalars &&
        llvm::all_of(ArrayRef(state).take_front(flow.baseSize),
                     [](Value part) { return getRank(part) == 0; })) {
      partsInBlock = flow.baseSize;
      return;
    }
    shapes = toJet(ArrayRef(state).take_front(count * flow.baseSize), count);
    for (const Parts &block : shapes) {
      ArrayBuilder &arrays = *state[0].arrays;
      Formula width = makeCount(arrays, 1);
      Values extents = arrays.dims(block[0]);
      for (Value extent : llvm::drop_begin(extents, getRank(state[0])))
        width = width * width.with(extent);
      columns.push_back(width);
    }
  }

  bool areScalars() const { return shapes.empty(); }

  /// Quadratures follow the matrices as they are.
  Parts pack(ArrayRef<Formula> state) const {
    Parts packed;
    for (auto [block, width] : llvm::zip(shapes, columns)) {
      packed.push_back(joinParts(Parts(state.take_front(block.size())), width));
      state = state.drop_front(block.size());
    }
    llvm::append_range(packed, state);
    return packed;
  }

  Parts unpack(const Parts &packed) const {
    Parts state;
    for (auto [matrix, block, width] : llvm::zip(packed, shapes, columns))
      state.append(splitLike(matrix, block, width));
    llvm::append_range(state, llvm::drop_begin(packed, shapes.size()));
    return state;
  }

  size_t count;
  size_t partsInBlock = 1;

private:
  Jet shapes;
  Values columns;
};
} // namespace

Step stepStiffly(const Flow &flow, Formula fraction, Formula length, const Parts &state) {
  Formula h = length * flow.pace;
  Moment start = flow.getMoment(fraction);
  Blocks blocks(flow, state);
  Parts y = blocks.pack(state);
  auto slope = [&](const Moment &moment, const Parts &packed) {
    return blocks.pack(flow.slope(moment, blocks.unpack(packed)));
  };

  Parts base(ArrayRef(state).take_front(flow.baseSize));
  auto baseSlope = [&](const Parts &x) {
    return blocks.areScalars() ? flow.slope(start, x)
                               : Parts{joinParts(flow.slope(start, splitLike(x[0], base)))};
  };
  Linearization matrix(baseSlope, blocks.areScalars() ? base : Parts{joinParts(base)});
  Formula stiffness = h * getNorm(matrix.entries);
  matrix.shift(1 / rodas5p::kDiagonal, -h);
  Parts drift = lift([&](const Parts &x) { return slope({x[0], x[1]}, y); },
                     {{start.fraction, start.time}, {length, length * (flow.end - flow.begin)}})[1];

  auto solveStage = [&](const Stage &stage) {
    Parts sides = slope(flow.getMoment(fraction + stage.pick(rodas5p::kNodes) * length),
                        stage.mix(rodas5p::kPoints, y, h.with(1.0)));
    sides = stage.mix(rodas5p::kSides,
                      scaleParts(h, addScaled(sides, stage.pick(rodas5p::kDrifts), drift)),
                      h.with(1.0));
    // The whole Jacobian is block triangular, so each block is pushed by those before it.
    Parts k = mapParts(zerosLike, y);
    for (size_t block = 0, first = 0; first < k.size(); ++block) {
      size_t size = block < blocks.count ? blocks.partsInBlock : k.size() - first;
      Parts own(ArrayRef(sides).slice(first, size));
      if (block > 0) {
        Parts pushed = lift([&](const Parts &x) { return slope(start, x); }, {y, k})[1];
        own = addScaled(own, h, Parts(ArrayRef(pushed).slice(first, size)));
      }
      own = block < blocks.count ? matrix.solve(own) : scaleParts(h.with(rodas5p::kDiagonal), own);
      llvm::copy(own, k.begin() + first);
      first += size;
    }
    return k;
  };
  SmallVector<Parts> k =
      runStages(std::ssize(rodas5p::kNodes), y,
                flow.isLarge || !blocks.areScalars() || y.size() > 8, solveStage);
  Step step{blocks.unpack(addScaled(y, h.with(1.0), combine(rodas5p::kWeights, k))),
            blocks.unpack(k.back())};
  for (auto [term, weights] : llvm::zip(step.curve, rodas5p::kCurve))
    term = blocks.unpack(combine(weights, k));
  step.stiffness = stiffness;
  Parts ones = mapParts([](Formula x) { return zerosLike(x) + 1; }, base);
  step.response = blocks.areScalars() ? matrix.solve(ones)
                                      : splitLike(matrix.solve({joinParts(ones)})[0], base);
  return step;
}

} // namespace tgraph
