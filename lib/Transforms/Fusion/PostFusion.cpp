#include "Analysis/Schedule.h"
#include "Dialect/Utils/Remarks.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_POSTFUSIONPASS
#include "tgraph/Transforms/Passes.h.inc"

static LogicalResult inlineScalarConstants(ElemwiseOp op, PatternRewriter &rewriter) {
  BitVector inlined(op.getNumOperands());
  rewriter.setInsertionPointToStart(op.getBody());
  for (auto [input, argument] : llvm::zip(op.getInputs(), op.getBody()->getArguments())) {
    std::optional<Numbers> number = getRank(input) == 0 ? readNumbers(input) : std::nullopt;
    if (!number)
      continue;
    rewriter.replaceAllUsesWith(
        argument,
        ArrayBuilder(rewriter, op.getLoc()).constant(argument.getType(), number->front()));
    inlined.set(argument.getArgNumber());
  }
  if (inlined.none())
    return rewriter.notifyMatchFailure(op, "no operand is a scalar constant");
  rewriter.modifyOpInPlace(op, [&] {
    op->eraseOperands(inlined);
    op.getBody()->eraseArguments(inlined);
  });
  return success();
}

/// Whether a gather or a scatter reads single floats of a vector.
template <typename Op>
static bool indexesTable(Op op) {
  return op && getRank(op.getInput()) == 1 && isFloat(op.getInput());
}

/// The body's argument for an operand, which is added unless the body sees it in that way already.
static Value addOperand(ElemwiseOp op, Value operand, Type type, Location location) {
  if (getRank(type) == 0)
    for (auto [input, argument] : llvm::zip(op.getInputs(), op.getBody()->getArguments()))
      if (input == operand && argument.getType() == type)
        return argument;
  op.getInputsMutable().append(operand);
  return op.getBody()->addArgument(type, location);
}

/// The table of a gather or a scatter, and its index, as the body of `op` sees them.
template <typename Access>
static std::pair<Value, Subscript> addTable(ElemwiseOp op, Access access, Value table) {
  Value indices = access.getIndices()[0];
  Value index = addOperand(op, indices, getElementType(indices), access.getLoc());
  return {addOperand(op, table, getDynamicArrayType(1, getElementType(table)), access.getLoc()),
          Subscript::at(index)};
}

static LogicalResult fuseGather(ElemwiseOp op, PatternRewriter &rewriter) {
  for (auto [position, input] : llvm::enumerate(op.getInputs())) {
    auto gather = input.getDefiningOp<GatherOp>();
    if (!indexesTable(gather) || !input.hasOneUse() || op.isTable(position) ||
        gather->getBlock() != op->getBlock())
      continue;
    auto [table, index] = addTable(op, gather, gather.getInput());
    rewriter.setInsertionPointToStart(op.getBody());
    rewriter.replaceAllUsesWith(op.getBody()->getArgument(position),
                                ArrayBuilder(rewriter, gather.getLoc()).subtensor(table, index));
    op->eraseOperand(position);
    op.getBody()->eraseArgument(position);
    rewriter.eraseOp(gather);
    return success();
  }
  return rewriter.notifyMatchFailure(op, "no operand is a gather that nothing else reads");
}

/// Moves what `values` are made from ahead of `op`, unless that needs `op` or is a long way.
static bool makeReadyFor(Operation *op, ValueRange values) {
  constexpr size_t kMaxMoved = 64;
  llvm::SetVector<Operation *> later;
  auto add = [&](Operation *producer) {
    if (producer && producer->getBlock() == op->getBlock() && !producer->isBeforeInBlock(op))
      later.insert(producer);
  };
  for (Value value : values)
    add(value.getDefiningOp());
  for (size_t next = 0; next < later.size(); ++next) {
    if (later[next] == op || !isMemoryEffectFree(later[next]))
      return false;
    if (next == kMaxMoved) {
      remarkLimit(op, "a scatter keeps its own loop, as more than " + Twine(kMaxMoved) +
                          " ops stand in the way");
      return false;
    }
    forEachProducer(later[next], add);
  }
  auto moved = later.takeVector();
  llvm::sort(moved, std::mem_fn(&Operation::isBeforeInBlock));
  for (Operation *producer : moved)
    producer->moveBefore(op);
  return true;
}

static LogicalResult fuseScatter(ElemwiseOp op, PatternRewriter &rewriter) {
  for (OpResult terms : op.getResults()) {
    unsigned number = terms.getResultNumber();
    if (op.getReduction(number) || op.getUpdatedTable(number))
      continue;
    for (Operation *user : terms.getUsers()) {
      auto scatter = dyn_cast<ScatterOp>(user);
      if (!indexesTable(scatter) || scatter.getUpdate() != Update::Add ||
          scatter.getValue() != terms || scatter->getBlock() != op->getBlock() ||
          !makeReadyFor(op, {scatter.getInput(), scatter.getIndices()[0]}))
        continue;
      auto [table, index] = addTable(op, scatter, scatter.getInput());
      Operation *yield = op.getBody()->getTerminator();
      rewriter.setInsertionPoint(yield);
      Value sum = ArrayBuilder(rewriter, scatter.getLoc())
                      .incSubtensor(Update::Add, table, index, yield->getOperand(number));

      // The table comes first among the results, and the terms go unless something else reads them.
      bool keepsTerms = !terms.hasOneUse();
      auto types =
          llvm::to_vector(llvm::concat<Type>(TypeRange(scatter.getType()), op.getResultTypes()));
      yield->insertOperands(0, sum);
      if (!keepsTerms) {
        types.erase(types.begin() + number + 1);
        yield->eraseOperand(number + 1);
      }
      rewriter.setInsertionPoint(op);
      auto fused =
          ElemwiseOp::create(rewriter, op.getLoc(), types, op.getInputs(), op.getReductionsAttr());
      fused.getRegion().takeBody(op.getRegion());
      rewriter.replaceOp(scatter, fused.getResult(0));
      SmallVector<Value> replacements = fused.getResults().drop_front();
      if (!keepsTerms)
        replacements.insert(replacements.begin() + number, fused.getResult(0));
      rewriter.replaceOp(op, replacements);
      return success();
    }
  }
  return rewriter.notifyMatchFailure(op, "no result is added into a table that is ready");
}

static void addPostFusionRules(Rules &rules) {
  rules.add("fuse-gather", fuseGather);
  rules.add("fuse-scatter", fuseScatter);
  rules.add("inline-scalar-constants", inlineScalarConstants);
}

void populatePostFusionPatterns(RewritePatternSet &patterns) {
  populate(patterns, addPostFusionRules);
}

namespace {
struct PostFusionPass
    : RulePass<impl::PostFusionPassBase<PostFusionPass>, addPostFusionRules, ElemwiseOp> {};
} // namespace
} // namespace tgraph
