// A pattern reads only the near part of a sum or a product, and reading all of a long chain at each
// link would take quadratic time. So one walk keeps, for each value, the range of the leaves that
// it adds or multiplies by and the range of those that it subtracts or divides by. Only where the
// two overlap can anything cancel, and only there is the chain read whole.

#include "Families.h"

namespace tgraph {

namespace {
/// Leaves are numbered as they are met.
struct Range {
  void include(const Range &other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  bool overlaps(const Range &other) const { return low <= other.high && other.low <= high; }

  unsigned low = UINT_MAX;
  unsigned high = 0;
};

struct Chain {
  static Chain ofLeaf(unsigned number) { return {{Range{number, number}}}; }

  void join(const Chain &other, bool inverts) {
    const Range &plain = other.sides[inverts];
    const Range &inverted = other.sides[!inverts];
    mayCancel |= other.mayCancel || sides[0].overlaps(inverted) || sides[1].overlaps(plain);
    sides[0].include(plain);
    sides[1].include(inverted);
    operands = std::min(operands + other.operands + 1, kNearOperands + 1);
  }
  bool isLong() const { return operands > kNearOperands; }

  std::array<Range, 2> sides = {};
  unsigned operands = 0;
  bool mayCancel = false;
};

struct Summary {
  /// For a sum, the factors of its terms too, which a factor outside may meet.
  Chain product = {};
  Chain sum = {};
  double constant = 0;
  /// The latest leaf under any arithmetic. Functions that form a stable pair share it.
  unsigned origin = 0;
};

class Summariser {
public:
  Summary &visit(Operation *op);
  Summary &get(Value value);

private:
  Summary makeLeaf() {
    ++leaves;
    return {Chain::ofLeaf(leaves), Chain::ofLeaf(leaves), 0, leaves};
  }
  Summary summariseProduct(Operation *op);
  Summary summariseSum(Operation *op);

  DenseMap<Value, Summary> summaries;
  unsigned leaves = 0;
};
} // namespace

Summary &Summariser::get(Value value) {
  auto [entry, isNew] = summaries.try_emplace(value);
  if (isNew) {
    std::optional<double> number = matchScalar(value);
    entry->second = number ? Summary{.constant = *number} : makeLeaf();
  }
  return entry->second;
}

Summary Summariser::summariseProduct(Operation *op) {
  Summary result{.sum = makeLeaf().sum};
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    result.product.join(get(operand).product, isa<DivOp>(op) && position == 1);
    result.origin = std::max(result.origin, get(operand).origin);
  }
  // A multiple is a term of a sum, with a weight.
  std::optional<double> weight = isa<NegOp>(op) ? -1 : matchScalar(op->getOperands().back());
  if (weight && !isa<DivOp>(op) && op->getNumOperands() <= 2) {
    result.sum = {};
    result.sum.join(get(op->getOperand(0)).sum, *weight < 0);
    result.constant = isa<NegOp>(op) ? -get(op->getOperand(0)).constant : 0;
  }
  return result;
}

Summary Summariser::summariseSum(Operation *op) {
  Summary result{.product = makeLeaf().product};
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    const Summary &term = get(operand);
    bool isSubtracted = isa<SubOp>(op) && position == 1;
    result.sum.join(term.sum, isSubtracted);
    result.constant += isSubtracted ? -term.constant : term.constant;
    result.origin = std::max(result.origin, term.origin);
    for (unsigned side : {0, 1})
      result.product.sides[side].include(term.product.sides[side]);
  }
  result.product.operands = result.sum.isLong() ? result.sum.operands : 0;
  return result;
}

/// The elements of one vector of parameters are leaves of their own, or all chains would overlap.
static bool picksOneLeaf(Operation *op) {
  return isa<SubtensorOp, GatherOp>(op) && getRank(op->getResult(0)) == 0 &&
         !isa_and_present<ElementOp>(op->getOperand(0).getDefiningOp());
}

Summary &Summariser::visit(Operation *op) {
  Summary summary;
  if (isa<MulOp, DivOp, NegOp>(op)) {
    summary = summariseProduct(op);
  } else if (isa<AddOp, SubOp>(op)) {
    summary = summariseSum(op);
  } else if ((movesElements(op) && !picksOneLeaf(op)) || isFloatCast(op)) {
    summary = get(op->getOperand(0));
  } else if (std::optional<unsigned> arm = getLiveArm(op)) {
    summary = makeLeaf();
    summary.product.join(get(op->getOperand(*arm)).product, /*inverts=*/false);
  } else if (isa<ExpOp, SigmoidOp, Expm1Op, ErfcOp>(op)) {
    // An exponential meets a sigmoid on its own side, and the others across the bar.
    summary = makeLeaf();
    unsigned origin = get(op->getOperand(0)).origin;
    summary.product.sides[isa<SigmoidOp>(op)].include({origin, origin});
  } else {
    return get(op->getResult(0));
  }
  return summaries[op->getResult(0)] = summary;
}

/// Whether `op` is only a link in a longer chain of `Ops`, which will be looked at in its turn.
template <typename... Ops>
static bool isLink(Operation *op) {
  return op->hasOneUse() && isa<NegOp, Ops...>(*op->user_begin());
}

static Value simplifyWhole(Operation *op, Summary &summary, ArrayBuilder &arrays) {
  Value result = op->getResult(0);
  if (isa<AddOp, SubOp, NegOp>(op) && !isLink<AddOp, SubOp>(op) &&
      std::exchange(summary.sum.mayCancel, false) && summary.sum.isLong())
    if (Sum sum = Sum::of(result, Reach::Whole); sum.cancel())
      return sum.build(arrays, result);
  if (!isa<MulOp, DivOp, NegOp>(op) || isLink<MulOp, DivOp>(op) ||
      !std::exchange(summary.product.mayCancel, false) || !summary.product.isLong())
    return {};
  if (Product product = Product::of(result, Reach::Whole); product.cancel())
    return product.build(arrays, result);
  Value stable = stabilizeFactors(op, arrays, Reach::Whole);
  return stable ? stable : distribute(op, arrays, Reach::Whole);
}

size_t simplifyLongChains(Operation *root) {
  Summariser summaries;
  size_t replaced = 0;
  root->walk([&](Operation *op) {
    if (op->getNumResults() != 1 || !isFloat(op->getResult(0)) || op->use_empty())
      return;
    OpBuilder builder(op);
    ArrayBuilder arrays(builder, op->getLoc());
    Value simpler = simplifyWhole(op, summaries.visit(op), arrays);
    if (auto log = dyn_cast<LogOp>(op))
      if (Summary input = summaries.get(log.getInput()); input.sum.isLong() && input.constant == 1)
        simpler = logOfOnePlus(log, arrays, Reach::Whole);
    if (!simpler)
      return;
    Value result = op->getResult(0);
    if (getRank(result) > 0)
      simpler = arrays.fillLike(simpler, *llvm::find_if(op->getOperands(), [](Value operand) {
                                  return getRank(operand) > 0;
                                }));
    Summary summary = summaries.get(result);
    summaries.get(simpler) = summary;
    result.replaceAllUsesWith(simpler);
    ++replaced;
  });
  return replaced;
}

} // namespace tgraph
