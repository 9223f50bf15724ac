#include "Extents.h"

using namespace tgraph;

namespace {
class ExtentResolver : public EmittingShapeContext {
public:
  explicit ExtentResolver(OpBuilder &builder)
      : EmittingShapeContext(builder, builder.getUnknownLoc()) {}

  Index extent(Value tensor, unsigned axis) override {
    auto found = shapes.find(tensor);
    Index own = Index::extentOf(tensor, axis);
    return own.getConstant() || found == shapes.end() || !found->second[axis].isKnown()
               ? own
               : found->second[axis];
  }

  /// Makes `extent` exact for `tensor`, visiting what it depends on first.
  void resolve(Value tensor) {
    SmallVector<Value> stack = {tensor};
    while (!stack.empty()) {
      Value value = stack.back();
      size_t size = stack.size();
      if (isPending(value))
        llvm::copy_if(getSources(value), std::back_inserter(stack),
                      [&](Value v) { return isPending(v); });
      if (stack.size() > size)
        continue;
      if (isPending(value))
        infer(value);
      stack.pop_back();
    }
  }

private:
  bool isPending(Value value) const {
    return !shapes.contains(value) && llvm::is_contained(getShape(value), kDynamic);
  }

  static SmallVector<Value> getSources(Value value) {
    if (Value source = getShapeSource(value))
      return {source};
    auto op = value.getDefiningOp<ShapedOp>();
    return op ? SmallVector<Value>(op->getOperands()) : SmallVector<Value>();
  }

  void infer(Value value) {
    if (auto op = value.getDefiningOp<ShapedOp>()) {
      builder.setInsertionPoint(op);
      location = op.getLoc();
      op.inferShapes(*this);
      for (auto [result, shape] : llvm::zip(op->getResults(), results))
        shapes[result] = shape;
      return;
    }
    Value source = getShapeSource(value);
    Shape shape =
        source ? Shape(ArrayRef(shapeOf(source)).take_back(getRank(value))) : Shape(getRank(value));
    shapes[value] = shape;
  }

  DenseMap<Value, Shape> shapes;
};

/// Turns each requirement into a check on `value`.
class CheckEmitter : public EmittingShapeContext {
public:
  CheckEmitter(ArrayBuilder &arrays, Operation *op, Value value)
      : EmittingShapeContext(arrays.builder, op->getLoc()), value(value) {
    cast<ShapedOp>(op).inferShapes(*this);
  }

  void require(Index condition, const Complaint &complaint) override {
    if (!condition.is(1))
      value = ArrayBuilder(builder, location)
                  .check(value, materializeCondition(condition), complaint.exception,
                         complaint.message.str(), materializeDetails(complaint));
  }

  Value value;
};
} // namespace

bool tgraph::isSureToSucceed(Operation *op) {
  RequirementProver shapes;
  cast<ShapedOp>(op).inferShapes(shapes);
  return shapes.allHold;
}

bool tgraph::cannotRaise(Operation *op) {
  if (isa<ConstantOp, DimOp>(op))
    return true;
  if (auto fused = dyn_cast<ElemwiseOp>(op);
      fused && fused.getMappedInputs().size() < op->getNumOperands())
    return false;
  return isa<ShapedOp>(op) &&
         !isa<CheckOp, GatherOp, ScatterOp, RandomOp, CoreOp, ScanOp, IfElseOp>(op) &&
         isSureToSucceed(op) && hasImpliedExtents(op);
}

bool tgraph::hasImpliedExtents(Operation *op) {
  ShapeContext shapes;
  cast<ShapedOp>(op).inferShapes(shapes);
  for (auto [result, shape] : llvm::zip(op->getResults(), shapes.results))
    for (auto [declared, extent] : llvm::zip(getShape(result), shape))
      if (declared != kDynamic && !extent.is(declared))
        return false;
  return true;
}

SmallVector<Shape, 1> tgraph::sketchShapes(Operation *op) {
  struct Sketcher : ShapeContext {
    Index compute(StringRef, ArrayRef<Index> operands) override {
      const Index *open = llvm::find_if_not(operands, std::mem_fn(&Index::getConstant));
      return llvm::all_of(operands, std::mem_fn(&Index::isKnown)) ? *open : Index();
    }
  } shapes;
  cast<ShapedOp>(op).inferShapes(shapes);
  return shapes.results;
}

Value tgraph::keepChecks(ArrayBuilder &arrays, Operation *op, Value value) {
  return CheckEmitter(arrays, op, value).value;
}

Value tgraph::replaceWithFill(ArrayBuilder &arrays, Operation *op, Value fill) {
  CheckEmitter shapes(arrays, op, fill);
  return arrays.alloc(shapes.value, llvm::map_to_vector(shapes.results[0], [&](Index n) {
                        return shapes.materialize(n);
                      }));
}

bool tgraph::resolveExtents(Operation *root) {
  SmallVector<DimOp> queries;
  root->walk([&](DimOp dim) { queries.push_back(dim); });

  struct Recorder : OpBuilder::Listener {
    void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
      ops.push_back(op);
    }
    SmallVector<Operation *> ops;
  } built;
  OpBuilder builder(root->getContext(), &built);
  ExtentResolver resolver(builder);
  bool changed = false;
  for (DimOp dim : queries) {
    resolver.resolve(dim.getInput());
    Index extent = resolver.extent(dim.getInput(), dim.getAxis());
    if (extent.getTensor() == dim.getInput())
      continue;
    // The op stays, unused, because a remembered shape may mention it.
    builder.setInsertionPoint(dim);
    dim.replaceAllUsesWith(resolver.materialize(extent));
    changed = true;
  }
  // Left for a driver, these would look like progress each time that a query has no answer.
  for (Operation *op : llvm::reverse(built.ops))
    if (op->use_empty())
      op->erase();
  return changed;
}
