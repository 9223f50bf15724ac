#include "Vectors.h"

#include "Dialect/Utils/Algebra.h"

namespace tgraph {

/// Longer constants are better left in memory.
static constexpr int64_t kMaxSpreadElements = 8;

/// The one element of a vector of length 1, if it exists as a scalar.
static Value getLoneScalar(Value vector) {
  Value scalar = getOperandOf<AllocOp>(vector);
  scalar = scalar ? scalar : getOperandOf<DimShuffleOp>(vector);
  return scalar && getRank(scalar) == 0 && getShape(vector)[0] == 1 ? scalar : Value();
}

bool isVectorOfScalars(Value value) {
  if (getRank(value) != 1 || getShape(value)[0] == kDynamic)
    return false;
  return value.getDefiningOp<MakeVectorOp>() || getLoneScalar(value) ||
         (getShape(value)[0] <= kMaxSpreadElements && readNumbers(value));
}

Value getVectorElement(ArrayBuilder &arrays, Value vector, int64_t position) {
  if (auto made = vector.getDefiningOp<MakeVectorOp>())
    return made.getElements()[position];
  if (std::optional<Numbers> numbers = readNumbers(vector))
    return arrays.constant(getElementType(vector), (*numbers)[position]);
  return getLoneScalar(vector);
}

static SmallVector<Value> getElements(ArrayBuilder &arrays, Value vector) {
  return llvm::map_to_vector(llvm::seq(getShape(vector)[0]), [&](int64_t position) {
    return getVectorElement(arrays, vector, position);
  });
}

/// [a, b, c][1:] -> [b, c].
static Value readOfVector(SubtensorOp op, ArrayBuilder &arrays) {
  if (!isVectorOfScalars(op.getInput()))
    return {};
  std::optional<ConstantProgression> positions =
      resolveConstantSubscript(op.getSubscripts()[0], getShape(op.getInput())[0]);
  if (!positions)
    return {};
  auto elements = llvm::map_to_vector(llvm::seq(positions->count), [&](int64_t k) {
    return getVectorElement(arrays, op.getInput(), positions->first + k * positions->step);
  });
  return getRank(op.getType()) == 0 ? elements[0]
                                    : arrays.makeVector(getElementType(op.getType()), elements);
}

static Value squeezeOfVector(DimShuffleOp op, ArrayBuilder &arrays) {
  bool matches =
      op.getOrder().empty() && isVectorOfScalars(op.getInput()) && getShape(op.getInput())[0] == 1;
  return matches ? getVectorElement(arrays, op.getInput(), 0) : Value();
}

static Value joinOfVectors(JoinOp op, ArrayBuilder &arrays) {
  if (!llvm::all_of(op.getInputs(), isVectorOfScalars))
    return {};
  SmallVector<Value> elements;
  for (Value input : op.getInputs())
    elements.append(getElements(arrays, input));
  return arrays.makeVector(getElementType(op.getType()), elements);
}

/// sum([a, b, c]) -> a + b + c, and the same through a cast to the accumulator's type.
static Value reduceOfVector(ReduceOp op, ArrayBuilder &arrays) {
  Value source = getOperandOf<CastOp>(op.getInput());
  Value vector = source ? source : op.getInput();
  if (!isVectorOfScalars(vector))
    return {};
  Type type = getElementType(op.getType());
  auto elements = llvm::map_to_vector(getElements(arrays, vector),
                                      [&](Value v) { return arrays.cast(v, type); });
  if (elements.empty())
    return arrays.constant(type, getIdentity(op.getCombiner(), type));
  StringRef name = getCombinerOpName(op.getCombiner());
  if (op.getCombiner() <= Combiner::Mul)
    return arrays.element(name, elements);
  return std::accumulate(
      elements.begin() + 1, elements.end(), elements[0],
      [&](Value total, Value next) { return arrays.element(name, {total, next}); });
}

void addVectorRules(Rules &rules) {
  rules.add("read-of-vector", readOfVector,
            "a constant position in a vector that is made of scalars");
  rules.add("read-of-vector", squeezeOfVector,
            "a constant position in a vector that is made of scalars");
  rules.add("join-of-vectors", joinOfVectors, "vectors that are all made of scalars");
  rules.add("reduce-of-vector", reduceOfVector, "a vector that is made of scalars");
}

} // namespace tgraph
