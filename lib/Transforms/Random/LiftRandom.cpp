// Draws fewer numbers, or draws them in the order that they are wanted. The distribution stays the
// same, but the stream does not.

#include "Dialect/Utils/Replace.h"
#include "Transforms/Utils/Phase.h"
#include "tgraph/Runtime/Distributions.h"

namespace tgraph {
#define GEN_PASS_DEF_LIFTRANDOMPASS
#include "tgraph/Transforms/Passes.h.inc"

/// Whether a parameter is one value, or one vector, for all draws.
static bool isShared(RandomOp op, OpOperand &parameter) {
  return getRank(parameter.get()) < op.getSize().size() + op.getCoreRank(parameter);
}

/// A parameter that is the length of a draw cannot vary between draws.
static bool isLiftable(RandomOp op) {
  return !runtime::findDistribution(op.getDistribution())->parameters.ends_with('n');
}

/// Gives every parameter an entry for each draw, so that the other rules treat them all alike.
static LogicalResult liftSize(RandomOp op, PatternRewriter &rewriter) {
  ArrayBuilder arrays(rewriter, op.getLoc());
  auto axes = llvm::to_vector(llvm::seq<int64_t>(op.getSize().size()));
  bool changed = false;
  for (OpOperand &parameter : op.getParametersMutable()) {
    if (!isLiftable(op) || !isShared(op, parameter))
      continue;
    Value spread = arrays.broadcast(arrays.expandDims(parameter.get(), axes), axes, op.getSize());
    rewriter.modifyOpInPlace(op, [&] { parameter.set(spread); });
    changed = true;
  }
  return changed ? success() : rewriter.notifyMatchFailure(op, "no parameter is shared");
}

/// The only reader of the draws, if it is an `Op` in the same block.
template <typename Op>
static Op getOnlyReader(RandomOp op) {
  auto reader = op.getDraws().hasOneUse() ? dyn_cast<Op>(*op.getDraws().user_begin()) : Op();
  return reader && reader->getBlock() == op->getBlock() && !op.getSize().empty() && isLiftable(op)
             ? reader
             : Op();
}

/// Draws what `reader` reads. `transform` does to the leading axes of its operand what `reader`
/// does.
static LogicalResult drawInstead(RandomOp op, Operation *reader, PatternRewriter &rewriter,
                                 function_ref<Value(ArrayBuilder &, Value)> transform) {
  ArrayBuilder arrays(rewriter, op.getLoc());
  auto axes = llvm::to_vector(llvm::seq<int64_t>(op.getSize().size()));
  auto parameters = llvm::map_to_vector(op.getParameters(), [&](Value parameter) {
    return transform(arrays, arrays.specifyShape(parameter, axes, op.getSize(), "ValueError"));
  });
  SmallVector<Value> size = arrays.dims(parameters[0]);
  size.pop_back_n(op.getCoreRank(op.getParametersMutable()[0]));
  Value read = reader->getResult(0);
  auto lifted = arrays.create<RandomOp>(op.getNext().getType(),
                                        getDynamicArrayType(getRank(read), getElementType(read)),
                                        op.getRng(), parameters, size, op.getDistribution());
  replaceAdapting(rewriter, reader, lifted.getDraws());
  rewriter.replaceAllUsesWith(op.getNext(), lifted.getNext());
  rewriter.eraseOp(op);
  return success();
}

/// normal(mean, scale).T -> normal(mean.T, scale.T).
static LogicalResult liftShuffle(RandomOp op, PatternRewriter &rewriter) {
  auto shuffle = getOnlyReader<DimShuffleOp>(op);
  int64_t batchRank = std::ssize(op.getSize());
  bool drawsVectors = getRank(op.getDraws()) > batchRank;
  if (!shuffle ||
      (drawsVectors && (shuffle.getOrder().empty() || shuffle.getOrder().back() != batchRank)))
    return rewriter.notifyMatchFailure(op, "no lone dimshuffle of the batch axes reads the draws");
  return drawInstead(op, shuffle, rewriter, [&](ArrayBuilder &arrays, Value parameter) {
    auto order = llvm::to_vector(shuffle.getOrder().drop_back(drawsVectors ? 1 : 0));
    if (getRank(parameter) > batchRank)
      order.push_back(batchRank);
    return arrays.dimshuffle(parameter, order);
  });
}

/// normal(mean, scale)[i] -> normal(mean[i], scale[i]).
static LogicalResult liftSubtensor(RandomOp op, PatternRewriter &rewriter) {
  auto read = getOnlyReader<SubtensorOp>(op);
  // A later bound might come from the generator's next state.
  auto isReady = [&](Value bound) {
    Operation *producer = bound.getDefiningOp();
    return !producer || producer->getBlock() != op->getBlock() || producer->isBeforeInBlock(op);
  };
  if (!read || read.getLayout().size() > op.getSize().size() ||
      !llvm::all_of(read.getBounds(), isReady))
    return rewriter.notifyMatchFailure(op, "no lone subtensor of the batch axes reads the draws");
  return drawInstead(op, read, rewriter, [&](ArrayBuilder &arrays, Value parameter) {
    return arrays.subtensor(parameter, read.getSubscripts());
  });
}

static void addLiftRules(Rules &rules) {
  addCanonicalRules(rules);
  rules.add("lift-size-into-parameters", liftSize);
  rules.add("lift-shuffle-through-draw", liftShuffle);
  rules.add("lift-subtensor-through-draw", liftSubtensor);
}

void populateLiftRandomPatterns(RewritePatternSet &patterns) { populate(patterns, addLiftRules); }

namespace {
struct LiftRandomPass : RulePass<impl::LiftRandomPassBase<LiftRandomPass>, addLiftRules> {};
} // namespace
} // namespace tgraph
