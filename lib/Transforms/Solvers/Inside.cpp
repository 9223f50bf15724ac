#include "Inside.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tgraph {

SmallVector<Block *, 2> getInnerBlocks(Operation *op) {
  if (!isa<ScanOp, IfElseOp, BatchOp, JvpOp, VjpOp, JacobianOp>(op) && !op->hasTrait<Solver>())
    return {};
  return llvm::map_to_vector<2>(op->getRegions(), [](Region &region) { return &region.front(); });
}

void spreadFacts(Block &block, function_ref<void(Operation *)> visit,
                 function_ref<bool(Value, BlockArgument)> pass) {
  auto passAll = [&](ValueRange values, Block::BlockArgListType arguments) {
    bool isNews = false;
    for (auto [value, argument] : llvm::zip(values, arguments))
      isNews |= pass(value, argument);
    return isNews;
  };
  for (Operation &op : block.without_terminator()) {
    if (op.hasTrait<Solver>()) {
      // Where it runs its body depends on all that its result does.
      visit(&op);
      Block &body = op.getRegion(0).front();
      passAll(Values(body.getNumArguments(), op.getResult(0)), body.getArguments());
      spreadFacts(body, visit, pass);
      continue;
    }
    for (Block *inner : getInnerBlocks(&op)) {
      auto loop = dyn_cast<ScanOp>(op);
      // The operands line up with the arguments, if a loop's steps stand for its index.
      passAll(op.getOperands(), inner->getArguments());
      spreadFacts(*inner, visit, pass);
      while (loop && passAll(loop.getNext().getCarries(), loop.getCarryArgs()))
        spreadFacts(*inner, visit, pass);
    }
    visit(&op);
  }
}

Copies::Copies(ArrayBuilder &arrays, const Variation &variation, const Parts &parameters,
               ArrayRef<double> shares, function_ref<Parts(double)> getArguments)
    : arrays(arrays) {
  for (double share : shares)
    variation.call(parameters, getArguments(share),
                   &points.emplace_back(IRMapping(), share).values);
}

const Copies::Point &Copies::findEnd(bool isLast) const {
  return isLast ? *llvm::find_if(points, [](const Point &point) { return point.share == 1; })
                : points.front();
}

void Copies::addTwins() {
  for (const Point &end : {findEnd(/*isLast=*/false), findEnd(/*isLast=*/true)})
    points.push_back({end.values, end.share, /*isTwin=*/true});
}

Copies Copies::getEnd(bool isLast) const {
  Copies one(arrays);
  one.points.push_back(findEnd(isLast));
  return one;
}

Formula Copies::get(size_t point, Value value) const {
  return {arrays, value ? points[point].values.lookupOrDefault(value) : value};
}

Formula Copies::fold(Value value, Formula (*combine)(Formula, Formula)) const {
  Formula all = get(0, value);
  for (size_t point : llvm::seq<size_t>(1, points.size()))
    all = combine(all, get(point, value));
  return all;
}

Formula Copies::partWays(IfElseOp op) const {
  return fold(op.getCondition(), operator|) & ~fold(op.getCondition(), operator&);
}

Formula Copies::countRows(Value stack) const {
  Formula rows = makeCount(arrays, INT64_MAX);
  for (size_t point : llvm::seq(points.size()))
    rows = lesser(rows, rows.with(arrays.dim(get(point, stack), 0)));
  return rows;
}

void Copies::run(Block &block) {
  for (Point &point : points) {
    for (Operation &op : block.without_terminator()) {
      // Otherwise the clone would take the arguments of an earlier one for its own.
      op.walk([&](Block *inner) {
        for (Value argument : inner->getArguments())
          point.values.erase(argument);
      });
      refineTypes(arrays.builder, arrays.builder.clone(op, point.values));
    }
  }
}

void Copies::bindRows(ValueRange arguments, ValueRange stacks, Formula position) {
  for (auto [point, own] : llvm::enumerate(points))
    for (auto [argument, stack] : llvm::zip(arguments, stacks))
      own.values.map(argument, readRow(get(point, stack), position).value);
}

Formula Copies::hasSettled(ScanOp loop) const {
  Formula any = makeFlag(arrays, false);
  for (auto [carry, next] : llvm::zip(loop.getCarryArgs(), loop.getNext().getCarries())) {
    if (!isIterate(carry))
      continue;
    Formula size = sumAll(abs(get(0, next)));
    // A loop's tolerance may be relative or absolute.
    any = any | abs(size - sumAll(abs(get(0, carry)))) <= 1e-3 * size + 1e-5;
  }
  return any;
}

Formula Copies::enterLoop(ScanOp loop, Variables variables, Inspector inspect) {
  Formula steps = fold(loop.getSteps(), lesser);
  Formula isCutShort = steps < fold(loop.getSteps(), greater);
  variables.add(isCutShort);
  SmallVector<Parts> carries(points.size());
  SmallVector<Type> resizableTypes;
  for (auto [point, own] : llvm::enumerate(carries)) {
    for (auto [start, carry, isResizable] :
         llvm::zip(loop.getInits(), loop.getCarryArgs(), loop.getResizable())) {
      own.push_back(get(point, start));
      resizableTypes.push_back(isResizable ? carry.getType() : Type());
    }
    variables.add(own);
  }
  auto takeStep = [&](Formula step) {
    bindRows(loop.getSequenceArgs(), loop.getSequences(), step);
    for (auto [own, values] : llvm::zip(points, carries)) {
      own.values.map(loop.getStepIndex(), step.value);
      // Each by another amount, since two of them may converge on each other.
      for (auto [position, carry, value] : llvm::enumerate(loop.getCarryArgs(), values))
        own.values.map(carry,
                       own.isTwin && isIterate(carry)
                           ? ((1 - 0x1p-26 * static_cast<double>(position + 1)) * value).value
                           : value.value);
    }
    run(*loop.getBody());
    inspect(*loop.getBody());
    for (auto [point, own] : llvm::enumerate(carries))
      for (auto [carry, next] : llvm::zip(own, loop.getNext().getCarries()))
        carry = get(point, next);
    Value until = loop.getNext().getUntil();
    if (!until)
      return step.with(until);
    Formula stops = fold(until, operator|);
    isCutShort = choose(stops, ~fold(until, operator&) & ~hasSettled(loop), isCutShort);
    return stops;
  };
  repeat(steps, variables, takeStep, /*rows=*/nullptr, resizableTypes);
  return isCutShort;
}

/// What a twin takes for a solver's solution.
static Formula nudge(Formula solution, Operation *op) {
  double atol = TypeSwitch<Operation *, double>(op)
                    .Case<RootOp, MinimizeOp, OdeOp>(
                        [](auto solver) { return solver.getAtol().convertToDouble(); })
                    .Default(0.0);
  return (1 - 0x1p-20) * solution + atol;
}

void Copies::enter(Operation *op, const Variables &variables, Inspector inspect) {
  auto visit = [&](Region &region) {
    run(region.front());
    inspect(region.front());
  };
  Region &first = op->getRegion(0);
  if (auto loop = dyn_cast<ScanOp>(op)) {
    enterLoop(loop, variables, inspect);
  } else if (auto fork = dyn_cast<IfElseOp>(op)) {
    branch(fold(fork.getCondition(), operator&), variables, [&] { visit(first); });
    branch(~fold(fork.getCondition(), operator|), variables, [&] { visit(fork.getElseRegion()); });
  } else if (isa<BatchOp>(op)) {
    repeat(countRows(op->getOperand(0)), variables, [&](Formula row) {
      bindRows(first.getArguments(), op->getOperands(), row);
      visit(first);
      return row.with(Value());
    });
  } else if (op->hasTrait<Solver>()) {
    for (auto [point, own] : llvm::enumerate(points)) {
      Formula solution = get(point, op->getResult(0));
      if (own.isTwin)
        solution = nudge(solution, op);
      own.values.map(first.getArgument(0), solution.value);
    }
    visit(first);
  } else {
    for (auto [point, own] : llvm::enumerate(points))
      for (auto [argument, input] : llvm::zip(first.getArguments(), op->getOperands()))
        own.values.map(argument, get(point, input).value);
    visit(first);
  }
}

static Formula getLastRow(Formula first, Formula rest) {
  ArrayBuilder &arrays = *first.arrays;
  Formula all = first.with(arrays.join({arrays.expandDims(first, 0), rest}, 0));
  return readRow(all, arrays.index(-1));
}

InnerRange Copies::getRange(size_t point, Operation *op) const {
  if (auto ode = dyn_cast<OdeOp>(op)) {
    Formula origin = get(point, ode.getOrigin());
    return {origin, getLastRow(origin, get(point, ode.getTimes()))};
  }
  auto integral = cast<IntegrateOp>(op);
  Formula a = get(point, integral.getLower());
  Formula b = get(point, integral.getUpper());
  return {lesser(a, b), greater(a, b)};
}

Formula InnerRange::getOrigin() const {
  return choose(apply<IsInfOp>(low), dropWhere(apply<IsInfOp>(high), high), low);
}

Formula InnerRange::getOriginPlace() const {
  return keepWhere(apply<IsInfOp>(low), 1 - 0.5 * toReal(apply<IsInfOp>(high)));
}

Formula InnerRange::locate(Formula place) const {
  constexpr double kReach = 100;
  place = clamp(place, 0x1p-46, 1 - 0x1p-46);
  Formula point = getOrigin() + choose(isFinite(), place * (high - low),
                                       apply<SinhOp>(kReach * (place - getOriginPlace())));
  auto margin = [](Formula end) { return keepWhere(isFiniteNumber(end), 2 * kEpsilon * abs(end)); };
  return clamp(point, low + margin(low), high - margin(high));
}

void Copies::runAtReading(OdeOp op, Formula reading) {
  Values stacks = {op.getTimes(), op.getPath()};
  bindRows(op.getBody()->getArguments(), stacks, reading);
  Value state = op.getBody()->getArgument(1);
  for (auto [point, own] : llvm::enumerate(points))
    if (own.isTwin)
      own.values.map(state, nudge(get(point, state), op).value);
  run(*op.getBody());
}

void Copies::runAlong(Operation *op, const Track &track) {
  Block &body = op->getRegion(0).front();
  for (auto [point, own] : llvm::enumerate(points)) {
    InnerRange range = getRange(point, op);
    auto [low, high] = range;
    Formula place = track.first + own.share * (track.last - track.first);
    if (own.isTwin) {
      Formula rounding = keepWhere(range.isFinite() & low < high,
                                   16 * kEpsilon * (abs(low) + abs(high)) / (high - low));
      Formula doubt = greater(track.doubt, rounding + 0x1p-30);
      place = place + choose(place < 0.5, doubt, -doubt);
    }
    own.values.map(body.getArgument(0), range.locate(place).value);
    if (auto ode = dyn_cast<OdeOp>(op)) {
      Formula start = get(point, ode.getStart());
      Formula end = getLastRow(start, get(point, ode.getPath()));
      own.values.map(body.getArgument(1), (start + place * (end - start)).value);
    }
  }
  run(body);
}

} // namespace tgraph
