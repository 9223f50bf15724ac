#include "tgraph/Import/GraphBuilder.h"

#include "Analysis/Lifetimes.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "tgraph/Runtime/Distributions.h"

using namespace tgraph;
using Distribution = runtime::DistributionSignature;

GraphBuilder::GraphBuilder(OpBuilder &builder, ModuleOp module)
    : ArrayBuilder(builder, builder.getUnknownLoc()),
      function(func::FuncOp::create(location, "main", builder.getFunctionType({}, {}))) {
  module.push_back(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
}

Value GraphBuilder::addArgument(Type type, bool isMutable) {
  if (isMutable)
    mutableArguments.push_back(function.front().getNumArguments());
  return function.front().addArgument(type, location);
}

void GraphBuilder::finish(ValueRange results) {
  func::ReturnOp::create(builder, function.getLoc(), results);
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), results.getTypes()));
  for (unsigned argument : mutableArguments)
    function.setArgAttr(argument, kMutableAttr, builder.getUnitAttr());
  if (function.walk([](IfElseOp) { return WalkResult::interrupt(); }).wasInterrupted())
    function->setDiscardableAttr(kLazyAttr, builder.getUnitAttr());
}

void tgraph::sinkIntoBranches(Block &block) { placeLazyOps(block); }

Value GraphBuilder::pooledConstant(TypedAttr value) {
  Value &pooled = constants[value];
  if (!pooled) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&function.front());
    pooled = constant(value);
  }
  return pooled;
}

Value GraphBuilder::toIndex(Value scalar) {
  if (scalar.getType().isUnsignedInteger(64))
    scalar = make<MinimumOp>(scalar, constant(scalar.getType(), {INT64_MAX}));
  return cast(scalar, builder.getI64Type());
}

RandomOp GraphBuilder::random(StringRef distribution, Value rng, ArrayRef<Value> parameters,
                              std::optional<ValueRange> size) {
  const Distribution *law = runtime::findDistribution(distribution);
  auto getElement = [&](char kind) {
    return Distribution::isInteger(kind) ? Type(builder.getI64Type()) : builder.getF64Type();
  };
  auto coreRanks =
      llvm::to_vector_of<unsigned>(llvm::map_range(law->parameters, Distribution::isVector));
  SmallVector<Value> extents =
      size ? SmallVector<Value>(*size) : getCommonExtents(parameters, coreRanks);

  SmallVector<Value> operands;
  for (auto [parameter, kind, coreRank] : llvm::zip(parameters, law->parameters, coreRanks)) {
    Value operand = cast(parameter, getElement(kind));
    unsigned batchRank = getRank(operand) - coreRank;
    if (llvm::all_of(getShape(operand).take_front(batchRank), [](int64_t n) { return n == 1; })) {
      operand =
          dimshuffle(operand, llvm::to_vector(llvm::seq<int64_t>(batchRank, getRank(operand))));
    } else {
      SmallVector<Value> shape = extents;
      if (coreRank)
        shape.push_back(dim(operand, batchRank));
      operand = stretchTo(operand, shape);
    }
    operands.push_back(operand);
  }
  Type type = getDynamicArrayType(extents.size() + Distribution::isVector(law->result),
                                  getElement(law->result));
  return create<RandomOp>(rng.getType(), type, rng, operands, extents, distribution);
}
