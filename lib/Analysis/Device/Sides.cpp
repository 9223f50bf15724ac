#include "Sides.h"

#include "../Lifetimes.h"
#include "Code.h"

using namespace tgraph;

bool tgraph::runsOnDevice(Operation *op) {
  return isa_and_present<UnitAttr>(op->getDiscardableAttr(kDeviceAttr)) && !isa<func::FuncOp>(op);
}

/// For a scalar too, which then comes from the device.
static bool isMarked(OpResult result) {
  Operation *op = result.getOwner();
  if (auto marks = dyn_cast_if_present<DenseBoolArrayAttr>(op->getDiscardableAttr(kDeviceAttr)))
    return marks.size() == op->getNumResults() && marks[result.getResultNumber()];
  return isa<UploadOp>(op) || runsOnDevice(op);
}

bool tgraph::liesOnDevice(Value value) {
  if (getRank(value) == 0)
    return false;
  if (auto result = dyn_cast<OpResult>(value))
    return isMarked(result);
  auto scan = dyn_cast<ScanOp>(value.getParentBlock()->getParentOp());
  if (!scan)
    return false;
  size_t position = cast<BlockArgument>(value).getArgNumber() - 1;
  size_t sequences = scan.getSequences().size();
  return liesOnDevice(position < sequences ? scan.getSequences()[position]
                                           : scan.getResult(position - sequences));
}

bool tgraph::suitsBothSides(Value tensor) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  auto dense = constant ? dyn_cast<DenseElementsAttr>(constant.getValue()) : DenseElementsAttr();
  return tensor.getDefiningOp<AllocOp>() || (dense && (dense.empty() || dense.isSplat()));
}

OpResult tgraph::getFedResult(OpOperand &operand) {
  Operation *op = operand.getOwner();
  unsigned number = operand.getOperandNumber();
  if (isa<NextOp, YieldOp>(op) && isa<ScanOp, IfElseOp>(op->getParentOp()))
    return number < op->getParentOp()->getNumResults() ? op->getParentOp()->getResult(number)
                                                       : OpResult();
  auto scan = dyn_cast<ScanOp>(op);
  if (!scan || number <= scan.getSequences().size())
    return {};
  number -= 1 + scan.getSequences().size();
  if (number < scan.getInits().size())
    return op->getResult(number);
  number -= scan.getInits().size();
  for (auto [output, isPrefixed] : llvm::zip(scan.getOutputs(), scan.getPrefixed()))
    if (isPrefixed && number-- == 0)
      return output;
  return {};
}

std::optional<bool> tgraph::isNeededOnDevice(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<DownloadOp>(op) || runsOnDevice(op))
    return true;
  if (OpResult result = getFedResult(operand))
    return isMarked(result);
  if (isa<DimOp, ShapeOp, ScanOp, func::ReturnOp>(op))
    return std::nullopt;
  return false;
}

bool tgraph::outlivesCall(Value tensor) {
  if (auto once = tensor.getDefiningOp<OnceOp>())
    return !once.getWhileSame();
  if (Operation *op = tensor.getDefiningOp())
    return isa<ConstantOp>(op);
  return isa<func::FuncOp>(tensor.getParentBlock()->getParentOp());
}

Value tgraph::getUnwidened(Value indices) {
  Value source;
  if (auto widening = indices.getDefiningOp<CastOp>()) {
    source = widening->getOperand(0);
  } else if (auto fused = indices.getDefiningOp<ElemwiseOp>()) {
    unsigned number = cast<OpResult>(indices).getResultNumber();
    widening = fused.getBody()->back().getOperand(number).getDefiningOp<CastOp>();
    auto element = widening ? dyn_cast<BlockArgument>(widening->getOperand(0)) : BlockArgument();
    if (element && !fused.getReduction(number))
      source = fused->getOperand(element.getArgNumber());
  }
  bool isSame = source && getRank(source) == getRank(indices) &&
                isa<IntegerType>(getElementType(source)) && !getElementType(source).isInteger(1);
  return isSame ? source : indices;
}

static WalkResult verifyOp(Operation *op, bool isPlaced) {
  bool usesDevice = op->getDiscardableAttr(kDeviceAttr) || isa<UploadOp, DownloadOp>(op);
  if (!isPlaced && !usesDevice)
    return WalkResult::advance();
  if (usesDevice && (!isPlaced || op->getParentOfType<OnceOp>() || op->getParentOfType<TilesOp>()))
    return op->emitOpError() << "uses the device outside a function marked " << kDeviceAttr;
  if (Attribute mark = op->getDiscardableAttr(kDeviceAttr);
      isa_and_present<UnitAttr>(mark) ? !hasDeviceCode(op) : mark && !isa<ScanOp, IfElseOp>(op))
    return op->emitOpError("has no device code");
  for (OpOperand &operand : op->getOpOperands()) {
    if (getRank(operand.get()) == 0 || suitsBothSides(operand.get()))
      continue;
    if (bool isThere = liesOnDevice(operand.get());
        isNeededOnDevice(operand).value_or(isThere) != isThere)
      return op->emitOpError() << "needs operand #" << operand.getOperandNumber() << " on the "
                               << (isThere ? "host" : "device");
  }
  // The threads of a scan read what its body captures.
  if (isa<ScanOp>(op) && runsOnDevice(op)) {
    if (!llvm::all_of(findCapturedTensors(cast<ScanOp>(op)),
                      [](Value tensor) { return liesOnDevice(tensor) || suitsBothSides(tensor); }))
      return op->emitOpError("needs the tensors that its body reads on the device");
    return WalkResult::skip();
  }
  return WalkResult::advance();
}

LogicalResult tgraph::verifySides(func::FuncOp function) {
  bool isPlaced = static_cast<bool>(function->getDiscardableAttr(kDeviceAttr));
  for (BlockArgument argument : function.getArguments())
    if (isPlaced && function.getArgAttr(argument.getArgNumber(), kMutableAttr))
      return function.emitOpError("cannot both use the device and overwrite its arguments");
  auto verify = [&](Operation *op) { return verifyOp(op, isPlaced); };
  return failure(function.getBody().walk<WalkOrder::PreOrder>(verify).wasInterrupted());
}
