#include "ArithmeticEmitter.h"

#include "../MathFunctions.h"
#include "tgraph/Dialect/Constants.h"
#include "tgraph/Dialect/Functions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace tgraph;
using enum Primitive;

Lanes ArithmeticEmitter::constant(Type type, Number number) {
  return wrap(create<arith::ConstantOp>(makeConstantAttr(getSignlessType(type), number)), type);
}

Value ArithmeticEmitter::remember(StringRef function, Value first, Value second,
                                  function_ref<Value()> emit) {
  std::tuple key(builder.getInsertionBlock(), function, first, second);
  if (Value known = remembered.lookup(key))
    return known;
  Value fresh = emit();
  return remembered[key] = fresh;
}

/// The same for `x` and `-x`, and for `a - b` and `b - a`.
static std::pair<Value, Value> getMagnitudeKey(Value value) {
  if (auto negation = value.getDefiningOp<arith::NegFOp>())
    value = negation.getOperand();
  auto difference = value.getDefiningOp<arith::SubFOp>();
  if (!difference)
    return {value, {}};
  Value a = difference.getLhs();
  Value b = difference.getRhs();
  return a.getAsOpaquePointer() < b.getAsOpaquePointer() ? std::pair(a, b) : std::pair(b, a);
}

Value ArithmeticEmitter::applyToFloats(Primitive primitive, Value a, Value b) {
  using Predicate = arith::CmpFPredicate;
  switch (primitive) {
  case Add:
    return create<arith::AddFOp>(a, b);
  case Sub:
    return create<arith::SubFOp>(a, b);
  case Mul:
    return create<arith::MulFOp>(a, b);
  case Div:
    return create<arith::DivFOp>(a, b);
  // As in NumPy, either of two zeros may come out.
  case Min:
    return create<arith::MinimumFOp>(a, b, arith::FastMathFlags::nsz);
  case Max:
    return create<arith::MaximumFOp>(a, b, arith::FastMathFlags::nsz);
  case Lt:
    return create<arith::CmpFOp>(Predicate::OLT, a, b);
  case Le:
    return create<arith::CmpFOp>(Predicate::OLE, a, b);
  case Eq:
    return create<arith::CmpFOp>(Predicate::OEQ, a, b);
  case Ne:
    return create<arith::CmpFOp>(Predicate::UNE, a, b);
  case Neg:
    return remember("neg", a, {}, [&] { return create<arith::NegFOp>(a); });
  case Abs: {
    // Sigmoids and softpluses of x and of -x then share one exponential.
    auto [first, second] = getMagnitudeKey(a);
    return remember("abs", first, second, [&] { return create<math::AbsFOp>(a); });
  }
  case CopySign:
    return create<math::CopySignOp>(a, b);
  case Sqrt:
    return create<math::SqrtOp>(a);
  case Floor:
    return create<math::FloorOp>(a);
  case Ceil:
    return create<math::CeilOp>(a);
  case Trunc:
    return create<math::TruncOp>(a);
  case RoundEven:
    return create<math::RoundEvenOp>(a);
  default:
    llvm_unreachable("not a float primitive");
  }
}

Value ArithmeticEmitter::applyToIntegers(Primitive primitive, Value a, Value b, bool areSigned) {
  using Predicate = arith::CmpIPredicate;
  switch (primitive) {
  case Add:
    return create<arith::AddIOp>(a, b);
  case Sub:
    return create<arith::SubIOp>(a, b);
  case Mul:
    return create<arith::MulIOp>(a, b);
  case Div:
    return create<arith::DivUIOp>(a, b);
  case Min:
    return areSigned ? create<arith::MinSIOp>(a, b) : create<arith::MinUIOp>(a, b);
  case Max:
    return areSigned ? create<arith::MaxSIOp>(a, b) : create<arith::MaxUIOp>(a, b);
  case And:
    return create<arith::AndIOp>(a, b);
  case Or:
    return create<arith::OrIOp>(a, b);
  case Xor:
    return create<arith::XOrIOp>(a, b);
  case Lt:
    return create<arith::CmpIOp>(areSigned ? Predicate::slt : Predicate::ult, a, b);
  case Le:
    return create<arith::CmpIOp>(areSigned ? Predicate::sle : Predicate::ule, a, b);
  case Eq:
    return create<arith::CmpIOp>(Predicate::eq, a, b);
  case Ne:
    return create<arith::CmpIOp>(Predicate::ne, a, b);
  default:
    llvm_unreachable("not an integer primitive");
  }
}

Lanes ArithmeticEmitter::apply(Primitive primitive, ArrayRef<Lanes> operands) {
  Type type = operands.back().type;
  Value a = operands.front().value;
  Value b = operands.back().value;
  if (primitive == Select)
    return wrap(create<arith::SelectOp>(a, operands[1].value, b), type);
  Value result = isa<FloatType>(type) ? applyToFloats(primitive, a, b)
                                      : applyToIntegers(primitive, a, b, isSigned(type));
  return wrap(result, primitive >= Lt && primitive <= Ne ? builder.getI1Type() : type);
}

Value ArithmeticEmitter::convertFloat(Lanes operand, Type type) {
  if (isa<FloatType>(type))
    return type.isF64() ? create<arith::ExtFOp>(getSignlessType(type), operand.value)
                        : create<arith::TruncFOp>(getSignlessType(type), operand.value);
  // Through 64 bits, so that narrow types wrap. LLVM makes poison of a float out of range, so such
  // a float is first replaced by one that gives what x86 gives NumPy.
  Type i64 = builder.getI64Type();
  auto bound = [&](double value) {
    return constant(operand.type, makeNumber(operand.type, value));
  };
  Lanes fits = apply(Lt, {apply(Abs, operand), bound(0x1p63)});
  Value wide = create<arith::FPToSIOp>(i64, apply(Select, {fits, operand, bound(-0x1p63)}).value);
  if (type.isUnsignedInteger(64)) {
    Lanes isHigh =
        apply(And, {apply(Le, {bound(0x1p63), operand}), apply(Lt, {operand, bound(0x1p64)})});
    wide = create<arith::SelectOp>(isHigh.value, create<arith::FPToUIOp>(i64, operand.value), wide);
  }
  return convert(wrap(wide, i64), type).value;
}

Lanes ArithmeticEmitter::convert(Lanes operand, Type type) {
  Type to = getSignlessType(type);
  Value value = operand.value;
  if (value.getType() == to)
    return wrap(value, type);
  if (isBool(type))
    return apply(Ne, {operand, constant(operand.type, {})});
  if (isa<FloatType>(operand.type))
    return wrap(convertFloat(operand, type), type);
  bool hasSign = isSigned(operand.type);
  if (isa<FloatType>(type))
    return wrap(hasSign ? create<arith::SIToFPOp>(to, value) : create<arith::UIToFPOp>(to, value),
                type);
  if (type.getIntOrFloatBitWidth() < operand.type.getIntOrFloatBitWidth())
    return wrap(create<arith::TruncIOp>(to, value), type);
  return wrap(hasSign ? create<arith::ExtSIOp>(to, value) : create<arith::ExtUIOp>(to, value),
              type);
}

static Value createMathOp(ArithmeticEmitter &emit, StringRef function, ValueRange operands) {
  StringRef name = getMathOpName(function);
  if (name.empty())
    return {};
  OperationState state(emit.location, name, operands, operands[0].getType());
  return emit.builder.create(state)->getResult(0);
}

/// Kahan's forms, in which the rounding error of `near` cancels.
Value ArithmeticEmitter::expandNearOne(bool isLogarithm, Lanes x) {
  auto number = [&](double value) { return constant(x.type, makeNumber(x.type, value)); };
  auto unless = [&](Lanes a, double value, Lanes then, Lanes otherwise) {
    return apply(Select, {apply(Eq, {a, number(value)}), then, otherwise});
  };
  Lanes near = isLogarithm ? apply(Add, {x, number(1)}) : call("exp", x);
  Lanes excess = apply(Sub, {near, number(1)});
  Lanes log = call("log", near);
  Lanes result = isLogarithm
                     ? apply(Mul, {log, apply(Div, {x, excess})})
                     : unless(excess, -1, excess, apply(Mul, {excess, apply(Div, {x, log})}));
  return unless(near, 1, x, unless(near, INFINITY, near, result)).value;
}

Lanes ArithmeticEmitter::call(StringRef function, ArrayRef<Lanes> operands) {
  Type type = operands[0].type;
  auto emitCall = [&] {
    if (!keepsLog1pAndExpm1 && (function == "log1p" || function == "expm1"))
      return expandNearOne(function == "log1p", operands[0]);
    auto values = llvm::map_to_vector(operands, std::mem_fn(&Lanes::value));
    bool isReal = isa<FloatType>(type);
    if (Value result = isReal ? createMathOp(*this, function, values) : Value())
      return result;
    Type wide = isReal ? Type(builder.getF64Type()) : builder.getI64Type();
    values = llvm::map_to_vector(operands, [&](Lanes x) { return convert(x, wide).value; });
    std::string symbol = isReal ? (kRuntimePrefix + function).str() : kIntegerPower.str();
    auto caller = builder.getBlock()->getParent()->getParentOfType<func::FuncOp>();
    auto callIt = caller && keepsSignature(caller) ? callFunction : callExternal;
    return convert(wrap(callIt(builder, location, symbols, symbol, wide, values), wide), type)
        .value;
  };
  bool isShared = operands.size() == 1 && isa<FloatType>(type);
  return wrap(isShared ? remember(function, operands[0].value, {}, emitCall) : emitCall(), type);
}
