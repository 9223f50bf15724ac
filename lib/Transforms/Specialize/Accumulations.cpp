// Sums, products of matrices, and increments.

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"
#include "Families.h"

namespace tgraph {

/// sum(-x) -> -sum(x), and sum(2 * x) -> 2 * sum(x). Any other scalar stays inside: it might be
/// infinite, and an empty sum is 0 whatever it is.
static Value constantOutOfSum(ReduceOp op, ArrayBuilder &arrays) {
  Value input = op.getInput();
  if (op.getCombiner() != Combiner::Add || !isFloat(input) || !input.hasOneUse())
    return {};
  Sum sum = Sum::of(input);
  // A small weight may be what keeps the sum from overflowing.
  if (sum.constant != 0 || sum.terms.size() != 1 || sum.terms[0].value == input ||
      sum.terms[0].value.isScalar() || std::abs(sum.terms[0].weight) < 0.5)
    return {};
  sum.terms[0].value = arrays.reduce(Combiner::Add, sum.terms[0].value.build(arrays), op.getAxes());
  return sum.build(arrays, op);
}

/// m @ v -> (v.T @ m.T).T for a constant m with few rows. Its transpose is free, and adding whole
/// registers is quicker than adding up the lanes of each.
static Value constantOnTheRight(DotOp op, ArrayBuilder &arrays) {
  constexpr int64_t kMaxRows = 16;
  Value matrix = op.getLhs();
  int64_t rows = getShape(matrix)[0];
  if (getRank(matrix) != 2 || getShape(op.getRhs())[1] != 1 || rows < 2 || rows > kMaxRows ||
      !readNumbers(matrix))
    return {};
  return arrays.transpose(
      arrays.dot(arrays.transpose(op.getRhs()), arrays.transpose(matrix), op.getAbsorbing()));
}

/// A product with a vector is a sum of products, which can fuse with its neighbours. An outer
/// product needs no sum at all.
static Value dotAsElementOps(DotOp op, ArrayBuilder &arrays) {
  Value lhs = op.getLhs();
  Value rhs = op.getRhs();
  int64_t last = getRank(lhs) - 1;
  if (getShape(lhs)[last] == 1 && getShape(rhs)[last - 1] == 1)
    return arrays.multiply(arrays.broadcast(lhs, last, arrays.dim(rhs, last)),
                           arrays.broadcast(rhs, last - 1, arrays.dim(lhs, last - 1)),
                           op.getAbsorbing());

  bool isColumn = getShape(rhs)[last] == 1;
  if (!isColumn && getShape(lhs)[last - 1] != 1)
    return {};
  auto swapped = llvm::to_vector(llvm::seq(last + 1));
  std::swap(swapped[last - 1], swapped[last]);
  Value matrix = isColumn ? lhs : rhs;
  int64_t summed = isColumn ? last : last - 1;
  int64_t kept = isColumn ? last - 1 : last;
  Value vector = arrays.broadcast(arrays.dimshuffle(isColumn ? rhs : lhs, swapped), kept,
                                  arrays.dim(matrix, kept));
  return arrays.expandDims(
      arrays.reduce(Combiner::Add, arrays.multiply(matrix, vector, op.getAbsorbing()), summed),
      summed);
}

/// An increment of zeros that nothing else reads, or null.
static Operation *matchSparseTerm(Value term) {
  Operation *write = term.getDefiningOp();
  if (!isa_and_present<IncSubtensorOp, ScatterOp>(write) || !term.hasOneUse() ||
      !isZeros(write->getOperand(0)))
    return nullptr;
  // A scatter that sets keeps only the last of repeated indices.
  auto scatter = dyn_cast<ScatterOp>(write);
  return scatter && scatter.getUpdate() == Update::Set ? nullptr : write;
}

/// x + zeros[i].inc(a) + zeros[j].inc(b) -> x[i].inc(a)[j].inc(b), so a gradient fills one buffer.
static Value chainIncrements(AddOp op, ArrayBuilder &arrays) {
  SmallVector<Operation *> writes;
  SmallVector<Value> dense;
  for (Value term : op.getInputs()) {
    Operation *write = matchSparseTerm(term);
    if (write && write->getBlock() == op->getBlock())
      writes.push_back(write);
    else
      dense.push_back(term);
  }
  if (writes.empty())
    return {};
  Value total = dense.empty()
                    ? writes[0]->getOperand(0)
                    : arrays.fillLike(arrays.make<AddOp>(dense), writes[0]->getOperand(0));
  auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(total)));
  for (Operation *write : writes) {
    total = arrays.specifyShape(total, axes, arrays.dims(write->getOperand(0)), "ValueError");
    if (auto scatter = dyn_cast<ScatterOp>(write))
      total = arrays.scatter(Update::Add, total, scatter.getIndices(), scatter.getValue());
    else
      total = arrays.incSubtensor(Update::Add, total, cast<IncSubtensorOp>(write).getSubscripts(),
                                  write->getOperand(1));
  }
  return total;
}

void addAccumulationRules(Rules &rules) {
  rules.add("constant-out-of-sum", constantOutOfSum,
            "a sum of a constant multiple, of at least 0.5, that nothing else reads");
  rules.add("constant-on-the-right", constantOnTheRight,
            "a constant matrix of 2 to 16 rows times a column");
  rules.add("dot-as-element-ops", dotAsElementOps, "an axis of static length 1");
  rules.add("chain-increments", chainIncrements,
            "a term that is an increment of zeros, which nothing else reads");
}

} // namespace tgraph
