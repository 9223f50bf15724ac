#include "FunctionLowering.h"

using namespace tgraph;

Index FunctionLowering::getLength(Value list) {
  Value slot = temporaries.emplace_back(allocateSlots(1)).base;
  callRuntime("tgraph_list_length", {}, {get(list).data, slot});
  return Slots(*this, slot).read(builder.getI64Type());
}

void FunctionLowering::lower(ListLengthOp op) {
  scalars[op] = materialize(getLength(op.getList()));
}

void FunctionLowering::lower(ListMakeOp op) {
  Type item = op.getType().getItemType();
  Type element = getElementType(item);
  Value list = callRuntime("tgraph_list_create", getPointerType(),
                           {materialize(getRank(item)),
                            materialize(isArrayType(item) ? getByteWidth(element) : 0),
                            materialize(isa<FloatType>(element))});
  for (Value value : op.getItems())
    callRuntime("tgraph_list_append", builder.getI32Type(), {list, passInSlots(value)});
  bind(op, Allocation{denseBuffer(list, op.getType(), {}), {Storage::Kind::Handle, list}});
}

void FunctionLowering::lower(ListGetOp op) {
  Index position = resolveIndex(*this, read(op.getIndex()), getLength(op.getList()));
  receiveInSlots(op.getResult(), [&](Value item) {
    callRuntime("tgraph_list_get", builder.getI32Type(),
                {get(op.getList()).data, materialize(position), item});
  });
}

void FunctionLowering::lower(ListSpliceOp op) {
  Index length = getLength(op.getList());
  auto clamp = [&](Value operand, Index lowest) {
    Index bound = read(operand);
    return min(max(select(less(bound, 0), add(bound, length), bound), lowest), length);
  };
  Index start = clamp(op.getStart(), 0);
  Allocation result = takeFor(op->getResult(0), op.getListMutable());
  callRuntime("tgraph_list_splice", builder.getI32Type(),
              {result.buffer.data, materialize(start), materialize(clamp(op.getStop(), start)),
               get(op.getInserted()).data});
  bind(op, result);
}

void FunctionLowering::lower(ListTakeOp op) {
  Buffer positions = getDense(op.getPositions());
  Allocation result = takeFor(op->getResult(0), op.getListMutable());
  callRuntime("tgraph_list_take", builder.getI32Type(),
              {result.buffer.data, positions.data, materialize(positions.shape[0])});
  bind(op, result);
}

void FunctionLowering::lower(ListFindOp op) {
  receiveInSlots(op->getResults(), [&](Value found) {
    callRuntime("tgraph_list_find", builder.getI32Type(),
                {get(op.getList()).data, passInSlots(op.getItem()), found});
  });
}
