#include "Reach.h"

#include "ComplexRules.h"
#include "Dialect/Utils/Views.h"
#include "Hazards.h"
#include "Models.h"

using namespace tgraph;

std::array<Formula, 2> CotangentReach::getParts(Value value) {
  return {Formula(tensors.arrays, uniform.lookup(value)),
          Formula(tensors.arrays, tensors.getCotangent(value))};
}

Formula CotangentReach::get(Value value) {
  auto [everywhere, rest] = getParts(value);
  if (everywhere && matchScalar(everywhere) > 0)
    return everywhere;
  return everywhere || rest ? everywhere + rest : rest.with(rest.arrays->number(0, value));
}

void CotangentReach::add(Value value, Formula weight) {
  if (!weight || !tensors.isActive(value) || !isFloat(value))
    return;
  weight.value = tensors.arrays.cast(weight, getElementType(value));
  Value &everywhere = uniform[value];
  if (everywhere && matchScalar(everywhere) > 0)
    return;
  if (getRank(weight) > 0)
    tensors.addCotangent(value, weight);
  else
    everywhere = everywhere && everywhere != weight.value && !(matchScalar(weight) > 0)
                     ? apply<MaximumOp>(weight.with(everywhere), weight)
                     : weight;
}

void CotangentReach::pullThroughDot(DotOp op, Formula weight) {
  ArrayBuilder &arrays = tensors.arrays;
  for (unsigned side : {0, 1}) {
    Value own = op->getOperand(side);
    Formula other = weight.with(op->getOperand(1 - side));
    if (!tensors.isActive(own))
      continue;
    bool isRough = hasHazard(op, 1 - side, Hazard::AfterPole);
    if (isRough && getRank(weight) == 0) {
      add(own, weight);
      continue;
    }
    Formula links =
        isRough ? other.with(arrays.fillLike(other.with(1.0), other)) : apply<AbsOp>(other);
    if (getRank(weight) > 0) {
      add(own, side == 0 ? matmul(weight, transposed(links)) : matmul(transposed(links), weight));
      continue;
    }
    int64_t free = getRank(other) - 1 - side;
    Formula totals = sumAlong(links, free);
    add(own, chain(weight, side == 0 ? asRows(totals, own) : asColumns(totals, own)));
  }
}

void CotangentReach::pullThroughAny(Operation *op) {
  Formula total(tensors.arrays, {});
  for (Value result : op->getResults())
    if (isFloat(result))
      for (Formula part : getParts(result))
        total = total + part.map([&](Value weight) {
          return tensors.arrays.cast(
              sumAlong(part, llvm::to_vector(llvm::seq<int64_t>(getRank(weight)))),
              tensors.arrays.builder.getF64Type());
        });
  for (Value source : llvm::concat<Value>(llvm::to_vector(op->getOperands()), getCaptures(op)))
    add(source, total);
}

static bool readsAllElements(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<IncSubtensorOp, ScatterOp>([](auto write) { return write.getUpdate() == Update::Add; })
      .Default(!isa<SubtensorOp, GatherOp>(op));
}

/// The axes along which an op mixes elements, if it keeps the others apart.
static std::optional<ArrayRef<int64_t>> getMixedAxes(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<ArrayRef<int64_t>>>(op)
      .Case<ReduceOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>([](auto own) { return own.getAxes(); })
      .Default(std::nullopt);
}

void CotangentReach::pull(Operation *op) {
  Value result = op->getResult(0);
  if (isComplexFunction(op)) {
    Formula weight = get(result) + get(op->getResult(1));
    for (Value part : op->getOperands())
      add(part, weight);
    return;
  }
  if (op->getNumResults() > 1 || !isFloat(result))
    return pullThroughAny(op);
  auto [everywhere, rest] = getParts(result);
  if (isRearrangement(op)) {
    if (readsAllElements(op) && everywhere) {
      for (Value operand : op->getOperands())
        add(operand, everywhere);
    } else if (everywhere) {
      tensors.addCotangent(result, everywhere);
    }
    if (tensors.getCotangent(result))
      cast<DifferentiableOp>(op).pullBack(tensors);
    return;
  }

  Formula weight = get(result);
  if (Value model = getModel(op))
    return add(model, weight);
  if (auto dot = dyn_cast<DotOp>(op))
    return pullThroughDot(dot, weight);
  if (isa<ElementOp>(op))
    return pullThroughElements(op, weight);
  std::optional<ArrayRef<int64_t>> axes = getMixedAxes(op);
  if (!axes)
    return pullThroughAny(op);
  Formula input = weight.with(op->getOperand(0));
  if (getRank(weight) == getRank(input))
    weight = sumAlong(weight, *axes);
  weight = spreadAlong(weight, *axes, input);
  if (auto reduce = dyn_cast<ReduceOp>(op); reduce && reduce.getCombiner() != Combiner::Mul)
    weight = keepWhere(apply<EqOp>(input, spreadAlong(input.with(result), *axes, input)), weight);
  if (hasHazard(op, 0, Hazard::FlatAtInfinity) && !isa<LogSoftmaxOp>(op))
    weight = dropWhere(isa<LogSumExpOp>(op) ? apply<EqOp>(input, -INFINITY) : apply<IsInfOp>(input),
                       weight);
  add(input, weight);
}
