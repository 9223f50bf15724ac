// How each op comes to be lowered: through `LowerableOp`, or as it is if it is upstream's.

#include "FunctionLowering.h"
#include "tgraph/Dialect/Lowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace tgraph;

namespace {
/// The part of `FunctionLowering` that any op may use.
class OpLowering final : public Lowering {
public:
  explicit OpLowering(FunctionLowering &function) : function(function) {}

  OpBuilder &getBuilder() override { return function.builder; }
  Value getScalar(Value operand) override { return function.getScalar(operand); }
  Value getMemRef(Value operand) override {
    Buffer buffer = function.get(operand);
    return function.getView(buffer.splatValue ? function.getDense(operand) : buffer);
  }
  Value getExtent(Value operand, unsigned axis) override {
    return function.materialize(function.extent(operand, axis));
  }
  void setScalar(Value result, Value scalar) override {
    function.bind(result, Buffer::splat(scalar));
  }
  Value allocate(Value result, ValueRange extents) override {
    auto shape = llvm::map_to_vector<2>(
        extents, [&](Value extent) { return function.checkedExtent(extent); });
    function.bind(result, function.allocate(getElementType(result), shape));
    return function.getView(function.get(result));
  }
  void raiseUnless(Value condition, StringRef exception, StringRef message) override {
    std::string literal = escapeMessage(message);
    function.require(condition, {exception, literal});
  }

  FunctionLowering &function;
};

/// tgraph's own ops also plan their memory, so they see all of `FunctionLowering`.
template <typename Op>
struct OwnModel : LowerableOp::FallbackModel<OwnModel<Op>> {
  void lower(Operation *op, Lowering &lowering) const {
    FunctionLowering &function = static_cast<OpLowering &>(lowering).function;
    auto own = cast<Op>(op);
    if constexpr (llvm::is_one_of<Op, AssumeOp, SpecifyShapeOp, ShapeHintOp, ShapeCastOp>::value)
      function.bind(own, function.get(own.getInput()));
    else if constexpr (requires { function.lower(own); })
      function.lower(own);
    else
      function.lower(own, Shape(function.results.back()));
  }
};
} // namespace

template <typename... Ops>
static void attachModels(MLIRContext *context) {
  (OperationName(Ops::getOperationName(), context).attachInterface<OwnModel<Ops>>(), ...);
}

void tgraph::registerLowerings(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, TGraphDialect *dialect) {
    attachModels<AllocOp, AssumeOp, BroadcastOp, CheckOp, ConstantOp, DimOp, DimShuffleOp, DotOp,
                 ElemwiseOp, ForeignOp, GatherOp, IfElseOp, IncSubtensorOp, IotaOp, JoinOp,
                 ListFindOp, ListGetOp, ListLengthOp, ListMakeOp, ListSpliceOp, ListTakeOp,
                 MakeVectorOp, OnceOp, RandomOp, ReduceOp, ReshapeOp, RoutineOp, ScanOp, ScatterOp,
                 ShapeCastOp, ShapeHintOp, ShapeOp, SpecifyShapeOp, SubtensorOp, TilesOp, UploadOp,
                 DownloadOp>(context);
    for (RegisteredOperationName name : context->getRegisteredOperations())
      if (&name.getDialect() == dialect && name.hasInterface<ElementOp>())
        name.attachInterface<OwnModel<ElementOp>>();
  });
}

void FunctionLowering::lower(DimOp op) {
  scalars[op] = materialize(extent(op.getInput(), op.getAxis()));
}

/// `op` on these scalars. An index is an i64 from here on.
static Value copyOntoScalars(ArrayBuilder arrays, Operation *op, ValueRange operands) {
  Type type = getElementType(op->getResult(0));
  type = type.isIndex() ? arrays.builder.getI64Type() : type;
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return constant.getType().isIndex()
               ? arrays.index(cast<IntegerAttr>(constant.getValue()).getInt())
               : arrays.constant(constant.getValue());
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    Value input = operands[0];
    if (input.getType() == type)
      return input;
    if (!type.isInteger(64))
      return arith::TruncIOp::create(arrays.builder, arrays.location, type, input);
    if (isa<arith::IndexCastOp>(op))
      return arith::ExtSIOp::create(arrays.builder, arrays.location, type, input);
    return arith::ExtUIOp::create(arrays.builder, arrays.location, type, input);
  }
  Operation *copy = arrays.builder.insert(op->clone());
  copy->setOperands(operands);
  copy->getResult(0).setType(type);
  return copy->getResult(0);
}

void FunctionLowering::lowerUpstream(Operation *op) {
  OpResult result = op->getResult(0);
  auto apply = [&](ValueRange operands) {
    return SmallVector<Value>{copyOntoScalars(arrays(), op, operands)};
  };
  if (getRank(result) == 0) {
    Value scalar =
        apply(llvm::map_to_vector(op->getOperands(), [&](Value v) { return getScalar(v); }))[0];
    scalars[result] = scalar;
    return;
  }
  Shape shape;
  for (Value operand : llvm::make_filter_range(op->getOperands(), Lifetimes::hasStorage))
    if (shape.empty())
      shape = shapeOf(operand);
    else
      unify(shape, operand);
  results = {shape};
  lowerKernel(op->getOperands(), result, ReductionAttr(),
              [&](ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
                emitNest(inputs, outputs, apply);
              });
}

void FunctionLowering::lowerOp(Operation *op) {
  auto lowerable = dyn_cast<LowerableOp>(op);
  if (!lowerable) {
    lowerUpstream(op);
    return;
  }
  if (auto shaped = dyn_cast<ShapedOp>(op); shaped && !isa<IfElseOp>(op))
    shaped.inferShapes(*this);
  OpLowering lowering(*this);
  lowerable.lower(lowering);
  if (isa<TGraphDialect>(op->getDialect()))
    return;
  for (OpResult result : op->getResults()) {
    if (scalars.contains(result) || buffers.contains(result))
      continue;
    op->emitOpError() << "was lowered without a value for result #" << result.getResultNumber();
    source.hasFailed = true;
    bind(result, Buffer::splat(arrays().number(0, result), Shape(getRank(result), 0)));
  }
}
