// Where a matrix is sure to be zero. As everywhere, zero times anything counts as zero.

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"
#include "Structure.h"

namespace tgraph {

using enum Structure;

/// `shift` if each element of `value` is `shift` plus its position along this axis.
static std::optional<int64_t> getPositionShift(Value value, unsigned axisFromEnd) {
  Value line = getOperandOf<BroadcastOp>(value);
  int64_t axis = getRank(value) - 1 - axisFromEnd;
  if (!line || llvm::is_contained(value.getDefiningOp<BroadcastOp>().getAxes(), axis))
    return std::nullopt;
  auto shuffle = line.getDefiningOp<DimShuffleOp>();
  bool liesAlongAxis = shuffle ? getRank(shuffle.getInput()) == 1 && shuffle.getOrder()[axis] == 0
                               : getStaticSize(getShape(line)) == getShape(line)[axis];
  return liesAlongAxis ? getCountingStart(shuffle ? shuffle.getInput() : line) : std::nullopt;
}

/// Of a comparison between the row and the column, or of its negation.
static Structure getStructureOfComparison(Operation *op, bool isNegated) {
  for (bool rowFirst : {true, false}) {
    std::optional<int64_t> lhs = getPositionShift(op->getOperand(0), rowFirst);
    std::optional<int64_t> rhs = getPositionShift(op->getOperand(1), !rowFirst);
    if (!lhs || !rhs)
      continue;
    if (isa<EqOp>(op))
      return lhs == rhs && !isNegated ? Lower | Upper : None;
    // The comparison holds where the second position exceeds the first by at least this.
    int64_t lead = *lhs - *rhs + isa<LtOp>(op);
    if (isNegated ? lead <= 1 : lead >= 0)
      return rowFirst != isNegated ? Upper : Lower;
  }
  return None;
}

/// The comparison `c` if `op` is `1 - cast(c)`, and otherwise null.
static Operation *matchComplement(SubOp op) {
  Value mask = matchScalar(op.getLhs()) == 1 ? getOperandOf<CastOp>(op.getRhs()) : Value();
  return mask && isa_and_present<LeOp, LtOp>(mask.getDefiningOp()) ? mask.getDefiningOp() : nullptr;
}

static Structure getStructureOfConstant(Value constant) {
  std::optional<Numbers> numbers = readNumbers(constant);
  if (!numbers)
    return None;
  int64_t rows = getShape(constant).end()[-2];
  int64_t columns = getShape(constant).back();
  Structure structure = Lower | Upper;
  for (auto [offset, number] : llvm::enumerate(*numbers)) {
    int64_t row = static_cast<int64_t>(offset) / columns % rows;
    int64_t column = static_cast<int64_t>(offset) % columns;
    if (row != column && toDouble(getElementType(constant), number) != 0)
      structure = bitEnumClear(structure, column > row ? Lower : Upper);
  }
  return structure;
}

static Structure flip(Structure structure) {
  bool isOneSided = isTriangular(structure) && !isDiagonal(structure);
  return isOneSided ? structure ^ (Lower | Upper) : structure;
}

bool keepsMatrices(Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() != 1 || getRank(op->getOperand(0)) < 2 ||
      getRank(op->getResult(0)) < 2)
    return false;
  int64_t rowAxis = getRank(op->getOperand(0)) - 2;
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<AssumeOp, CheckOp, SpecifyShapeOp, ShapeCastOp, ShapeHintOp>([](auto) { return true; })
      .Case([&](BroadcastOp op) {
        return llvm::all_of(op.getAxes(), [&](int64_t axis) { return axis < rowAxis; });
      })
      .Case([&](DimShuffleOp op) {
        return op.getOrder().take_back(2).equals({rowAxis, rowAxis + 1});
      })
      .Case([&](SubtensorOp op) {
        Subscripts subscripts = op.getSubscripts();
        return subscripts[rowAxis].isWhole() && subscripts.back().isWhole();
      })
      .Case([&](GatherOp op) { return std::ssize(op.getIndices()) <= rowAxis; })
      .Case([&](ReshapeOp op) {
        return isExtentOf(op.getExtents().back(), op.getInput(), rowAxis + 1) &&
               isExtentOf(op.getExtents().drop_back().back(), op.getInput(), rowAxis);
      })
      .Default(false);
}

bool variesFreely(Value matrices) {
  auto argument = dyn_cast<BlockArgument>(Viewed(matrices).getSource());
  return argument && isa<JvpOp, VjpOp, JacobianOp>(argument.getOwner()->getParentOp());
}

bool isUniformInMatrices(Value value) {
  Value source = getOperandOf<BroadcastOp>(value);
  return getRank(value) == 0 || (source && getShape(source).take_back(2).equals({1, 1}));
}

/// Whether `op` takes the same rows as columns, in their order, as `m[k:, k:]` does.
static bool takesDiagonalBlock(SubtensorOp op) {
  Subscripts subscripts = op.getSubscripts();
  const Subscript &rows = subscripts.end()[-2];
  // Bounds from the end would differ on a matrix that is not square.
  return !rows.index && !subscripts.back().index && rows.start == subscripts.back().start &&
         !rows.step && !subscripts.back().step && (!rows.start || isKnownNonNegative(rows.start));
}

bool areOnDiagonal(ValueRange indices) {
  return indices.size() == 2 && indices[0] == indices[1] && getRank(indices[0]) == 1 &&
         getCountingStart(indices[0]) == 0;
}

bool writesTopLeftCorner(IncSubtensorOp op) {
  return getRank(op.getValue()) == 2 && llvm::all_of(op.getSubscripts(), [](const Subscript &axis) {
           return axis == Subscript::slice({}, axis.stop);
         });
}

/// One step of the analysis. `known` gives the structure of earlier values.
static Structure infer(Value value, function_ref<Structure(Value)> known) {
  if (isZeros(value) || (getRank(value) >= 2 && getShape(value).take_back(2).equals({1, 1})))
    return Lower | Upper;
  if (getRank(value) < 2)
    return None;
  Operation *op = value.getDefiningOp();
  if (!op) {
    // A row of a sequence, and not a carry, which changes.
    Value source = getShapeSource(value);
    return source && getRank(source) > getRank(value) ? known(source) : None;
  }
  auto zerosOf = [&](Value operand) { return known(operand) & (Lower | Upper); };
  auto zerosOfAll = [&](ValueRange operands) {
    Structure shared = Lower | Upper;
    for (Value operand : operands)
      shared = shared == None ? None : shared & zerosOf(operand);
    return shared;
  };
  if (auto promise = dyn_cast<AssumeOp>(op))
    return promise.getStructure() | known(promise.getInput());
  if (keepsMatrices(op))
    return known(op->getOperand(0));
  int64_t rowAxis = getRank(value) - 2;
  return llvm::TypeSwitch<Operation *, Structure>(op)
      .Case([&](ConstantOp) { return getStructureOfConstant(value); })
      .Case([&](DimShuffleOp op) {
        int64_t last = static_cast<int64_t>(getRank(op.getInput())) - 1;
        return last > 0 && op.getOrder().take_back(2).equals({last, last - 1})
                   ? flip(known(op.getInput()))
                   : None;
      })
      .Case([&](SubtensorOp op) { return takesDiagonalBlock(op) ? zerosOf(op.getInput()) : None; })
      .Case([&](JoinOp op) {
        return std::cmp_less(op.getAxis(), rowAxis) ? zerosOfAll(op.getInputs()) : None;
      })
      .Case([&](ReduceOp op) {
        return op.getCombiner() == Combiner::Add &&
                       llvm::all_of(op.getAxes(),
                                    [&](int64_t axis) { return axis < getRank(op.getInput()) - 2; })
                   ? zerosOf(op.getInput())
                   : None;
      })
      .Case([&](IfElseOp op) {
        unsigned position = cast<OpResult>(value).getResultNumber();
        return zerosOfAll(
            {op.getYield(0).getOperand(position), op.getYield(1).getOperand(position)});
      })
      .Case([&](PowOp op) { return matchScalar(op.getRhs()) > 0 ? zerosOf(op.getLhs()) : None; })
      .Case<CastOp, NegOp, AbsOp, SqrtOp, DivOp>(
          [&](Operation *op) { return zerosOf(op->getOperand(0)); })
      .Case([&](SubOp op) {
        Operation *comparison = matchComplement(op);
        return comparison ? getStructureOfComparison(comparison, /*isNegated=*/true)
                          : zerosOfAll(op.getOperands());
      })
      .Case<AddOp, DotOp>([&](Operation *op) { return zerosOfAll(op->getOperands()); })
      .Case([&](SelectOp op) {
        return zerosOfAll({op.getOnTrue(), op.getOnFalse()}) |
               (isZeros(op.getOnFalse()) ? zerosOf(op.getCondition()) : None);
      })
      .Case([&](MulOp op) {
        Structure any = None;
        for (Value factor : op.getInputs())
          any = any | zerosOf(factor);
        return any;
      })
      .Case<EqOp, LeOp, LtOp>(
          [](Operation *op) { return getStructureOfComparison(op, /*isNegated=*/false); })
      .Case([&](ScatterOp op) {
        return rowAxis == 0 && areOnDiagonal(op.getIndices()) ? zerosOf(op.getInput()) : None;
      })
      .Case([&](IncSubtensorOp op) {
        return writesTopLeftCorner(op) ? zerosOfAll({op.getInput(), op.getValue()}) : None;
      })
      .Case([](CholeskyOp) { return Lower; })
      .Case([&](TriangularSolveOp op) {
        return zerosOf(op.getRhs()) & (op.getLower() ? Lower : Upper);
      })
      .Default(None);
}

/// How many values a rule reads. Half is enough for what `recordStructures` has seen, and the rest
/// is for the ops that rules have added since.
static constexpr int kMaxValuesRead = 48;

static Structure inferNearby(Value value, int &budget) {
  return budget-- > 0 ? infer(value, [&](Value earlier) { return inferNearby(earlier, budget); })
                      : None;
}

Structure getStructure(Value matrices) {
  int budget = kMaxValuesRead;
  return inferNearby(matrices, budget);
}

void recordStructures(Operation *root) {
  DenseMap<Value, Structure> structures;
  auto lookUp = [&](Value value) {
    // Arguments have no op to be visited at.
    return isa<BlockArgument>(value) || getRank(value) < 2 ? getStructure(value)
                                                           : structures.lookup(value);
  };
  root->walk([&](Operation *op) {
    for (Value result : op->getResults()) {
      Structure structure = getRank(result) < 2 ? None : infer(result, lookUp);
      if (structure == None)
        continue;
      structures[result] = structure;
      if (int budget = kMaxValuesRead / 2; inferNearby(result, budget) == structure)
        continue;
      OpBuilder builder(op->getNextNode());
      auto promise = AssumeOp::create(builder, op->getLoc(), result.getType(), result, structure);
      result.replaceAllUsesExcept(promise, promise);
      structures[promise] = structure;
    }
  });
}

} // namespace tgraph
