// The element table's primitives on numbers, rounding as compiled code does.

#include "Utils/MathLibrary.h"
#include "tgraph/Dialect/Constants.h"

#include <cmath>

namespace tgraph {

using enum Primitive;

static Number wrap(Type type, uint64_t bits) {
  unsigned width = type.getIntOrFloatBitWidth();
  return {isSigned(type) ? llvm::SignExtend64(bits, width)
                         : static_cast<int64_t>(bits & llvm::maskTrailingOnes<uint64_t>(width))};
}

Number makeNumber(Type type, double value) {
  if (isa<FloatType>(type))
    return Number::ofReal(type.isF32() ? static_cast<float>(value) : value);
  if (isBool(type))
    return {value != 0};
  if (type.isUnsignedInteger(64) && value >= 0x1p63 && value < 0x1p64)
    return wrap(type, static_cast<uint64_t>(value));
  // Out of range, this is what x86 gives NumPy.
  return wrap(type, std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : INT64_MIN);
}

template <typename Real>
static Real toReal(Type type, Number number) {
  if (isa<FloatType>(type))
    return static_cast<Real>(number.real());
  return isSigned(type) ? static_cast<Real>(number.integer)
                        : static_cast<Real>(static_cast<uint64_t>(number.integer));
}

double toDouble(Type type, Number number) { return toReal<double>(type, number); }

template <typename T>
static std::optional<bool> compare(Primitive primitive, T a, T b) {
  switch (primitive) {
  case Lt:
    return a < b;
  case Le:
    return a <= b;
  case Eq:
    return a == b;
  case Ne:
    return a != b;
  default:
    return std::nullopt;
  }
}

/// Doubles are wide enough that rounding the result to f32 afterwards is exact.
static double computeReal(Primitive primitive, double a, double b) {
  switch (primitive) {
  case Add:
    return a + b;
  case Sub:
    return a - b;
  case Mul:
    return a * b;
  case Div:
    return a / b;
  case Min:
    return a < b || std::isnan(a) ? a : b;
  case Max:
    return a > b || std::isnan(a) ? a : b;
  case Neg:
    return -a;
  case Abs:
    return std::abs(a);
  case CopySign:
    return std::copysign(a, b);
  case Sqrt:
    return std::sqrt(a);
  case Floor:
    return std::floor(a);
  case Ceil:
    return std::ceil(a);
  case Trunc:
    return std::trunc(a);
  case RoundEven:
    return std::nearbyint(a);
  default:
    llvm_unreachable("not a float primitive");
  }
}

template <typename Integer>
static uint64_t computeInteger(Primitive primitive, Integer a, Integer b) {
  auto left = static_cast<uint64_t>(a);
  auto right = static_cast<uint64_t>(b);
  switch (primitive) {
  case Add:
    return left + right;
  case Sub:
    return left - right;
  case Mul:
    return left * right;
  case Div:
    return a / b;
  case Min:
    return std::min(a, b);
  case Max:
    return std::max(a, b);
  case And:
    return left & right;
  case Or:
    return left | right;
  case Xor:
    return left ^ right;
  default:
    llvm_unreachable("not an integer primitive");
  }
}

namespace {
class Evaluator : public Arithmetic {
public:
  explicit Evaluator(Dialect *dialect) : dialect(dialect) {}

  Lanes constant(Type type, Number number) override { return {this, type, number, {}}; }

  Lanes apply(Primitive primitive, ArrayRef<Lanes> operands) override {
    if (primitive == Select)
      return operands[operands[0].number.integer ? 1 : 2];
    Type type = operands[0].type;
    Number a = operands.front().number;
    Number b = operands.back().number;
    if (isa<FloatType>(type))
      return applyTo(primitive, type, a.real(), b.real());
    if (isSigned(type))
      return applyTo(primitive, type, a.integer, b.integer);
    return applyTo<uint64_t>(primitive, type, a.integer, b.integer);
  }

  Lanes convert(Lanes operand, Type type) override {
    if (type.isF32())
      return constant(type, makeNumber(type, toReal<float>(operand.type, operand.number)));
    if (isa<FloatType>(operand.type) || type.isF64() || isBool(type))
      return constant(type, makeNumber(type, toDouble(operand.type, operand.number)));
    return constant(type, wrap(type, operand.number.integer));
  }

  Lanes call(StringRef function, ArrayRef<Lanes> operands) override {
    Type type = operands[0].type;
    const auto *library = dialect->getRegisteredInterface<MathLibrary>();
    lacksLibrary |= !library;
    Number result = library ? library->call(function, operands) : Number();
    return constant(type, isa<FloatType>(type) ? result : wrap(type, result.integer));
  }

  bool lacksLibrary = false;

private:
  template <typename T>
  Lanes applyTo(Primitive primitive, Type type, T a, T b) {
    if (std::optional<bool> holds = compare(primitive, a, b))
      return constant(IntegerType::get(type.getContext(), 1), {*holds});
    if constexpr (std::is_floating_point_v<T>)
      return constant(type, makeNumber(type, computeReal(primitive, a, b)));
    else
      return constant(type, wrap(type, computeInteger(primitive, a, b)));
  }

  Dialect *dialect;
};
} // namespace

std::optional<Number> evaluateElementOp(OperationName name, ArrayRef<Number> operands,
                                        Type operandType, Type resultType) {
  Evaluator evaluator(name.getDialect());
  auto lanes = llvm::map_to_vector<3>(
      operands, [&](Number number) { return evaluator.constant(operandType, number); });
  Number result = applyElementOp(name, lanes, resultType).number;
  return evaluator.lacksLibrary ? std::nullopt : std::optional(result);
}

} // namespace tgraph
