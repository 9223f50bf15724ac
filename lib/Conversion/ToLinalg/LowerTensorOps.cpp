// Ops that make or rearrange tensors.

#include "FunctionLowering.h"
#include "tgraph/Runtime/Messages.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace tgraph;

TypedAttr tgraph::flatten(ElementsAttr value) {
  Type element = value.getElementType();
  auto type = RankedTensorType::get({value.size()}, getStoredType(element));
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return DenseResourceElementsAttr::get(type, resource.getRawHandle());
  auto dense = cast<DenseElementsAttr>(value);
  if (!isBool(element))
    return DenseElementsAttr::getFromRawBuffer(type, dense.getRawData());
  return DenseElementsAttr::get(type,
                                ArrayRef(llvm::to_vector_of<int8_t>(dense.getValues<bool>())));
}

void FunctionLowering::lower(ConstantOp op) {
  Attribute value = op.getValue();
  Type element = getElementType(op.getType());
  Shape shape(getShape(op.getType()));
  auto dense = dyn_cast<DenseElementsAttr>(value);
  if (dense && dense.empty())
    value = builder.getZeroAttr(element);
  else if (dense && dense.isSplat())
    value = dense.getSplatValue<Attribute>();
  if (!isa<ElementsAttr>(value)) {
    bind(op, Buffer::splat(arrays().constant(cast<TypedAttr>(value)), shape));
    return;
  }

  bind(op, denseBuffer(getAddress(cast<ElementsAttr>(value)), element, shape));
}

Value FunctionLowering::getAddress(ElementsAttr elements) {
  Operation *&global = source.globals[elements];
  if (!global) {
    OpBuilder detached(builder.getContext());
    global = LLVM::GlobalOp::create(
        detached, location,
        LLVM::LLVMArrayType::get(getStoredType(elements.getElementType()), elements.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, source.nameLastGlobal(), flatten(elements));
    symbols.insert(global);
  }
  return LLVM::AddressOfOp::create(builder, location, cast<LLVM::GlobalOp>(global));
}

void FunctionLowering::lower(AllocOp op, const Shape &shape) {
  bind(op, Buffer::splat(getScalar(op.getFill()), shape));
}

void FunctionLowering::lower(IotaOp op, const Shape &shape) {
  Allocation result = allocate(builder.getI64Type(), shape);
  emitNest({}, NestOutput{result.buffer}, [&](ValueRange) -> SmallVector<Value> {
    if (shape[0].is(1))
      return {materialize(0)};
    Value position = linalg::IndexOp::create(builder, location, 0);
    return {arith::IndexCastOp::create(builder, location, builder.getI64Type(), position)};
  });
  bind(op, result);
}

void FunctionLowering::lower(MakeVectorOp op, const Shape &shape) {
  Allocation result = allocate(getElementType(op.getType()), shape);
  for (auto [position, element] : llvm::enumerate(op.getElements()))
    store(getScalar(element), getRow(result.buffer, static_cast<int64_t>(position)));
  bind(op, result);
}

void FunctionLowering::lower(ShapeOp op, const Shape &shape) {
  Allocation result = allocate(builder.getI64Type(), shape);
  for (unsigned axis : llvm::seq(getRank(op.getInput())))
    store(materialize(extent(op.getInput(), axis)), getRow(result.buffer, axis));
  bind(op, result);
}

void FunctionLowering::lower(DimShuffleOp op, const Shape &shape) {
  Buffer input = get(op.getInput());
  Buffer result = input;
  result.shape = shape;
  result.strides = llvm::map_to_vector<2>(op.getOrder(), [&](int64_t axis) {
    return axis == DimShuffleOp::kNewAxis ? 0 : input.strides[axis];
  });
  bind(op, result);
}

void FunctionLowering::lower(BroadcastOp op, const Shape &shape) {
  Buffer result = get(op.getInput());
  for (int64_t axis : op.getAxes())
    result.strides[axis] = select(equal(result.shape[axis], 1), 0, result.strides[axis]);
  result.shape = shape;
  bind(op, result);
}

void FunctionLowering::lower(ReshapeOp op, const Shape &shape) {
  Buffer input = get(op.getInput());
  if (input.splatValue) {
    bind(op, Buffer::splat(input.splatValue, shape));
  } else if (shape.empty() || lifetimes.getRoot(op) != op) {
    Buffer result = denseBuffer(input.data, input.element, shape);
    result.base = input.base;
    bind(op, result);
  } else {
    Allocation dense = clone(input);
    bind(op, Allocation{denseBuffer(dense.buffer.data, input.element, shape), dense.storage});
  }
}

void FunctionLowering::lower(JoinOp op, const Shape &shape) {
  Allocation result = allocate(getElementType(op.getType()), shape);
  Buffer part = result.buffer;
  for (Value input : op.getInputs()) {
    Index length = part.shape[op.getAxis()] = extent(input, op.getAxis());
    copy(get(input), part);
    part = advance(part, mul(length, part.strides[op.getAxis()]));
  }
  bind(op, result);
}

void FunctionLowering::lower(CheckOp op, const Shape &) {
  std::array<Index, 2> details;
  std::string message = op.getMessage().str();
  for (auto [position, operand] : llvm::enumerate(op.getDetails())) {
    if (!isFloat(operand)) {
      details[position] = read(operand);
      continue;
    }
    details[position] = Value(
        arith::BitcastOp::create(builder, location, builder.getI64Type(), getScalar(operand)));
    message = runtime::markAsFloat(message, position);
  }
  require(read(op.getCondition()), {op.getException(), message, details[0], details[1]});
  bind(op, get(op.getInput()));
}
