#include "Divisions.h"

#include "Nest.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace tgraph;

/// A smaller dividend, with a half added, gives a quotient that is further from any integer than
/// five roundings can take it.
static constexpr int64_t kExactDividendBits = 49;

static Value findReciprocal(VectorEmitter &emit, Value divisor) {
  Value one = emit.constant(emit.builder.getF64FloatAttr(1));
  return emit.create<arith::DivFOp>(one, emit.create<arith::UIToFPOp>(one.getType(), divisor));
}

/// The high half of the product is the quotient, or one less.
static Value divideByInverse(VectorEmitter &emit, Value a, Value b, Value inverse) {
  Value guess = arith::MulUIExtendedOp::create(emit.builder, emit.location, a, inverse).getHigh();
  Value rest = emit.create<arith::SubIOp>(a, emit.create<arith::MulIOp>(guess, b));
  Value isShort = emit.create<arith::CmpIOp>(arith::CmpIPredicate::uge, rest, b);
  return emit.create<arith::AddIOp>(guess, emit.create<arith::ExtUIOp>(a.getType(), isShort));
}

/// In a double just above 2^52 the low bits are the integer part, so this needs no conversions.
static Value divideAsFloats(VectorEmitter &emit, Value a, Value reciprocal) {
  OpBuilder &builder = emit.builder;
  Type reals = emit.getValueType(builder.getF64Type());
  Type words = emit.getValueType(builder.getI64Type());
  auto number = [&](double value) { return emit.constant(builder.getF64FloatAttr(value)); };
  auto toBits = [&](Value real) { return emit.create<arith::BitcastOp>(words, real); };
  Value wide = a.getType() == words ? a : emit.create<arith::ExtUIOp>(words, a);
  Value raised =
      emit.create<arith::BitcastOp>(reals, emit.create<arith::OrIOp>(wide, toBits(number(0x1p52))));
  Value quotient = emit.create<arith::MulFOp>(
      emit.create<arith::SubFOp>(raised, number(0x1p52 - 0.5)), reciprocal);
  Value rounded = emit.create<arith::AddFOp>(emit.create<arith::SubFOp>(quotient, number(0.5)),
                                             number(0x1.8p52));
  return a.getType() == words
             ? emit.create<arith::SubIOp>(toBits(rounded), toBits(number(0x1.8p52)))
             : emit.create<arith::TruncIOp>(a.getType(), toBits(rounded));
}

LaneDivision::LaneDivision(VectorEmitter &emit, arith::DivUIOp op) : op(op) {
  Value divisor = hoistScalar(emit.builder, op->getParentOfType<linalg::GenericOp>(), op.getRhs());
  if (!divisor)
    return;
  Type type = op.getType();
  divisor = emit.create<vector::BroadcastOp>(emit.getValueType(type), divisor);
  auto number = [&](int64_t value) {
    return emit.constant(emit.builder.getIntegerAttr(type, value));
  };
  // A loop with no steps may have any divisor.
  inverse = type.isInteger(64) ? findReciprocal(emit, divisor)
                               : emit.create<arith::DivUIOp>(
                                     number(-1), emit.create<arith::MaxUIOp>(divisor, number(1)));
}

Value LaneDivision::divide(VectorEmitter &emit, Value dividend, Value divisor) const {
  auto divideEach = [&] { return emit.widen(op, {dividend, divisor}); };
  auto divideAtOnce = [&] {
    return divideAsFloats(emit, dividend, inverse ? inverse : findReciprocal(emit, divisor));
  };
  bool isWide = getElementTypeOrSelf(dividend).isInteger(64);
  // LLVM multiplies by a constant's inverse, but in vectors only up to 32 bits.
  if (std::optional<int64_t> constant = getConstant(op->getOperand(1));
      constant && (!isWide || llvm::isPowerOf2_64(*constant)))
    return divideEach();
  if (!isWide)
    return inverse ? divideByInverse(emit, dividend, divisor, inverse) : divideAtOnce();
  OpBuilder &builder = emit.builder;
  Value fits = emit.create<arith::CmpIOp>(
      arith::CmpIPredicate::ult, dividend,
      emit.constant(builder.getI64IntegerAttr(int64_t{1} << kExactDividendBits)));
  return scf::IfOp::create(
             builder, emit.location,
             emit.create<vector::ReductionOp>(vector::CombiningKind::AND, fits),
             [&](OpBuilder &, Location location) {
               scf::YieldOp::create(builder, location, divideAtOnce());
             },
             [&](OpBuilder &, Location location) {
               scf::YieldOp::create(builder, location, divideEach());
             })
      .getResult(0);
}
