#include "Analysis/Device/Code.h"
#include "Analysis/Lifetimes.h"
#include "Choice.h"
#include "Transforms/Utils/Phase.h"

#include "mlir/Transforms/RegionUtils.h"

namespace tgraph {
#define GEN_PASS_DEF_PLACEPASS
#include "tgraph/Transforms/Passes.h.inc"

namespace {
/// Gives each reader its tensors on its own side. A copy stands right after its original.
class Mover {
public:
  explicit Mover(func::FuncOp function) : function(function), builder(function.getContext()) {}
  void run(const DenseSet<OpOperand *> &deviceSequences);

private:
  Value bringTo(bool isDevice, Value tensor);
  /// For a reader that can take either side.
  Value findNearest(Value tensor);

  func::FuncOp function;
  OpBuilder builder;
  /// For the host, and for the device.
  std::array<DenseMap<Value, Value>, 2> copies;
};
} // namespace

Value Mover::bringTo(bool isDevice, Value tensor) {
  DenseMap<Value, Value> &known = copies[isDevice];
  SmallVector<Operation *> views;
  while (!known.contains(tensor) && isWholeView(tensor.getDefiningOp()))
    tensor = views.emplace_back(tensor.getDefiningOp())->getOperand(0);

  if (Value copy = known.lookup(tensor)) {
    tensor = copy;
  } else if (liesOnDevice(tensor) != isDevice && !suitsBothSides(tensor)) {
    builder.setInsertionPointAfterValue(tensor);
    Location location = tensor.getLoc();
    Value moved = isDevice ? Value(UploadOp::create(builder, location, tensor))
                           : Value(DownloadOp::create(builder, location, tensor));
    tensor = known[tensor] = moved;
  }
  for (Operation *view : llvm::reverse(views)) {
    builder.setInsertionPointAfter(view);
    Operation *copy = builder.clone(*view);
    copy->setOperand(0, tensor);
    if (isDevice)
      copy->setDiscardableAttr(kDeviceAttr, builder.getUnitAttr());
    tensor = known[view->getResult(0)] = copy->getResult(0);
  }
  return tensor;
}

Value Mover::findNearest(Value tensor) {
  if (!isWholeView(tensor.getDefiningOp()))
    return tensor;
  Value root = tensor;
  while (isWholeView(root.getDefiningOp()))
    root = root.getDefiningOp()->getOperand(0);
  // An argument that only the device reads need never come to the host.
  return bringTo(liesOnDevice(root) || (isa<BlockArgument>(root) && copies[1].contains(root)),
                 tensor);
}

void Mover::run(const DenseSet<OpOperand *> &deviceSequences) {
  SmallVector<Operation *> readers;
  SmallVector<Operation *> views;
  forEachPlacedOp(function,
                  [&](Operation *op) { (isWholeView(op) ? views : readers).push_back(op); });

  SmallVector<OpOperand *> undecided;
  for (Operation *op : readers) {
    auto scan = dyn_cast<ScanOp>(op);
    for (OpOperand &operand : op->getOpOperands()) {
      if (getRank(operand.get()) == 0)
        continue;
      std::optional<bool> isDevice = isNeededOnDevice(operand);
      if (isDevice || scan)
        operand.set(bringTo(isDevice.value_or(deviceSequences.contains(&operand)), operand.get()));
      else
        undecided.push_back(&operand);
    }
    if (scan && runsOnDevice(scan))
      for (Value tensor : findCapturedTensors(scan))
        replaceAllUsesInRegionWith(tensor, bringTo(true, tensor), scan.getRegion());
  }
  for (OpOperand *operand : undecided)
    operand->set(findNearest(operand->get()));
  for (Operation *view : llvm::reverse(views))
    if (view->use_empty())
      view->erase();
}

namespace {
struct PlacePass : impl::PlacePassBase<PlacePass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (isHostFunction(function) || keepsSignature(function) ||
        function->getDiscardableAttr(kDeviceAttr))
      return;
    if (!function.getBody().hasOneBlock() || failed(verifySides(function))) {
      function.emitError("cannot be placed: that needs one block, with no marks on it");
      signalPassFailure();
      return;
    }
    function->setDiscardableAttr(kDeviceAttr, UnitAttr::get(&getContext()));
    // The device can fail at any time, and a call that fails must leave its arguments as they were.
    for (unsigned position : llvm::seq(function.getNumArguments()))
      function.removeArgAttr(position, kMutableAttr);
    Mover(function).run(chooseSides(function, all));
    reportSides(function, all);
  }
};
} // namespace
} // namespace tgraph
