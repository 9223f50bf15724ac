// With the members last, they fill the lanes of a vector however short a member's own rows are.
// Most ops count their axes from the first, and so take such a stack as they are.

#include "Members.h"

#include "Dialect/Utils/Views.h"
#include "tgraph/Dialect/Constants.h"

using namespace tgraph;

/// A product of matrices with no more terms than this for a member is left to fuse as element ops.
static constexpr int64_t kMaxUnrolledTerms = 512;

static bool hasMembers(Value stack, Value original) { return getRank(stack) > getRank(original); }

Value Members::moveFirst(Value stack) {
  return areLast ? arrays.dimshuffle(stack, getFrontOrder(getRank(stack) - 1, getRank(stack)))
                 : stack;
}

Value Members::moveBack(Value stack) {
  auto own = llvm::to_vector(llvm::seq<int64_t>(1, getRank(stack)));
  return areLast ? arrays.dimshuffle(stack, getFrontOrder(own, getRank(stack))) : stack;
}

Value Members::spread(Value stack, Value original) {
  if (hasMembers(stack, original))
    return stack;
  int64_t axis = areLast ? getRank(stack) : 0;
  return arrays.broadcast(arrays.expandDims(stack, axis), axis, count);
}

Type Members::getStackType(Type member) {
  auto shape = llvm::to_vector(getShape(member));
  shape.insert(areLast ? shape.end() : shape.begin(), matchInteger(count).value_or(kDynamic));
  return getArrayType(shape, getElementType(member));
}

/// One scalar for each member, repeated along new first axes.
Value Members::repeatScalars(Value scalars, ValueRange extents) {
  auto axes = llvm::to_vector(llvm::seq(std::ssize(extents)));
  return arrays.broadcast(arrays.expandDims(scalars, axes), axes, extents);
}

/// The same op, with one more axis in its result.
Value Members::widen(Operation *op, ValueRange operands) {
  Operation *copy = arrays.builder.clone(*op);
  copy->setOperands(operands);
  copy->getResult(0).setType(getStackType(op->getResultTypes()[0]));
  refineTypes(arrays.builder, copy);
  return copy->getResult(0);
}

/// The matrices of a stack, side by side, are one matrix with more columns.
Value Members::mapColumns(Value stack, function_ref<Value(Value)> map) {
  SmallVector<Value> extents = arrays.dims(stack);
  Value image = map(arrays.reshape(stack, {extents[0], arrays.make<MulOp>(extents[1], count)}));
  extents[0] = arrays.dim(image, 0);
  return arrays.reshape(image, extents);
}

Value Members::buildLast(DotOp op, Value lhs, Value rhs) {
  int64_t last = getRank(op.getType()) - 1;
  auto terms = llvm::to_vector(getShape(op.getLhs()).take_back(2));
  terms.push_back(getShape(op.getRhs()).back());
  if (getStaticSize(terms).value_or(INT64_MAX) <= kMaxUnrolledTerms) {
    Value left = arrays.broadcast(arrays.expandDims(spread(lhs, op.getLhs()), last + 1), last + 1,
                                  arrays.index(terms[2]));
    Value right = arrays.broadcast(arrays.expandDims(spread(rhs, op.getRhs()), last - 1), last - 1,
                                   arrays.index(terms[0]));
    return arrays.reduce(Combiner::Add, arrays.multiply(left, right, op.getAbsorbing()), last);
  }
  if (last > 1 || (hasMembers(lhs, op.getLhs()) && hasMembers(rhs, op.getRhs())))
    return {};
  auto multiply = [&](Value matrix, Value stack) {
    return mapColumns(
        stack, [&](Value columns) { return arrays.dot(matrix, columns, op.getAbsorbing()); });
  };
  if (hasMembers(rhs, op.getRhs()))
    return multiply(lhs, rhs);
  auto transpose = [&](Value stack) { return arrays.dimshuffle(stack, {1, 0, 2}); };
  return transpose(multiply(arrays.transpose(rhs), transpose(lhs)));
}

/// Null for an op that needs the members first.
Value Members::buildLast(Operation *op, ValueRange stacks) {
  SmallVector<Value> operands = stacks;
  auto isStack = [&](size_t position) {
    return hasMembers(stacks[position], op->getOperand(position));
  };
  auto areSharedFrom = [&](size_t first) {
    return llvm::none_of(llvm::seq(first, stacks.size()), isStack);
  };
  // For an operand that is a scalar, or else has a shape that starts with `extents`.
  auto align = [&](size_t position, function_ref<SmallVector<Value>()> getExtents) {
    if (getRank(op->getOperand(position)) > 0)
      operands[position] = spread(stacks[position], op->getOperand(position));
    else if (isStack(position))
      operands[position] = repeatScalars(stacks[position], ValueRange(getExtents()).drop_back());
  };

  if (isa<ElementOp, JoinOp>(op)) {
    size_t widest = llvm::max_element(op->getOpOperands(), [](OpOperand &a, OpOperand &b) {
                      return getRank(a.get()) < getRank(b.get());
                    })->getOperandNumber();
    Value model = spread(stacks[widest], op->getOperand(widest));
    for (size_t position : llvm::seq(stacks.size()))
      align(position, [&] { return arrays.dims(model); });
    return widen(op, operands);
  }
  if (isa<IncSubtensorOp, ScatterOp>(op) && areSharedFrom(2)) {
    align(0, {});
    align(1, [&] {
      if (isa<ScatterOp>(op))
        return arrays.dims(arrays.gather(operands[0], stacks.drop_front(2)));
      return arrays.dims(arrays.subtensor(
          operands[0], decodeSubscripts(cast<IncSubtensorOp>(op).getLayout(), stacks.drop_front(2),
                                        getRank(operands[0]))));
    });
    return widen(op, operands);
  }
  if (auto dot = dyn_cast<DotOp>(op))
    return buildLast(dot, stacks[0], stacks[1]);
  if (isa<MakeVectorOp>(op)) {
    for (auto [operand, original] : llvm::zip(operands, op->getOperands()))
      operand = arrays.expandDims(spread(operand, original), 0);
    return arrays.join(operands, 0);
  }
  if (isa<SolveOp, TriangularSolveOp>(op) && !isStack(0) && getRank(op->getResult(0)) == 2)
    return mapColumns(stacks[1], [&](Value columns) {
      Operation *solve = arrays.builder.clone(*op);
      solve->setOperands({stacks[0], columns});
      solve->getResult(0).setType(columns.getType());
      return solve->getResult(0);
    });

  if (stacks.empty() || !areSharedFrom(1))
    return {};
  if (op->hasTrait<TakesTrailingAxes>())
    return widen(op, stacks);
  if (isa<AllocOp>(op))
    return repeatScalars(stacks[0], stacks.drop_front());
  if (auto shuffle = dyn_cast<DimShuffleOp>(op)) {
    auto order = llvm::to_vector(shuffle.getOrder());
    order.push_back(getRank(shuffle.getInput()));
    return arrays.dimshuffle(stacks[0], order);
  }
  if (!isa<ReshapeOp>(op))
    return {};
  // An empty batch would not show what a negative extent stands for.
  Value model = arrays.alloc(arrays.truth(false), ValueRange(arrays.dims(stacks[0])).drop_back());
  SmallVector<Value> extents = arrays.dims(arrays.reshape(model, stacks.drop_front()));
  extents.push_back(count);
  return arrays.reshape(stacks[0], extents);
}

SmallVector<Value> Members::build(Operation *op, ValueRange operands) {
  if (Value result = areLast ? buildLast(op, operands) : Value())
    return {result};
  SmallVector<Value> stacks = operands;
  for (auto [stack, original] : llvm::zip(stacks, op->getOperands()))
    stack = hasMembers(stack, original) ? moveFirst(stack) : stack;
  SmallVector<Value> results = leading.build(op, stacks);
  for (auto [result, original] : llvm::zip(results, op->getResults()))
    result = hasMembers(result, original) ? moveBack(result) : result;
  return results;
}
