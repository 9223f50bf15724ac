#include "tgraph/Dialect/Constants.h"
#include "tgraph/Runtime/Arena.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace tgraph {

static Number toNumber(Type type, const APInt &bits) {
  return {isSigned(type) ? bits.getSExtValue() : static_cast<int64_t>(bits.getZExtValue())};
}

static APInt toBits(Type type, Number number) {
  return APInt(64, number.integer).trunc(type.getIntOrFloatBitWidth());
}

static APFloat toFloat(Type type, Number number) {
  return type.isF32() ? APFloat(static_cast<float>(number.real())) : APFloat(number.real());
}

std::optional<Numbers> readNumbers(Attribute attribute) {
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return Numbers{Number::ofReal(real.getValueAsDouble())};
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return Numbers{toNumber(integer.getType(), integer.getValue())};
  auto dense = dyn_cast<DenseElementsAttr>(attribute);
  if (!dense || dense.size() > kMaxFoldedElements)
    return std::nullopt;

  Type type = dense.getElementType();
  if (type.isF64())
    return llvm::map_to_vector<1>(dense.getValues<double>(), Number::ofReal);
  if (type.isF32())
    return llvm::map_to_vector<1>(dense.getValues<float>(), Number::ofReal);
  if (type.isSignlessInteger(64))
    return llvm::map_to_vector<1>(dense.getValues<int64_t>(), [](int64_t n) { return Number{n}; });
  return llvm::map_to_vector<1>(dense.getValues<APInt>(),
                                [&](const APInt &bits) { return toNumber(type, bits); });
}

std::optional<Numbers> readNumbers(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant ? readNumbers(constant.getValue()) : std::nullopt;
}

TypedAttr makeConstantAttr(Type type, ArrayRef<Number> numbers) {
  Type element = getElementType(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (isa<FloatType>(element)) {
    auto reals = llvm::map_to_vector(numbers, [&](Number n) { return toFloat(element, n); });
    return tensor ? TypedAttr(DenseElementsAttr::get(tensor, reals))
                  : FloatAttr::get(type, reals[0]);
  }
  auto bits = llvm::map_to_vector(numbers, [&](Number n) { return toBits(element, n); });
  return tensor ? TypedAttr(DenseElementsAttr::get(tensor, bits)) : IntegerAttr::get(type, bits[0]);
}

static Number loadNumber(Type type, const char *bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, getByteWidth(type));
  if (type.isF32())
    return Number::ofReal(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (isBool(type))
    return {bits != 0};
  return {isSigned(type) ? llvm::SignExtend64(bits, type.getIntOrFloatBitWidth())
                         : static_cast<int64_t>(bits)};
}

TypedAttr copyConstantAttr(Type type, ArrayRef<char> bytes) {
  Type element = getElementType(type);
  int64_t width = getByteWidth(element);
  if (std::cmp_greater(bytes.size(), kMaxFoldedElements * width))
    return DenseResourceElementsAttr::get(
        cast<ShapedType>(type), "data",
        HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, runtime::Arena::kAlignment));
  Numbers numbers;
  for (size_t offset = 0; offset < bytes.size(); offset += width)
    numbers.push_back(loadNumber(element, &bytes[offset]));
  return makeConstantAttr(type, numbers);
}

static std::optional<Number> matchNumber(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant || getRank(value) > 0)
    return std::nullopt;
  std::optional<Numbers> numbers = readNumbers(constant.getValue());
  return numbers ? std::optional(numbers->front()) : std::nullopt;
}

std::optional<double> matchScalar(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant)
    return std::nullopt;
  // Rules ask this of every factor and term, so the common case is kept short.
  if (auto real = dyn_cast<FloatAttr>(Attribute(constant.getProperties().value)))
    return real.getValue().convertToDouble();
  std::optional<Number> number = matchNumber(value);
  return number ? std::optional(toDouble(getElementType(value), *number)) : std::nullopt;
}

std::optional<int64_t> matchInteger(Value value) {
  std::optional<Number> number = isFloat(value) ? std::nullopt : matchNumber(value);
  return number ? std::optional(number->integer) : std::nullopt;
}

} // namespace tgraph
