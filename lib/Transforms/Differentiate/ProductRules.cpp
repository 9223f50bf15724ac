// Ops that are linear in each of two dense operands.

#include "Rules.h"

namespace tgraph {

static void pushThroughDot(DotOp op, ForwardSweep &sweep) {
  Formula lhs(sweep.arrays, op.getLhs());
  Formula rhs(sweep.arrays, op.getRhs());
  sweep.setTangent(op, matmul(getTangent(sweep, lhs), rhs) + matmul(lhs, getTangent(sweep, rhs)));
}

static void pullThroughDot(DotOp op, ReverseSweep &sweep) {
  Formula cotangent = getCotangent(sweep, op);
  if (sweep.isActive(op.getLhs()))
    sweep.addCotangent(op.getLhs(), matmul(cotangent, transposed(cotangent.with(op.getRhs()))));
  if (sweep.isActive(op.getRhs()))
    sweep.addCotangent(op.getRhs(), matmul(transposed(cotangent.with(op.getLhs())), cotangent));
}

/// `product(a, b)`, in which a zero absorbs anything. Only a result with NaN takes more work: it is
/// made again from the finite elements, and stands wherever no other element meets a nonzero one.
static Formula absorb(Formula a, Formula b, function_ref<Value(Value, Value)> product) {
  if (!a || !b)
    return a.with(Value());
  ArrayBuilder &arrays = *a.arrays;
  Formula plain = a.with(product(a, b));
  auto mend = [&] {
    auto count = [&](Formula x, Formula y) {
      return a.with(product(arrays.cast(x, getElementType(a)), arrays.cast(y, getElementType(a))));
    };
    Formula meetings = count(apply<NotOp>(isFiniteNumber(a)), apply<NeOp>(b, 0)) +
                       count(apply<NeOp>(a, 0), apply<NotOp>(isFiniteNumber(b)));
    Formula finite =
        a.with(product(keepWhere(isFiniteNumber(a), a), keepWhere(isFiniteNumber(b), b)));
    return SmallVector<Value>{apply<SelectOp>(apply<EqOp>(meetings, 0), finite, plain)};
  };
  Value hasNan = anyOf(apply<IsNanOp>(plain));
  Value result = arrays.ifElse(hasNan, mend, [&] { return SmallVector<Value>{plain}; })[0];
  return a.with(arrays.create<ShapeHintOp>(result.getType(), result, arrays.dims(plain)));
}

static void pushThroughConvolution(ConvolveOp op, ForwardSweep &sweep) {
  auto convolve = [&](Value a, Value b) -> Value {
    return sweep.arrays.create<ConvolveOp>(op.getType(), a, b, op.getFull());
  };
  Formula a(sweep.arrays, op.getLhs());
  Formula b(sweep.arrays, op.getRhs());
  // The test for NaN would make a sparse matrix dense, and its entries absorb anyway.
  auto multiply = [&](Formula x, Formula y) {
    bool isSparse = x && y && op->getParentOfType<MatrixEntriesOp>();
    return isSparse ? x.with(convolve(x, y)) : absorb(x, y, convolve);
  };
  sweep.setTangent(op, multiply(getTangent(sweep, a), b) + multiply(a, getTangent(sweep, b)));
}

static void pullThroughConvolution(ConvolveOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Formula cotangent = getCotangent(sweep, op);
  Subscripts backwards(getRank(cotangent) - 2);
  backwards.append(2, Subscript::slice({}, {}, arrays.index(-1)));
  for (unsigned side : {0, 1}) {
    Formula own = cotangent.with(op.getOperand(side));
    Formula other = cotangent.with(op.getOperand(1 - side));
    if (!sweep.isActive(own))
      continue;
    // Only the larger operand of a valid convolution is larger than the result and the other.
    Value isFull = arrays.make<NotOp>(op.getFull());
    for (unsigned axis : {0, 1})
      isFull = arrays.make<AndOp>(isFull,
                                  arrays.make<LeOp>(getLength(other, axis), getLength(own, axis)));
    auto convolve = [&](Value a, Value b) -> Value {
      return arrays.create<ConvolveOp>(own.value.getType(), a, b, isFull);
    };
    sweep.addCotangent(own,
                       absorb(cotangent, other.with(arrays.subtensor(other, backwards)), convolve));
  }
}

void attachProductRules(MLIRContext *context) {
  attach<DotOp, pushThroughDot, pullThroughDot>(context);
  attach<ConvolveOp, pushThroughConvolution, pullThroughConvolution>(context);
}

} // namespace tgraph
