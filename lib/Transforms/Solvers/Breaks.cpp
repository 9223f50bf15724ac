#include "Breaks.h"

#include "Courses.h"
#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"

#include <numbers>

namespace tgraph {

Breaks::Breaks(const Variation &variation, bool isBounded)
    : variation(variation), isBounded(isBounded) {
  Block &body = variation.getBody();
  reads[body.getArgument(0)] = {.time = true};
  for (Value state : body.getArguments().drop_front())
    reads[state] = {.state = true, .isLine = false};
  spreadFacts(
      body, [&](Operation *op) { visit(op); },
      [&](Value from, BlockArgument to) { return pass(from, to); });
}

bool Breaks::pass(Value from, BlockArgument to) {
  Reads given = read(from);
  Reads &own = reads[to];
  Reads all = {own.time || given.time, own.state || given.state, own.parameter || given.parameter,
               /*isLine=*/false};
  bool isNews = all.time != own.time || all.state != own.state || all.parameter != own.parameter;
  own = all;
  return isNews;
}

Breaks::Reads Breaks::read(Value value) const {
  return reads.lookup_or(value, Reads{.parameter = variation.varies(value)});
}

/// Whether `op` starts again each time that a line in the time has gone on by a period.
bool Breaks::isCycle(Operation *op) const {
  bool hasPeriod = isa<ModOp, FloorDivOp>(op);
  if (!isBounded || !isOuter(op) ||
      !(hasPeriod || isa<FloorOp, CeilOp, TruncOp>(op) ||
        (isa<CastOp>(op) && !isFloat(op->getResult(0)))))
    return false;
  Reads line = read(op->getOperand(0));
  return getRank(op->getResult(0)) == 0 && line.time && line.isLine && !line.cycle &&
         (!hasPeriod || (read(op->getOperand(1)).isLine && !read(op->getOperand(1)).time));
}

/// An inner equation's reading jumps as it passes a dose.
void Breaks::visitJumps(OdeOp op) {
  Reads a = read(op.getTimes());
  Reads b = read(op.getJumps()[0]);
  Reads both{a.time || b.time, a.state || b.state, a.parameter || b.parameter};
  if (both.time || both.state)
    others[op] = both;
}

/// A pole becomes a jump where it is tamed, as in `tanh(1 / x)` and `x / abs(x)`.
void Breaks::visitPoles(Operation *op) {
  auto moves = [&](Value value) { return read(value).time || read(value).state; };
  bool hasPole = false;
  bool hasSize = isa<AbsOp, SqrtOp, ComplexUnaryOp>(op);
  for (Value input : op->getOperands()) {
    hasPole |= read(input).hasPole;
    hasSize |= read(input).hasSize;
  }
  bool isTamed =
      hasPole && isa<ElementOp>(op) && (!getExponents(op).empty() || !getMeetings(op).empty());
  hasPole |= isa<TanOp>(op) || (isa<DivOp>(op) && moves(op->getOperand(1)));
  if (isa<PowOp>(op) && moves(op->getOperand(0))) {
    double power = Viewed(op->getOperand(1)).getNumber().value_or(-0.5);
    hasPole |= power < 0;
    hasSize |= power != std::floor(power);
  }
  isTamed |= isa<DivOp, MulOp>(op) && hasPole && hasSize;
  if (isTamed)
    others[op] = read(op->getResult(0));
  for (Value result : op->getResults()) {
    reads[result].hasPole = hasPole && (!isTamed || isa<DivOp, MulOp, MaximumOp, MinimumOp>(op));
    reads[result].hasSize = hasSize && !isTamed;
  }
}

void Breaks::visit(Operation *op) {
  // An inner solver smooths the steps of its function, or else complains of them itself.
  if (op->getParentWithTrait<Solver>() != variation.op)
    return;
  if (auto ode = dyn_cast<OdeOp>(op); ode && !ode.getJumps().empty())
    visitJumps(ode);
  Reads all{.isLine = isOuter(op)};
  size_t timed = 0;
  for (Value input : getAllInputs(op)) {
    Reads own = read(input);
    bool isAlike = !own.time || timed++ == 0 || own.cycle == all.cycle;
    all = {all.time || own.time, all.state || own.state, all.parameter || own.parameter,
           all.isLine && own.isLine && isAlike, own.time ? own.cycle : all.cycle};
  }
  bool areLines = all.isLine;
  if (isCycle(op)) {
    foreseen.push_back({{}, {}, op});
    foreseenOps.insert(op);
    isAnyVarying |= all.parameter;
    reads[op->getResult(0)] = {true, false, all.parameter, isa<ModOp>(op), op};
    return;
  }
  if (all.time)
    all.isLine &= isa<AddOp, SubOp, NegOp, AllocOp>(op) || arrangesAxes(op) ||
                  (isa<MulOp>(op) && timed == 1) ||
                  (isa<DivOp>(op) && !read(op->getOperand(1)).time);
  else
    all.isLine &= isa<ElementOp, ConstantOp, AllocOp>(op) || arrangesAxes(op);
  for (Value result : op->getResults())
    reads[result] = isa<DimOp, ShapeOp>(op) ? Reads{.isLine = false} : all;

  if (!all.time && !all.state)
    return;
  visitPoles(op);
  if (!canJump(op) && !canKink(op))
    return;
  if (auto meetings = getMeetings(op); areLines && !meetings.empty()) {
    for (auto [left, right] : meetings)
      foreseen.push_back({left, right, all.cycle});
    foreseenOps.insert(op);
    isAnyVarying |= all.parameter;
  } else if (canJump(op) || countDerivatives(op) > 1) {
    others[op] = all;
  }
}

/// The times from `from` to `to` at which a line is one of `phases`, plus some whole periods.
static Formula repeatBreaks(Formula phases, Formula period, Formula offset, Formula slope,
                            Formula from, Formula to) {
  // More would take more steps than anyone allows.
  constexpr double kMaxCycles = 1e7;
  ArrayBuilder &arrays = *phases.arrays;
  auto count = [&](Formula time) {
    return fixed(apply<FloorOp>((offset + slope * time) / period));
  };
  Formula first = lesser(count(from), count(to));
  Formula cycles = abs(count(to) - count(from)) + 2;
  Value length = arrays.cast(choose(cycles < kMaxCycles, cycles, 0), arrays.builder.getI64Type());
  Formula starts = (toReal(first.with(arrays.iota(length))) + first) * period - offset;
  Formula flat = joinParts({phases});
  Value grid = arrays.alloc(first, {length, arrays.dim(flat, 0)});
  Formula all = asColumns(starts, grid) + asRows(flat, grid);
  return choose(isEqual(slope, 0), -INFINITY, all / choose(isEqual(slope, 0), 1, slope));
}

Formula Breaks::buildTimes(ArrayBuilder &arrays, const Parts &parameters, Formula from,
                           Formula to) const {
  // A line is known from its value at time 0, and from what its slope makes of a time of 1.
  IRMapping offsets = variation.bind(parameters);
  IRMapping slopes;
  Block &body = variation.getBody();
  offsets.map(body.getArgument(0), makeReal(arrays, 0).value);
  slopes.map(body.getArgument(0), makeReal(arrays, 1).value);
  auto getOffset = [&](Value value) {
    return Formula(arrays, value ? offsets.lookupOrDefault(value) : value);
  };
  auto getSlope = [&](Value value) { return Formula(arrays, slopes.lookupOrNull(value)); };
  for (Operation &op : body.without_terminator()) {
    if (op.getNumResults() != 1 || !read(op.getResult(0)).isLine)
      continue;
    if (read(op.getResult(0)).cycle == &op) {
      offsets.map(op.getResult(0), makeReal(arrays, 0).value);
      slopes.map(op.getResult(0), makeReal(arrays, 1).value);
      continue;
    }
    refineTypes(arrays.builder, arrays.builder.clone(op, offsets));
    if (!read(op.getResult(0)).time)
      continue;
    IRMapping operands;
    for (Value operand : op.getOperands()) {
      Formula other = isa<AddOp, SubOp>(op) ? zerosLike(getOffset(operand)) : getOffset(operand);
      operands.map(operand, (getSlope(operand) ? getSlope(operand) : other).value);
    }
    slopes.map(op.getResult(0), arrays.builder.clone(op, operands)->getResult(0));
  }
  Parts times;
  for (auto [left, right, cycle] : foreseen) {
    Formula time = makeReal(arrays, 0);
    if (Formula slope = getSlope(left) - getSlope(right)) {
      Formula isFlat = isEqual(slope, 0);
      time = choose(isFlat, -INFINITY,
                    (getOffset(right) - getOffset(left)) / choose(isFlat, 1, slope));
    }
    if (cycle) {
      Value line = cycle->getOperand(0);
      Formula period =
          cycle->getNumOperands() > 1 ? abs(getOffset(cycle->getOperand(1))) : time.with(1.0);
      time = repeatBreaks(time, period, getOffset(line), getSlope(line), from, to);
    }
    times.push_back(time);
  }
  return joinParts(times);
}

SmallVector<Operation *> Breaks::getWatched(bool isTimeVarying) const {
  return llvm::filter_to_vector(llvm::make_first_range(others), [&](Operation *op) {
    Reads own = others.lookup(op);
    return !variation.modes.empty() && (own.state || own.parameter || isTimeVarying);
  });
}

bool Breaks::mayBeStairs(bool isTimeVarying) const {
  Courses courses(variation.getBody());
  return llvm::any_of(getWatched(isTimeVarying), [&](Operation *op) {
    auto loop = op->getParentOfType<ScanOp>();
    return isRounding(op) || isa<CastOp, ModOp>(op) || (loop && variation.op->isAncestor(loop)) ||
           courses.get(op->getOperands()).followsJump;
  });
}

static bool holdsPieces(Operation *op) { return op->getNumRegions() > 0 && !isa<OdeOp>(op); }

namespace {
/// Stands for pieces that may be any number, as those inside an op are.
struct Checksum {
  void addInside(Operation *owner, const DenseSet<Operation *> &watched, Copies &copies) {
    copies.enter(owner, {sum, count}, [&](Block &block) {
      for (Operation &op : block) {
        if (watched.contains(&op) && holdsPieces(&op))
          addInside(&op, watched, copies);
        else if (watched.contains(&op))
          llvm::for_each(getPieces(&op, copies), [&](Formula piece) { add(piece); });
      }
    });
  }

  /// Each element has a weight of its own, so that two changes do not cancel.
  void add(Formula piece) {
    Formula real = fixed(toReal(piece));
    sum = sum + sumAll(real * sqrt(getPositions(real) + count + std::numbers::pi));
    count = count + toReal(countElements(real));
  }

  Formula sum, count;
};
} // namespace

Parts Breaks::buildPieces(const Parts &parameters, const Parts &arguments,
                          bool isTimeVarying) const {
  Copies copies(*arguments[0].arrays, variation, parameters, 0.0,
                [&](double) { return arguments; });
  DenseSet<Operation *> watched;
  for (Operation *op : getWatched(isTimeVarying))
    for (; op != variation.op; op = op->getParentOp())
      watched.insert(op);

  Parts pieces;
  Formula zero = makeReal(copies.getArrays(), 0);
  for (Operation &op : variation.getBody()) {
    if (!watched.contains(&op))
      continue;
    Checksum checksum{zero, zero};
    if (holdsPieces(&op)) {
      checksum.addInside(&op, watched, copies);
    } else {
      for (Formula piece : getPieces(&op, copies)) {
        if (getStaticSize(getShape(piece)))
          pieces.push_back(piece);
        else
          checksum.add(piece);
      }
    }
    pieces.push_back(checksum.sum);
  }
  return pieces;
}

} // namespace tgraph
