// Ops whose region becomes a function that the runtime calls.

#include "FunctionLowering.h"

using namespace tgraph;

Value FunctionLowering::outline(Operation *op) {
  unsigned number = source.outlinedCount++;
  func::FuncOp function =
      lowerToFunction(source, op->getRegion(0).front(),
                      "tgraph_region_" + source.name + "_" + Twine(number), symbols);
  return FunctionAddressOp::create(builder, location, getPointerType(), function.getName());
}

void FunctionLowering::lower(OnceOp op) {
  Value body = outline(op);
  Value slotCount = materialize(countSlots(op.getResults()));
  Value kept;
  auto createState = [&] { return createOnce(source.name + "_" + Twine(source.outlinedCount)); };
  if (op.getInputs().empty()) {
    kept = callRuntime("tgraph_once", getPointerType(), {createState(), body, slotCount});
  } else if (op.getWhileSame()) {
    SmallVector<int64_t> layout = {op.getNumOperands()};
    for (Value input : op.getInputs())
      layout.append({getRank(input), getByteWidth(getElementType(input))});
    kept = callRuntime("tgraph_once_while_same", getPointerType(),
                       {createState(), body, slotCount, passInSlots(op.getInputs()),
                        getAddress(builder.getI64TensorAttr(layout))});
  } else {
    kept = callRuntime("tgraph_once_bound", getPointerType(),
                       {body, slotCount, passInSlots(op.getInputs())});
  }
  Slots slots(*this, kept);
  for (Value result : op.getResults())
    readValue(slots, result, std::nullopt);
}

/// The words of a `runtime::TileLayout`.
static SmallVector<int64_t> describeLayout(TilesOp op, int64_t argumentSlots) {
  SmallVector<int64_t> words = {static_cast<int64_t>(op.getSplit().size()), op.getNumResults(),
                                argumentSlots};
  auto describe = [&](Value value, runtime::TileJoin join) {
    words.append({getRank(value), getByteWidth(getElementType(value)), static_cast<int64_t>(join)});
  };
  for (Value operand : op.getSplit())
    describe(operand, runtime::TileJoin::Stack);
  for (OpResult result : op.getResults())
    describe(result, *op.getJoin(result.getResultNumber()));
  return words;
}

void FunctionLowering::lower(TilesOp op) {
  Value layout =
      getAddress(builder.getI64TensorAttr(describeLayout(op, countSlots(op.getInputs()))));
  receiveInSlots(op.getResults(), [&](Value results) {
    callRuntime("tgraph_tiles", builder.getI32Type(),
                {outline(op), layout, passInSlots(op.getOperands()), results});
  });
}
