// Matrices that are `L @ L.T` for a triangular `L`. Forming that product squares the condition
// number, so a factor found from it may have lost every digit that `L` has.

#include "Dialect/Utils/Algebra.h"
#include "Structure.h"

namespace tgraph {

namespace {
/// An operand of a product, as a view of `source` times some scalars.
struct Factor {
  explicit Factor(Value operand);

  Value source;
  /// The axis of `source` that each axis is.
  SmallVector<int64_t> order;
  SmallVector<Value> multipliers, divisors;
  SmallVector<Type> casts;

private:
  bool peel(Operation *op);
};
} // namespace

Factor::Factor(Value operand)
    : source(operand), order(llvm::to_vector(llvm::seq<int64_t>(getRank(operand)))) {
  while (source.getDefiningOp() && peel(source.getDefiningOp()))
    source = *llvm::find_if(source.getDefiningOp()->getOperands(),
                            [](Value v) { return getRank(v) > 0; });
}

bool Factor::peel(Operation *op) {
  auto isScalar = [](Value value) { return getRank(value) == 0; };
  if (llvm::count_if(op->getOperands(), std::not_fn(isScalar)) != 1)
    return false;
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<AssumeOp, ShapeCastOp, SpecifyShapeOp>([](auto) { return true; })
      .Case([&](CastOp op) {
        casts.push_back(getElementType(op));
        return true;
      })
      .Case([&](BroadcastOp op) {
        return !llvm::is_contained(op.getAxes(), order.back()) &&
               !llvm::is_contained(op.getAxes(), order.end()[-2]);
      })
      .Case([&](DimShuffleOp op) {
        for (int64_t &axis : order)
          axis = axis == DimShuffleOp::kNewAxis ? axis : op.getOrder()[axis];
        return true;
      })
      .Case([&](MulOp op) {
        if (casts.empty())
          llvm::copy_if(op.getInputs(), std::back_inserter(multipliers), isScalar);
        return casts.empty();
      })
      .Case([&](DivOp op) {
        bool isScaling = casts.empty() && isScalar(op.getRhs());
        if (isScaling)
          divisors.push_back(op.getRhs());
        return isScaling;
      })
      .Default(false);
}

/// The scalar `s` such that the product is `s * lhs @ lhs.T`: null if there is none, or a
/// constant 1.
static Value matchScaledSquare(ArrayBuilder &arrays, DotOp product) {
  Factor left(product.getLhs());
  Factor right(product.getRhs());
  std::swap(right.order.back(), right.order.end()[-2]);
  if (left.source != right.source || left.order != right.order || left.casts != right.casts)
    return {};
  Product ratio;
  llvm::append_range(ratio.numerators, right.multipliers);
  llvm::append_range(ratio.numerators, left.divisors);
  llvm::append_range(ratio.denominators, left.multipliers);
  llvm::append_range(ratio.denominators, right.divisors);
  ratio.cancel();
  return ratio.build(arrays, product);
}

/// A square matrix with the same `lower @ lower.T`: columns past the diagonal are zero.
static Value makeSquare(ArrayBuilder &arrays, Value lower) {
  unsigned last = getRank(lower) - 1;
  SmallVector<Value> extents = arrays.dims(lower);
  Value order = extents[last - 1];
  Subscripts columns(last + 1);
  columns.back() = Subscript::slice({}, order);
  extents.back() =
      arrays.make<MaximumOp>(arrays.make<SubOp>(order, extents.back()), arrays.index(0));
  Value padded = arrays.join(
      {arrays.subtensor(lower, columns), arrays.alloc(arrays.number(0, lower), extents)}, last);
  Value square = arrays.specifyShape(padded, last, order, "ValueError");
  return arrays.create<AssumeOp>(square.getType(), square, Structure::Lower);
}

/// The operand of `op` whose root gives that of the result, or null.
static OpOperand *getRootSource(Operation *op, bool mayScale) {
  if (keepsMatrices(op) || getTransposed(op->getResult(0)) ||
      (isa<CastOp>(op) && isFloat(op->getOperand(0))))
    return &op->getOpOperand(0);
  auto varies = [](OpOperand &operand) { return !isUniformInMatrices(operand.get()); };
  if (!mayScale || !isa<MulOp, DivOp>(op) || llvm::count_if(op->getOpOperands(), varies) != 1)
    return nullptr;
  OpOperand *scaled = llvm::find_if(op->getOpOperands(), varies);
  return isa<MulOp>(op) || scaled->getOperandNumber() == 0 ? scaled : nullptr;
}

/// Does to a root what the owner of `use` does to its square.
static Value followRoot(ArrayBuilder &arrays, OpOperand &use, Value root) {
  Operation *op = use.getOwner();
  // The square is symmetric, and its root need not be positive definite.
  if (isa<AssumeOp>(op) || getTransposed(op->getResult(0)))
    return root;
  if (!isa<MulOp, DivOp>(op)) {
    IRMapping operands;
    operands.map(use.get(), root);
    return arrays.builder.clone(*op, operands)->getResult(0);
  }
  SmallVector<Value> scales = op->getOperands();
  scales.erase(scales.begin() + use.getOperandNumber());
  Value scale = arrays.make<SqrtOp>(scales.size() == 1 ? scales[0] : arrays.make<MulOp>(scales));
  return arrays.element(op->getName().getStringRef(), {root, scale});
}

Value buildTriangularRoot(ArrayBuilder &arrays, Value matrix, RootUse use) {
  bool isFactor = use == RootUse::Factor;
  SmallVector<OpOperand *> path;
  while (OpOperand *source =
             matrix.getDefiningOp() ? getRootSource(matrix.getDefiningOp(), isFactor) : nullptr)
    matrix = path.emplace_back(source)->get();
  auto product = matrix.getDefiningOp<DotOp>();
  if (!product || !isFloat(product))
    return {};
  Value root = product.getLhs();
  Structure structure = getStructure(root);
  unsigned last = getRank(root) - 1;
  bool isSquare = traceExtent(root, last).isSameAs(traceExtent(root, last - 1)) ||
                  root.getDefiningOp<CholeskyOp>();
  if (!has(structure, Structure::Lower) && (isFactor || !isSquare || !isTriangular(structure)))
    return {};
  Value scale = matchScaledSquare(arrays, product);
  if (!scale || (!isFactor && matchScalar(scale) != 1))
    return {};

  root = isSquare ? root : makeSquare(arrays, root);
  if (matchScalar(scale) != 1)
    root = arrays.make<MulOp>(root, arrays.make<SqrtOp>(scale));
  for (OpOperand *source : llvm::reverse(path))
    root = followRoot(arrays, *source, root);
  return arrays.create<AssumeOp>(
      root.getType(), root, has(structure, Structure::Lower) ? Structure::Lower : Structure::Upper);
}

} // namespace tgraph
