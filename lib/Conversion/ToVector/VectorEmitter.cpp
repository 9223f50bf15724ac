#include "VectorEmitter.h"

#include "../MathFunctions.h"
#include "Analysis/Upstream.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tgraph;

Type VectorEmitter::getValueType(Type element) const {
  return width == 1 ? element : VectorType::get(width, element);
}

Value VectorEmitter::constant(TypedAttr scalar) {
  if (width > 1)
    scalar = DenseElementsAttr::get(VectorType::get(width, scalar.getType()), Attribute(scalar));
  return create<arith::ConstantOp>(scalar);
}

TypedAttr VectorEmitter::getNeutral(Operation *combiner) {
  Type type = combiner->getResultTypes()[0];
  // Adding -0 changes no number, so LLVM can leave the addition out.
  if (isa<arith::AddFOp>(combiner))
    return FloatAttr::get(type, -0.0);
  if (isa<arith::AddIOp, arith::XOrIOp>(combiner))
    return IntegerAttr::get(type, 0);
  bool isKnown =
      isa<arith::MulFOp, arith::MulIOp, arith::AndIOp, arith::OrIOp, arith::MaximumFOp,
          arith::MinimumFOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(
          combiner);
  return isKnown ? arith::getNeutralElement(combiner).value_or(TypedAttr()) : TypedAttr();
}

static bool isOnElements(Operation *op) {
  return op->getNumResults() == 1 && isElementType(op->getResultTypes()[0]) &&
         llvm::all_of(op->getOperandTypes(), isElementType);
}

static bool isExtremeOfAnyZero(Operation *op) {
  return isa<arith::MaximumFOp, arith::MinimumFOp>(op) &&
         bitEnumContainsAll(
             cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
             arith::FastMathFlags::nsz);
}

bool VectorEmitter::canWiden(Operation *op) {
  return isOnElements(op) && (isUpstreamElementOp(op) || !getMathFunction(op).empty());
}

bool VectorEmitter::improves(Operation *op) {
  return isOnElements(op) && (isExtremeOfAnyZero(op) || !getMathFunction(op).empty());
}

Value VectorEmitter::widen(Operation *op, ValueRange operands) {
  location = op->getLoc();
  if (auto scalar = dyn_cast<arith::ConstantOp>(op))
    return constant(scalar.getValue());
  if (StringRef function = getMathFunction(op); !function.empty())
    return call(function, operands);
  if (isExtremeOfAnyZero(op)) {
    // LLVM's own code orders the two zeros, whatever the flag says.
    using Predicate = arith::CmpFPredicate;
    Predicate order = isa<arith::MaximumFOp>(op) ? Predicate::OGT : Predicate::OLT;
    Value wins = create<arith::CmpFOp>(order, operands[0], operands[1]);
    Value isNan = create<arith::CmpFOp>(Predicate::UNO, operands[0], operands[0]);
    return create<arith::SelectOp>(create<arith::OrIOp>(wins, isNan), operands[0], operands[1]);
  }
  Operation *wide = builder.insert(op->cloneWithoutRegions());
  wide->setOperands(operands);
  wide->getResult(0).setType(getValueType(getElementTypeOrSelf(op->getResult(0))));
  return wide->getResult(0);
}

Value VectorEmitter::callPerLane(StringRef symbol, ValueRange operands) {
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

Value VectorEmitter::callPerRegister(StringRef symbol, unsigned lanes, ValueRange operands) {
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

Value VectorEmitter::call(StringRef function, ValueRange operands) {
  Type element = getElementTypeOrSelf(operands[0]);
  if (!isa<FloatType>(element))
    return callPerLane(kIntegerPower, operands);
  // Without SSE4, SLEEF's scalar routines break some ties unlike its vector ones.
  unsigned lanes = std::max(width, target.isa == runtime::VectorIsa::Sse2 ? 2U : 1U);
  runtime::MathRoutine routine =
      runtime::selectMathRoutine(function, element.getIntOrFloatBitWidth(), lanes, target.isa);
  bool isWidened = routine.bits != element.getIntOrFloatBitWidth();
  auto values = llvm::map_to_vector(operands, [&](Value x) {
    return isWidened ? create<arith::ExtFOp>(getValueType(builder.getF64Type()), x) : x;
  });
  Value result = routine.lanes == 1 ? callPerLane(routine.symbol, values)
                                    : callPerRegister(routine.symbol, routine.lanes, values);
  return isWidened ? create<arith::TruncFOp>(getValueType(element), result) : result;
}

/// Folds the lanes in halves.
Value VectorEmitter::reduce(Operation *combiner, Value vector) {
  llvm::SaveAndRestore restoreWidth(width);
  while (width > 2) {
    // An odd lane is paired with the identity.
    Value identity = constant(getNeutral(combiner));
    int64_t half = static_cast<int64_t>(llvm::PowerOf2Ceil(width)) / 2;
    auto getHalf = [&](int64_t first) {
      return create<vector::ShuffleOp>(vector, identity,
                                       llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = getHalf(0);
    Value high = getHalf(half);
    width = half;
    vector = widen(combiner, {low, high});
  }
  width = 1;
  return widen(combiner,
               {create<vector::ExtractOp>(vector, 0), create<vector::ExtractOp>(vector, 1)});
}
