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

/// `first` if `vector` is `first`, `first + 1` and so on.
static std::optional<int64_t> getCountingStart(Value vector) {
  if (vector.getDefiningOp<IotaOp>())
    return 0;
  if (auto shifted = vector.getDefiningOp<AddOp>(); shifted && shifted.getNumOperands() == 2) {
    // Larger shifts could wrap around.
    std::optional<int64_t> shift = matchInteger(shifted.getOperand(1));
    bool isSmall = shift && llvm::isInt<32>(*shift);
    return isSmall && shifted.getOperand(0).getDefiningOp<IotaOp>() ? shift : std::nullopt;
  }
  std::optional<Numbers> numbers = isFloat(vector) ? std::nullopt : readNumbers(vector);
  if (!numbers || numbers->empty() || !llvm::isInt<32>(numbers->front().integer))
    return std::nullopt;
  int64_t first = numbers->front().integer;
  return llvm::equal(llvm::map_range(*numbers, std::mem_fn(&Number::integer)),
                     llvm::seq(first, first + std::ssize(*numbers)))
             ? std::optional(first)
             : std::nullopt;
}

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
        bool isOnDiagonal = rowAxis == 0 && op.getIndices().size() == 2 &&
                            llvm::all_equal(op.getIndices()) &&
                            getCountingStart(op.getIndices()[0]) == 0;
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
