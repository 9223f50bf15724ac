// Functions of a few trailing axes, applied at each position of the leading ones.

#include "Dialect/Utils/Batch.h"
#include "tgraph/Import/GraphBuilder.h"

using namespace tgraph;

static Value dropFirstAxes(ArrayBuilder &arrays, Value array, unsigned count) {
  return arrays.dimshuffle(array, llvm::to_vector(llvm::seq<int64_t>(count, getRank(array))));
}

static Value addFirstAxes(ArrayBuilder &arrays, Value array, unsigned count) {
  return arrays.expandDims(array, llvm::to_vector(llvm::seq<int64_t>(count)));
}

SmallVector<Value> GraphBuilder::mapOverBatch(ArrayRef<Operand> operands, unsigned batchRank,
                                              ArrayRef<Core> results, BodyBuilder buildBody) {
  auto varies = [&](Operand operand) { return !operand.stretchesFirst(batchRank); };
  auto cores = llvm::map_to_vector(operands, [&](Operand operand) {
    return varies(operand) ? Value() : dropFirstAxes(*this, operand.value, batchRank);
  });
  if (llvm::none_of(operands, varies))
    return llvm::map_to_vector(buildBody(cores),
                               [&](Value core) { return addFirstAxes(*this, core, batchRank); });

  SmallVector<Value> batched =
      broadcastTogether(llvm::filter_to_vector(operands, varies), batchRank);
  SmallVector<Value> batch = dims(batched[0]);
  batch.truncate(batchRank);
  // `array` with its first `count` axes replaced by `leading`.
  auto regroup = [&](Value array, unsigned count, ValueRange leading) {
    SmallVector<Value> extents = leading;
    llvm::append_range(extents, llvm::drop_begin(dims(array), count));
    return batchRank == 1 ? array : reshape(array, extents);
  };
  ScanOperands loop{make<MulOp>(batch)};
  auto axes = llvm::to_vector(llvm::seq<int64_t>(batchRank));
  for (Value array : batched)
    loop.sequences.push_back(
        regroup(specifyShape(array, axes, batch, "ValueError"), batchRank, loop.steps));
  for (auto [type, extents] : results) {
    if (extents)
      extents->insert(extents->begin(), index(0));
    loop.outputs.push_back(
        {type, extents ? alloc(constant(getElementType(type), {}), *extents) : Value()});
  }

  ScanOp op = scan(loop);
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(op.getBody());
    const BlockArgument *row = op.getSequenceArgs().begin();
    for (Value &core : cores)
      core = core ? core : Value(*row++);
    next({}, buildBody(cores));
  }
  refineTypes(builder, op);
  return llvm::map_to_vector(op.getOutputs(), [&](Value rows) { return regroup(rows, 1, batch); });
}

std::optional<SmallVector<Value>>
GraphBuilder::vectorize(ArrayRef<Operand> operands, unsigned batchRank, BodyBuilder buildBody) {
  auto varies = [&](Operand operand) { return !operand.stretchesFirst(batchRank); };
  if (llvm::none_of(operands, varies))
    return mapOverBatch(operands, batchRank, {}, buildBody);
  SmallVector<Value> batched =
      broadcastTogether(llvm::filter_to_vector(operands, varies), batchRank);
  Batch batch(*this, ValueRange(dims(batched[0])).take_front(batchRank));

  // The body is built in a block of its own, whose arguments stand for one position.
  Block body;
  IRMapping stacks;
  const Value *stack = batched.begin();
  auto cores = llvm::map_to_vector(operands, [&](Operand operand) -> Value {
    if (!varies(operand))
      return dropFirstAxes(*this, operand.value, batchRank);
    Type type = getArrayType(getShape(*stack).drop_front(batchRank), getElementType(*stack));
    stacks.map(body.addArgument(type, location), *stack++);
    return body.getArguments().back();
  });
  SmallVector<Value> results;
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&body);
    results = buildBody(cores);
  }
  // What was batched before a failure is left as dead code.
  if (results.empty() ||
      llvm::any_of(body, [&](Operation &op) { return failed(batch.add(&op, stacks)); }))
    return std::nullopt;
  return llvm::map_to_vector(
      results, [&](Value result) { return batch.spread(stacks.lookupOrDefault(result), result); });
}
