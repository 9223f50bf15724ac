#include "Sensitivity.h"

#include "tgraph/Dialect/Derivatives.h"

namespace tgraph {
using Mode = Variation::Mode;

Parts withRules(const Parts &values, const Parts &inputs, ArrayRef<Mode> modes, DerivativeRule pull,
                DerivativeRule push) {
  ArrayBuilder &arrays = *values[0].arrays;
  auto run = [&](DerivativeRule rule, ValueRange arguments) {
    return toValues(rule(toParts(arrays, arguments.take_front(values.size())),
                         toParts(arrays, arguments.drop_front(values.size()))));
  };
  auto isOnly = [&](Mode mode) { return llvm::all_equal(modes) && modes[0] == mode; };
  auto pullback = [&](ValueRange arguments) {
    if (!isOnly(Mode::Forward))
      return run(pull, arguments);
    // The op needs the region, which nothing will apply.
    return llvm::map_to_vector(
        inputs, [&](Formula input) { return arrays.fillLike(input.with(NAN), input); });
  };
  auto pushforward = [&](ValueRange arguments) { return run(push, arguments); };
  return toParts(arrays, buildCustomDerivative(arrays, toValues(values), toValues(inputs), pullback,
                                               isOnly(Mode::Reverse) ? RequestBody() : pushforward)
                             .getResults());
}

Formula withImplicitRules(const Variation &variation, Formula solution, Residual residual,
                          Correction correct) {
  if (variation.modes.empty())
    return solution;
  ArrayBuilder &arrays = *solution.arrays;
  Parts parameters = toParts(arrays, variation.varying);
  auto asRule = [&](auto build) {
    return [&, build](const Parts &results, const Parts &seeds) {
      auto at = [&](const Parts &own) { return Parts{residual(own, results[0])}; };
      Parts images;
      auto run = [&] { images = build(results[0], at, seeds); };
      variation.modes.size() == 1 ? buildOutermost(arrays, run) : run();
      return images;
    };
  };
  auto pull = asRule([&](Formula x, PartsFunction at, const Parts &weights) {
    return pullBack(at, parameters, {correct(x, weights[0], /*isTransposed=*/true)});
  });
  auto push = asRule([&](Formula x, PartsFunction at, const Parts &tangents) {
    return Parts{correct(x, lift(at, {parameters, tangents})[1][0], /*isTransposed=*/false)};
  });
  return withRules({solution}, parameters, variation.modes, pull, push)[0];
}

Formula getMagnitude(const Parts &direction) {
  Parts sizes = mapParts([](Formula part) { return abs(toReal(part)); }, direction);
  Formula count = sizes[0].with(1.0);
  for (Formula size : sizes)
    count = count + sumAll(toReal(size > 0));
  Formula mean = sumParts(sizes) / count;
  return fixed(choose((mean > kTiny) & isFiniteNumber(mean), mean, 1));
}

namespace {
class Sensitivity {
public:
  Sensitivity(ArrayBuilder &arrays, Problem &problem, const Variation &variation)
      : arrays(arrays), problem(problem), variation(variation), sources(variation.findSources()) {}

  Formula build();

private:
  bool areColumnsCheap();
  /// `varied` has the inputs that the derivatives in `modes` will see, by block. Others are empty.
  Jet solve(const Jet &inputs, const Jet &varied, ArrayRef<Mode> modes);
  Jet solveByColumns(const Jet &inputs, const Jet &varied, ArrayRef<Mode> modes);
  Jet solveForward(const Jet &inputs, const Jet &varied, ArrayRef<Mode> modes);

  ArrayBuilder &arrays;
  Problem &problem;
  const Variation &variation;
  Variation::Sources sources;
};
} // namespace

/// Whether a column for each input costs less than a second solution would. In a batch it also
/// keeps the members in lanes, which tapes of different lengths do not.
bool Sensitivity::areColumnsCheap() {
  constexpr int64_t kLanes = 8;
  int64_t mostNumbers = variation.op->getParentOfType<BatchOp>() ? 1024 : 256;
  std::optional<int64_t> columns = countStatically(sources.values);
  std::optional<int64_t> states = problem.getStateSize();
  return columns && (*columns <= kLanes || (states && *columns * *states <= mostNumbers));
}

Formula Sensitivity::build() {
  ArrayRef<Mode> modes = variation.modes;
  if (modes != ArrayRef(Mode::Reverse) || areColumnsCheap()) {
    Jet inputs = {toParts(arrays, sources.values)};
    return solve(inputs, inputs, modes)[0][0];
  }
  Parts inputs = toParts(arrays, variation.varying);
  std::optional<std::pair<Formula, Problem::Pull>> solved;
  buildOutermost(arrays, [&] { solved = problem.solveForReverse(mapParts(fixed, inputs)); });
  auto pull = [&](const Parts &, const Parts &weights) {
    Formula size = getMagnitude(weights);
    Parts terms;
    buildOutermost(arrays, [&] { terms = solved->second(weights[0] / size); });
    return mapParts(
        [&](Formula term, Formula input) {
          return input.with(arrays.cast(size * toReal(term), getElementType(input)));
        },
        terms, inputs);
  };
  return withRules({solved->first}, inputs, modes, pull, {})[0];
}

Jet Sensitivity::solve(const Jet &inputs, const Jet &varied, ArrayRef<Mode> modes) {
  if (modes.empty()) {
    // On constants, so that no request around the loops takes their tests for ties.
    Jet results;
    buildOutermost(arrays, [&] {
      auto compute = [&](const Parts &values) { return variation.computeFrom(sources, values); };
      results =
          problem.solve(lift(compute, toJet(mapParts(fixed, flatten(inputs)), inputs.size())));
    });
    return results;
  }
  bool isForward = llvm::all_equal(modes) && modes[0] == Mode::Forward;
  bool isOneDirection = variation.modes.size() == 1 &&
                        !variation.op->getParentOfType<JacobianOp>() &&
                        !variation.op->getParentOfType<MatrixEntriesOp>();
  return isForward && (isOneDirection || !areColumnsCheap())
             ? solveForward(inputs, varied, modes)
             : solveByColumns(inputs, varied, modes);
}

/// A tangent for each input: the next of `seeds` if it is varied, and otherwise `makeZeros` of it.
static Jet placeSeeds(const Jet &inputs, const Jet &varied, ArrayRef<Formula> seeds,
                      function_ref<Formula(Formula)> makeZeros) {
  Jet tangents;
  for (auto [block, own] : llvm::zip_equal(inputs, varied)) {
    tangents.push_back(own.empty() ? mapParts(makeZeros, block)
                                   : Parts(seeds.take_front(own.size())));
    seeds = seeds.drop_front(own.size());
  }
  return tangents;
}

static Formula castLike(Formula x, Value like) {
  return x.with(x.arrays->cast(x, getElementType(like)));
}

Jet Sensitivity::solveForward(const Jet &inputs, const Jet &varied, ArrayRef<Mode> modes) {
  auto push = [&](const Parts &, const Parts &tangents) {
    Formula size = getMagnitude(tangents);
    Parts seeds = mapParts([&](Formula x) { return castLike(toReal(x) / size, x); }, tangents);
    Jet longer = inputs;
    longer.append(placeSeeds(inputs, varied, seeds, zerosLike));
    Jet more = varied;
    for (auto [own, block] : llvm::zip(varied, llvm::drop_begin(longer, inputs.size())))
      more.push_back(own.empty() ? own : block);
    Jet results = solve(longer, more, modes.drop_front());
    return scaleParts(size, flatten(ArrayRef(results).drop_front(inputs.size())));
  };
  Parts values = flatten(solve(inputs, varied, {}));
  return toJet(withRules(values, flatten(varied), modes, {}, push), inputs.size());
}

Jet Sensitivity::solveByColumns(const Jet &inputs, const Jet &varied, ArrayRef<Mode> modes) {
  Parts points = flatten(varied);
  // The absolute tolerance then holds for a relative change of a large parameter.
  Formula scales = fixed(greater(abs(joinParts(mapParts(toReal, points))), 1));
  Value count = arrays.dim(scales, 0);
  Value columns = count;
  // Whole vectors, unless the members of a batch will fill those.
  if (std::optional<int64_t> known = matchInteger(count);
      known && *known > 2 && !variation.op->getParentOfType<BatchOp>())
    columns = arrays.index(llvm::alignTo(*known, *known > 4 ? 8 : 4));
  auto addColumns = [&](Formula x) {
    return x.with(arrays.broadcast(arrays.expandDims(x, getRank(x)), getRank(x), columns));
  };
  auto makeZeros = [&](Formula x) { return addColumns(zerosLike(x)); };
  Formula eye = scales.with(arrays.eye(count, columns, arrays.index(0), getElementType(scales)));
  Parts seeds = mapParts(
      castLike, splitLike(chain(eye, addColumns(scales)), mapParts(makeZeros, points), columns),
      points);

  Jet longer = inputs;
  longer.append(placeSeeds(inputs, varied, seeds, makeZeros));
  Jet more = varied;
  more.resize(longer.size());
  Jet results = solve(longer, more, modes.drop_front());
  Parts slopes = flatten(ArrayRef(results).drop_front(inputs.size()));
  results.truncate(inputs.size());

  auto pull = [&](const Parts &, const Parts &weights) {
    Formula total = scales.with(Value());
    for (auto [weight, slope] : llvm::zip(weights, slopes))
      total = total + sumAlong(chain(addColumns(weight), slope),
                               llvm::to_vector(llvm::seq<int64_t>(getRank(weight))));
    return mapParts(castLike, splitLike(sliceRows(total, {}, count) / scales, points), points);
  };
  auto push = [&](const Parts &, const Parts &tangents) {
    Formula direction = fit(joinParts(mapParts(toReal, tangents)) / scales, columns);
    return mapParts(
        [&](Formula slope) {
          return sumAlong(chain(slope, withBatchOf(direction, slope)), getRank(slope) - 1);
        },
        slopes);
  };
  return toJet(withRules(flatten(results), points, modes, pull, push), inputs.size());
}

Formula solveWithDerivatives(ArrayBuilder &arrays, Problem &problem, const Variation &variation) {
  return Sensitivity(arrays, problem, variation).build();
}

} // namespace tgraph
