#include "ArithmeticEmitter.h"

#include "tgraph/Dialect/Constants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tgraph;
using enum Primitive;

Type ArithmeticEmitter::getValueType(Type element) const {
  Type signless = getSignlessType(element);
  return width == 1 ? signless : VectorType::get(width, signless);
}

Value ArithmeticEmitter::emit(Operation *op, ValueRange operands) {
  location = op->getLoc();
  Type type = op->getResultTypes()[0];
  if (isa<ConstantOp>(op))
    return constant(type, readNumbers(op->getResult(0)).value_or(Numbers(1))[0]).value;
  SmallVector<Lanes, 3> lanes;
  for (auto [value, element] : llvm::zip(operands, op->getOperandTypes()))
    lanes.push_back(wrap(value, element));
  return applyElementOp(op->getName(), lanes, type).value;
}

Lanes ArithmeticEmitter::constant(Type type, Number number) {
  TypedAttr value = makeConstantAttr(getSignlessType(type), number);
  if (width > 1)
    value = DenseElementsAttr::get(cast<ShapedType>(getValueType(type)), Attribute(value));
  return wrap(create<arith::ConstantOp>(value), type);
}

Value ArithmeticEmitter::neutral(Combiner combiner, Type type) {
  // Adding -0 changes no number, so LLVM can leave the addition out.
  bool addsFloats = combiner == Combiner::Add && isa<FloatType>(type);
  return constant(type, addsFloats ? Number::ofReal(-0.0) : getIdentity(combiner, type)).value;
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
  // Cheaper than arith.maximumf, which also orders the two zeros.
  auto keepFirstIf = [&](Predicate predicate) {
    Value wins = create<arith::OrIOp>(create<arith::CmpFOp>(predicate, a, b),
                                      create<arith::CmpFOp>(Predicate::UNO, a, a));
    return create<arith::SelectOp>(wins, a, b);
  };
  switch (primitive) {
  case Add:
    return create<arith::AddFOp>(a, b);
  case Sub:
    return create<arith::SubFOp>(a, b);
  case Mul:
    return create<arith::MulFOp>(a, b);
  case Div:
    return create<arith::DivFOp>(a, b);
  case Min:
    return keepFirstIf(Predicate::OLT);
  case Max:
    return keepFirstIf(Predicate::OGT);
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
    return areSigned ? create<arith::DivSIOp>(a, b) : create<arith::DivUIOp>(a, b);
  case Rem:
    return areSigned ? create<arith::RemSIOp>(a, b) : create<arith::RemUIOp>(a, b);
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
    return type.isF64() ? create<arith::ExtFOp>(getValueType(type), operand.value)
                        : create<arith::TruncFOp>(getValueType(type), operand.value);
  // Through 64 bits, so that narrow types wrap. LLVM makes poison of a float out of range, so such
  // a float is first replaced by one that gives what x86 gives NumPy.
  Type i64 = builder.getI64Type();
  auto bound = [&](double value) {
    return constant(operand.type, makeNumber(operand.type, value));
  };
  Lanes fits = apply(Lt, {apply(Abs, operand), bound(0x1p63)});
  Value wide = create<arith::FPToSIOp>(getValueType(i64),
                                       apply(Select, {fits, operand, bound(-0x1p63)}).value);
  if (type.isUnsignedInteger(64)) {
    Lanes isHigh =
        apply(And, {apply(Le, {bound(0x1p63), operand}), apply(Lt, {operand, bound(0x1p64)})});
    wide = create<arith::SelectOp>(isHigh.value,
                                   create<arith::FPToUIOp>(getValueType(i64), operand.value), wide);
  }
  return convert(wrap(wide, i64), type).value;
}

Lanes ArithmeticEmitter::convert(Lanes operand, Type type) {
  Type to = getValueType(type);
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

Value ArithmeticEmitter::callPerLane(StringRef symbol, ValueRange operands) {
  auto callOn = [&](ValueRange scalars) {
    return callExternal(builder, location, symbols, symbol, scalars[0].getType(), scalars);
  };
  if (width == 1)
    return callOn(operands);
  Value result = operands[0];
  for (int64_t lane : llvm::seq(width)) {
    auto scalars =
        llvm::map_to_vector(operands, [&](Value v) { return create<vector::ExtractOp>(v, lane); });
    result = create<vector::InsertOp>(callOn(scalars), result, lane);
  }
  return result;
}

Value ArithmeticEmitter::callPerRegister(StringRef symbol, unsigned lanes, ValueRange operands) {
  if (width == 1) {
    auto type = VectorType::get(lanes, operands[0].getType());
    auto splats = llvm::map_to_vector(
        operands, [&](Value v) { return create<vector::BroadcastOp>(type, v); });
    return create<vector::ExtractOp>(callExternal(builder, location, symbols, symbol, type, splats),
                                     0);
  }
  // `count` lanes from `first` on. The last is repeated, because junk could hit a slow path.
  auto window = [&](Value vector, int64_t first, int64_t count) {
    int64_t last = cast<VectorType>(vector.getType()).getNumElements() - 1;
    auto mask = llvm::map_to_vector(llvm::seq(first, first + count),
                                    [&](int64_t lane) { return std::min(lane, last); });
    return create<vector::ShuffleOp>(vector, vector, mask);
  };
  Value result;
  for (unsigned first = 0; first < width; first += lanes) {
    auto parts = llvm::map_to_vector(operands, [&](Value v) { return window(v, first, lanes); });
    Value part = window(callExternal(builder, location, symbols, symbol, parts[0].getType(), parts),
                        0, width);
    auto mask = llvm::map_to_vector(llvm::seq<int64_t>(width), [&](int64_t lane) {
      return lane < first ? lane : width + lane - first;
    });
    result = first == 0 ? part : create<vector::ShuffleOp>(result, part, mask);
  }
  return result;
}

Lanes ArithmeticEmitter::call(StringRef function, ArrayRef<Lanes> operands) {
  Type type = operands[0].type;
  runtime::MathRoutine routine{"tgraph_integer_power", 64, 1};
  Type argumentType = builder.getI64Type();
  if (isa<FloatType>(type)) {
    // Without SSE4, SLEEF's scalar routines break some ties unlike its vector ones.
    unsigned lanes = std::max(width, target.isa == runtime::VectorIsa::Sse2 ? 2U : 1U);
    routine = runtime::selectMathRoutine(function, type.getIntOrFloatBitWidth(), lanes, target.isa);
    argumentType = routine.bits == 64 ? builder.getF64Type() : type;
  }
  auto emitCall = [&] {
    auto values =
        llvm::map_to_vector(operands, [&](Lanes x) { return convert(x, argumentType).value; });
    Value result = routine.lanes == 1 ? callPerLane(routine.symbol, values)
                                      : callPerRegister(routine.symbol, routine.lanes, values);
    return convert(wrap(result, argumentType), type).value;
  };
  bool isShared = operands.size() == 1 && isa<FloatType>(type);
  return wrap(isShared ? remember(function, operands[0].value, {}, emitCall) : emitCall(), type);
}

/// Folds the lanes in halves.
Lanes ArithmeticEmitter::reduce(Combiner combiner, Lanes vector) {
  Type element = vector.type;
  OperationName name(getCombinerOpName(combiner), builder.getContext());
  auto combine = [&](Value a, Value b) {
    return applyElementOp(name, {wrap(a, element), wrap(b, element)}, element);
  };
  llvm::SaveAndRestore restoreWidth(width);
  while (width > 2) {
    // An odd lane is paired with the identity.
    Value identity = neutral(combiner, element);
    int64_t half = static_cast<int64_t>(llvm::PowerOf2Ceil(width)) / 2;
    auto getHalf = [&](int64_t first) {
      return create<vector::ShuffleOp>(vector.value, identity,
                                       llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = getHalf(0);
    Value high = getHalf(half);
    width = half;
    vector = combine(low, high);
  }
  width = 1;
  return combine(create<vector::ExtractOp>(vector.value, 0),
                 create<vector::ExtractOp>(vector.value, 1));
}
