#include "Crests.h"

namespace tgraph {

namespace {
struct Crest {
  Formula place, doubt;
  /// Which of the distances are about as low there as they get.
  Formula companions;
};

/// The omens in a solver's body whose crests are to be followed.
class Surfaces {
public:
  Surfaces(const Omens &omens, Block &body, function_ref<bool(const Omen &)> isChosen);

  bool empty() const { return direct.empty() && deeper.empty(); }
  /// How far each is from making a difference, as one vector.
  Formula measure(Copies one) const;

private:
  const Omens &omens;
  Block &body;
  /// Those in the body itself, and those in the blocks inside it.
  SmallVector<const Omen *> direct, deeper;
};

/// The distances at one end of a stretch, and at a place in a range.
using Measure = function_ref<Formula(bool isLast, Formula place)>;
} // namespace

Surfaces::Surfaces(const Omens &omens, Block &body, function_ref<bool(const Omen &)> isChosen)
    : omens(omens), body(body) {
  body.walk([&](Block *block) {
    if (!omens.areIn(*block))
      return;
    for (const Omen &omen : omens.get(*block))
      if (omen.hasCrest() && isChosen(omen))
        (block == &body ? direct : deeper).push_back(&omen);
  });
}

static Formula getDistance(const Omen &omen, const Copies &copies) {
  Formula sample = omen.sample(copies, 0);
  Formula size =
      omen.role == Omen::Role::LogDeterminant ? exp(clamp(sample, -700, 700)) : abs(sample);
  return choose(size >= 0, size + (omen.role == Omen::Role::Exponent ? kEdgeWidth : 0), INFINITY);
}

Formula Surfaces::measure(Copies one) const {
  // A block may run any number of times. The runs take turns at this many places in the vector.
  constexpr int64_t kTurns = 16;
  ArrayBuilder &arrays = one.getArrays();
  Formula hasVanished = omens.hasVanished(body, one, 0);
  Parts distances;
  for (const Omen *omen : direct) {
    Formula own = getDistance(*omen, one);
    if (omen->isPlainEdge())
      own = choose(hasVanished, INFINITY, own);
    distances.push_back(omens.courses.mayBeRagged() ? reduceAll(Combiner::Minimum, own) : own);
  }

  Parts nearest(deeper.size(),
                {arrays, arrays.alloc(makeReal(arrays, INFINITY), arrays.index(kTurns))});
  Parts runs(deeper.size(), makeCount(arrays, 0));
  auto descend = [&](auto &self, Block &block) -> void {
    if (!omens.areIn(block))
      return;
    for (auto [omen, least, count] : llvm::zip(deeper, nearest, runs)) {
      if (!llvm::is_contained(llvm::make_pointer_range(omens.get(block)), omen))
        continue;
      Formula isTurn =
          isEqual(count.with(arrays.iota(arrays.index(kTurns))), apply<ModOp>(count, kTurns));
      least = choose(isTurn, lesser(least, reduceAll(Combiner::Minimum, getDistance(*omen, one))),
                     least);
      count = count + 1;
    }
    for (Operation &inner : block)
      if (omens.areIn(&inner))
        enterAlongCrests(omens, &inner, one, {nearest, runs}, [&](Block &own) { self(self, own); });
  };
  descend(descend, body);
  distances.append(nearest);
  // A search needs one even if there are no data.
  distances.push_back(makeReal(arrays, INFINITY));
  return joinParts(distances);
}

/// Zooms in on where one of the distances is least, until it is level.
static Crest findCrest(function_ref<Formula(Formula place)> measure, Formula element,
                       Formula companions) {
  constexpr int64_t kPoints = 16;
  constexpr int64_t kZooms = 15;
  ArrayBuilder &arrays = *element.arrays;
  Formula positions = element.with(arrays.iota(arrays.index(kPoints)));
  Formula left = makeReal(arrays, 0);
  Formula width = makeReal(arrays, 1);
  Formula place = left;
  repeat(makeCount(arrays, kZooms), {left, width, place, companions}, [&](Formula zoom) {
    Formula spacing = (1.0 / (kPoints - 1)) * width;
    Formula grid = mapLastAxis({left + spacing * toReal(positions)},
                               [&](const Parts &own) { return Parts{measure(own[0])}; })[0];
    auto getColumn = [&](Formula position) {
      return grid.with(arrays.subtensor(grid, {Subscript(), Subscript::at(position)}));
    };
    Formula least = grid.with(arrays.reduce(Combiner::Minimum, grid, 1));
    Formula best =
        reduceAll(Combiner::Minimum, choose(readRow(grid, element) <= readRow(least, element),
                                            positions, kPoints - 1));
    Formula before = clamp(best - 1, 0, kPoints - 3);
    Formula rim = greater(getColumn(before), getColumn(before + 2));
    Formula isLevel = readRow(rim, element) <= 1.1 * readRow(least, element);
    companions = companions & getColumn(best) <= 2 * least &
                 (rim <= 4 * least | ~isLevel | zoom >= kZooms - 1);
    place = left + spacing * toReal(best);
    left = left + spacing * toReal(before);
    width = 2 * spacing;
    return isLevel;
  });
  return {place, width, companions};
}

/// The crest of the first of the `pending` distances. It strikes off all that this serves.
static Track findTrack(Measure measure, bool hasTwoEnds, Formula &pending) {
  ArrayBuilder &arrays = *pending.arrays;
  Formula count = pending.with(arrays.dim(pending, 0));
  Formula positions = pending.with(arrays.iota(count));
  Formula element = reduceAll(Combiner::Minimum, choose(pending, positions, count - 1));
  auto search = [&](bool isLast, Formula companions) {
    return findCrest([&](Formula place) { return measure(isLast, place); }, element, companions);
  };
  Crest first = search(/*isLast=*/false, pending);
  Crest last = first;
  if (hasTwoEnds) {
    last = search(/*isLast=*/true, first.companions);
    // A flat crest could be anywhere, and must not seem to move.
    Formula both = mapLastAxis({joinParts({first.place, last.place})}, [&](const Parts &own) {
      return Parts{readRow(measure(/*isLast=*/true, own[0]), element)};
    })[0];
    last.place = choose(readRow(both, arrays.index(0)) <= 1.2 * readRow(both, arrays.index(1)),
                        first.place, last.place);
  }
  pending = pending & ~last.companions & positions > element;
  return {first.place, last.place, greater(first.doubt, last.doubt)};
}

static Formula markAll(ArrayBuilder &arrays, Measure measure) {
  return isEqual(zerosLike(measure(/*isLast=*/false, makeReal(arrays, 0.5))), 0);
}

/// An omen of the inner variable alone matters only where the crest of another crosses it.
static bool mayMoveWithOuterSolver(const Omens &omens, Block &body, const Omen &omen) {
  SetVector<Value> sources(llvm::from_range, omen.inputs);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    if (!omens.courses.moves(source) || source == body.getArgument(0))
      continue;
    if (source.getParentBlock() != &body || isa<BlockArgument>(source))
      return true;
    sources.insert_range(getAllInputs(source.getDefiningOp()));
  }
  return false;
}

void enterAlongCrests(const Omens &omens, Operation *op, Copies &copies, const Variables &variables,
                      Copies::Inspector inspect) {
  if (!hasRange(op)) {
    copies.enter(op, variables, inspect);
    return;
  }
  ArrayBuilder &arrays = copies.getArrays();
  Block &body = op->getRegion(0).front();
  Surfaces surfaces(omens, body, [&](const Omen &omen) {
    return omen.isInterval || mayMoveWithOuterSolver(omens, body, omen);
  });
  auto measure = [&](bool isLast, Formula place) {
    Copies end = copies.getEnd(isLast);
    end.runAlong(op, {place, place, place});
    return surfaces.measure(std::move(end));
  };
  Formula pending = surfaces.empty() ? makeFlag(arrays, false) : markAll(arrays, measure);
  Formula originPlace = copies.getRange(0, op).getOriginPlace();
  Variables all = variables;
  all.add(pending);
  repeat(makeCount(arrays, INT64_MAX), all, [&](Formula step) {
    Formula end = choose(step > 0, toReal(originPlace < 1), originPlace);
    Track track{end, end, end.with(0.0)};
    if (!surfaces.empty())
      branch(step > 1, {track.first, track.last, track.doubt, pending},
             [&] { track = findTrack(measure, !copies.isSingle(), pending); });
    copies.runAlong(op, track);
    inspect(body);
    return step > 0 & ~anyOf(pending);
  });
  // The last reading is the end of the range.
  if (auto ode = dyn_cast<OdeOp>(op); ode && getShape(ode.getTimes())[0] != 1 && !copies.isSingle())
    repeat(greater(copies.countRows(ode.getTimes()) - 1, 0), variables, [&](Formula reading) {
      copies.runAtReading(ode, reading);
      inspect(body);
      return reading.with(Value());
    });
}

void visitTrains(const Omens &omens, Block &body, function_ref<Copies(Formula)> runAt,
                 const Variables &variables, function_ref<void(Formula)> visit) {
  Surfaces surfaces(omens, body, [&](const Omen &omen) { return omen.course.repeats; });
  if (surfaces.empty())
    return;
  ArrayBuilder &arrays = *variables[0]->arrays;
  auto measure = [&](bool, Formula place) { return surfaces.measure(runAt(place)); };
  Formula pending = markAll(arrays, measure);
  Variables all = variables;
  all.add(pending);
  repeat(makeCount(arrays, INT64_MAX), all, [&](Formula) {
    Track track = findTrack(measure, /*hasTwoEnds=*/false, pending);
    // The crest of a threshold is a jump, and the pulse is on one side of it.
    constexpr std::array kSides{0.0, -0x1p-36, 0x1p-36, -0x1p-24, 0x1p-24, -0x1p-12, 0x1p-12};
    repeat(makeCount(arrays, kSides.size()), variables, [&](Formula side) {
      visit(clamp(track.first + readRow(makeTable(arrays, kSides), side), 0, 1));
      return side.with(Value());
    });
    return ~anyOf(pending);
  });
}

} // namespace tgraph
