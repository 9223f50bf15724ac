// The ops of `tensor`. Where one of them would be undefined, tgraph's raises.

#include "Adopter.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tgraph {

static Value toScalar(Adopter &own, OpFoldResult number) {
  std::optional<int64_t> constant = getConstantIntValue(number);
  return constant ? own.arrays.index(*constant) : own.toOwn(cast<Value>(number));
}

static SmallVector<Value> toScalars(Adopter &own, ArrayRef<OpFoldResult> numbers) {
  return llvm::map_to_vector(numbers, [&](OpFoldResult number) { return toScalar(own, number); });
}

static SmallVector<Value> getExtents(Adopter &own, ArrayRef<int64_t> shape, ValueRange dynamic) {
  return toScalars(own, getMixedValues(shape, dynamic, own.builder));
}

/// tgraph would count a negative position from the end.
static Value checkPosition(ArrayBuilder &arrays, Value position) {
  return arrays.check(position, arrays.make<LeOp>(arrays.index(0), position), "IndexError",
                      "index {0} is negative", position);
}

static Subscripts atPositions(Adopter &own, ValueRange positions) {
  Subscripts subscripts;
  for (OpFoldResult position : positions)
    subscripts.push_back(Subscript::at(checkPosition(own.arrays, toScalar(own, position))));
  return subscripts;
}

/// Such a slice has the right length only if it lies within the tensor.
static Subscripts atSlices(Adopter &own, OffsetSizeAndStrideOpInterface op) {
  ArrayBuilder &arrays = own.arrays;
  Subscripts subscripts;
  for (auto [offset, size, stride] :
       llvm::zip(toScalars(own, op.getMixedOffsets()), toScalars(own, op.getMixedSizes()),
                 op.getStaticStrides())) {
    Value start = checkPosition(arrays, offset);
    Value stop = arrays.make<AddOp>(start, arrays.make<MulOp>(size, arrays.index(stride)));
    subscripts.push_back(
        Subscript::slice(start, stop, stride == 1 ? Value() : arrays.index(stride)));
  }
  return subscripts;
}

static SmallVector<int64_t> listAxes(const llvm::SmallBitVector &axes) {
  return llvm::to_vector_of<int64_t>(axes.set_bits());
}

static Value adopt(Adopter &own, tensor::ExtractSliceOp op) {
  ArrayBuilder &arrays = own.arrays;
  if (getRank(op.getSource()) == 0)
    return op.getSource();
  Value slice = arrays.specifyShape(arrays.subtensor(op.getSource(), atSlices(own, op)),
                                    llvm::to_vector(llvm::seq<int64_t>(getRank(op.getSource()))),
                                    toScalars(own, op.getMixedSizes()), "IndexError");
  return arrays.dimshuffle(slice, listAxes(op.getDroppedDims().flip()));
}

static Value adopt(Adopter &own, tensor::InsertSliceOp op) {
  if (getRank(op.getDest()) == 0)
    return op.getSource();
  return own.arrays.incSubtensor(
      Update::Set, op.getDest(), atSlices(own, op),
      own.arrays.expandDims(op.getSource(), listAxes(op.getDroppedDims())));
}

static Value adopt(Adopter &own, tensor::DimOp op) {
  std::optional<int64_t> axis = op.getConstantIndex();
  if (axis >= 0 && axis < getRank(op.getSource()))
    return own.arrays.dim(op.getSource(), *axis);
  return own.arrays.subtensor(
      own.arrays.makeVector(own.builder.getI64Type(), own.arrays.dims(op.getSource())),
      atPositions(own, op.getIndex()));
}

static Value adopt(Adopter &own, tensor::CollapseShapeOp op) {
  SmallVector<Value> extents;
  for (const ReassociationIndices &group : op.getReassociationIndices())
    extents.push_back(own.arrays.make<MulOp>(llvm::map_to_vector(
        group, [&](int64_t axis) { return own.arrays.dim(op.getSrc(), axis); })));
  return own.arrays.reshape(op.getSrc(), extents);
}

static Value adopt(Adopter &own, tensor::PadOp op) {
  ArrayBuilder &arrays = own.arrays;
  Value input = op.getSource();
  if (getRank(input) == 0)
    return input;
  SmallVector<Value> extents;
  Subscripts inside;
  for (auto [low, extent, high] : llvm::zip(toScalars(own, op.getMixedLowPad()), arrays.dims(input),
                                            toScalars(own, op.getMixedHighPad()))) {
    Value stop = arrays.make<AddOp>(checkPosition(arrays, low), extent);
    inside.push_back(Subscript::slice(low, stop));
    extents.push_back(arrays.make<AddOp>(stop, high));
  }
  // A constant may stand inside the op's region.
  Value fill = op.getConstantPaddingValue();
  if (fill.getParentRegion() == &op.getRegion())
    fill = own.builder.clone(*fill.getDefiningOp())->getResult(0);
  return arrays.incSubtensor(Update::Set, arrays.alloc(fill, extents), inside, input);
}

Value adoptTensorOp(Adopter &own, Operation *op) {
  ArrayBuilder &arrays = own.arrays;
  Value result = op->getResult(0);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::DimOp, tensor::CollapseShapeOp,
            tensor::PadOp>([&](auto op) { return adopt(own, op); })
      .Case([&](tensor::CastOp op) { return op.getSource(); })
      .Case([&](tensor::ConcatOp op) { return arrays.join(op.getInputs(), op.getDim()); })
      .Case([&](tensor::EmptyOp op) {
        return arrays.alloc(arrays.number(0, result),
                            getExtents(own, getShape(result), op.getDynamicSizes()));
      })
      .Case([&](tensor::SplatOp op) {
        return arrays.alloc(op.getInput(), getExtents(own, getShape(result), op.getDynamicSizes()));
      })
      .Case([&](tensor::ExpandShapeOp op) {
        return arrays.reshape(op.getSrc(), toScalars(own, op.getMixedOutputShape()));
      })
      .Case([&](tensor::FromElementsOp op) {
        return arrays.reshape(arrays.makeVector(getElementType(result), op.getElements()),
                              getExtents(own, getShape(result), {}));
      })
      .Case([&](tensor::ExtractOp op) -> Value {
        return op.getIndices().empty()
                   ? Value(op.getTensor())
                   : arrays.subtensor(op.getTensor(), atPositions(own, op.getIndices()));
      })
      .Case([&](tensor::InsertOp op) -> Value {
        return op.getIndices().empty()
                   ? op.getScalar()
                   : arrays.incSubtensor(Update::Set, op.getDest(),
                                         atPositions(own, op.getIndices()), op.getScalar());
      });
}

} // namespace tgraph
