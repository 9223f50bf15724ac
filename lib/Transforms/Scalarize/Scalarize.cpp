#include "Dialect/Canonicalization/Vectors.h"
#include "Dialect/Utils/Replace.h"
#include "Dialect/Utils/Views.h"
#include "Transforms/Utils/Loop.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_SCALARIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// Every op takes a scalar where it takes a rank-0 tensor, so only the types change.
static void retypeRankZero(func::FuncOp function) {
  auto scalarize = [](Type type) {
    return isArrayType(type) && getRank(type) == 0 ? getElementType(type) : type;
  };
  function.walk([&](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(scalarize(argument.getType()));
    for (Operation &op : *block) {
      if (auto constant = dyn_cast<ConstantOp>(op); constant && getRank(constant.getType()) == 0) {
        std::optional<Numbers> number = readNumbers(constant.getResult());
        if (!number)
          continue;
        constant.setValueAttr(makeConstantAttr(getElementType(constant.getType()), *number));
      }
      for (Value result : op.getResults())
        result.setType(scalarize(result.getType()));
    }
  });
  function.setType(FunctionType::get(function.getContext(),
                                     llvm::map_to_vector(function.getArgumentTypes(), scalarize),
                                     llvm::map_to_vector(function.getResultTypes(), scalarize)));
}

static constexpr int64_t kMaxLength = 8;

/// Only a loop runs often enough to gain from reading a vector one element at a time.
static bool isShortVectorInLoop(Value value, Operation *user) {
  constexpr int64_t kMaxReadLength = 4;
  return getRank(value) == 1 && getShape(value)[0] != kDynamic &&
         getShape(value)[0] <= kMaxReadLength && user->getParentOfType<ScanOp>();
}

static Value readElement(ArrayBuilder &arrays, Value vector, int64_t position) {
  return isVectorOfScalars(vector) ? getVectorElement(arrays, vector, position)
                                   : arrays.row(vector, position);
}

static SmallVector<Value> readElements(ArrayBuilder &arrays, Value vector) {
  return llvm::map_to_vector(llvm::seq(getShape(vector)[0]), [&](int64_t position) {
    return readElement(arrays, vector, position);
  });
}

/// f([a, b], [c, d]) -> [f(a, c), f(b, d)]. In a loop, one such operand is enough.
static Value mapOverScalars(ElementOp op, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  int64_t length = getRank(result) == 1 ? getShape(result)[0] : kDynamic;
  bool readsOthers =
      isShortVectorInLoop(result, op) &&
      llvm::any_of(op->getOperands(), [](Value v) { return v.getDefiningOp<MakeVectorOp>(); });
  auto isMadeOfScalars = [&](Value operand) {
    return getRank(operand) == 0 ||
           ((readsOthers || isVectorOfScalars(operand)) && getShape(operand)[0] == length);
  };
  // A conversion does no more work on scalars than the vector's own stores would.
  if (length == kDynamic || (length > kMaxLength && !isa<CastOp>(op)) ||
      !llvm::all_of(op->getOperands(), isMadeOfScalars))
    return {};
  auto elements = llvm::map_to_vector(llvm::seq(length), [&](int64_t position) {
    auto scalars = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return getRank(operand) == 0 ? operand : readElement(arrays, operand, position);
    });
    return arrays.element(op->getName().getStringRef(), scalars, getElementType(result));
  });
  return arrays.makeVector(getElementType(result), elements);
}

/// v[1].inc(c) -> [v[0], v[1] + c], for a short vector in a loop.
static Value writeAmongScalars(IncSubtensorOp op, ArrayBuilder &arrays) {
  if (!isShortVectorInLoop(op.getInput(), op) || !op.getSubscripts()[0].index)
    return {};
  auto position = resolveConstantSubscript(op.getSubscripts()[0], getShape(op.getInput())[0]);
  if (!position)
    return {};
  Value fill = getSplat(op.getInput());
  SmallVector<Value> elements = fill ? SmallVector<Value>(getShape(op.getInput())[0], fill)
                                     : readElements(arrays, op.getInput());
  Value &written = elements[position->first];
  written =
      op.getUpdate() == Update::Set ? op.getValue() : arrays.make<AddOp>(written, op.getValue());
  return arrays.makeVector(getElementType(written), elements);
}

/// A carry that each step makes from a few scalars becomes those, which can stay in registers.
static size_t splitCarries(ScanOp scan) {
  Loop loop(scan);
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  SmallVector<size_t> split;
  for (size_t position : llvm::seq(loop.carries.size())) {
    Loop::Carry own = loop.carries[position];
    auto next = own.next.getDefiningOp<MakeVectorOp>();
    if (!next || own.isResizable || own.argument.use_empty() ||
        next.getType() != own.init.getType() || next.getNumOperands() == 0 ||
        next.getNumOperands() > kMaxLength)
      continue;
    split.push_back(position);
    builder.setInsertionPoint(scan);
    SmallVector<Value> arguments;
    for (auto [start, element] : llvm::zip(readElements(arrays, own.init), next.getElements())) {
      Loop::Carry &scalar = loop.addCarry(start);
      scalar.next = element;
      arguments.push_back(scalar.argument);
    }
    builder.setInsertionPointToStart(scan.getBody());
    Value whole = arrays.makeVector(getElementType(own.init), arguments);
    own.argument.replaceAllUsesWith(whole);
    for (Loop::Carry &carry : loop.carries)
      carry.next = carry.next == own.argument ? whole : carry.next;
    for (Loop::Output &output : loop.outputs)
      output.row = output.row == own.argument ? whole : output.row;
  }
  if (split.empty())
    return 0;
  size_t first = scan.getInits().size();
  loop.commit();
  builder.setInsertionPointAfter(loop.op);
  for (size_t position : split) {
    Value result = loop.carries[position].result;
    ValueRange elements = loop.op.getFinalCarries().slice(first, getShape(result)[0]);
    result.replaceAllUsesWith(arrays.makeVector(getElementType(result), elements));
    first += elements.size();
  }
  return split.size();
}

static void addScalarizeRules(Rules &rules) {
  addUselessRules(rules);
  addVectorRules(rules);
  rules.add("map-over-scalars", mapOverScalars, "short vectors that are all made of scalars");
  rules.add("write-among-scalars", writeAmongScalars,
            "a constant position in a short vector, in a loop");
}

/// The scalars that were apart until now may have sums and products that cancel.
static void addRulesAfterSplitting(Rules &rules) {
  addScalarizeRules(rules);
  addCanonicalRules(rules);
}

void populateScalarizePatterns(RewritePatternSet &patterns) {
  populate(patterns, addScalarizeRules);
}

namespace {
struct ScalarizePass : RulePass<impl::ScalarizePassBase<ScalarizePass>, addScalarizeRules> {
  void transform() override {
    // A call would no longer match the signature, and other dialects tell the two types apart.
    auto stopAtForeign = [](Operation *op) { return WalkResult(failure(needsExactTypes(op))); };
    if (!getOperation().isPrivate() && !keepsSignature(getOperation()) &&
        !getOperation().walk(stopAtForeign).wasInterrupted())
      retypeRankZero(getOperation());
    applyRules();
    size_t split = 0;
    getOperation().walk([&](ScanOp scan) { split += splitCarries(scan); });
    if (!madeInvalidIR && count("split-carry", split))
      applyRules(addRulesAfterSplitting);
  }
};
} // namespace
} // namespace tgraph
