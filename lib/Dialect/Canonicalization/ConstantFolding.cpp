// Evaluates tensor ops on small constants. Element ops fold themselves.

#include "Dialect/Utils/Extents.h"
#include "Families.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace tgraph {

using Extents = SmallVector<int64_t>;

static bool isSmall(Value value) {
  return getStaticSize(getShape(value)).value_or(INT64_MAX) <= kMaxFoldedElements;
}

/// The elements of a constant, or of a small tensor filled with one.
static std::optional<Numbers> readElements(Value value) {
  Value fill = getSplat(value);
  std::optional<Numbers> numbers = isSmall(value) ? readNumbers(fill ? fill : value) : std::nullopt;
  if (numbers && fill)
    numbers->assign(ShapedType::getNumElements(getShape(value)), Number(numbers->front()));
  return numbers;
}

/// The offset of each element of a strided view, in C order.
static Extents getOffsets(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides, int64_t first = 0) {
  Extents offsets = {first};
  for (auto [extent, stride] : llvm::zip(shape, strides)) {
    Extents finer;
    for (int64_t offset : offsets)
      for (int64_t position : llvm::seq(extent))
        finer.push_back(offset + position * stride);
    offsets = std::move(finer);
  }
  return offsets;
}

static std::optional<Extents> getSlicedOffsets(Value input, ArrayRef<Subscript> subscripts) {
  Extents shape;
  Extents strides = computeStrides(getShape(input));
  int64_t first = 0;
  for (auto [subscript, extent, stride] : llvm::zip(subscripts, getShape(input), strides)) {
    std::optional<ConstantProgression> positions = resolveConstantSubscript(subscript, extent);
    if (!positions)
      return std::nullopt;
    shape.push_back(positions->count);
    first += positions->count > 0 ? positions->first * stride : 0;
    stride *= positions->count > 1 ? positions->step : 0;
  }
  return getOffsets(shape, strides, first);
}

/// Nothing if an index is not constant or is out of range.
static std::optional<Extents> getIndexedOffsets(Value input, ValueRange indices) {
  Extents strides = computeStrides(getShape(input));
  Extents starts;
  for (auto [index, extent, stride] : llvm::zip(indices, getShape(input), strides)) {
    std::optional<Numbers> positions = readElements(index);
    if (!positions)
      return std::nullopt;
    starts.resize(positions->size());
    for (auto [start, position] : llvm::zip(starts, *positions)) {
      if (position.integer < -extent || position.integer >= extent)
        return std::nullopt;
      start += stride * (position.integer < 0 ? position.integer + extent : position.integer);
    }
  }
  int64_t rowLength = strides[indices.size() - 1];
  if (std::ssize(starts) * rowLength > kMaxFoldedElements)
    return std::nullopt;
  Extents offsets;
  for (int64_t start : starts)
    llvm::append_range(offsets, llvm::seq(start, start + rowLength));
  return offsets;
}

/// Which elements of its first operand `op` reads or writes.
static std::optional<Extents> getTouchedOffsets(Operation *op) {
  Value input = op->getOperand(0);
  return llvm::TypeSwitch<Operation *, std::optional<Extents>>(op)
      .Case<SubtensorOp, IncSubtensorOp>(
          [&](auto op) { return getSlicedOffsets(input, op.getSubscripts()); })
      .Case<GatherOp, ScatterOp>([&](auto op) { return getIndexedOffsets(input, op.getIndices()); })
      .Case([&](DimShuffleOp op) {
        Extents strides = computeStrides(getShape(input));
        return getOffsets(getShape(op.getType()),
                          llvm::map_to_vector(op.getOrder(), [&](int64_t axis) {
                            return axis == DimShuffleOp::kNewAxis ? 0 : strides[axis];
                          }));
      })
      .Case([&](ReshapeOp) { return getOffsets(ShapedType::getNumElements(getShape(input)), 1); });
}

static Value materialize(Operation *op, ArrayBuilder &arrays, ArrayRef<Number> numbers) {
  Type type = op->getResultTypes()[0];
  if (getStaticSize(getShape(type)) != std::ssize(numbers))
    return {};
  return arrays.constant(
      makeConstantAttr(getArrayType(getShape(type), getElementType(type)), numbers));
}

static Number combine(Combiner combiner, Type type, Number a, Number b) {
  return *evaluateElementOp(OperationName(getCombinerOpName(combiner), type.getContext()), {a, b},
                            type, type);
}

static Value foldRead(Operation *op, ArrayBuilder &arrays) {
  std::optional<Numbers> input =
      isSmall(op->getResult(0)) ? readNumbers(op->getOperand(0)) : std::nullopt;
  std::optional<Extents> offsets = input ? getTouchedOffsets(op) : std::nullopt;
  if (!input || !offsets || !isSureToSucceed(op))
    return {};
  return materialize(op, arrays,
                     llvm::map_to_vector(*offsets, [&](int64_t at) { return (*input)[at]; }));
}

template <typename Op>
static Value foldWrite(Op op, ArrayBuilder &arrays) {
  std::optional<Numbers> values = readElements(op.getValue());
  std::optional<Numbers> result = values ? readElements(op.getInput()) : std::nullopt;
  std::optional<Extents> offsets = result ? getTouchedOffsets(op) : std::nullopt;
  if (!values || !result || !offsets || !isSureToSucceed(op))
    return {};
  for (auto [position, offset] : llvm::enumerate(*offsets)) {
    Number value = (*values)[getRank(op.getValue()) ? position : 0];
    Number &target = (*result)[offset];
    target = op.getUpdate() == Update::Set
                 ? value
                 : combine(Combiner::Add, getElementType(op.getType()), target, value);
  }
  return materialize(op, arrays, *result);
}

static Value foldReduce(ReduceOp op, ArrayBuilder &arrays) {
  std::optional<Numbers> input = isSmall(op) ? readNumbers(op.getInput()) : std::nullopt;
  if (!input)
    return {};
  Type type = getElementType(op.getType());
  Extents strides = computeStrides(getShape(op.getType()));
  for (int64_t axis : op.getAxes())
    strides.insert(strides.begin() + axis, 0);
  Numbers result(ShapedType::getNumElements(getShape(op.getType())),
                 getIdentity(op.getCombiner(), type));
  for (auto [offset, number] : llvm::zip(getOffsets(getShape(op.getInput()), strides), *input))
    result[offset] = combine(op.getCombiner(), type, result[offset], number);
  return materialize(op, arrays, result);
}

/// make_vector, and join along the first axis.
static Value foldConcatenation(Operation *op, ArrayBuilder &arrays) {
  if (!isSmall(op->getResult(0)) || (isa<JoinOp>(op) && cast<JoinOp>(op).getAxis() != 0))
    return {};
  Numbers result;
  for (Value operand : op->getOperands()) {
    std::optional<Numbers> part = readElements(operand);
    if (!part)
      return {};
    result.append(*part);
  }
  return materialize(op, arrays, result);
}

static Value foldIota(IotaOp op, ArrayBuilder &arrays) {
  if (!isSmall(op) || !isSureToSucceed(op))
    return {};
  return materialize(op, arrays,
                     llvm::map_to_vector(llvm::seq(getShape(op.getType())[0]),
                                         [](int64_t k) { return Number{k}; }));
}

/// Folds an element op whose operands are constants, broadcast or not. A broadcast alone stays, as
/// it costs no memory.
static Value foldBroadcastOperands(ElementOp op, ArrayBuilder &arrays) {
  auto getSource = [](Value operand) {
    auto broadcast = operand.getDefiningOp<BroadcastOp>();
    return broadcast && isSureToSucceed(broadcast) ? broadcast.getInput() : operand;
  };
  auto isConstant = [&](Value operand) {
    return isSmall(operand) && getSource(operand).getDefiningOp<ConstantOp>();
  };
  if (getRank(op->getResult(0)) == 0 || !llvm::all_of(op->getOperands(), isConstant))
    return {};
  Value folded = liftThrough(arrays, op, [&](Value operand) {
    Value source = getSource(operand);
    std::optional<Numbers> numbers = readNumbers(source);
    if (!numbers || source == operand)
      return operand;
    Extents strides = computeStrides(getShape(source));
    for (auto [stride, extent] : llvm::zip(strides, getShape(source)))
      stride *= extent != 1;
    auto spread = llvm::map_to_vector(getOffsets(getShape(operand), strides),
                                      [&](int64_t at) { return (*numbers)[at]; });
    return arrays.constant(makeConstantAttr(operand.getType(), spread));
  });
  return folded.getDefiningOp<ConstantOp>() ? folded : Value();
}

Value foldMask(SelectOp op, ArrayBuilder &arrays) {
  if (!isSmall(op) || !isSureToSucceed(op))
    return {};
  SmallVector<Numbers, 3> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Numbers> numbers = readNumbers(operand);
    if (!numbers)
      return {};
    operands.push_back(std::move(*numbers));
  }
  auto getElement = [&](unsigned operand, int64_t position) {
    return operands[operand][getRank(op->getOperand(operand)) ? position : 0];
  };
  auto choose = [&](int64_t position) {
    return getElement(getElement(0, position).integer ? 1 : 2, position);
  };
  int64_t size = ShapedType::getNumElements(getShape(op.getType()));
  return materialize(op, arrays, llvm::map_to_vector(llvm::seq(size), choose));
}

void addConstantFoldingRules(Rules &rules) {
  rules.addForEach<DimShuffleOp, ReshapeOp, SubtensorOp, GatherOp>(
      "fold-read", foldRead, "small constant operands, on which it does not raise");
  rules.add("fold-write", foldWrite<IncSubtensorOp>,
            "small constant operands, on which it does not raise");
  rules.add("fold-write", foldWrite<ScatterOp>,
            "small constant operands, on which it does not raise");
  rules.add("fold-reduce", foldReduce, "a small constant");
  rules.addForEach<MakeVectorOp, JoinOp>("fold-concatenation", foldConcatenation,
                                         "small constants, joined along the first axis");
  rules.add("fold-iota", foldIota, "a small constant length");
  rules.add("fold-broadcast-operands", foldBroadcastOperands,
            "small constants, or broadcasts of them");
}

} // namespace tgraph
