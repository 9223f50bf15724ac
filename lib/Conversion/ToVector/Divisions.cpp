#include "Divisions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace tgraph;

/// A dividend below this, once it is moved half a unit from zero, gives a quotient that is further
/// from any integer than three roundings can take it.
static constexpr int64_t kMaxExactDividend = int64_t{1} << 49;

static Value divideAsFloats(VectorEmitter &emit, Value a, Value b, bool isSigned) {
  OpBuilder &builder = emit.builder;
  Type reals = emit.getValueType(builder.getF64Type());
  auto toReals = [&](Value x) {
    return isSigned ? emit.create<arith::SIToFPOp>(reals, x)
                    : emit.create<arith::UIToFPOp>(reals, x);
  };
  auto number = [&](double value) { return emit.constant(builder.getF64FloatAttr(value)); };
  Value dividend = toReals(a);
  Value isNegative = emit.create<arith::CmpFOp>(arith::CmpFPredicate::OLT, dividend, number(0));
  Value half = emit.create<arith::SelectOp>(isNegative, number(-0.5), number(0.5));
  // LLVM takes the reciprocal out of the loop if the divisor is a scalar.
  Value quotient = emit.create<arith::MulFOp>(emit.create<arith::AddFOp>(dividend, half),
                                              emit.create<arith::DivFOp>(number(1), toReals(b)));
  return isSigned ? emit.create<arith::FPToSIOp>(a.getType(), quotient)
                  : emit.create<arith::FPToUIOp>(a.getType(), quotient);
}

Value tgraph::divideLanes(VectorEmitter &emit, Operation *op, ValueRange operands) {
  if (emit.width == 1 || !isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return emit.widen(op, operands);
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp>(op);
  Value a = operands[0];
  auto emitQuickly = [&] {
    Value quotient = divideAsFloats(emit, a, operands[1], isSigned);
    return isa<arith::DivSIOp, arith::DivUIOp>(op)
               ? quotient
               : emit.create<arith::SubIOp>(a, emit.create<arith::MulIOp>(quotient, operands[1]));
  };
  if (!op->getResultTypes()[0].isInteger(64))
    return emitQuickly();
  OpBuilder &builder = emit.builder;
  int64_t offset = isSigned ? kMaxExactDividend : 0;
  Value fits = emit.create<arith::CmpIOp>(
      arith::CmpIPredicate::ult,
      emit.create<arith::AddIOp>(a, emit.constant(builder.getI64IntegerAttr(offset))),
      emit.constant(builder.getI64IntegerAttr(offset + kMaxExactDividend)));
  return scf::IfOp::create(
             builder, emit.location,
             emit.create<vector::ReductionOp>(vector::CombiningKind::AND, fits),
             [&](OpBuilder &, Location location) {
               scf::YieldOp::create(builder, location, emitQuickly());
             },
             [&](OpBuilder &, Location location) {
               scf::YieldOp::create(builder, location, emit.widen(op, operands));
             })
      .getResult(0);
}
