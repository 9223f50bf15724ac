// How each op comes to be lowered: through `LowerableOp`, or as it is if it is upstream's.

#include "Analysis/Upstream.h"
#include "FunctionLowering.h"
#include "tgraph/Dialect/Lowering.h"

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

void FunctionLowering::lowerOp(Operation *op) {
  auto lowerable = dyn_cast<LowerableOp>(op);
  if (!lowerable || !(isa<TGraphDialect>(op->getDialect()) || hasLowering(op))) {
    lowerForeign(op);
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
