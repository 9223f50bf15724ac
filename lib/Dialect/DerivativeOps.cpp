#include "OpSupport.h"
#include "tgraph/Dialect/Derivatives.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace tgraph;

static LogicalResult expectAllLike(Operation *op, StringRef role, TypeRange actual,
                                   TypeRange expected) {
  if (actual.size() != expected.size())
    return op->emitOpError() << "needs " << expected.size() << " of '" << role << "', but has "
                             << actual.size();
  for (auto [position, type, model] : llvm::enumerate(actual, expected))
    if (failed(expectLike(op, role + " #" + Twine(position), type, model)))
      return failure();
  return success();
}

static LogicalResult expectFloats(Operation *op, StringRef role, TypeRange types) {
  for (auto [position, type] : llvm::enumerate(types))
    if (!isArrayType(type) || !isa<FloatType>(getElementType(type)))
      return op->emitOpError() << role << " #" << position << " must be of floats, but is " << type;
  return success();
}

static SmallVector<Type> joinTypes(TypeRange first, TypeRange second) {
  SmallVector<Type> both(first);
  llvm::append_range(both, second);
  return both;
}

/// Checks what a region takes, and gives the types that it yields.
static FailureOr<SmallVector<Type>> verifyBody(Region &region, TypeRange arguments) {
  Operation *op = region.getParentOp();
  Block &body = region.front();
  if (body.empty() || !isa<YieldOp>(body.back()))
    return op->emitOpError("must end each region with 'tgraph.yield'");
  if (failed(expectAllLike(op, "region argument", body.getArgumentTypes(), arguments)))
    return failure();
  return SmallVector<Type>(body.back().getOperandTypes());
}

/// The same for a function of floats.
static FailureOr<SmallVector<Type>> verifyFunction(Operation *op, ValueRange inputs) {
  FailureOr<SmallVector<Type>> yielded = verifyBody(op->getRegion(0), inputs.getTypes());
  if (failed(yielded) || failed(expectFloats(op, "input", inputs.getTypes())) ||
      failed(expectFloats(op, "yielded value", *yielded)))
    return failure();
  return yielded;
}

LogicalResult JvpOp::verify() {
  if (getNumOperands() % 2 != 0)
    return emitOpError("needs a tangent for each input");
  FailureOr<SmallVector<Type>> yielded = verifyFunction(*this, getInputs());
  return failure(
      failed(yielded) ||
      failed(expectAllLike(*this, "tangent", getTangents().getTypes(), getInputs().getTypes())) ||
      failed(expectAllLike(*this, "result", getResultTypes(), joinTypes(*yielded, *yielded))));
}

LogicalResult VjpOp::verify() {
  FailureOr<SmallVector<Type>> yielded = verifyFunction(*this, getInputs());
  return failure(failed(yielded) ||
                 failed(expectAllLike(*this, "cotangent", getCotangents().getTypes(), *yielded)) ||
                 failed(expectAllLike(*this, "result", getResultTypes(),
                                      joinTypes(*yielded, getInputs().getTypes()))));
}

static LogicalResult verifyMatrixRequest(Operation *op) {
  FailureOr<SmallVector<Type>> yielded = verifyFunction(op, op->getOperands());
  if (succeeded(yielded) && (op->getNumOperands() == 0 || yielded->empty()))
    return op->emitOpError("needs a function with at least one input and one result");
  return yielded;
}

LogicalResult JacobianOp::verify() { return verifyMatrixRequest(*this); }
LogicalResult MatrixEntriesOp::verify() { return verifyMatrixRequest(*this); }

LogicalResult BatchOp::verify() {
  if (getInputs().empty())
    return emitOpError("needs at least one input");
  FailureOr<SmallVector<Type>> yielded =
      verifyBody(getRegion(), llvm::map_to_vector(getInputs().getTypes(), getRowType));
  return failure(failed(yielded) ||
                 failed(expectAllLike(*this, "yielded value", *yielded,
                                      llvm::map_to_vector(getResultTypes(), getRowType))));
}

LogicalResult StopGradientOp::verify() {
  return expectLike(*this, "the result", getType(), getInput().getType());
}

void StopGradientOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getInput())};
}

LogicalResult NoDerivativeOp::verify() {
  return expectLike(*this, "the result", getType(), getInput().getType());
}

void NoDerivativeOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getInput())};
}

LogicalResult CustomDerivativeOp::verify() {
  auto verifyRule = [&](Region &rule, TypeRange from, TypeRange to) {
    FailureOr<SmallVector<Type>> yielded = verifyBody(rule, joinTypes(getResultTypes(), from));
    return succeeded(yielded) && succeeded(expectAllLike(*this, "yielded value", *yielded, to));
  };
  TypeRange inputs = getInputs().getTypes();
  return success(
      succeeded(expectFloats(*this, "operand", getOperandTypes())) &&
      succeeded(expectAllLike(*this, "result", getResultTypes(), getValues().getTypes())) &&
      verifyRule(getPullback(), getResultTypes(), inputs) &&
      (getPushforward().empty() || verifyRule(getPushforward(), inputs, getResultTypes())));
}

void CustomDerivativeOp::inferShapes(ShapeContext &shapes) {
  shapes.results =
      llvm::map_to_vector<1>(getValues(), [&](Value value) { return shapes.shapeOf(value); });
}

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

static SmallVector<Type> fillRegion(ArrayBuilder &arrays, Region &region, TypeRange arguments,
                                    RequestBody body) {
  OpBuilder::InsertionGuard guard(arrays.builder);
  SmallVector<Location> locations(arguments.size(), arrays.location);
  Block *block = arrays.builder.createBlock(&region, {}, arguments, locations);
  SmallVector<Value> results = body(block->getArguments());
  YieldOp::create(arrays.builder, arrays.location, results);
  return llvm::to_vector(ValueRange(results).getTypes());
}

/// The result types follow from the body, so that is built first.
template <typename Op, typename... Operands>
static Op buildRequest(ArrayBuilder &arrays, TypeRange arguments, RequestBody body,
                       function_ref<SmallVector<Type>(TypeRange)> getResultTypes,
                       Operands... operands) {
  Region region;
  SmallVector<Type> yielded = fillRegion(arrays, region, arguments, body);
  auto op = Op::create(arrays.builder, arrays.location, getResultTypes(yielded), operands...);
  op.getRegion().takeBody(region);
  return op;
}

JvpOp tgraph::buildJvp(ArrayBuilder &arrays, ValueRange inputs, ValueRange tangents,
                       RequestBody body) {
  auto getTypes = [](TypeRange yielded) { return joinTypes(yielded, yielded); };
  return buildRequest<JvpOp>(arrays, inputs.getTypes(), body, getTypes, inputs, tangents);
}

VjpOp tgraph::buildVjp(ArrayBuilder &arrays, ValueRange inputs, ValueRange cotangents,
                       RequestBody body) {
  auto getTypes = [&](TypeRange yielded) { return joinTypes(yielded, inputs.getTypes()); };
  return buildRequest<VjpOp>(arrays, inputs.getTypes(), body, getTypes, inputs, cotangents);
}

static int64_t sumStaticSizes(TypeRange types) {
  std::optional<int64_t> total = 0;
  for (Type type : types) {
    std::optional<int64_t> size = getStaticSize(getShape(type));
    total = total && size ? llvm::checkedAdd(*total, *size) : std::nullopt;
  }
  return total.value_or(kDynamic);
}

JacobianOp tgraph::buildJacobian(ArrayBuilder &arrays, ValueRange inputs, Type element,
                                 RequestBody body) {
  auto getTypes = [&](TypeRange yielded) {
    return SmallVector<Type>{
        getArrayType({sumStaticSizes(yielded), sumStaticSizes(inputs.getTypes())}, element)};
  };
  return buildRequest<JacobianOp>(arrays, inputs.getTypes(), body, getTypes, inputs,
                                  JacobianModeAttr());
}

MatrixEntriesOp tgraph::buildSparseJacobian(ArrayBuilder &arrays, ValueRange inputs, Type element,
                                            RequestBody body) {
  Type index = arrays.builder.getI64Type();
  auto getTypes = [&](TypeRange) {
    Type positions = getDynamicArrayType(1, index);
    return SmallVector<Type>{getDynamicArrayType(1, element), positions, positions, index};
  };
  auto pushForward = [&](ValueRange tangents) {
    ResultRange results = buildJvp(arrays, inputs, tangents, body).getResults();
    return SmallVector<Value>(results.drop_front(results.size() / 2));
  };
  return buildRequest<MatrixEntriesOp>(arrays, inputs.getTypes(), pushForward, getTypes, inputs);
}

BatchOp tgraph::buildBatch(ArrayBuilder &arrays, ValueRange inputs, RequestBody body) {
  auto getTypes = [&](TypeRange yielded) {
    return llvm::map_to_vector(yielded, [&](Type row) {
      SmallVector<int64_t> shape = {getShape(inputs[0])[0]};
      llvm::append_range(shape, getShape(row));
      return getArrayType(shape, getElementType(row));
    });
  };
  return buildRequest<BatchOp>(arrays, llvm::map_to_vector(inputs.getTypes(), getRowType), body,
                               getTypes, inputs, /*membersLast=*/false);
}

CustomDerivativeOp tgraph::buildCustomDerivative(ArrayBuilder &arrays, ValueRange values,
                                                 ValueRange inputs, RequestBody pullback,
                                                 RequestBody pushforward) {
  TypeRange types = values.getTypes();
  auto op = CustomDerivativeOp::create(arrays.builder, arrays.location, types, values, inputs);
  fillRegion(arrays, op.getPullback(), joinTypes(types, types), pullback);
  if (pushforward)
    fillRegion(arrays, op.getPushforward(), joinTypes(types, inputs.getTypes()), pushforward);
  return op;
}
