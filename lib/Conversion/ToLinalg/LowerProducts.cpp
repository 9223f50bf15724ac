// Products of matrices.

#include "FunctionLowering.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tgraph;

/// Or both infinities, which a sum is quicker to take for it than to tell apart.
static Value hasNan(Emitter &emit, const Buffer &array) {
  Allocation total = emit.allocate(array.element, {});
  emit.store(emit.arrays().constant(array.element, Number()), total.buffer);
  Buffer sums = total.buffer;
  for (auto [axis, extent] : llvm::enumerate(array.shape))
    sums.insertAxis(axis, extent);
  emit.emitNest(array, NestOutput{sums, Combiner::Add},
                [](ValueRange elements) { return SmallVector<Value>(elements); });
  Value isNan = emit.arrays().make<IsNanOp>(emit.load(total.buffer));
  emit.release(total.storage);
  return isNan;
}

Allocation FunctionLowering::multiply(Buffer lhs, Buffer rhs, const Shape &shape,
                                      bool isAbsorbing) {
  Allocation result = allocate(lhs.element, shape);
  Buffer zero = Buffer::splat(arrays().constant(lhs.element, Number()));
  copy(zero, result.buffer);
  unsigned summed = lhs.getRank() - 1;
  if (!source.isInPipeline && !isOnDevice && !isAbsorbing && isa<FloatType>(lhs.element) &&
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
  // Each row of the result would gather the rows of a transposed factor again.
  std::optional<Allocation> dense;
  if (rhs.data && summed == 1 && !rhs.strides[1].is(1) && !rhs.strides[1].is(0) &&
      shape[0].getConstant() > 2 && shape[1].getConstant() > 2)
    dense = allocateOnStack(rhs.element, rhs.shape);
  if (dense) {
    copy(rhs, dense->buffer);
    rhs = dense->buffer;
  }
  // The loops are the batch, the row, the summed axis and the column.
  lhs.insertAxis(summed + 1, shape.back());
  rhs.insertAxis(summed - 1, shape[summed - 1]);
  Buffer sums = result.buffer;
  sums.insertAxis(summed, lhs.shape[summed]);
  auto addProducts = [&](bool absorbs) {
    emitNest({lhs, rhs}, NestOutput{sums, Combiner::Add}, [&](ValueRange factors) {
      return SmallVector<Value>{arrays().multiply(factors[0], factors[1], absorbs)};
    });
  };
  // The plain product is twice as fast, and differs only where it is NaN.
  bool triesPlain = isAbsorbing && !isOnDevice && lhs.shape[summed].getConstant() > 3 &&
                    current->getParentOfType<ScanOp>();
  addProducts(isAbsorbing && !triesPlain);
  if (triesPlain)
    scf::IfOp::create(builder, location, hasNan(*this, result.buffer), [&](OpBuilder &, Location) {
      copy(zero, result.buffer);
      addProducts(/*absorbs=*/true);
      scf::YieldOp::create(builder, location);
    });
  if (dense)
    release(dense->storage);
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
