// Where a matrix is sure to be zero. As everywhere, zero times anything counts as zero.

#include "../Canonicalize/Families.h"
#include "../Support/Algebra.h"
#include "Structure.h"

namespace tgraph {

using enum Structure;

Value getTransposed(Value value) {
  auto shuffle = value.getDefiningOp<DimShuffleOp>();
  if (!shuffle || getRank(value) < 2)
    return {};
  auto order = llvm::to_vector(shuffle.getOrder());
  std::swap(order.end()[-2], order.back());
  return llvm::equal(order, llvm::seq<int64_t>(getRank(shuffle.getInput()))) ? shuffle.getInput()
                                                                             : Value();
}

/// Whether `vector` is 0, 1, 2 and so on.
static bool isCounting(Value vector) {
  std::optional<Numbers> numbers = readNumbers(vector);
  if (!numbers || isFloat(vector))
    return vector.getDefiningOp<IotaOp>();
  return llvm::equal(llvm::map_range(*numbers, std::mem_fn(&Number::integer)),
                     llvm::seq(std::ssize(*numbers)));
}

/// Whether each element of `value` is its own position along this axis, counted from the last.
static bool isPosition(Value value, unsigned axisFromEnd) {
  Value line = getOperandOf<BroadcastOp>(value);
  auto shuffle = line ? line.getDefiningOp<DimShuffleOp>() : DimShuffleOp();
  int64_t axis = getRank(value) - 1 - axisFromEnd;
  if (!line || llvm::is_contained(value.getDefiningOp<BroadcastOp>().getAxes(), axis))
    return false;
  if (shuffle)
    return getRank(shuffle.getInput()) == 1 && shuffle.getOrder()[axis] == 0 &&
           isCounting(shuffle.getInput());
  return getStaticSize(getShape(line)) == getShape(line)[axis] && isCounting(line);
}

static Structure getStructureOfComparison(Operation *op) {
  Value lhs = op->getOperand(0);
  Value rhs = op->getOperand(1);
  bool rowFirst = isPosition(lhs, 1) && isPosition(rhs, 0);
  if (!rowFirst && !(isPosition(lhs, 0) && isPosition(rhs, 1)))
    return None;
  if (isa<EqOp>(op))
    return Lower | Upper;
  return rowFirst ? Upper : Lower;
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

static Structure analyse(Value value, int &budget) {
  if (isZeros(value) || (getRank(value) >= 2 && getShape(value).take_back(2).equals({1, 1})))
    return Lower | Upper;
  Operation *op = value.getDefiningOp();
  if (!op || getRank(value) < 2 || budget-- <= 0)
    return None;
  auto zerosOf = [&](Value operand) { return analyse(operand, budget) & (Lower | Upper); };
  auto zerosOfAll = [&](ValueRange operands) {
    Structure shared = Lower | Upper;
    for (Value operand : operands)
      shared = shared == None ? None : shared & zerosOf(operand);
    return shared;
  };
  if (Value transposed = getTransposed(value))
    return flip(analyse(transposed, budget));
  int64_t rowAxis = getRank(value) - 2;
  return llvm::TypeSwitch<Operation *, Structure>(op)
      .Case([&](ConstantOp) { return getStructureOfConstant(value); })
      .Case([&](AssumeOp op) { return op.getStructure() | analyse(op.getInput(), budget); })
      .Case<CheckOp, SpecifyShapeOp, ShapeCastOp>(
          [&](auto op) { return analyse(op.getInput(), budget); })
      .Case([&](BroadcastOp op) {
        return llvm::all_of(op.getAxes(), [&](int64_t axis) { return axis < rowAxis; })
                   ? analyse(op.getInput(), budget)
                   : None;
      })
      .Case([&](DimShuffleOp op) {
        int64_t last = static_cast<int64_t>(getRank(op.getInput())) - 1;
        return last > 0 && op.getOrder().take_back(2).equals({last - 1, last})
                   ? analyse(op.getInput(), budget)
                   : None;
      })
      .Case<CastOp, NegOp, AbsOp, SqrtOp, DivOp>(
          [&](Operation *op) { return zerosOf(op->getOperand(0)); })
      .Case<AddOp, SubOp, DotOp>([&](Operation *op) { return zerosOfAll(op->getOperands()); })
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
      .Case<EqOp, LeOp, LtOp>(getStructureOfComparison)
      .Case([&](ScatterOp op) {
        bool isOnDiagonal = rowAxis == 0 && op.getIndices().size() == 2 &&
                            llvm::all_equal(op.getIndices()) && isCounting(op.getIndices()[0]);
        return isOnDiagonal ? zerosOf(op.getInput()) : None;
      })
      .Case([&](RoutineOp op) { return op.getCallee() == "cholesky" ? Lower : None; })
      .Default(None);
}

Structure getStructure(Value matrices) {
  int budget = 24;
  return analyse(matrices, budget);
}

} // namespace tgraph
