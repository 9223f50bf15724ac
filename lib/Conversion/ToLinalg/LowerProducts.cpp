// Products of matrices.

#include "FunctionLowering.h"

using namespace tgraph;

Allocation FunctionLowering::multiply(Buffer lhs, Buffer rhs, const Shape &shape,
                                      bool isAbsorbing) {
  Allocation result = allocate(lhs.element, shape);
  copy(Buffer::splat(arrays().constant(lhs.element, Number())), result.buffer);
  unsigned summed = lhs.getRank() - 1;
  if (source.namesProducts && !isOnDevice && !isAbsorbing && isa<FloatType>(lhs.element) &&
      lhs.data && rhs.data && summed <= 2) {
    // Guards have shown these equal, and linalg's verifier must see that too.
    llvm::copy(ArrayRef(shape).drop_back(), lhs.shape.begin());
    rhs.shape = shape;
    rhs.shape[summed - 1] = lhs.shape[summed];
    std::array factors = {getView(lhs), getView(rhs)};
    if (summed == 1)
      linalg::MatmulOp::create(builder, location, ValueRange(factors),
                               ValueRange(getView(result.buffer)));
    else
      linalg::BatchMatmulOp::create(builder, location, ValueRange(factors),
                                    ValueRange(getView(result.buffer)));
    return result;
  }
  // The loops are the batch, the row, the summed axis and the column.
  lhs.insertAxis(summed + 1, shape.back());
  rhs.insertAxis(summed - 1, shape[summed - 1]);
  Buffer sums = result.buffer;
  sums.insertAxis(summed, lhs.shape[summed]);
  emitNest({lhs, rhs}, NestOutput{sums, Combiner::Add}, [&](ValueRange factors) {
    return SmallVector<Value>{arrays().multiply(factors[0], factors[1], isAbsorbing)};
  });
  return result;
}

void FunctionLowering::lower(DotOp op, const Shape &shape) {
  bind(op, multiply(get(op.getLhs()), get(op.getRhs()), shape, op.getAbsorbing()));
}

void FunctionLowering::lowerGemm(RoutineOp op) {
  Shape shape = results[0];
  unsigned batchRank = op.getBatchRank();
  SmallVector<Buffer> operands;
  for (auto [input, argument] : llvm::zip(op.getInputs(), op.getSignature().operands)) {
    Buffer &operand = operands.emplace_back(get(input));
    if (operand.getRank() == argument.getCoreRank())
      for (unsigned axis : llvm::seq(batchRank))
        operand.insertAxis(axis, shape[axis]);
    // Alpha and beta are the same for a whole matrix.
    for (unsigned axis : llvm::seq(operand.getRank(), batchRank + 2))
      operand.insertAxis(axis, shape[axis]);
  }
  Allocation result = multiply(operands[3], operands[4], shape, op.getFacts().isAbsorbing);
  Value start = operands[2].splatValue;
  if (matchScalar(op.getOperand(0)) != 1 || matchScalar(op.getOperand(1)) != 1 || !start ||
      matchScalar(start) != 0)
    emitNest({operands[0], result.buffer, operands[1], operands[2]}, NestOutput{result.buffer},
             [&](ValueRange x) {
               ArrayBuilder own = arrays();
               return SmallVector<Value>{
                   own.make<AddOp>(own.make<MulOp>(x[0], x[1]), own.make<MulOp>(x[2], x[3]))};
             });
  bind(op.getResult(0), result);
}
