// The diagonal of a matrix, without the rest of it.

#include "Structure.h"

#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"

namespace tgraph {

/// The op that makes the matrices whose diagonals `op` reads, if nothing else needs it. Null
/// otherwise. A batch of matrices has had its last two axes moved to the front.
static Operation *findOwnSource(GatherOp op) {
  Value matrices = op.getInput();
  if (!areOnDiagonal(op.getIndices()) || !matrices.hasOneUse())
    return nullptr;
  auto shuffle = matrices.getDefiningOp<DimShuffleOp>();
  int64_t rank = getRank(matrices);
  if (rank == 2)
    return matrices.getDefiningOp();
  return shuffle && shuffle.getInput().hasOneUse() && getRank(shuffle.getInput()) == rank &&
                 shuffle.getOrder().equals(getFrontOrder({rank - 2, rank - 1}, rank))
             ? shuffle.getInput().getDefiningOp()
             : nullptr;
}

/// The entries of the first axis that the diagonal's `positions` name.
static Value takeFirst(ArrayBuilder &arrays, Value tensor, Value positions) {
  Value count = arrays.dim(positions, 0);
  return arrays.specifyShape(arrays.subtensor(tensor, Subscript::slice({}, count)), 0, count,
                             "IndexError");
}

/// diag(a @ b) -> sum(a * b.T, axis=1).
static Value diagonalOfProduct(GatherOp op, ArrayBuilder &arrays) {
  auto dot = dyn_cast_if_present<DotOp>(findOwnSource(op));
  if (!dot)
    return {};
  int64_t rank = getRank(dot.getType());
  auto takeRows = [&](Value matrices) {
    return takeFirst(arrays, arrays.dimshuffle(matrices, getFrontOrder(rank - 2, rank)),
                     op.getIndices()[0]);
  };
  Value terms = arrays.multiply(takeRows(dot.getLhs()), takeRows(arrays.transpose(dot.getRhs())),
                                dot.getAbsorbing());
  return arrays.reduce(Combiner::Add, terms, rank - 1);
}

/// diag(a - b) -> diag(a) - diag(b), and so for any element op.
static Value diagonalOfFormula(GatherOp op, ArrayBuilder &arrays) {
  Operation *formula = findOwnSource(op);
  if (!isa_and_present<ElementOp>(formula))
    return {};
  int64_t rank = getRank(op.getInput());
  Value first;
  return liftThrough(arrays, formula, [&](Value operand) {
    // The operands must still agree off the diagonal.
    first = first ? first : operand;
    operand = arrays.specifyShape(operand, llvm::to_vector(llvm::seq(rank)), arrays.dims(first),
                                  "ValueError");
    return arrays.gather(arrays.dimshuffle(operand, getFrontOrder({rank - 2, rank - 1}, rank)),
                         op.getIndices());
  });
}

/// Reads the diagonal from what was written on it, or on a corner that holds it all.
static Value diagonalOfWrite(GatherOp op, ArrayBuilder &arrays) {
  if (!areOnDiagonal(op.getIndices()) || getRank(op.getInput()) != 2)
    return {};
  Value positions = op.getIndices()[0];
  Operation *write = op.getInput().getDefiningOp();
  auto replaces = [&](auto own) {
    return own.getUpdate() == Update::Set || isZeros(own.getInput());
  };
  if (auto scatter = dyn_cast_if_present<ScatterOp>(write);
      scatter && replaces(scatter) && scatter.getIndices() == op.getIndices()) {
    Value count = arrays.dim(positions, 0);
    Value room = arrays.make<MinimumOp>(arrays.dims(scatter.getInput()));
    Value written =
        arrays.specifyShape(arrays.fillLike(scatter.getValue(), positions), 0, count, "ValueError");
    return arrays.check(written, arrays.make<LeOp>(count, room), "IndexError", kIndexOutOfBounds,
                        {room, room});
  }
  auto corner = dyn_cast_if_present<IncSubtensorOp>(write);
  if (!corner || !replaces(corner) || !writesTopLeftCorner(corner) ||
      !llvm::all_of(llvm::seq(2), [&](unsigned axis) {
        return traceExtent(corner.getValue(), axis).isSameAs(traceExtent(positions, 0));
      }))
    return {};
  Value place = arrays.subtensor(corner.getInput(), corner.getSubscripts());
  return arrays.gather(
      arrays.specifyShape(corner.getValue(), {0, 1}, arrays.dims(place), "ValueError"),
      op.getIndices());
}

/// diag(specify_shape(a)) -> diag(a), with the check on the result.
static Value diagonalOfChecked(GatherOp op, ArrayBuilder &arrays) {
  auto check = dyn_cast_if_present<SpecifyShapeOp>(findOwnSource(op));
  if (!check || getRank(op.getInput()) != 2)
    return {};
  Value diagonal = arrays.gather(check.getInput(), op.getIndices());
  for (auto [axis, wanted] : llvm::zip(check.getAxes(), check.getExtents())) {
    Value actual = arrays.dim(check.getInput(), axis);
    diagonal = arrays.check(diagonal, arrays.make<EqOp>(actual, wanted), check.getException(),
                            "an axis has length {0}, but {1} is needed", {actual, wanted});
  }
  return diagonal;
}

/// diag(a[rows]) -> a[rows, arange(n)], and so for its transpose.
static Value diagonalOfGather(GatherOp op, ArrayBuilder &arrays) {
  if (!areOnDiagonal(op.getIndices()) || getRank(op.getInput()) != 2)
    return {};
  Value transposed = getTransposed(op.getInput());
  auto rows = (transposed ? transposed : op.getInput()).getDefiningOp<GatherOp>();
  if (!rows || rows.getIndices().size() != 1 || getRank(rows.getInput()) != 2)
    return {};
  Value positions = op.getIndices()[0];
  return arrays.gather(rows.getInput(),
                       {takeFirst(arrays, rows.getIndices()[0], positions), positions});
}

void addDiagonalRules(Rules &rules) {
  rules.add("diagonal-of-product", diagonalOfProduct,
            "the diagonal of a product that nothing else reads");
  rules.add("diagonal-of-formula", diagonalOfFormula,
            "the diagonal of an element op that nothing else reads");
  rules.add("diagonal-of-formula", diagonalOfChecked, "the diagonal of a checked matrix");
  rules.add("diagonal-of-gather", diagonalOfGather, "the diagonal of some rows of a matrix");
  rules.add("diagonal-of-write", diagonalOfWrite, "a diagonal that has just been written");
}

} // namespace tgraph
